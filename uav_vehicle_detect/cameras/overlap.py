"""Pairs of frames laid over each other by a homography, to measure how well it fits."""

from collections.abc import Sequence

import cv2
import numpy as np

from uav_vehicle_detect.cameras import edges
from uav_vehicle_detect.cameras.rig import Size, resizing, size_of
from uav_vehicle_detect.cameras.tiles import Tiles, match_tiles

Pair = tuple[np.ndarray, np.ndarray]  # Visible and thermal.
_IN_PLACE = np.eye(3)


class Overlap:
    """Grey pairs in the thermal camera's view, shrunk to `size`. A warp moves the thermal side."""

    def __init__(self, pairs: Sequence[Pair], homography: np.ndarray, size: Size) -> None:
        self.size = size
        self._from_thermal = resizing(size_of(pairs[0][1]), size)
        self.to_visible = homography @ np.linalg.inv(self._from_thermal)
        self.greys = []
        for visible, thermal in pairs:
            view, self.covered = edges.resample(visible, self.to_visible, size)
            self.greys.append((view, edges.shrink(thermal, size)))
        self._fields = [[edges.edge_field(g, self.covered) for g in pair] for pair in self.greys]

    def homography(self, warp: np.ndarray) -> np.ndarray:
        """From thermal to visible pixels, corrected by the warp."""
        return self.to_visible @ warp @ self._from_thermal

    def warp_to(self, homography: np.ndarray) -> np.ndarray:
        return np.linalg.inv(self.to_visible) @ homography @ np.linalg.inv(self._from_thermal)

    def agreement(self, warp: np.ndarray = _IN_PLACE) -> np.ndarray:
        surface = edges.agreement(
            (edges.spectrum(fixed, self.size), edges.spectrum(moving, self.size))
            for fixed, moving in self._warped(warp)
        )
        # At most shifts a small overlap meets nothing, which would make chance look rare.
        return surface * self.covered.mean() ** 0.5

    def tiles(self, warp: np.ndarray = _IN_PLACE) -> Tiles:
        return match_tiles(self._warped(warp))

    def distance(self, warp: np.ndarray) -> float:
        """How far the warp moves a pixel: the RMS over what both cameras see."""
        points = np.argwhere(self.covered)[:: int(self.covered.sum()) // 200 + 1, ::-1]
        return edges.rms(edges.transform(warp, points) - points)

    def _warped(self, warp: np.ndarray) -> list[Pair]:
        if np.array_equal(warp, _IN_PLACE):
            return [(fixed, moving) for fixed, moving in self._fields]
        return [(a, cv2.warpPerspective(b, warp, self.size)) for a, b in self._fields]
