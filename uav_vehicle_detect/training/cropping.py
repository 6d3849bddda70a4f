"""Crops and mosaics of a data set's scenes: zoomed, mirrored, turned and recoloured."""

from dataclasses import dataclass

import cv2
import numpy as np

from uav_vehicle_detect.inference.framing import PADDING
from uav_vehicle_detect.training.pool import Scene, Source
from uav_vehicle_detect.weather.degradation import BGR_LUMA

# With less of it in view, or a side shorter than this, a vehicle is an ignored region.
LEAST_VISIBLE_SHARE = 0.35
LEAST_SIDE = 2.0
BLURRED_SHARE = 0.05
QUARTER_TURN = np.array([[0, -1], [1, 0]])
# Thermal sets are small and flown high, so their crops are also enlarged by up to this.
THERMAL_ZOOM = 1.8


@dataclass(frozen=True)
class Cropper:
    size: tuple[int, int]  # width, height
    zoom: tuple[float, float]
    mosaic: float
    aimed: float
    turned: float

    def __call__(self, source: Source, random: np.random.Generator) -> Scene:
        width, height = self.size
        if random.random() >= self.mosaic:
            return self.crop(source, self.size, random)
        x, y = (random.uniform(0.3, 0.7, 2) * self.size).astype(int).tolist()
        panes = [(0, 0, x, y), (x, 0, width, y), (0, y, x, height), (x, y, width, height)]
        crops = [
            self.crop(source, (pane[2] - pane[0], pane[3] - pane[1]), random) for pane in panes
        ]
        visible, thermal, corners, kinds = zip(*crops, strict=True)
        moved = [boxes + pane[:2] * 2 for boxes, pane in zip(corners, panes, strict=True)]
        return Scene(joined(visible), joined(thermal), np.concatenate(moved), np.concatenate(kinds))

    def crop(self, source: Source, size: tuple[int, int], random: np.random.Generator) -> Scene:
        scene, point = source.draw(random, random.random() < self.aimed)
        zoom = np.exp(random.uniform(*np.log(self.zoom)))
        if scene.visible is None:
            zoom *= random.uniform(1, THERMAL_ZOOM)
        linear = np.diag([random.choice([-1, 1]), 1]) * zoom
        if random.random() < self.turned:
            linear = np.linalg.matrix_power(QUARTER_TURN, random.integers(1, 4)) @ linear
        shift = random.uniform(0.2, 0.8, 2) * size - linear @ point
        # Slide the scene to fill as much of the crop as it can.
        extent = linear @ scene.size
        limits = -np.minimum(extent, 0), size - np.maximum(extent, 0)
        shift = np.clip(shift, np.minimum(*limits), np.maximum(*limits))
        crop = warped(scene, linear, shift, size)
        visible, thermal = (None if one is None else recoloured(one, random) for one in crop[:2])
        return crop._replace(visible=visible, thermal=thermal)


def joined(panes: tuple[np.ndarray, ...]) -> np.ndarray | None:
    return None if panes[0] is None else np.vstack([np.hstack(panes[:2]), np.hstack(panes[2:])])


def warped(scene: Scene, linear: np.ndarray, shift: np.ndarray, size: tuple[int, int]) -> Scene:
    # Boxes count from the image's corner, and OpenCV from the first pixel's centre.
    matrix = np.column_stack([linear, shift + linear.sum(1) / 2 - 0.5])
    visible, thermal = (
        None if image is None else cv2.warpAffine(image, matrix, size, borderValue=(PADDING,) * 3)
        for image in scene[:2]
    )
    whole = np.sort(scene.corners.reshape(-1, 2, 2) @ linear.T + shift, axis=1)
    inside = np.clip(whole, 0, size)
    sides = inside[:, 1] - inside[:, 0]
    usable = sides.prod(1) >= LEAST_VISIBLE_SHARE * (whole[:, 1] - whole[:, 0]).prod(1)
    usable &= sides.min(1) >= LEAST_SIDE
    shown = sides.min(1) > 0
    kinds = scene.kinds & usable[:, None]
    return Scene(visible, thermal, inside.reshape(-1, 4)[shown], kinds[shown])


def recoloured(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """Another camera's exposure, focus, saturation and white balance."""
    gain, lift = random.uniform(0.65, 1.3), random.uniform(-12, 12)
    if random.random() < BLURRED_SHARE:
        image = cv2.GaussianBlur(image, (0, 0), random.uniform(0.5, 1.2))
    if image.ndim == 2:
        return cv2.addWeighted(image, gain, image, 0, 2 * lift)
    saturation = random.uniform(0.5, 1.4)
    mixing = saturation * np.eye(3) + (1 - saturation) * BGR_LUMA
    gains = gain * random.uniform(0.94, 1.06, (3, 1))
    return cv2.transform(image, np.column_stack([gains * mixing, np.full(3, lift)]))
