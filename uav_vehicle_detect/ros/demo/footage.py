"""What the demo's camera shows."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from uav_vehicle_detect.cameras.files import open_frames
from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.simulation.flight import Flight


@dataclass(frozen=True)
class Footage:
    images: Callable[[], Iterable[np.ndarray]]  # 8-bit BGR, from the start at each call.
    count: int
    rate_hz: float | None  # None for unrelated pictures, each of which waits for its result.
    truths: Sequence[Detections] | None = None


def simulated_flight(seed: int, count: int, rate_hz: float) -> Footage:
    """Drawn in advance, so that drawing takes no processor time from the node."""
    flight = Flight(seed)
    frames = [flight.frame(index / rate_hz) for index in range(count)]
    return Footage(
        images=lambda: (frame.visible for frame in frames),
        count=count,
        rate_hz=rate_hz,
        truths=[frame.truth for frame in frames],
    )


def recording(path: Path) -> Footage:
    """An image, a folder of images or a video, read as it plays."""
    source = open_frames(path)
    return Footage(
        images=lambda: (to_bgr8(image) for _, image in source),
        count=source.count,
        rate_hz=source.rate_hz,
    )
