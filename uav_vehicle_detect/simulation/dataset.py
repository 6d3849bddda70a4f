"""Simulated flights as a paired YOLO data set."""

from pathlib import Path

import cv2
import numpy as np

from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.simulation.flight import Flight
from uav_vehicle_detect.simulation.vehicles import CLASSES

_FRAME_INTERVAL_S = 7.3  # long, and out of step with the lights, so that frames differ
_LARGEST_OFFSET_PX = 3


def dataset_flight(seed: int) -> Flight:
    """Even seeds fly by day, and odd ones between late dusk and a black night."""
    rng = np.random.default_rng([seed, 4])
    x, y = rng.uniform(-_LARGEST_OFFSET_PX, _LARGEST_OFFSET_PX, 2)
    return Flight(seed, night=seed % 2 * min(1, rng.uniform(0.6, 1.2)), thermal_offset_px=(x, y))


def write_dataset(folder: Path, *, flights: int, frames_per_flight: int, first_seed: int) -> Path:
    """Write the flights from `first_seed` on into an empty or new folder; return its data.yaml."""
    if flights < 1 or frames_per_flight < 1 or first_seed < 0:
        raise InputError(
            "A data set needs at least one flight, one frame a flight and a seed of 0 or more, "
            f"not {flights}, {frames_per_flight} and {first_seed}."
        )
    description = folder / "data.yaml"
    try:
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Name a new or empty folder.")
        folder.mkdir(parents=True, exist_ok=True)
        # Without `names` it does not open, so an interrupted run cannot pass for a whole data set.
        description.write_text("# Incomplete: the simulator did not finish.\n")
        for seed in range(first_seed, first_seed + flights):
            flight = dataset_flight(seed)
            for index in range(frames_per_flight):
                frame = flight.frame(index * _FRAME_INTERVAL_S)
                stem, offset = f"{seed:06d}_{index:04d}", flight.thermal_offset_px
                write_labelled(
                    folder / "visible", f"{stem}.jpg", frame.visible, frame.truth, (0, 0)
                )
                write_labelled(
                    folder / "thermal", f"{stem}.png", frame.thermal, frame.truth, offset
                )
        description.write_text(f"train: images\nnames: [{', '.join(CLASSES)}]\n")
    except OSError as error:
        raise InputError(f"Cannot write a data set to {folder}: {error.strerror}.") from error
    return description


def write_labelled(
    folder: Path, name: str, image: np.ndarray, truth: Detections, offset_px: tuple[float, float]
) -> None:
    starts, size = truth.boxes[:, :2] + offset_px, image.shape[1::-1]
    low, high = np.clip(np.array([starts, starts + truth.boxes[:, 2:]]) / size, 0, 1)
    rows = np.column_stack([truth.class_indices, (low + high) / 2, high - low])
    picture, labels = folder / "images" / name, (folder / "labels" / name).with_suffix(".txt")
    for path in (picture, labels):
        path.parent.mkdir(parents=True, exist_ok=True)
    picture.write_bytes(cv2.imencode(picture.suffix, image)[1].tobytes())
    np.savetxt(labels, rows[(high > low).all(axis=1)], "%d %.6f %.6f %.6f %.6f")
