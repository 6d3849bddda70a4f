"""The locator's samples from one aircraft's MAVLink messages."""

import math
from collections import deque
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from pymavlink.dialects.v20 import common as mavlink

from uav_vehicle_detect.px4.boot_clock import BootClock
from uav_vehicle_detect.px4.conversions import checked_fix, gimbal_attitude, ned_pose, pose_sigmas
from uav_vehicle_detect.tracking.frames import from_angles, from_quaternion
from uav_vehicle_detect.tracking.samples import NoPose, Range, Sample
from uav_vehicle_detect.tracking.timeline import Timeline, turn_between

ODOMETRY_LIFE_S = 2.0
LONGEST_ATTITUDE_GAP_S = 0.75
DIAGONAL = (0, 6, 11, 15, 18, 20)  # Of a 6x6 matrix's upper triangle.
LOCAL_FRAMES = (mavlink.MAV_FRAME_LOCAL_NED, mavlink.MAV_FRAME_LOCAL_FRD)
FIRST_UNIX_US = 10**15


class _Reading(NamedTuple):
    time_s: float  # Since boot.
    values: tuple[float, float, float]


class MavlinkPoses:
    """ODOMETRY is best, as it tells of resets. Without it, LOCAL_POSITION_NED and ATTITUDE do."""

    def __init__(self) -> None:
        self._clock = BootClock()
        self._attitudes: Timeline[_Reading] = Timeline()
        self._positions: deque[_Reading] = deque(maxlen=100)  # Each waits for a later attitude.
        self._odometry_s = -math.inf
        self._has_fix, self._fix_sigma_m = True, 0.0

    def read(self, message: Any, now_s: float) -> Sequence[Sample]:
        kind = message.get_type()
        # These two may carry another component's clock, so they are stamped on arrival.
        if kind == "GIMBAL_DEVICE_ATTITUDE_STATUS":
            return gimbal_attitude(now_s, message.q, message.flags)
        if kind == "DISTANCE_SENSOR":
            return _range(message, now_s)
        if message.get_srcComponent() != mavlink.MAV_COMP_ID_AUTOPILOT1:
            return []
        if kind == "GPS_RAW_INT":
            self._has_fix = message.fix_type >= mavlink.GPS_FIX_TYPE_3D_FIX
            self._fix_sigma_m = message.h_acc / 1e3
        elif kind == "GLOBAL_POSITION_INT" and self._has_fix:
            time_s = self._local_s(message.time_boot_ms / 1e3, now_s)
            place = message.lat / 1e7, message.lon / 1e7, message.alt / 1e3
            return checked_fix(time_s, *place, "mean_sea_level", self._fix_sigma_m)
        elif kind == "ODOMETRY":
            return self._odometry(message, now_s)
        elif kind in ("ATTITUDE", "LOCAL_POSITION_NED"):
            is_needed = abs(now_s - self._odometry_s) > ODOMETRY_LIFE_S
            return self._join(message, now_s) if is_needed else []
        return []

    def _local_s(self, boot_s: float, now_s: float) -> float:
        self._clock.hear(boot_s, now_s)
        return self._clock.local_s(boot_s)

    def _odometry(self, message: Any, now_s: float) -> Sequence[Sample]:
        if message.frame_id not in LOCAL_FRAMES or message.time_usec > FIRST_UNIX_US:
            return []
        self._odometry_s = now_s
        pose = ned_pose(
            self._local_s(message.time_usec / 1e6, now_s),
            (message.x, message.y, message.z),
            from_quaternion(*message.q),
            sigmas=pose_sigmas([message.pose_covariance[index] for index in DIAGONAL]),
            resets=256 * self._clock.reboots + message.reset_counter,
            faces_north=message.frame_id == mavlink.MAV_FRAME_LOCAL_NED,
        )
        return [pose]

    def _join(self, message: Any, now_s: float) -> Sequence[Sample]:
        boot_s, reboots = message.time_boot_ms / 1e3, self._clock.reboots
        time_s = self._local_s(boot_s, now_s)
        if self._clock.reboots != reboots:
            self._positions.clear()
            self._attitudes = Timeline()
        if message.get_type() == "LOCAL_POSITION_NED":
            self._positions.append(_Reading(boot_s, (message.x, message.y, message.z)))
        elif np.isfinite(angles := (message.roll, message.pitch, message.yaw)).all():
            self._attitudes.add(_Reading(boot_s, angles))
        else:
            return [NoPose(time_s, "the autopilot's attitude is not valid")]

        poses = []
        while self._positions and self._attitudes.has_reached(self._positions[0].time_s):
            boot_s, ned = self._positions.popleft()
            if around := self._attitudes.around(boot_s, LONGEST_ATTITUDE_GAP_S):
                before, after, share = around
                turn = turn_between(from_angles(*before.values), from_angles(*after.values), share)
                resets = 256 * self._clock.reboots
                poses.append(ned_pose(self._clock.local_s(boot_s), ned, turn, resets=resets))
        return poses


def _range(message: Any, now_s: float) -> Sequence[Sample]:
    looks_down = message.orientation == mavlink.MAV_SENSOR_ROTATION_PITCH_270
    is_echo = message.min_distance < message.current_distance < message.max_distance
    is_valid = looks_down and is_echo and message.signal_quality != 1  # 0 is unknown.
    return [Range(now_s, message.current_distance / 100)] if is_valid else []
