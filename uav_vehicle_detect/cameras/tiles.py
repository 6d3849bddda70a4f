"""The small warp that best explains how the tiles of two edge fields match."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from uav_vehicle_detect.cameras.edges import transform
from uav_vehicle_detect.cameras.rig import Size, resizing, size_of

TILE_SIDE, REACH = 40, 8
WINDOWS = np.geomspace(4, 1, 10)

_ENTRIES = np.eye(9)
# The ways in which each kind of warp may change a homography's nine entries.
SIMILARITY = np.array([*_ENTRIES[[2, 5]], _ENTRIES[0] + _ENTRIES[4], _ENTRIES[3] - _ENTRIES[1]])
AFFINE = _ENTRIES[:6]
PERSPECTIVE = _ENTRIES[:8]


@dataclass(frozen=True)
class Tiles:
    size: Size  # Of the fields.
    centres: np.ndarray  # (tiles, 2)
    matches: np.ndarray  # (tiles, shifts in y, shifts in x), with no shift in the middle.

    def __getitem__(self, chosen: np.ndarray) -> "Tiles":
        return Tiles(self.size, self.centres[chosen], self.matches[chosen])

    def pull(self, warp: np.ndarray, window: float) -> tuple[np.ndarray, np.ndarray]:
        """How strongly each tile matches near where `warp` puts it, and how far from there."""
        shifts = np.arange(self.matches.shape[1]) - self.matches.shape[1] // 2
        away = shifts - (transform(warp, self.centres) - self.centres).T[..., None]
        near_x, near_y = np.exp(-0.5 * (away / window) ** 2)
        votes = self.matches * near_y[:, :, None] * near_x[:, None, :]
        strength = votes.sum((1, 2)) + 1e-9
        offsets = (np.array([votes.sum(1), votes.sum(2)]) * away).sum(2) / strength
        return strength, offsets.T

    def fit(self, freedoms: np.ndarray, windows: np.ndarray = WINDOWS) -> np.ndarray:
        """Mean shift through narrowing windows: a tile that disagrees soon has no say."""
        centred = resizing(self.size, (2, 2)) - np.outer([1, 1, 0], [0, 0, 0.5])
        points = np.c_[transform(centred, self.centres), np.ones(len(self.centres))]
        moved = np.einsum("fij,tj->tif", freedoms.reshape(-1, 3, 3), points)
        slopes = (moved[:, :2] - points[:, :2, None] * moved[:, 2:]) / centred.diagonal()[:2, None]
        warp = np.eye(3)
        for window in windows:
            strength, offsets = self.pull(warp, window)
            weighted = slopes * strength[:, None, None]
            normal = np.einsum("tif,tig->fg", weighted, slopes)
            step = np.linalg.lstsq(normal, np.einsum("tif,ti->f", weighted, offsets), rcond=1e-4)[0]
            warp = warp + np.linalg.solve(centred, (step @ freedoms).reshape(3, 3) @ centred)
        return warp


def match_tiles(fields: Sequence[tuple[np.ndarray, np.ndarray]]) -> Tiles:
    """Where each tile of the second fields lies in the first, over all the pairs together."""
    size, side, reach = size_of(fields[0][1]), TILE_SIDE, REACH
    xs, ys = (np.linspace(0, n - side, max(2, round(n / side)), dtype=int) for n in size)
    corners = [(x, y) for y in ys for x in xs]
    matches = np.zeros((len(corners), 2 * reach + 1, 2 * reach + 1))
    for fixed, moving in fields:
        padded = cv2.copyMakeBorder(fixed, reach, reach, reach, reach, cv2.BORDER_CONSTANT)
        for match, (x, y) in zip(matches, corners, strict=True):
            area = padded[y : y + side + 2 * reach, x : x + side + 2 * reach]
            match += cv2.matchTemplate(area, moving[y : y + side, x : x + side], cv2.TM_CCORR)
    # The cube lets one true peak outvote the many chance ripples around it.
    return Tiles(size, np.add(corners, (side - 1) / 2), matches.clip(0) ** 3)
