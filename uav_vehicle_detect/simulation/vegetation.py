"""Grass and tree crowns."""

import cv2
import numpy as np

from uav_vehicle_detect.simulation.canvas import Box, Canvas, noise, pick
from uav_vehicle_detect.simulation.daylight import Daylight

_SEASONS = [  # grass, then the leaves
    [(58, 108, 84), (44, 92, 62), (48, 108, 84), (46, 78, 52)],
    [(66, 104, 92), (48, 88, 70), (56, 104, 92), (52, 76, 56)],
    [(88, 128, 134), (50, 92, 78), (60, 104, 98), (48, 76, 58)],
    [(74, 110, 108), (52, 110, 126), (52, 82, 112), (50, 92, 76), (48, 82, 64)],
]
_CROWN_RADIUS_M = 4.0


class Vegetation:
    """One season's plants."""

    def __init__(self, rng: np.random.Generator, daylight: Daylight, pixels_per_m: float) -> None:
        self._grass, *leaves = pick(rng, _SEASONS)
        self.crowns = [
            _crown(rng, np.array(pick(rng, leaves)), daylight, pixels_per_m) for _ in range(10)
        ]

    def meadow(self, rng: np.random.Generator, box: Box, pixels_per_m: float) -> Canvas:
        """Grass, worn to bare earth in places."""
        ground = Canvas(box, pixels_per_m, self._grass)
        wear = noise(rng, ground.image.shape, pixels_per_m, {14: 0.3, 4: 0.18, 1: 0.12, 0.3: 0.1})
        bare = np.clip(wear + rng.uniform(0, 0.25), 0, 1)
        ground.image += bare * (np.array((108, 136, 152), np.float32) - ground.image)
        ground.mottle(rng, {2: 0.04, 0.6: 0.05, 0.22: 0.06})
        return ground


def _crown(
    rng: np.random.Generator, colour: np.ndarray, daylight: Daylight, pixels_per_m: float
) -> np.ndarray:
    """Premultiplied BGRA: a dome of leafy clumps that just fits its square."""
    canvas = Canvas(Box(0, 0, 0, 0).grown(_CROWN_RADIUS_M), pixels_per_m)
    count = 110
    radii = rng.uniform(0.3, 0.9, (count, 1, 1))
    out, angle = 3.2 * rng.random(radii.shape) ** 0.6, rng.uniform(0, 2 * np.pi, radii.shape)
    x, y = canvas.x - out * np.cos(angle), canvas.y[:, None] - out * np.sin(angle)
    bulge = radii**2 - x**2 - y**2
    base = 2.2 - 0.16 * out**2 + rng.uniform(0, 0.7, radii.shape)
    height = ((bulge > 0) * (base + np.sqrt(np.maximum(bulge, 0)))).max(axis=0).astype(np.float32)
    leaves = noise(rng, height.shape, pixels_per_m, {0.5: 0.6, 0.2: 0.8})
    blurred = cv2.GaussianBlur(height, (0, 0), 0.15 * pixels_per_m)
    cover = np.clip(blurred[..., None] * (2 + leaves) - 0.7, 0, 1)
    hollows = height - cv2.GaussianBlur(height, (0, 0), 0.6 * pixels_per_m)
    light = daylight.relief(0.7 * blurred + 0.07 * leaves[..., 0], pixels_per_m)
    light *= np.clip(1 + 0.4 * hollows[..., None] + 0.17 * leaves, 0.3, 1.5)
    leaf = colour * rng.uniform(0.9, 1.2) * light ** np.array([0.9, 1.1, 1.2])
    return (np.dstack([leaf, np.full_like(height, 255)]) * cover).astype(np.float32)
