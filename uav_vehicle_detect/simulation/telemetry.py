"""What the simulated aircraft's autopilot and camera driver would report. Its mount is nadir."""

import pymap3d

from uav_vehicle_detect.cameras.rig import Intrinsics
from uav_vehicle_detect.simulation.camera import Camera
from uav_vehicle_detect.tracking.frames import from_angles
from uav_vehicle_detect.tracking.samples import Fix, Pose

ORIGIN = (47.3977, 8.5456, 535.0)  # The junction's latitude, longitude and ellipsoid height.


def true_pose(camera: Camera, stamp_s: float) -> Pose:
    return Pose(stamp_s, camera.position, from_angles(0, 0, camera.yaw))


def true_fix(pose: Pose) -> Fix:
    latitude, longitude, altitude = map(float, pymap3d.enu2geodetic(*pose.position, *ORIGIN))
    return Fix(pose.time_s, latitude, longitude, altitude, "ellipsoid")


def true_intrinsics(camera: Camera, frame_id: str = "") -> Intrinsics:
    x, y = ((side - 1) / 2 + by for side, by in zip(camera.size, camera.offset_px, strict=True))
    k = (camera.focal_px, 0.0, x, 0.0, camera.focal_px, y, 0.0, 0.0, 1.0)
    return Intrinsics(k, camera.size, (0.0,) * 5, frame_id=frame_id)
