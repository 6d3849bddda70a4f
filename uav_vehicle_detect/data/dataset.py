"""A labelled data set, whatever its format on disk."""

import math
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from uav_vehicle_detect.cameras.files import read_image
from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.storage import read_text

# The name of a region where a detection is neither right nor wrong.
IGNORED = ""
CAMERAS = ("visible", "thermal")
SPLITS = ("train", "val", "test")


class LoadedImage(NamedTuple):
    visible: np.ndarray | None  # 8-bit BGR
    thermal: np.ndarray | None  # as stored: not yet stretched
    boxes: np.ndarray  # (N, 4) x, y, width, height in pixels


@dataclass(frozen=True)
class LabelledImage:
    """One camera's image, or an aligned pair."""

    visible: Path | None
    thermal: Path | None
    names: Sequence[str]  # for each box: a class, a key of `also_covers`, or IGNORED
    boxes: Sequence[Sequence[float]]  # x, y, width, height
    # The width and height that the boxes are measured against, if not the image's own.
    frame: tuple[float, float] | None = None
    border_px: int = 0  # around `frame` in the files, and cut off on loading

    def load(self) -> LoadedImage:
        visible = to_bgr8(self._read(self.visible)) if self.visible else None
        thermal = self._read(self.thermal) if self.thermal else None
        sizes = [image.shape[1::-1] for image in (visible, thermal) if image is not None]
        if sizes[0] != sizes[-1]:
            shown = " and ".join(f"{width}x{height}" for width, height in sizes)
            raise InputError(f"{self.visible} and {self.thermal} must be one size, not {shown}")
        scale = np.tile(np.divide(sizes[0], self.frame or sizes[0]), 2)
        boxes = np.reshape(self.boxes, (-1, 4)) * scale
        return LoadedImage(visible, thermal, boxes.astype(np.float32))

    def _read(self, path: Path) -> np.ndarray:
        image, border = read_image(path), self.border_px
        if not border:
            return image
        inside = image[border:-border, border:-border]
        if inside.shape[1::-1] != self.frame:
            size = f"{image.shape[1]}x{image.shape[0]}"
            raise InputError(f"{path} is {size}: its labels need it as published, with its border")
        return inside.copy()


@dataclass(frozen=True)
class Dataset:
    name: str
    classes: tuple[str, ...]
    images: list[LabelledImage]
    terms: str = "not stated"
    # Labels that also cover other classes, such as a `car` that may be a van. One that is not
    # itself in `classes` stands for those others alone, and is not scored.
    also_covers: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # The set does not tell kinds of vehicle apart, so it is scored on one class.
    any_vehicle: bool = False

    @property
    def cameras(self) -> tuple[str, ...]:
        return tuple(name for name in CAMERAS if any(getattr(one, name) for one in self.images))


def class_name(text: object) -> str:
    """One spelling for `Freight_car` and `freight car`, so that sets can be mixed."""
    words = unicodedata.normalize("NFC", str(text)).lower().replace("_", " ").split()
    if text is None or not words:
        raise InputError("a class has no name")
    return " ".join(words)


def upright_box(polygon: Sequence[float]) -> tuple[float, float, float, float]:
    """x, y, width and height around x1, y1, x2, y2 and so on."""
    xs, ys = polygon[::2], polygon[1::2]
    return min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)


def label_file(path: Path, suffix: str) -> Path:
    """`path` with `suffix`, in capitals if it was saved so."""
    capitals = path.with_suffix(suffix.upper())
    return capitals if capitals.exists() else path.with_suffix(suffix)


def number_rows(path: Path) -> Iterator[tuple[str, list[float]]]:
    """The numbers on each line of a label file, with the line's place for error messages."""
    for index, line in enumerate(read_text(path).splitlines(), 1):
        place = f"{path}, line {index}"
        if re.search(r"\d\s+-?\d+,\d", line):
            raise InputError(f"{place}: write decimals with a point, not a comma")
        try:
            numbers = [float(word) for word in re.findall(r"[^\s,]+", line)]
        except ValueError as error:
            raise InputError(f"{place}: {error}") from error
        if not all(map(math.isfinite, numbers)):
            raise InputError(f"{place}: a value is NaN or infinite")
        if numbers:
            yield place, numbers
