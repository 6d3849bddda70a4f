"""An image in, its vehicles out."""

import numbers
import threading
import time
from pathlib import Path

import numpy as np

from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.inference import framing
from uav_vehicle_detect.inference.backends import open_backend
from uav_vehicle_detect.inference.selection import Candidates, confident, distinct, sized_boxes
from uav_vehicle_detect.models.weights import load_weights

INPUT_SIZES = (64, 4096)
MOST_DETECTIONS = 100_000
MOST_THREADS = 1024
# A box this near to a tile's inner edge may be cut short, and the next tile holds it whole.
TILE_EDGE_PIXELS = 8


def check_range(name: str, value: float, kind: type, low: float, high: float) -> None:
    if not isinstance(value, kind) or not low <= value <= high:  # type: ignore[operator]
        noun = "a whole number" if kind is numbers.Integral else "a number"
        raise InputError(f"{name} must be {noun} from {low} to {high}, not {value!r}")


class Stopwatch:
    """Milliseconds by stage, summed over a frame's tiles."""

    def __init__(self) -> None:
        self.stage_ms: dict[str, float] = {}
        self._last = time.perf_counter()

    def lap(self, stage: str) -> None:
        now = time.perf_counter()
        self.stage_ms[stage] = self.stage_ms.get(stage, 0.0) + 1000 * (now - self._last)
        self._last = now


class Detector:
    """Finds vehicles in images of any size. Threads may share one.

    `model` is a name or a weights file, which supplies `threshold` and `input_size` unless they
    are given. A frame longer than `input_size` is shrunk to it; with `tile` it is also searched
    at full resolution. `threads` limits the CPU threads, and 0 means all.
    """

    def __init__(
        self,
        model: str | Path = "auto",
        *,
        threshold: float | None = None,
        backend: str = "auto",
        device: str = "auto",
        precision: str = "auto",
        input_size: int | None = None,
        tile: bool = False,
        max_detections: int = 300,
        threads: int = 0,
    ) -> None:
        self.weights = load_weights(model)
        stored = self.weights.description
        self.name, self.classes = self.weights.name, stored.classes
        self.threshold = stored.threshold if threshold is None else threshold
        self.input_size = stored.input_size if input_size is None else input_size
        self.tile, self.max_detections = tile, max_detections
        check_range("threshold", self.threshold, numbers.Real, 0, 1)
        check_range("input_size", self.input_size, numbers.Integral, *INPUT_SIZES)
        check_range("max_detections", max_detections, numbers.Integral, 1, MOST_DETECTIONS)
        check_range("threads", threads, numbers.Integral, 0, MOST_THREADS)
        self._network = open_backend(self.weights, backend, device, precision, threads)
        self.backend, self.device = self._network.name, self._network.device
        self.precision = self._network.precision
        self._lock = threading.Lock()

    def __call__(self, visible: np.ndarray) -> Detections:
        """`visible` is BGR, BGRA or grey, of any depth. The boxes are in its own pixels."""
        watch = Stopwatch()
        image = to_bgr8(visible)
        found = self._candidates(image, watch)
        if self.tile and max(image.shape[:2]) > self.input_size:
            found = self._with_tiles(image, found, watch)
        corners, scores, class_indices = distinct(found, self.max_detections)
        watch.lap("postprocess")
        return Detections(sized_boxes(corners), scores, class_indices, self.classes, watch.stage_ms)

    def _candidates(self, image: np.ndarray, watch: Stopwatch) -> Candidates:
        small = framing.shrunk(image, self.input_size)
        network_input = framing.padded(small)
        watch.lap("preprocess")
        with self._lock:
            corners, scores = self._network(network_input)
        watch.lap("network")
        height, width = image.shape[:2]
        scale = np.array([width / small.shape[1], height / small.shape[0]] * 2, np.float32)
        found = confident(corners * scale, scores, self.threshold, (width, height))
        watch.lap("postprocess")
        return found

    def _with_tiles(self, image: np.ndarray, whole: Candidates, watch: Stopwatch) -> Candidates:
        """The tiles' candidates, and those of the whole frame that no tile is sure to hold."""
        height, width = image.shape[:2]
        longest = sized_boxes(whole.corners)[:, 2:].max(1)
        parts = [whole.where(longest > framing.TILE_OVERLAP * self.input_size / 2)]
        for bounds in framing.tiles(width, height, self.input_size):
            left, top, right, bottom = bounds
            found = self._candidates(image[top:bottom, left:right], watch)
            found.corners[:] += (left, top, left, top)
            is_inner = np.not_equal(bounds, (0, 0, width, height))
            is_cut = is_inner & (np.abs(found.corners - bounds) < TILE_EDGE_PIXELS)
            parts.append(found.where(~is_cut.any(1)))
        return Candidates(*map(np.concatenate, zip(*parts, strict=True)))
