"""The sun and the sky."""

from dataclasses import dataclass

import cv2
import numpy as np

from uav_vehicle_detect.simulation.canvas import rotation


@dataclass(frozen=True)
class Daylight:
    shadow: np.ndarray  # (2,) where the shadow of a point 1 m up falls
    sunlit: np.ndarray  # (3,) BGR gain in the sun
    shaded: np.ndarray  # (3,) and under the sky alone
    haze: float  # the share of the picture that is lit air

    @classmethod
    def random(cls, rng: np.random.Generator) -> "Daylight":
        length = rng.uniform(0.45, 1.1)
        warmth = np.array([-1, 0, 1]) * rng.uniform(-0.03, 0.1) * length
        sunlit = rng.uniform(0.85, 1.15) * (1 + warmth)
        sky_share = rng.uniform(0.3, 0.5) if rng.random() < 0.8 else rng.uniform(0.6, 0.85)
        shaded = sunlit * sky_share ** np.array([0.82, 0.97, 1.1])
        shadow = length * rotation(rng.uniform(0, 2 * np.pi))[0]
        return cls(shadow, sunlit, shaded, rng.uniform(0, 0.1))

    def relief(self, height_m: np.ndarray, pixels_per_m: float, heading: float = 0) -> np.ndarray:
        """(rows, columns, 1) brightness of a surface turned to `heading`; level ground is 1."""
        slope_x = cv2.Sobel(height_m, cv2.CV_32F, 1, 0, scale=pixels_per_m / 8)
        slope_y = cv2.Sobel(height_m, cv2.CV_32F, 0, 1, scale=pixels_per_m / 8)
        shadow_x, shadow_y = (self.shadow @ rotation(-heading)).tolist()
        upness = 1 / np.sqrt(1 + slope_x**2 + slope_y**2)
        direct = np.maximum(1 + slope_x * shadow_x + slope_y * shadow_y, 0) * upness
        sky_share = float(self.shaded[1] / self.sunlit[1])
        return (sky_share * (0.6 + 0.4 * upness) + (1 - sky_share) * direct)[..., None]

    def gains(self, shade: np.ndarray, sunshine: float) -> np.ndarray:
        """The BGR light for a uint8 shade map, as uint8 in which 128 stands for 1."""
        shaded = self.shaded * sunshine + self.sunlit * (1 - sunshine)
        table = np.linspace(self.sunlit, shaded, 256)[None] * 128
        return cv2.LUT(cv2.cvtColor(shade, cv2.COLOR_GRAY2BGR), table.round().astype(np.uint8))
