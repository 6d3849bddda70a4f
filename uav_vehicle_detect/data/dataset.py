"""A labelled data set, whatever its format on disk."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from uav_vehicle_detect.cameras.files import read_image
from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.storage import read_text

# The name of a region where a detection is neither right nor wrong.
IGNORED = ""


@dataclass(frozen=True)
class LabelledImage:
    path: Path
    names: Sequence[str]  # a class, or IGNORED, for each box
    boxes: Sequence[Sequence[float]]  # x, y, width, height
    # The width and height that the boxes are measured against, if not the image's own.
    frame: tuple[float, float] | None = None

    def load(self) -> tuple[np.ndarray, np.ndarray]:
        """The 8-bit BGR image, and the (N, 4) boxes in its pixels."""
        image = to_bgr8(read_image(self.path))
        height, width = image.shape[:2]
        frame_width, frame_height = self.frame or (width, height)
        scale = np.array([width / frame_width, height / frame_height] * 2, np.float32)
        return image, np.array(self.boxes, np.float32).reshape(-1, 4) * scale


@dataclass(frozen=True)
class Dataset:
    name: str
    classes: tuple[str, ...]
    images: list[LabelledImage]
    terms: str = "not stated"
    # Classes whose label also covers others, such as a `car` that may be a van.
    also_covers: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # The set does not tell kinds of vehicle apart, so it is scored on one class.
    any_vehicle: bool = False


def class_name(text: object) -> str:
    """One spelling for `Freight_car` and `freight car`, so that sets can be mixed."""
    return " ".join(str(text).lower().replace("_", " ").split())


def number_rows(path: Path) -> Iterator[tuple[str, list[float]]]:
    """The numbers on each line of a label file, with the line's place for error messages."""
    for index, line in enumerate(read_text(path).splitlines(), 1):
        place = f"{path}, line {index}"
        try:
            numbers = [float(word) for word in re.findall(r"[^\s,]+", line)]
        except ValueError as error:
            raise InputError(f"{place}: {error}") from error
        if not all(map(math.isfinite, numbers)):
            raise InputError(f"{place}: a value is NaN or infinite")
        if numbers:
            yield place, numbers
