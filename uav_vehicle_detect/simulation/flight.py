"""A simulated flight: the same seed and time always give the same frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.simulation.camera import FlightPath
from uav_vehicle_detect.simulation.daylight import Daylight
from uav_vehicle_detect.simulation.render import render
from uav_vehicle_detect.simulation.town import Town
from uav_vehicle_detect.simulation.traffic import Placed, Traffic
from uav_vehicle_detect.simulation.vehicles import VehicleFactory

_OVERSAMPLING = 1.25  # texture pixels to a frame pixel: more would shimmer, fewer would blur
_GRAIN_MARGIN_PX = 64
_AIR_GREY = 200


@dataclass(frozen=True, eq=False)
class SimulatedFrame:
    visible: np.ndarray  # (height, width, 3) BGR uint8
    truth: Detections


class Flight:
    """A drone above a junction. `size` (width, height) sets the resolution, and not the scene."""

    def __init__(self, seed: int, size: tuple[int, int] = (640, 512)) -> None:
        if seed < 0:
            raise InputError(f"The simulator's seed must be 0 or more, not {seed}.")
        if min(size) < 64:
            raise InputError(f"A simulated frame must be at least 64x64, not {size[0]}x{size[1]}.")
        self.seed, self.size = seed, size
        rng = np.random.default_rng(seed)
        self.path = FlightPath(rng)
        pixels_per_m = _OVERSAMPLING * self.path.camera(0, size).focal_px / self.path.height_m
        factory = VehicleFactory(rng, Daylight.random(rng), pixels_per_m)
        self.town = Town(factory, self.path)
        self._traffic = Traffic(factory, self.town.roads)
        self._blur_px = rng.uniform(0.35, 0.6)
        grain_shape = (size[1] + _GRAIN_MARGIN_PX, size[0] + _GRAIN_MARGIN_PX, 3)
        grain = rng.uniform(1, 2.2) * rng.standard_normal(grain_shape, np.float32)
        self._grain = grain.round().astype(np.int8)

    def vehicles(self, time_s: float) -> list[Placed]:
        """Every vehicle, in view or not, always in the same order."""
        return self.town.parked + self._traffic.at(time_s)

    def frame(self, time_s: float) -> SimulatedFrame:
        camera = self.path.camera(time_s, self.size)
        image, truth = render(self.town, self.vehicles(time_s), camera)
        return SimulatedFrame(self._photograph(image, time_s), truth)

    def _photograph(self, image: np.ndarray, time_s: float) -> np.ndarray:
        """Add haze, lens blur and sensor noise."""
        haze = self.town.daylight.haze
        image = cv2.convertScaleAbs(image, alpha=1 - haze, beta=haze * _AIR_GREY)
        image = cv2.GaussianBlur(image, (3, 3), self._blur_px)
        # Shifting one sheet of noise costs far less than drawing a new one.
        x, y = np.random.default_rng(abs(round(time_s * 1e6))).integers(_GRAIN_MARGIN_PX, size=2)
        grain = self._grain[y : y + self.size[1], x : x + self.size[0]]
        return cv2.add(image, grain, dtype=cv2.CV_8U)
