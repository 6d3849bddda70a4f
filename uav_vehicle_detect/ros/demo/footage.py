"""What the demo's cameras show."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from uav_vehicle_detect.cameras.files import open_pairs
from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.cameras.thermal import stretch_thermal
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.pipeline.frames import CAMERAS, THERMAL, VISIBLE
from uav_vehicle_detect.ros.demo.camera import GREY_ENCODINGS
from uav_vehicle_detect.simulation.flight import Flight

SIMULATED_RATE_HZ = 15.0
NIGHTFALL = {"day": 0.0, "dusk": 0.6, "night": 1.0}

Shot = dict[str, np.ndarray]  # By camera.


@dataclass(frozen=True)
class Footage:
    cameras: tuple[str, ...]
    shots: Callable[[], Iterable[Shot]]  # From the start at each call.
    count: int
    rate_hz: float | None  # None for unrelated pictures, each of which waits for its result.
    truths: Sequence[Detections] = ()  # Only a simulation has these two, for each shot.
    lights: Sequence[str] = ()


def simulated_shots(
    seed: int, count: int, cameras: Sequence[str]
) -> Iterator[tuple[Shot, Detections, str]]:
    """Each with its truth and its light. Night falls only if a thermal camera can see in it."""
    stages = list(NIGHTFALL) if THERMAL in cameras else ["day"]
    lights = [stages[index * len(stages) // count] for index in range(count)]
    flights = {light: Flight(seed, night=NIGHTFALL[light]) for light in set(lights)}
    for index, light in enumerate(lights):
        frame = flights[light].frame(index / SIMULATED_RATE_HZ)
        yield {camera: getattr(frame, camera) for camera in cameras}, frame.truth, light


def simulated_flight(seed: int, count: int, cameras: tuple[str, ...]) -> Footage:
    """Drawn in advance, so that drawing takes no processor time from the node."""
    shots, truths, lights = zip(*simulated_shots(seed, count, cameras), strict=True)
    return Footage(cameras, lambda: shots, count, SIMULATED_RATE_HZ, truths, lights)


def recording(visible: Path | None, thermal: Path | None) -> Footage:
    """Images, folders of images or videos, read as they play."""
    source = open_pairs(visible, thermal)
    cameras = tuple(name for name, path in zip(CAMERAS, (visible, thermal), strict=True) if path)
    return Footage(
        cameras=cameras,
        shots=lambda: (_shot(seen, felt) for _, seen, felt in source.frames()),
        count=source.count,
        rate_hz=source.rate_hz,
    )


def _shot(visible: np.ndarray | None, thermal: np.ndarray | None) -> Shot:
    shot = {} if visible is None else {VISIBLE: to_bgr8(visible)}
    if thermal is not None:
        stretched = stretch_thermal(thermal)  # This also refuses what the node would skip.
        is_sendable = thermal.ndim == 2 and thermal.dtype.name in GREY_ENCODINGS
        shot[THERMAL] = thermal if is_sendable else stretched
    return shot
