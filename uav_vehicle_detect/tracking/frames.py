"""Every conversion between the aircraft's, the camera's and the map's conventions.

PX4 and MAVLink turn forward-right-down (FRD) into north-east-down (NED), with w first. ROS turns
forward-left-up (FLU) into east-north-up (ENU), with w last. A camera is right-down-forward.
"""

from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from uav_vehicle_detect.cameras.rig import Mount

# Each of these two is its own inverse.
_NED_TO_ENU = Rotation.from_matrix([[0, 1, 0], [1, 0, 0], [0, 0, -1]])
_FRD_TO_FLU = Rotation.from_matrix([[1, 0, 0], [0, -1, 0], [0, 0, -1]])
_OPTICAL_TO_FLU = Rotation.from_matrix([[0, 0, 1], [-1, 0, 0], [0, -1, 0]])


def enu_position(ned: Any) -> np.ndarray:
    return np.array([ned[1], ned[0], -ned[2]], float)


def enu_attitude(frd_to_ned: Rotation) -> Rotation:
    return _NED_TO_ENU * frd_to_ned * _FRD_TO_FLU


def flu_turn(frd_to_frd: Rotation) -> Rotation:
    return _FRD_TO_FLU * frd_to_frd * _FRD_TO_FLU


def from_angles(roll: float, pitch: float, yaw: float) -> Rotation:
    return Rotation.from_euler("ZYX", [yaw, pitch, roll])


def from_quaternion(w: float, x: float, y: float, z: float) -> Rotation | None:
    """None for what sources send when they do not know: NaN, or zeros."""
    quaternion = np.array([x, y, z, w], float)
    return Rotation.from_quat(quaternion) if abs(quaternion @ quaternion - 1) < 0.1 else None


def heading_of(attitude: Rotation) -> Rotation:
    """The level frame that points where the nose does."""
    east, north, _ = attitude.as_matrix()[:, 0]
    return Rotation.from_rotvec([0, 0, np.arctan2(north, east)])


def compass_deg(east: np.ndarray, north: np.ndarray) -> np.ndarray:
    return np.degrees(np.arctan2(east, north)) % 360


def mount_pose(mount: Mount) -> tuple[np.ndarray, Rotation]:
    """The camera's place on the body, and the turn from its optical frame to what carries it."""
    pitch_deg = -90 if mount.kind == "nadir" else mount.pitch_deg
    turn = from_angles(*np.radians([mount.roll_deg, pitch_deg, mount.yaw_deg]))
    return _FRD_TO_FLU.apply(mount.offset_m), flu_turn(turn) * _OPTICAL_TO_FLU
