"""One camera's frame or a registered pair, on its way to the network."""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np

from uav_vehicle_detect.cameras.images import contrast_restored
from uav_vehicle_detect.cameras.rig import Size, resizing, size_of
from uav_vehicle_detect.inference import framing
from uav_vehicle_detect.models.inputs import COVERAGE_STRIDE, Inputs


class View(NamedTuple):
    """Coordinates are those of the visible image if there is one, and otherwise the thermal's."""

    visible: np.ndarray | None  # 8-bit BGR
    thermal: np.ndarray | None  # 8-bit and stretched
    # From thermal to visible pixels. None means one size, and aligned.
    homography: np.ndarray | None = None

    @property
    def size(self) -> Size:
        return size_of(next(image for image in self[:2] if image is not None))

    def cropped(self, left: int, top: int, right: int, bottom: int) -> "View":
        shift = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]])
        return self._changed(lambda image: image[top:bottom, left:right], shift)

    def shrunk(self, longest_side: int) -> "View":
        if max(self.size) <= longest_side:
            return self
        scaling = resizing(self.size, framing.shrunk_size(self.size, longest_side))
        return self._changed(lambda image: framing.shrunk(image, longest_side), scaling)

    def _changed(self, change: Callable[[np.ndarray], np.ndarray], matrix: np.ndarray) -> "View":
        visible = None if self.visible is None else change(self.visible)
        if self.homography is not None:
            return View(visible, self.thermal, matrix @ self.homography)
        return View(visible, None if self.thermal is None else change(self.thermal))

    def inputs(self) -> Inputs:
        width, height = size = tuple(map(framing.padded_side, self.size))
        inputs = {}
        if self.visible is not None:
            inputs["visible"] = framing.padded(contrast_restored(self.visible))[None]
        if self.thermal is None:
            return inputs
        cells = width // COVERAGE_STRIDE, height // COVERAGE_STRIDE
        if self.homography is None:
            thermal, coverage = framing.padded(self.thermal), np.ones(cells[::-1], np.uint8)
        else:
            thermal = cv2.warpPerspective(
                self.thermal, self.homography, size, borderValue=framing.PADDING
            )
            to_cells = resizing((width, height), cells) @ self.homography
            coverage = cv2.warpPerspective(np.ones_like(self.thermal), to_cells, cells)
        inputs["thermal"] = thermal[None, ..., None]
        if self.visible is not None:
            inputs["coverage"] = coverage[None, None].astype(np.float32)
        return inputs
