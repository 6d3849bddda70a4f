"""A simulated flight: the same seed and time always give the same frame."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import cv2
import numpy as np

from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.simulation.camera import FlightPath
from uav_vehicle_detect.simulation.daylight import Daylight
from uav_vehicle_detect.simulation.night import Night
from uav_vehicle_detect.simulation.render import render
from uav_vehicle_detect.simulation.thermal import ThermalCamera
from uav_vehicle_detect.simulation.town import Town
from uav_vehicle_detect.simulation.traffic import Placed, Traffic
from uav_vehicle_detect.simulation.vehicles import VehicleFactory

_OVERSAMPLING = 1.25  # texture pixels to a frame pixel: more would shimmer, fewer would blur
_GRAIN_MARGIN_PX = 64
_AIR_GREY = 200
_NIGHT_GAIN = 1.5  # the sensor turns its gain up in the dark, and its noise with it


@dataclass(frozen=True, eq=False)
class SimulatedFrame:
    visible: np.ndarray  # (height, width, 3) BGR uint8
    truth: Detections  # in the visible image's pixels
    _render_thermal: Callable[[], np.ndarray]

    @cached_property
    def thermal(self) -> np.ndarray:
        """(height, width) uint16 counts, white-hot."""
        return self._render_thermal()


class Flight:
    """A drone above a junction. `size` (width, height) sets the resolution, and not the scene.

    `night` runs from 0, day, to 1, black. What is at (x, y) in the visible image is at
    (x, y) + `thermal_offset_px` in the thermal one.
    """

    def __init__(
        self,
        seed: int,
        size: tuple[int, int] = (640, 512),
        *,
        night: float = 0.0,
        thermal_offset_px: tuple[float, float] = (0, 0),
    ) -> None:
        if seed < 0:
            raise InputError(f"The simulator's seed must be 0 or more, not {seed}.")
        if min(size) < 64:
            raise InputError(f"A simulated frame must be at least 64x64, not {size[0]}x{size[1]}.")
        if not 0 <= night <= 1:
            raise InputError(f"The simulator's night runs from 0 to 1, not {night}.")
        if np.shape(thermal_offset_px) != (2,) or not all(np.abs(thermal_offset_px) < size):
            raise InputError(
                f"The thermal offset must be an x, y within the frame, not {thermal_offset_px}."
            )
        self.seed, self.size = seed, size
        self.night, self.thermal_offset_px = night, thermal_offset_px
        rng = np.random.default_rng(seed)
        self.path = FlightPath(rng)
        pixels_per_m = _OVERSAMPLING * self.path.camera(0, size).focal_px / self.path.height_m
        factory = VehicleFactory(rng, Daylight.random(rng), pixels_per_m)
        self.town = Town(factory, self.path)
        self._traffic = Traffic(factory, self.town.roads)
        self._blur_px = rng.uniform(0.35, 0.6)
        grain_shape = (size[1] + _GRAIN_MARGIN_PX, size[0] + _GRAIN_MARGIN_PX, 3)
        grain = rng.uniform(1, 2.2) * rng.standard_normal(grain_shape, np.float32)
        self._grain = (grain * (1 + _NIGHT_GAIN * night)).round().astype(np.int8)
        # Generators of their own, because how much the grain draws depends on the size.
        self._lights = Night(np.random.default_rng([seed, 1]), self.town, night)

    def vehicles(self, time_s: float) -> list[Placed]:
        """Every vehicle, in view or not, always in the same order."""
        return self.town.parked + self._traffic.at(time_s)

    def frame(self, time_s: float) -> SimulatedFrame:
        camera = self.path.camera(time_s, self.size)
        vehicles = self.vehicles(time_s)
        image, truth = render(self.town, vehicles, camera, self._lights.sunshine)
        haze = self.town.daylight.haze
        image = cv2.convertScaleAbs(image, alpha=1 - haze, beta=haze * _AIR_GREY)
        if self.night:
            image = self._lights.fall_on(image, vehicles, camera)
        visible = self._photograph(image, time_s)
        return SimulatedFrame(visible, truth, partial(self._thermal, time_s))

    @cached_property
    def _thermal_camera(self) -> ThermalCamera:
        rng = np.random.default_rng([self.seed, 2])
        return ThermalCamera(rng, self.town, self.vehicles(0), self.size[0], self._lights)

    def _thermal(self, time_s: float) -> np.ndarray:
        camera = replace(self.path.camera(time_s, self.size), offset_px=self.thermal_offset_px)
        rng = np.random.default_rng([self.seed, 3, _microseconds(time_s)])
        return self._thermal_camera.counts(self.vehicles(time_s), camera, rng)

    def _photograph(self, image: np.ndarray, time_s: float) -> np.ndarray:
        """Add lens blur and sensor noise."""
        image = cv2.GaussianBlur(image, (3, 3), self._blur_px)
        # Shifting one sheet of noise costs far less than drawing a new one.
        x, y = np.random.default_rng(_microseconds(time_s)).integers(_GRAIN_MARGIN_PX, size=2)
        grain = self._grain[y : y + self.size[1], x : x + self.size[0]]
        return cv2.add(image, grain, dtype=cv2.CV_8U)


def _microseconds(time_s: float) -> int:
    return abs(round(time_s * 1e6))
