"""A long-wave thermal camera. Heat is apparent temperature, in kelvin above the air's."""

import cv2
import numpy as np

from uav_vehicle_detect.simulation.buildings import Face
from uav_vehicle_detect.simulation.camera import Camera
from uav_vehicle_detect.simulation.canvas import noise
from uav_vehicle_detect.simulation.materials import Material
from uav_vehicle_detect.simulation.night import Night
from uav_vehicle_detect.simulation.render import (
    faces_in_view,
    ground_view,
    near_view,
    vehicle_shadows,
    warp,
)
from uav_vehicle_detect.simulation.town import Town
from uav_vehicle_detect.simulation.traffic import Placed
from uav_vehicle_detect.simulation.vehicles import Vehicle

# By day, at night, the spread from place to place, the fine texture, and what running adds.
# Metal, glass and paint mirror the cold sky, each piece by its own emissivity.
_HEAT_K = {
    Material.GRASS: (1.5, -2, 0.9, 0.6, 0),
    Material.LEAVES: (-1, -0.3, 0.5, 0.9, 0),
    Material.PAVING: (6, 2, 1, 0.3, 0),
    Material.ASPHALT: (9, 4, 0.5, 0.2, 0),
    Material.REPAIR: (9.8, 4.5, 0.8, 0.2, 0),
    Material.MARKING: (6.5, 2.8, 0.6, 0.3, 0),
    Material.WALL: (4, 2.5, 1, 0.2, 0),
    Material.WINDOW: (1, 4, 2, 0.3, 0),
    Material.ROOF: (7, -0.5, 2.5, 0.35, 0),
    Material.SEAM: (5, -1, 2.5, 0.35, 0),
    Material.METAL: (2, -3, 2.5, 0.3, 0.5),
    Material.GLASS: (3, -2.5, 2, 0.2, 0),
    Material.MACHINE: (6, 3.5, 4, 0.4, 0),
    Material.VENT: (9, 7, 5, 0.4, 0),
    Material.BODY: (1, -1, 1, 0.3, 3),
    Material.TOP: (0, -3, 1.3, 0.3, 1.5),
    Material.WINDSCREEN: (2.5, 0.3, 0.8, 0.2, 3.5),
    Material.ENGINE: (1, -1.5, 1, 0.5, 10),
    Material.TYRE: (2, 0.5, 0.8, 0.3, 9),
}
_DAY, _NIGHT, _SPREAD, _TEXTURE, _RUNNING = np.array([_HEAT_K[m] for m in Material], np.float32).T
_PAVED = [Material.PAVING, Material.ASPHALT, Material.REPAIR, Material.MARKING]
_SHADE_COOLING = 0.55  # the share of the sun's warmth that a lasting shadow takes
_UNDERSIDE_K = 2.0  # a running vehicle's heat, mirrored by the road beside it


