"""What a detector finds in one frame.

A box is the top-left corner and the size, in the source image's pixels, measured from the image's
corner: (0, 0, 640, 512) covers the whole of a 640x512 frame, and its centre is (320, 256).
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

if TYPE_CHECKING:
    from uav_vehicle_detect.weather.tagger import Weather

BORDER_PX = 2.0


class Mode(str, Enum):
    """Which cameras a result comes from."""

    VISIBLE = "visible"
    THERMAL = "thermal"
    FUSED = "fused"

    @classmethod
    def of(cls, visible: object, thermal: object) -> "Mode":
        return cls.VISIBLE if thermal is None else cls.THERMAL if visible is None else cls.FUSED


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
    mode: Mode = Mode.VISIBLE
    weather: "Weather | None" = None
    # The share of vehicles that the model found in such weather, where that was measured.
    expected_recall: float | None = None
    track_ids: np.ndarray | None = None  # (N,) from 1, and 0 for a detection too faint to track.

    @property
    def ids(self) -> list[str]:
        """The track ids as messages carry them: empty where there is none."""
        numbers = [0] * len(self) if self.track_ids is None else self.track_ids.tolist()
        return [str(number or "") for number in numbers]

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


def cut_by_frame(boxes: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """(N, 2): whether each box's width, and its height, may go on beyond the frame."""
    return np.minimum(boxes[:, :2], size - boxes[:, :2] - boxes[:, 2:]) < BORDER_PX
