"""Batches of augmented views, which depend only on the seed and the step."""

import dataclasses
import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from uav_vehicle_detect.cameras.thermal import stretch_thermal
from uav_vehicle_detect.inference.framing import PADDING
from uav_vehicle_detect.inference.view import View
from uav_vehicle_detect.models.inputs import COVERAGE_STRIDE, Inputs
from uav_vehicle_detect.training.cropping import Cropper
from uav_vehicle_detect.training.pairing import arranged
from uav_vehicle_detect.training.pool import Scene, Source, is_dark
from uav_vehicle_detect.weather.conditions import CONDITIONS, FOG, RAIN
from uav_vehicle_detect.weather.degradation import behind_particles, degrade, degrade_thermal
from uav_vehicle_detect.weather.looks import Particles

# Rain and darkness cost the most accuracy, so they are drawn more often.
WEATHER_DRAWS = (*CONDITIONS, *["heavy_rain"] * 12, *["clear_night"] * 2)
# Most rain gets these streaks as well, which hide more than its severity 1 does.
DOWNPOUR, DOWNPOUR_SHARE = Particles((0.15, 0.6), (12, 80), (1.0, 3.4)), 0.75
NARROW_THERMAL_SHARE = 0.25


class Batch(NamedTuple):
    # The network's inputs. The views are in the order: visible alone, pairs, thermal alone.
    inputs: dict[str, Tensor]
    corners: Tensor  # (boxes, 4), of all the views together
    kinds: Tensor  # (boxes, classes)
    owners: Tensor  # (boxes,) the view that each box is in

    def to(self, device: torch.device) -> "Batch":
        inputs = {name: part.to(device, non_blocking=True) for name, part in self.inputs.items()}
        return Batch(inputs, *(labels.to(device, non_blocking=True) for labels in self[1:]))


@dataclass(frozen=True)
class Batches(torch.utils.data.Dataset[Batch]):
    sources: Sequence[Source]
    shares: Sequence[float]
    seed: tuple[int, ...]
    views: int
    cropper: Cropper
    weather: float
    mix_modes: bool

    def __getitem__(self, step: int) -> Batch:
        random = np.random.default_rng([*self.seed, step])
        scenes = sorted(
            (self.scene(random) for _ in range(self.views)),
            key=lambda scene: (scene.visible is None, scene.thermal is not None),
        )
        views = [View(scene.visible, scene.thermal).inputs() for scene in scenes]
        for index, inputs in enumerate(views):
            if self.mix_modes and "coverage" in inputs and random.random() < NARROW_THERMAL_SHARE:
                scenes[index] = narrowed(scenes[index], inputs, random)
        stacked = {
            name: torch.from_numpy(np.concatenate([view[name] for view in views if name in view]))
            for name in dict.fromkeys(name for view in views for name in view)
        }
        corners = np.concatenate([scene.corners for scene in scenes]).astype(np.float32)
        kinds = np.concatenate([scene.kinds for scene in scenes])
        owners = np.repeat(np.arange(self.views), [len(scene.kinds) for scene in scenes])
        return Batch(stacked, *map(torch.from_numpy, (corners, kinds, owners)))

    def scene(self, random: np.random.Generator) -> Scene:
        source = self.sources[random.choice(len(self.sources), p=np.array(self.shares))]
        scene = self.cropper(source, random)
        if random.random() < self.weather:
            scene = in_weather(scene, random)
        if source.has_thermal_stream and self.mix_modes:
            scene = arranged(scene, functools.partial(self.borrow, random), random)
        return scene

    def borrow(self, random: np.random.Generator, camera: str) -> Scene | None:
        sources = [source for source in self.sources if source.cameras == (camera,)]
        if not sources:
            return None
        # Unaimed, so that it brings few vehicles of its own.
        cropper = dataclasses.replace(self.cropper, mosaic=0.0, aimed=0.5 * (camera == "thermal"))
        return cropper(sources[random.integers(len(sources))], random)


def in_weather(scene: Scene, random: np.random.Generator) -> Scene:
    condition, severity = random.choice(WEATHER_DRAWS), random.uniform(0.3, 1)
    visible, thermal = scene.visible, scene.thermal
    if visible is not None and is_dark(visible):
        # More darkness would hide vehicles that are still labelled.
        condition, severity = random.choice(RAIN + FOG), severity / 2
    if visible is not None:
        if condition == "heavy_rain" and random.random() < DOWNPOUR_SHARE:
            visible = degrade(visible, condition, severity / 2, random)
            visible = behind_particles(visible, DOWNPOUR, 1, random)
        else:
            visible = degrade(visible, condition, severity, random)
    if thermal is not None:
        thermal = stretch_thermal(degrade_thermal(thermal, condition, severity, random))
    return scene._replace(visible=visible, thermal=thermal)


def narrowed(scene: Scene, inputs: Inputs, random: np.random.Generator) -> Scene:
    """Cut the thermal field of view in `inputs`.

    The visible camera may be blind, so vehicles outside the cut are neither right nor wrong.
    """
    coverage, thermal = inputs["coverage"][0, 0], inputs["thermal"][0, ..., 0]
    rows, columns = coverage.shape
    left, top, right, bottom = random.uniform(-0.3, 0.4, 4).clip(min=0) * ((columns, rows) * 2)
    coverage[:] = 0
    coverage[int(top) : rows - int(bottom), int(left) : columns - int(right)] = 1
    is_covered = coverage.repeat(COVERAGE_STRIDE, 0).repeat(COVERAGE_STRIDE, 1) > 0
    thermal[~is_covered] = PADDING
    x, y = ((scene.corners[:, :2] + scene.corners[:, 2:]) / 2).astype(int).T
    return scene._replace(kinds=scene.kinds & is_covered[y, x, None])
