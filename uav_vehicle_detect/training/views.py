"""Augmented views of the training scenes, in batches that depend only on the seed and the step."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
import torch
from torch import Tensor

from uav_vehicle_detect.inference.framing import PADDING
from uav_vehicle_detect.training.pool import Scene, Source

# With less of it in view, or a side shorter than this, a vehicle is an ignored region.
LEAST_VISIBLE_SHARE = 0.35
LEAST_SIDE = 2.0
BGR_LUMA = np.array([0.114, 0.587, 0.299])
WASHED_OUT_SHARE = 0.1
BLURRED_SHARE = 0.05


class Batch(NamedTuple):
    images: Tensor  # (batch, height, width, 3), 8-bit BGR
    corners: Tensor  # (boxes, 4), of all the images together
    kinds: Tensor  # (boxes, classes)
    owners: Tensor  # (boxes,) the image that each box is in


@dataclass(frozen=True)
class Views(torch.utils.data.Dataset[Batch]):
    sources: Sequence[Source]
    shares: Sequence[float]
    seed: tuple[int, ...]
    batch: int
    size: tuple[int, int]  # width, height
    zoom: tuple[float, float]
    mosaic: float = 0.0
    aimed: float = 0.0
    turned: float = 0.0

    def __getitem__(self, step: int) -> Batch:
        random = np.random.default_rng([*self.seed, step])
        images = np.empty((self.batch, self.size[1], self.size[0], 3), np.uint8)
        corners, kinds, owners = [], [], []
        for owner, canvas in enumerate(images):
            source = self.sources[random.choice(len(self.sources), p=np.array(self.shares))]
            for left, top, right, bottom in self.panes(random):
                view = self.view(source, (right - left, bottom - top), random)
                canvas[top:bottom, left:right] = view.image
                corners.append(view.corners + np.array([left, top, left, top]))
                kinds.append(view.kinds)
                owners.append(np.full(len(view.kinds), owner))
        labels = np.concatenate(corners).astype(np.float32), *map(np.concatenate, (kinds, owners))
        return Batch(*map(torch.from_numpy, (images, *labels)))

    def panes(self, random: np.random.Generator) -> list[tuple[int, int, int, int]]:
        width, height = self.size
        if random.random() >= self.mosaic:
            return [(0, 0, width, height)]
        x, y = (random.uniform(0.3, 0.7, 2) * self.size).astype(int).tolist()
        return [(0, 0, x, y), (x, 0, width, y), (0, y, x, height), (x, y, width, height)]

    def view(self, source: Source, size: tuple[int, int], random: np.random.Generator) -> Scene:
        scene, point = source.draw(random, random.random() < self.aimed)
        linear = np.diag([random.choice([-1, 1]), 1]) * np.exp(random.uniform(*np.log(self.zoom)))
        if random.random() < self.turned:
            linear = (
                np.linalg.matrix_power(np.array([[0, -1], [1, 0]]), random.integers(1, 4)) @ linear
            )
        shift = random.uniform(0.2, 0.8, 2) * size - linear @ point
        # Slide the scene to fill as much of the view as it can.
        extent = linear @ scene.image.shape[1::-1]
        limits = -np.minimum(extent, 0), size - np.maximum(extent, 0)
        shift = np.clip(shift, np.minimum(*limits), np.maximum(*limits))
        view = warped(scene, linear, shift, size)
        return view._replace(image=recoloured(view.image, random))


def warped(scene: Scene, linear: np.ndarray, shift: np.ndarray, size: tuple[int, int]) -> Scene:
    # Boxes count from the image's corner, and OpenCV from the first pixel's centre.
    matrix = np.column_stack([linear, shift + linear.sum(1) / 2 - 0.5])
    image = cv2.warpAffine(scene.image, matrix, size, borderValue=(PADDING,) * 3)
    whole = np.sort(scene.corners.reshape(-1, 2, 2) @ linear.T + shift, axis=1)
    visible = np.clip(whole, 0, size)
    sides = visible[:, 1] - visible[:, 0]
    usable = sides.prod(1) >= LEAST_VISIBLE_SHARE * (whole[:, 1] - whole[:, 0]).prod(1)
    usable &= sides.min(1) >= LEAST_SIDE
    shown = sides.min(1) > 0
    return Scene(image, visible.reshape(-1, 4)[shown], (scene.kinds & usable[:, None])[shown])


def recoloured(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Another camera's saturation, white balance, exposure, contrast and focus."""
    saturation = random.uniform(0.5, 1.4)
    mixing = saturation * np.eye(3) + (1 - saturation) * BGR_LUMA
    gains = random.uniform(0.65, 1.3) * random.uniform(0.94, 1.06, (3, 1))
    contrast = random.uniform(0.3, 0.8) if random.random() < WASHED_OUT_SHARE else 1.0
    lift = (1 - contrast) * random.uniform(0, 220) + random.uniform(-12, 12)
    image = cv2.transform(image, np.column_stack([contrast * gains * mixing, np.full(3, lift)]))
    if random.random() < BLURRED_SHARE:
        return cv2.GaussianBlur(image, (0, 0), random.uniform(0.5, 1.2))
    return image
