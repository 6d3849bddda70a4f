"""From a camera's pixels to rays, and which camera a frame came from."""

from typing import NamedTuple

import cv2
import numpy as np

from uav_vehicle_detect.cameras.edges import transform
from uav_vehicle_detect.cameras.rig import Intrinsics, Rig, Size, resizing, same_shape
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.tracking.withheld import WithheldError

PINHOLE_MODELS, FISHEYE_MODELS = ("plumb_bob", "rational_polynomial", ""), ("equidistant",)
PINHOLE_TERMS, FISHEYE_TERMS = 14, 4
# OpenCV 5 merged the two functions. The default of five steps is too few for a wide lens.
_undistort = getattr(cv2, "undistortPointsIter", cv2.undistortPoints)
_STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 100, 0.01)
_TOLERANCE_PX = 0.5


class Lens(NamedTuple):
    size: Size  # Of the frames.
    to_plane: np.ndarray  # From their pixels to the distorted plane at a depth of 1.
    distortion: np.ndarray  # All of its model's terms.

    def rays(self, pixels: np.ndarray) -> np.ndarray:
        """(N, 3) in the optical frame. NaN where the distortion cannot be undone."""
        plane = transform(self.to_plane, pixels)[:, None]
        if len(self.distortion) == FISHEYE_TERMS:
            straight = cv2.fisheye.undistortPoints(plane, np.eye(3), self.distortion)
            again = cv2.fisheye.distortPoints(straight, np.eye(3), self.distortion)
        elif self.distortion.any():
            straight, again = self._undistort_pinhole(plane)
        else:
            straight = again = plane
        rays = np.column_stack([straight[:, 0], np.ones(len(plane))])
        rays[~(np.abs(again - plane).max(axis=(1, 2)) < _TOLERANCE_PX * self._pixel)] = np.nan
        return rays

    @property
    def _pixel(self) -> float:
        return float(np.linalg.norm(self.to_plane[:2, 0] / self.to_plane[2, 2]))

    def _undistort_pinhole(self, plane: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        stop = (*_STOP[:2], _STOP[2] * self._pixel)
        straight = _undistort(plane, np.eye(3), self.distortion, R=None, P=None, criteria=stop)
        rays, still = np.dstack([straight, np.ones(len(plane))[:, None]]), np.zeros(3)
        again = cv2.projectPoints(rays, still, still, np.eye(3), self.distortion)[0]
        return straight.reshape(plane.shape), again.reshape(plane.shape)


class Lenses:
    """The rig's intrinsics come before a CameraInfo's, which still names and sizes the frames."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        given = {"visible": rig.visible_intrinsics, "thermal": rig.thermal_intrinsics}
        self._given = {camera: each for camera, each in given.items() if each}
        self._heard: dict[str, Intrinsics] = {}

    def calibrate(self, camera: str, intrinsics: Intrinsics) -> None:
        self._heard[camera] = intrinsics

    def cameras(self, frame_id: str) -> list[str]:
        return sorted({camera for camera, name in self._frame_ids if name == frame_id})

    def lens(self, frame_id: str) -> Lens:
        if not (lenses := [self._lens_of(camera) for camera in self.cameras(frame_id)]):
            names = ", ".join(sorted({repr(name) for _, name in self._frame_ids})) or "none"
            raise _uncalibrated(f"no camera_info has the frame_id {frame_id!r}; known: {names}")
        first, last = (
            np.hstack([*e.size, *e.to_plane, e.distortion]) for e in (lenses[0], lenses[-1])
        )
        if not np.array_equal(first, last):
            raise _uncalibrated(f"both cameras have the frame_id {frame_id!r}: give each its own")
        return lenses[0]

    @property
    def _frame_ids(self) -> list[tuple[str, str]]:
        known = [*self._given.items(), *self._heard.items()]
        return [(camera, intrinsics.frame_id) for camera, intrinsics in known]

    def _lens_of(self, camera: str) -> Lens:
        stream = self._heard.get(camera) or self._given[camera]
        # The mount is the visible camera's, and the registration says how the other differs.
        registration = self._rig.registration
        if camera == "thermal" and registration and (visible := self._calibration("visible")):
            size = stream.size if min(stream.size) > 0 else registration.thermal_size
            try:
                return _lens(size, visible, self._rig.homography(visible.size, size))
            except InputError as error:
                raise _uncalibrated(str(error)) from error
        if not (own := self._calibration(camera)):
            raise _uncalibrated(f"the {camera} camera_info holds no calibration")
        size = stream.size if min(stream.size) > 0 else own.size
        if not same_shape(size, own.size):
            raise _uncalibrated(f"the {camera} frames are {size}, and the rig's {own.size}")
        return _lens(size, own, resizing(size, own.size))

    def _calibration(self, camera: str) -> Intrinsics | None:
        intrinsics = self._given.get(camera) or self._heard.get(camera)
        return intrinsics if intrinsics and intrinsics.is_calibrated else None


def _lens(size: Size, intrinsics: Intrinsics, to_calibrated: np.ndarray) -> Lens:
    model, given = intrinsics.distortion_model, np.trim_zeros(np.array(intrinsics.distortion), "b")
    terms = np.zeros(FISHEYE_TERMS if model in FISHEYE_MODELS else PINHOLE_TERMS)
    if model not in PINHOLE_MODELS + FISHEYE_MODELS or len(given) > len(terms):
        raise _uncalibrated(f"the distortion model {model!r} with {len(given)} terms is unknown")
    terms[: len(given)] = given
    k = np.vstack([np.reshape(intrinsics.k, (3, 3))[:2], (0, 0, 1)])
    return Lens(size, np.linalg.inv(np.triu(k)) @ to_calibrated, terms)


def _uncalibrated(message: str) -> WithheldError:
    return WithheldError("uncalibrated", message)
