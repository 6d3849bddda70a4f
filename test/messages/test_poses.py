import numpy as np
import pytest
from nav_msgs.msg import Odometry
from sensor_msgs.msg import CameraInfo, NavSatFix, NavSatStatus, Range, RegionOfInterest
from std_msgs.msg import Header

from uav_vehicle_detect.messages import poses
from uav_vehicle_detect.messages.images import read_intrinsics
from uav_vehicle_detect.tracking.samples import NoPose


def test_what_ros_sources_mark_as_unusable_is_not_used():
    assert isinstance(poses.read_odometry(Odometry(header=Header(frame_id="map_ned")))[0], NoPose)
    assert not poses.read_fix(NavSatFix(status=NavSatStatus(status=-1), latitude=47.0))
    assert not poses.read_range(Range(max_range=40.0, range=40.0))


def test_what_px4_marks_as_unusable_is_not_used():
    px4 = pytest.importorskip("px4_msgs.msg")
    level = [1.0, 0.0, 0.0, 0.0]
    assert isinstance(poses.read_px4_odometry(px4.VehicleOdometry(q=level))[0], NoPose)
    assert not poses.read_px4_odometry(px4.VehicleOdometry(q=level, pose_frame=2))[0].faces_north
    assert not poses.read_px4_global_position(px4.VehicleGlobalPosition(lat=47.0))
    assert isinstance(poses.read_px4_local_position(px4.VehicleLocalPosition())[0], NoPose)


def test_a_cropped_and_binned_camera_has_intrinsics_of_its_own():
    k = np.array([1000, 0, 959.5, 0, 1000, 539.5, 0, 0, 1])
    roi = RegionOfInterest(x_offset=320, y_offset=180, width=1280, height=720)
    lens = read_intrinsics(
        CameraInfo(k=k, width=1920, height=1080, roi=roi, binning_x=2, binning_y=2)
    )
    assert (lens.k, lens.size) == ((500, 0, 319.5, 0, 500, 179.5, 0, 0, 1), (640, 360))


def test_a_fix_whose_status_was_never_set_counts_if_it_names_a_place():
    (fix,) = poses.read_fix(NavSatFix(latitude=47.0, longitude=8.0))
    assert (fix.latitude_deg, fix.longitude_deg, poses.read_fix(NavSatFix())) == (47, 8, [])