class ThermalCamera:
    """One flight's temperatures and sensor."""

    def __init__(
        self,
        rng: np.random.Generator,
        town: Town,
        vehicles: list[Placed],
        columns: int,
        night: Night,
    ) -> None:
        self._town = town
        self._pixels_per_m = town.materials.shape[1] / town.box.size[0]
        self._means = _DAY + (_NIGHT - _DAY) * night.darkness + rng.normal(0, 0.4, len(Material))
        # From a rain-cooled road, darker than its traffic, to one that has baked all day.
        self._means[_PAVED] *= rng.triangular(0, 1.2, 1.6)
        self._shade_k = _SHADE_COOLING * night.sunshine * max(2, self._means[Material.ASPHALT])
        self._blur_px = rng.uniform(0.7, 1.2)
        self._zero_count, span = rng.uniform(7000, 9000), rng.uniform(600, 850)
        self._noise_counts = rng.uniform(2.5, 6)
        # Each surface has a generator of its own, because its size decides how much it draws.
        faces = [face for building in town.buildings for face in building.faces]
        seeds = rng.integers(2**32, size=1 + len(faces) + len(vehicles))
        rngs = map(np.random.default_rng, seeds)
        self._ground = self._heat(next(rngs), town.materials, {9: 0.8, 3: 0.4})
        self._faces = {face: self._face(next(rngs), face) for face in faces}
        self._sprites = {vehicle: self._sprite(next(rngs), vehicle) for vehicle, _ in vehicles}
        self._stripes = rng.normal(0, 0.4 * self._noise_counts, columns)
        # The gain makes the town span about `span` counts, whatever its weather.
        pictures = (*self._faces.values(), *self._sprites.values())
        surfaces = (self._ground, *(picture[..., 0] for picture in pictures))
        self._counts_per_k = span / (max(map(np.max, surfaces)) - min(map(np.min, surfaces)))

    def counts(
        self, vehicles: list[Placed], camera: Camera, rng: np.random.Generator
    ) -> np.ndarray:
        signal = self._zero_count + self._counts_per_k * self._view(vehicles, camera)
        grain = self._noise_counts * rng.standard_normal(signal.shape, np.float32)
        return (signal + grain + self._stripes).round().astype(np.uint16)

    def _heat(
        self, rng: np.random.Generator, materials: np.ndarray, patches: dict[float, float]
    ) -> np.ndarray:
        """`patches` are the sizes in metres, and the strengths, of changes from place to place."""
        spread, texture = (
            noise(rng, materials.shape, self._pixels_per_m, octaves)[..., 0]
            for octaves in (patches, {1.6: 0.7, 0.5: 0.6})
        )
        heat = self._means[materials] + _SPREAD[materials] * spread + _TEXTURE[materials] * texture
        return heat.astype(np.float32)

    def _face(self, rng: np.random.Generator, face: Face) -> np.ndarray:
        emissivity = rng.normal() * _SPREAD[face.materials]
        heat = self._heat(rng, face.materials, {6: 0.25}) + emissivity
        return np.dstack([heat, np.ones_like(heat)]).astype(np.float32)

    def _sprite(self, rng: np.random.Generator, vehicle: Vehicle) -> np.ndarray:
        """Premultiplied heat, and opacity."""
        # A few of the parked ones have only just stopped.
        warmth = rng.uniform(0.6, 1.3) if vehicle.running else 0.7 * rng.random() ** 8
        parts = self._means + rng.normal() * _SPREAD + warmth * _RUNNING
        parts += rng.standard_normal(len(Material)) * _TEXTURE
        opacity = vehicle.sprite[..., 3] / 255
        heat = cv2.resize(
            parts[vehicle.materials], opacity.shape[::-1], interpolation=cv2.INTER_AREA
        )
        beside = cv2.GaussianBlur(opacity, (0, 0), 0.25 * self._pixels_per_m) * (1 - opacity)
        heat = heat * opacity + 2 * warmth * _UNDERSIDE_K * beside
        return np.dstack([heat, opacity]).astype(np.float32)

    def _view(self, vehicles: list[Placed], camera: Camera) -> np.ndarray:
        town, nearby = self._town, near_view(vehicles, camera)
        # Traffic passes too quickly for its shadow to cool the road.
        parked = [placed for placed in nearby if not placed.vehicle.running]
        shade = cv2.max(ground_view(town, town.shade, camera), vehicle_shadows(parked, camera))
        cooling = cv2.GaussianBlur(shade * np.float32(self._shade_k / 255), (0, 0), 1.5)
        # An offset camera may look past the edge of the town.
        heat = ground_view(town, self._ground, camera, cv2.BORDER_REFLECT) - cooling
        layers = [(self._sprites[v], camera.project(at + v.sprite_corners)) for v, at in nearby]
        layers += [(self._faces[face], quad) for face, quad in faces_in_view(town, camera)]
        for picture, quad in layers:
            if patch := warp(picture, quad, camera):
                heat[patch.window] = heat[patch.window] * (1 - patch.opacity) + patch.colour
        return cv2.GaussianBlur(heat, (0, 0), self._blur_px)
