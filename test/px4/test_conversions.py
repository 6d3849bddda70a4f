"""Each conversion, by a worked example."""

import numpy as np
import pytest
from pymavlink.dialects.v20 import common as mavlink
from pytest import approx

from uav_vehicle_detect.cameras.rig import Mount
from uav_vehicle_detect.px4.conversions import checked_fix, gimbal_attitude, ned_pose, pose_sigmas
from uav_vehicle_detect.tracking.aircraft import Anchor
from uav_vehicle_detect.tracking.frames import compass_deg, from_quaternion, mount_pose
from uav_vehicle_detect.tracking.samples import Fix, NoPose

HALF = np.sqrt(0.5)
EAST, NORTH, UP = np.eye(3)


@pytest.mark.parametrize(
    ("wxyz", "nose_left_roof"),
    [
        ((1, 0, 0, 0), (NORTH, -EAST, UP)),
        ((HALF, 0, 0, HALF), (EAST, NORTH, UP)),  # Turned right.
        ((HALF, 0, HALF, 0), (UP, -EAST, -NORTH)),  # Nose up.
        ((HALF, HALF, 0, 0), (NORTH, UP, EAST)),  # Right wing down.
    ],
)
def test_north_east_down_becomes_east_north_up(wxyz, nose_left_roof):
    pose = ned_pose(0, (10, 20, -30), from_quaternion(*wxyz))
    assert pose.position.tolist() == [20, 10, 30]
    assert approx(np.array(nose_left_roof)) == pose.attitude.as_matrix().T


@pytest.mark.parametrize(("north", "w"), [(np.nan, 1), (0, np.nan), (0, 0)])
def test_an_invalid_position_or_attitude_is_no_pose(north, w):
    assert isinstance(ned_pose(0, (north, 0, 0), from_quaternion(w, 0, 0, 0)), NoPose)


def test_a_nadir_image_has_its_top_toward_the_nose():
    right_down_ahead = mount_pose(Mount("nadir"))[1].as_matrix().T
    assert right_down_ahead == approx(np.array([(0, -1, 0), (-1, 0, 0), (0, 0, -1)]))


@pytest.mark.parametrize(
    ("flags", "frame", "ahead"),
    [
        (0, "heading", (0, -1, 0)),
        (mavlink.GIMBAL_DEVICE_FLAGS_YAW_LOCK, "earth", EAST),
        (mavlink.GIMBAL_DEVICE_FLAGS_YAW_IN_EARTH_FRAME, "earth", EAST),
        (16 | mavlink.GIMBAL_DEVICE_FLAGS_YAW_IN_VEHICLE_FRAME, "heading", (0, -1, 0)),
    ],
)
def test_a_gimbal_turned_right(flags, frame, ahead):
    (gimbal,) = gimbal_attitude(0, (HALF, 0, 0, HALF), flags)
    assert (gimbal.relative_to, gimbal.attitude.apply((1, 0, 0))) == (frame, approx(ahead))


def test_unknown_variances_and_a_position_before_the_fix_count_for_nothing():
    assert pose_sigmas([4, 9, -1, np.nan, 0.01, 99999]) == approx((3, 0, 0.1, 0))
    assert checked_fix(0, 0, 0, 1, "ellipsoid") == checked_fix(0, np.nan, 8, 1, "ellipsoid") == []


def test_metres_become_degrees_across_the_date_line():
    # On the equator, a degree is 111,319.5 m east and 110,574.3 m north.
    anchor = Anchor(Fix(0, 0.0, 179.9995, 148.0, "ellipsoid"), np.array([5, 5, 100]))
    ((*place, altitude),) = anchor.geodetic(np.array([[116.3195, -105.5743, 0]]))
    assert (place, altitude) == (approx([-0.001, -179.9995], abs=1e-7), approx(48, abs=0.01))


def test_headings_run_clockwise_from_north():
    assert compass_deg(np.array([0, 1, 0, -1]), np.array([1, 0, -1, 0])) == approx(
        [0, 90, 180, 270]
    )
