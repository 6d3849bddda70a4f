"""The values that pass through the pipeline."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from uav_vehicle_detect.detections import Detections, Mode
from uav_vehicle_detect.weather.tagger import Weather

VISIBLE, THERMAL = CAMERAS = ("visible", "thermal")
OTHER = {VISIBLE: THERMAL, THERMAL: VISIBLE}


@dataclass(frozen=True, eq=False)
class Frame:
    """One camera frame, still encoded: a frame that is dropped is never decoded."""

    header: Any  # Comes back untouched in the result.
    stamp_ns: int
    data: Any  # Any buffer. It is only compared with the last, to notice a frozen camera.
    decode: Callable[[], np.ndarray]


class Arrival(NamedTuple):
    frame: Frame
    received_s: float
    time_s: float  # For smoothing: the stamp where there is one, so that a replay repeats.


class Cause(NamedTuple):
    """Why a result is not fused."""

    word: str  # Fixed, for programs.
    message: str


class Job(NamedTuple):
    """Frames to run together. With a cause, two frames are a choice and must not be fused."""

    arrivals: Mapping[str, Arrival]  # By camera.
    cause: Cause | None = None


@dataclass(frozen=True, eq=False)
class Result:
    header: Any
    image: np.ndarray  # The 8-bit picture that `header` names and the boxes are in.
    detections: Detections
    cause: Cause | None
    weather: Weather
    stage_ms: dict[str, float]

    @property
    def mode(self) -> Mode:
        return self.detections.mode


def cameras_of(mode: Mode) -> tuple[str, ...]:
    """The first is the one whose pixels the boxes are in."""
    return CAMERAS if mode is Mode.FUSED else (mode.value,)
