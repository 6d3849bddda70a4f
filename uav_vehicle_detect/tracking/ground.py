"""Where rays meet flat ground, and how surely."""

import math
from typing import NamedTuple

import numpy as np

from uav_vehicle_detect.detections import cut_by_frame
from uav_vehicle_detect.tracking.aircraft import Viewpoint
from uav_vehicle_detect.tracking.lenses import Lens
from uav_vehicle_detect.tracking.settings import LocatorSettings
from uav_vehicle_detect.tracking.withheld import WithheldError

LEAST_HEIGHT_M = 1.0
CUT_SIGMA = 0.3  # Of the longer side of a box that shows only part of a vehicle.
# A box's centre, and a step right and down that gives the scale there.
_STEPS = np.eye(3, 2, -1)


class Footprints(NamedTuple):
    indices: np.ndarray  # Of the boxes that meet the ground steeply enough.
    positions: np.ndarray  # (N, 3)
    covariances: np.ndarray  # (N, 3, 3)
    sizes: np.ndarray  # (N,) the side of a square as large as the box, in metres.
    jitters: np.ndarray  # (N,) the variance that is new in each frame.


def project(
    boxes: np.ndarray,
    lens: Lens,
    view: Viewpoint,
    rates: tuple[np.ndarray, np.ndarray],
    measured_ground_z: float | None,
    settings: LocatorSettings,
) -> Footprints:
    ground_z = settings.ground_z if measured_ground_z is None else measured_ground_z
    if (height := view.position[2] - ground_z) < LEAST_HEIGHT_M:
        message = f"the camera is {height:.1f} m above the ground; in flight, check ground_z"
        raise WithheldError("on_ground", message)
    centres = boxes[:, :2] + boxes[:, 2:] / 2
    if (centres > lens.size).any():
        message = "boxes lie outside the {}x{} frame that is calibrated".format(*lens.size)
        raise WithheldError("uncalibrated", message)
    # Boxes are measured from the frame's corner, and intrinsics from its first pixel's centre.
    pixels = (centres[:, None] - 0.5 + _STEPS).reshape(-1, 2)
    rays = lens.rays(pixels) @ view.attitude.as_matrix().T if len(boxes) else np.empty((0, 3))
    rays = rays.reshape(-1, 3, 3)
    steepness = -rays[..., 2] / np.linalg.norm(rays, axis=2)
    is_steep = (steepness >= math.sin(math.radians(settings.least_depression))).all(axis=1)
    indices = np.flatnonzero(is_steep & np.isfinite(boxes).all(1) & (boxes[:, 2:] >= 0).all(1))
    rays, boxes = rays[indices], boxes[indices]
    reaches = rays * (height / -rays[..., 2:])
    reach, per_pixel = reaches[:, 0], reaches[:, 1:] - reaches[:, :1]

    is_cut = cut_by_frame(boxes, lens.size).any(axis=1)
    pixel_sigmas = np.hypot(settings.pixel_sigma, is_cut * CUT_SIGMA * boxes[:, 2:].max(axis=1))
    by_pixels = per_pixel * pixel_sigmas[:, None, None]
    errors = np.concatenate(
        [
            by_pixels,
            _by_pose(reach, view, rates, settings.time_sigma, measured_ground_z is not None),
            (reach / height * settings.ground_sigma)[:, None],
        ],
        axis=1,
    )
    return Footprints(
        indices,
        view.position + reach,
        errors.transpose(0, 2, 1) @ errors,
        np.sqrt(np.abs(np.linalg.det(per_pixel[..., :2])) * boxes[:, 2:].prod(axis=1)),
        np.square(by_pixels).sum(axis=(1, 2)) / 2,
    )


def _by_pose(
    reach: np.ndarray,
    view: Viewpoint,
    rates: tuple[np.ndarray, np.ndarray],
    time_sigma: float,
    is_height_measured: bool,
) -> np.ndarray:
    """(N, 7, 3): how far each of the pose's independent errors moves each position."""
    horizontal, vertical, tilt, heading = view.pose.sigmas
    shifts, turns = np.zeros((2, 7, 3))
    shifts[:3] = np.diag([horizontal, horizontal, 0 if is_height_measured else vertical])
    turns[3:6] = np.diag([tilt, tilt, heading])
    shifts[6], turns[6] = np.multiply(rates, time_sigma)
    moves = shifts + np.cross(turns, reach[:, None])
    # A point that leaves the ground slides back to it along its ray.
    return moves - moves[..., 2:] * (reach / reach[:, 2:])[:, None]
