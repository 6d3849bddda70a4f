"""A pinhole camera that looks straight down, and the path that it drifts along."""

from dataclasses import dataclass

import numpy as np

from uav_vehicle_detect.simulation.canvas import rotation

HALF_DIAGONAL_SLOPE = 0.55  # a diagonal field of view of 58 degrees, at every frame size


@dataclass(frozen=True)
class Camera:
    position: np.ndarray  # (3,) east, north, up
    yaw: float  # where the top of the image points
    size: tuple[int, int]  # width, height
    offset_px: tuple[float, float] = (0, 0)  # of the optical axis from the middle of the image

    @property
    def focal_px(self) -> float:
        return float(np.hypot(*self.size)) / 2 / HALF_DIAGONAL_SLOPE

    def project(self, points: np.ndarray, heights: float | np.ndarray = 0) -> np.ndarray:
        """Pixels, measured from the image's corner, of (N, 2) points at `heights` above ground."""
        forward_left = (points - self.position[:2]) @ rotation(-self.yaw)
        scale = self.focal_px / (self.position[2] - np.reshape(heights, (-1, 1)))
        return np.array(self.size) / 2 + self.offset_px - forward_left[:, ::-1] * scale


class FlightPath:
    """A slow wander about one point: east, north, height and yaw are each a sum of two sines."""

    def __init__(self, rng: np.random.Generator) -> None:
        self.height_m = 1 / rng.uniform(1 / 145, 1 / 78)
        self.view_radius_m = self.height_m * HALF_DIAGONAL_SLOPE
        self.centre = rng.uniform(-1, 1, 2) * (0.36, 0.16) * self.view_radius_m
        self._mean = np.array([*self.centre, self.height_m, rng.uniform(0, 2 * np.pi)])
        drift = 0.2 * self.view_radius_m
        swing = np.array([drift, 0.6 * drift, 0.03 * self.height_m, 0.4])
        self._amplitudes = np.outer((0.9, 0.1), swing)
        self._rates = 2 * np.pi / (rng.uniform(0.7, 1.3, (2, 4)) * [[55], [17]])
        self._phases = rng.uniform(0, 2 * np.pi, (2, 4))
        # Nothing farther than this from the centre, east or north, is ever seen.
        self.reach_m = drift + (self.height_m + swing[2]) * HALF_DIAGONAL_SLOPE + 1

    def camera(self, time_s: float, size: tuple[int, int]) -> Camera:
        waves = self._amplitudes * np.sin(self._rates * time_s + self._phases)
        pose = self._mean + waves.sum(axis=0)
        return Camera(pose[:3], pose[3], size)
