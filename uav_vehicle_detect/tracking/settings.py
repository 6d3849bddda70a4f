"""The locator's parameters."""

from dataclasses import dataclass

from uav_vehicle_detect.cameras.rig import MOUNTS, Mount, Rig
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.parameters import AUTO, auto_or, number, one_of, parameter

_ANGLE = number(-360, 360)


@dataclass(frozen=True)
class LocatorSettings:
    """A source's own standard deviations count where they are larger than these."""

    mount: str = parameter(
        AUTO, auto_or(one_of(*MOUNTS)), "How the camera is carried; auto is the rig file's, if any"
    )
    mount_roll: float = parameter(0.0, _ANGLE, "Degrees clockwise about the line of sight")
    mount_pitch: float = parameter(0.0, _ANGLE, "Degrees up from straight ahead; -90 is down")
    mount_yaw: float = parameter(0.0, _ANGLE, "Degrees to the right of the nose")
    ground_z: float = parameter(
        0.0, number(-1e4, 1e4), "The ground's height in the pose's frame, without a rangefinder"
    )
    camera_delay: float = parameter(
        0.0, number(-5, 5), "Seconds from a visible frame's exposure to its stamp"
    )
    least_depression: float = parameter(
        10.0, number(1, 89), "Rays fewer degrees than this below the horizon are withheld"
    )
    longest_pose_gap: float = parameter(
        0.75, number(0.01, 2), "The most seconds between two poses to interpolate across"
    )
    longest_latency: float = parameter(
        3.0, number(1, 9), "A frame more seconds than this from the newest pose is on another clock"
    )
    longest_pose_lead: float = parameter(
        0.25,
        number(0, 9),
        "Poses stamped more seconds than this in the future are on another clock",
    )

    pixel_sigma: float = parameter(2.0, number(0, 100), "The error of a box's centre, in pixels")
    tilt_sigma: float = parameter(1.0, number(0, 45), "Roll and pitch error in degrees, mount too")
    heading_sigma: float = parameter(2.0, number(0, 45), "Heading error in degrees, mount too")
    position_sigma: float = parameter(1.0, number(0, 100), "The aircraft's, in metres on each axis")
    ground_sigma: float = parameter(2.0, number(0, 500), "Metres by which the ground is not flat")
    time_sigma: float = parameter(0.02, number(0, 1), "Seconds of error in the frames' stamps")

    def mount_in(self, rig: Rig) -> Mount | None:
        angles = self.mount_roll, self.mount_pitch, self.mount_yaw
        if self.mount != AUTO:
            return Mount(self.mount, *angles, rig.mount.offset_m if rig.mount else (0, 0, 0))
        if any(angles):
            raise InputError("mount_roll, mount_pitch and mount_yaw need mount: fixed or gimbal")
        return rig.mount
