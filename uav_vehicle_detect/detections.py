"""What a detector finds in one frame.

A box is the top-left corner and the size, in the source image's pixels, measured from the image's
corner: (0, 0, 640, 512) covers the whole of a 640x512 frame, and its centre is (320, 256).
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np


class Detection(NamedTuple):
    """One vehicle."""

    class_name: str
    score: float
    box: tuple[float, float, float, float]


@dataclass(frozen=True, eq=False)
class Detections:
    """The vehicles of one frame, by falling score. Iterate over it, or read the arrays."""

    boxes: np.ndarray  # (N, 4) x, y, width, height
    scores: np.ndarray  # (N,)
    class_indices: np.ndarray  # (N,) into `classes`
    classes: tuple[str, ...]
    stage_ms: dict[str, float] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, index: int) -> Detection:
        name = self.classes[self.class_indices[index]]
        return Detection(name, float(self.scores[index]), tuple(self.boxes[index].tolist()))

    def __iter__(self) -> Iterator[Detection]:
        rows = zip(
            self.class_indices.tolist(), self.scores.tolist(), self.boxes.tolist(), strict=True
        )
        return (Detection(self.classes[index], score, tuple(box)) for index, score, box in rows)
