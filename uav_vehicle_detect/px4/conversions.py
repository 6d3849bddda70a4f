"""PX4's and MAVLink's fields as the locator's samples. Both speak north-east-down."""

import math
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from uav_vehicle_detect.tracking.frames import enu_attitude, enu_position, flu_turn, from_quaternion
from uav_vehicle_detect.tracking.samples import Datum, Fix, Gimbal, NoPose, Pose, Sigmas

# GIMBAL_DEVICE_FLAGS
YAW_LOCK, YAW_IN_VEHICLE_FRAME, YAW_IN_EARTH_FRAME = 16, 32, 64
UNKNOWN_RAD2 = 100.0  # MAVROS writes 99999 for an attitude's variance that it does not know.


def pose_sigmas(variances: Any) -> Sigmas:
    """From those of x, y, z, roll, pitch and yaw. NaN and -1 mean unknown."""
    limits = [math.inf] * 3 + [UNKNOWN_RAD2] * 3
    x, y, z, roll, pitch, yaw = (
        math.sqrt(value) if 0 < value < limit else 0.0
        for value, limit in zip(variances, limits, strict=True)
    )
    return Sigmas(max(x, y), z, max(roll, pitch), yaw)


def checked_pose(time_s: float, enu: Any, attitude: Rotation | None, **rest: Any) -> Pose | NoPose:
    if attitude is None or not np.isfinite(enu).all():
        return NoPose(time_s, "the pose's position or attitude is not valid")
    return Pose(time_s, np.array(enu, float), attitude, **rest)


def ned_pose(time_s: float, ned: Any, frd_to_ned: Rotation | None, **rest: Any) -> Pose | NoPose:
    attitude = None if frd_to_ned is None else enu_attitude(frd_to_ned)
    return checked_pose(time_s, enu_position(ned), attitude, **rest)


def checked_fix(
    time_s: float,
    latitude_deg: float,
    longitude_deg: float,
    altitude_m: float,
    datum: Datum,
    sigma_m: float = 0.0,
) -> list[Fix]:
    """Nothing for what autopilots send before their first fix: zeros, or NaN."""
    is_place = abs(latitude_deg) <= 90 and abs(longitude_deg) <= 180
    if not (is_place and (latitude_deg or longitude_deg) and math.isfinite(altitude_m)):
        return []
    sigma_m = float(sigma_m) if 0 < sigma_m < math.inf else 0.0
    return [Fix(time_s, latitude_deg, longitude_deg, float(altitude_m), datum, sigma_m)]


def gimbal_attitude(time_s: float, wxyz: Any, flags: int) -> list[Gimbal]:
    if (turn := from_quaternion(*wxyz)) is None:
        return []
    # Older gimbals set neither frame flag, and then a locked yaw is from north.
    if flags & YAW_IN_EARTH_FRAME or (flags & YAW_LOCK and not flags & YAW_IN_VEHICLE_FRAME):
        return [Gimbal(time_s, enu_attitude(turn), "earth")]
    return [Gimbal(time_s, flu_turn(turn), "heading")]
