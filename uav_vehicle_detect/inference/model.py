"""One set of weights on one back end: from a prepared view to its vehicles."""

import numbers
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from uav_vehicle_detect.detections import Detections, Mode
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.inference import framing
from uav_vehicle_detect.inference.backends import open_backend
from uav_vehicle_detect.inference.selection import Candidates, confident, distinct, sized_boxes
from uav_vehicle_detect.inference.view import View
from uav_vehicle_detect.models.weights import load_weights

INPUT_SIZES = (64, 4096)
MOST_DETECTIONS = 100_000
MOST_THREADS = 1024
# A box this near to a tile's inner edge may be cut short, and the next tile holds it whole.
TILE_EDGE_PIXELS = 8


def check_range(name: str, value: float, kind: type, low: float, high: float) -> None:
    if not isinstance(value, kind) or not low <= value <= high:
        noun = "a whole number" if kind is numbers.Integral else "a number"
        raise InputError(f"{name} must be {noun} from {low} to {high}, not {value!r}")


@dataclass(frozen=True)
class Settings:
    """`Detector` documents these."""

    threshold: float | None
    backend: str
    device: str
    precision: str
    input_size: int | None
    tile: bool
    max_detections: int
    threads: int


class Stopwatch:
    """Milliseconds by stage, summed over a frame's tiles."""

    def __init__(self) -> None:
        self.stage_ms: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, stage: str) -> None:
        now = time.perf_counter()
        self.stage_ms[stage] = self.stage_ms.get(stage, 0.0) + 1000 * (now - self._last)
        self._last = now


class Model:
    def __init__(self, name: str | Path, settings: Settings) -> None:
        self.weights = load_weights(name)
        stored = self.weights.description
        self.name, self.classes = self.weights.name, stored.classes
        self.threshold = stored.threshold if settings.threshold is None else settings.threshold
        self.input_size = stored.input_size if settings.input_size is None else settings.input_size
        self.tile, self.max_detections = settings.tile, settings.max_detections
        check_range("threshold", self.threshold, numbers.Real, 0, 1)
        check_range("input_size", self.input_size, numbers.Integral, *INPUT_SIZES)
        check_range("max_detections", self.max_detections, numbers.Integral, 1, MOST_DETECTIONS)
        check_range("threads", settings.threads, numbers.Integral, 0, MOST_THREADS)
        self._network = open_backend(
            self.weights, settings.backend, settings.device, settings.precision, settings.threads
        )
        self.backend, self.device = self._network.name, self._network.device
        self.precision = self._network.precision

    def warm_up(self, mode: Mode, size: tuple[int, int] | None) -> None:
        self._network.warm_up(mode, None)
        if size is None:
            return
        sizes = {framing.shrunk_size(size, self.input_size)}
        if self.tile:
            sizes.add((min(size[0], self.input_size), min(size[1], self.input_size)))
        for width, height in sizes:
            self._network.warm_up(mode, (framing.padded_side(width), framing.padded_side(height)))

    def find(self, view: View) -> Detections:
        watch = Stopwatch()
        found = self._candidates(view, watch)
        if self.tile and max(view.size) > self.input_size:
            found = self._with_tiles(view, found, watch)
        corners, scores, kinds = distinct(found, self.max_detections)
        watch.lap("postprocess")
        mode = Mode.of(view.visible, view.thermal)
        return Detections(sized_boxes(corners), scores, kinds, self.classes, watch.stage_ms, mode)

    def _candidates(self, view: View, watch: Stopwatch) -> Candidates:
        small = view.shrunk(self.input_size)
        inputs = small.inputs()
        watch.lap("preprocess")
        corners, scores = self._network(inputs)
        watch.lap("network")
        (width, height), (small_width, small_height) = view.size, small.size
        scale = np.array([width / small_width, height / small_height] * 2, np.float32)
        found = confident(corners * scale, scores, self.threshold, (width, height))
        watch.lap("postprocess")
        return found

    def _with_tiles(self, view: View, whole: Candidates, watch: Stopwatch) -> Candidates:
        """The tiles' candidates, and those of the whole frame that no tile is sure to hold."""
        longest = sized_boxes(whole.corners)[:, 2:].max(1)
        parts = [whole.where(longest > framing.TILE_OVERLAP * self.input_size / 2)]
        for bounds in framing.tiles(*view.size, self.input_size):
            found = self._candidates(view.cropped(*bounds), watch)
            found.corners[:] += bounds[:2] * 2
            is_inner = np.not_equal(bounds, (0, 0, *view.size))
            is_cut = is_inner & (np.abs(found.corners - bounds) < TILE_EDGE_PIXELS)
            parts.append(found.where(~is_cut.any(1)))
        return Candidates(*map(np.concatenate, zip(*parts, strict=True)))
