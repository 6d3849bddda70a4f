"""Anti-aliased drawing in metres."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

import cv2
import numpy as np

from uav_vehicle_detect.simulation.materials import Material

Colour = Sequence[float] | np.ndarray
Option = TypeVar("Option")


def pick(rng: np.random.Generator, options: Sequence[Option]) -> Option:
    """One of `options`, unconverted: `rng.choice` would turn it into an array."""
    return options[int(rng.integers(len(options)))]


def rotation(angle: float) -> np.ndarray:
    """The matrix for which `points @ matrix` turns rows of (x, y) anticlockwise."""
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


class Box(NamedTuple):
    """An upright rectangle."""

    x0: float
    y0: float
    x1: float
    y1: float

    @classmethod
    def around(cls, centre: Sequence[float] | np.ndarray, width: float, depth: float) -> "Box":
        x, y = centre
        return cls(x - width / 2, y - depth / 2, x + width / 2, y + depth / 2)

    @property
    def size(self) -> np.ndarray:
        return np.array([self.x1 - self.x0, self.y1 - self.y0])

    @property
    def centre(self) -> np.ndarray:
        return np.array([self.x0 + self.x1, self.y0 + self.y1]) / 2

    @property
    def corners(self) -> np.ndarray:
        """Anticlockwise from (x0, y0)."""
        x0, y0, x1, y1 = self
        return np.array([(x0, y0), (x1, y0), (x1, y1), (x0, y1)])

    def grown(self, margin: float) -> "Box":
        return Box(self.x0 - margin, self.y0 - margin, self.x1 + margin, self.y1 + margin)

    def swapped(self, swap: bool) -> "Box":
        """With x and y exchanged on request, so that one drawing serves both directions."""
        return Box(self.y0, self.x0, self.y1, self.x1) if swap else self

    def random_point(self, rng: np.random.Generator) -> np.ndarray:
        return self.centre + self.size * rng.uniform(-0.5, 0.5, 2)


class Canvas:
    """A float image of `box`: columns follow x, rows follow y. A fourth channel is opacity.

    Paint that names a material also records it in `materials`, for the thermal camera.
    """

    def __init__(self, box: Box, pixels_per_m: float, background: Colour = (0, 0, 0, 0)) -> None:
        columns, rows = np.ceil(box.size * pixels_per_m).astype(int)
        self.box = box
        # Whole pixels reach a little beyond `box`.
        self.extent = Box.around(box.centre, columns / pixels_per_m, rows / pixels_per_m)
        self.pixels_per_m = pixels_per_m
        self.image = np.tile(np.array(background, np.float32), (rows, columns, 1))
        self.materials = np.zeros((rows, columns), np.uint8)
        self.x = (self.extent.x0 + (np.arange(columns) + 0.5) / pixels_per_m).astype(np.float32)
        self.y = (self.extent.y0 + (np.arange(rows) + 0.5) / pixels_per_m).astype(np.float32)

    def window(self, box: Box) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The pixels that `box` touches, with their x as a row and their y as a column."""
        rows, columns = self._slices(box)
        return self.image[rows, columns], self.x[None, columns], self.y[rows, None]

    def _slices(self, box: Box) -> tuple[slice, slice]:
        x0, y0, x1, y1 = box.grown(0.5 / self.pixels_per_m)
        columns = slice(*self.x.searchsorted(np.array((x0, x1), np.float32)))
        rows = slice(*self.y.searchsorted(np.array((y0, y1), np.float32)))
        return rows, columns

    def _blend(
        self, box: Box, colour: Colour, cover: np.ndarray, material: Material | None
    ) -> None:
        window = self._slices(box)
        pixels = self.image[window]
        opaque = np.array((*colour, 255)[: pixels.shape[2]], np.float32)
        pixels += (opaque - pixels) * cover[..., None]
        if material is not None:
            self.materials[window][cover > cover.max(initial=0) / 2] = material

    def rectangle(
        self, box: Box, colour: Colour, opacity: float = 1, material: Material | None = None
    ) -> None:
        _, x, y = self.window(box)
        half = 0.5 / self.pixels_per_m
        along = np.minimum(x + half, float(box.x1)) - np.maximum(x - half, float(box.x0))
        across = np.minimum(y + half, float(box.y1)) - np.maximum(y - half, float(box.y0))
        cover = along * (across * float(opacity * self.pixels_per_m**2))
        self._blend(box, colour, cover, material)

    def oval(
        self,
        box: Box,
        colour: Colour,
        squareness: float = 2,
        opacity: float = 1,
        material: Material | None = None,
    ) -> None:
        """A superellipse: an ellipse at squareness 2, nearly a rectangle at 20."""
        _, x, y = self.window(box)
        (x_mid, y_mid), (x_half, y_half) = box.centre, box.size / 2
        power = abs((x - x_mid) / x_half) ** squareness + abs((y - y_mid) / y_half) ** squareness
        inside_px = (1 - power ** (1 / squareness)) * min(x_half, y_half) * self.pixels_per_m
        self._blend(box, colour, np.clip(inside_px + 0.5, 0, 1) * opacity, material)

    def stroke(
        self,
        points: np.ndarray,
        width: float,
        colour: Colour,
        opacity: float = 1,
        material: Material | None = None,
    ) -> None:
        box = Box(*points.min(axis=0), *points.max(axis=0)).grown(width)
        pixels, x, y = self.window(box)
        if pixels.size:
            fine = np.zeros((3 * y.size, 3 * x.size), np.uint8)
            path = ((points - (x[0, 0], y[0, 0])) * 3 * self.pixels_per_m + 1.5).astype(np.int32)
            cv2.polylines(fine, [path], False, (255,), max(1, int(3 * width * self.pixels_per_m)))
            cover = cv2.resize(fine, (x.size, y.size), interpolation=cv2.INTER_AREA)
            self._blend(box, colour, cover * np.float32(opacity / 255), material)

    def stamp(self, box: Box, sprite: np.ndarray, material: Material | None = None) -> None:
        """Lay a premultiplied sprite, whose last channel is opacity, over `box`."""
        pixels, x, y = self.window(box)
        if pixels.size:
            scale = sprite.shape[1::-1] / box.size
            start = (np.array([x[0, 0], y[0, 0]]) - box[:2]) * scale - 0.5
            to_sprite = np.column_stack([np.diag(scale / self.pixels_per_m), start])
            flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
            layer = cv2.warpAffine(sprite, to_sprite, (x.size, y.size), flags=flags)
            pixels *= 1 - layer[..., -1:] / 255
            pixels += layer[..., : pixels.shape[2]]
            if material is not None:
                self.materials[self._slices(box)][layer[..., -1] > 127] = material

    def mottle(self, rng: np.random.Generator, strengths: dict[float, float]) -> None:
        """Vary the brightness; `strengths` maps a blotch size in metres to its contrast."""
        self.image[..., :3] *= 1 + noise(rng, self.image.shape, self.pixels_per_m, strengths)

    def to_bytes(self) -> np.ndarray:
        return cv2.convertScaleAbs(np.maximum(self.image, 0))


def noise(
    rng: np.random.Generator, shape: Sequence[int], pixels_per_m: float, octaves: dict[float, float]
) -> np.ndarray:
    """Smooth (rows, columns, 1) noise; `octaves` maps a size in metres to an amplitude."""
    total: np.ndarray = np.zeros((2, 2), np.float32)
    for size_m, amplitude in sorted(octaves.items(), reverse=True):
        rows, columns = (int(side / max(1, size_m * pixels_per_m)) + 2 for side in shape[:2])
        total = cv2.resize(total, (columns, rows), interpolation=cv2.INTER_CUBIC)
        # A generator of its own keeps the rest of the scene the same at every resolution.
        own_rng = np.random.default_rng(rng.integers(2**32))
        total = total + amplitude * own_rng.standard_normal((rows, columns), np.float32)
    return cv2.resize(total, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC)[..., None]
