"""Pose sources' messages as the locator's samples. Each reader gives none where it finds none."""

import math
import posixpath
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from uav_vehicle_detect.messages.images import stamp_ns
from uav_vehicle_detect.px4.conversions import (
    checked_fix,
    checked_pose,
    gimbal_attitude,
    ned_pose,
    pose_sigmas,
)
from uav_vehicle_detect.tracking.frames import from_quaternion
from uav_vehicle_detect.tracking.samples import Gimbal, GimbalFrame, NoPose, Range, Sample

Reader = Callable[[Any], Sequence[Sample]]

POSE_FRAME_NED, POSE_FRAME_FRD = 1, 2
RANGEFINDER_BIT = 1
NO_FIX = -1


def read_odometry(message: Any) -> Sequence[Sample]:
    place, turn = message.pose.pose.position, message.pose.pose.orientation
    if (frame_id := message.header.frame_id).lower().endswith("_ned"):
        return [NoPose(_stamp_s(message), f"the odometry is in {frame_id}, and must be ENU")]
    sigmas = pose_sigmas(np.reshape(message.pose.covariance, (6, 6)).diagonal())
    enu = place.x, place.y, place.z
    return [checked_pose(_stamp_s(message), enu, _rotation(turn), frame_id=frame_id, sigmas=sigmas)]


def read_fix(message: Any) -> Sequence[Sample]:
    # Since Jazzy, a status that its driver never sets is -2. Before, it meant a fix.
    if message.status.status == NO_FIX:
        return []
    place = message.latitude, message.longitude, message.altitude
    sigma_m = math.sqrt(max(0.0, *message.position_covariance[:5:4]))
    return checked_fix(_stamp_s(message), *place, "ellipsoid", sigma_m)


def read_range(message: Any) -> Sequence[Sample]:
    # Sensors report their limit when nothing is in reach.
    is_echo = message.min_range < message.range < message.max_range
    return [Range(_stamp_s(message), float(message.range))] if is_echo else []


def read_gimbal(message: Any, relative_to: GimbalFrame = "heading") -> Sequence[Sample]:
    turn = _rotation(message.quaternion)
    return [] if turn is None else [Gimbal(_stamp_s(message), turn, relative_to)]


def read_px4_odometry(message: Any) -> Sequence[Sample]:
    time_s = message.timestamp_sample / 1e6
    if message.pose_frame not in (POSE_FRAME_NED, POSE_FRAME_FRD):
        return [NoPose(time_s, "PX4's pose_frame is unknown")]
    pose = ned_pose(
        time_s,
        message.position,
        from_quaternion(*message.q),
        sigmas=pose_sigmas([*message.position_variance, *message.orientation_variance]),
        resets=int(message.reset_counter),
        faces_north=message.pose_frame == POSE_FRAME_NED,
    )
    return [pose]


def read_px4_global_position(message: Any) -> Sequence[Sample]:
    # Before v1.16 there are no such flags, and only valid positions are published.
    if not all(getattr(message, flag, True) for flag in ("lat_lon_valid", "alt_valid")):
        return []
    place = message.lat, message.lon, message.alt
    return checked_fix(message.timestamp_sample / 1e6, *place, "mean_sea_level", message.eph)


def read_px4_local_position(message: Any) -> Sequence[Sample]:
    time_s = message.timestamp_sample / 1e6
    if not (message.xy_valid and message.z_valid):
        return [NoPose(time_s, "PX4 says that its local position is not valid")]
    is_ranged = message.dist_bottom_valid and message.dist_bottom_sensor_bitfield & RANGEFINDER_BIT
    is_echo = is_ranged and 0 < message.dist_bottom < math.inf
    return [Range(time_s, float(message.dist_bottom), is_vertical=True)] if is_echo else []


def read_px4_gimbal(message: Any) -> Sequence[Sample]:
    return gimbal_attitude(message.timestamp / 1e6, message.q, message.device_flags)


# Each source's topics, with their types and readers. The first gives the pose.
ODOMETRY_TOPICS: dict[str, tuple[str, Reader]] = {
    "odometry": ("nav_msgs/msg/Odometry", read_odometry),
    "fix": ("sensor_msgs/msg/NavSatFix", read_fix),
    "range": ("sensor_msgs/msg/Range", read_range),
    "gimbal": ("geometry_msgs/msg/QuaternionStamped", read_gimbal),
}
PX4_TOPICS: dict[str, tuple[str, Reader]] = {
    "vehicle_odometry": ("px4_msgs/msg/VehicleOdometry", read_px4_odometry),
    "vehicle_global_position": ("px4_msgs/msg/VehicleGlobalPosition", read_px4_global_position),
    "vehicle_local_position": ("px4_msgs/msg/VehicleLocalPosition", read_px4_local_position),
    "gimbal_device_attitude_status": ("px4_msgs/msg/GimbalDeviceAttitudeStatus", read_px4_gimbal),
}


def px4_topic(namespace: str, name: str, message_type: Any) -> str:
    version = getattr(message_type, "MESSAGE_VERSION", 0)
    return posixpath.join(namespace, "fmu/out", name) + (f"_v{version}" if version else "")


def _stamp_s(message: Any) -> float:
    return stamp_ns(message.header) / 1e9


def _rotation(quaternion: Any) -> Rotation | None:
    return from_quaternion(quaternion.w, quaternion.x, quaternion.y, quaternion.z)
