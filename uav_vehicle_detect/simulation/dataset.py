"""Simulated flights as a YOLO data set."""

from pathlib import Path

import cv2
import numpy as np

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.simulation.flight import Flight, SimulatedFrame
from uav_vehicle_detect.simulation.vehicles import CLASSES

_FRAME_INTERVAL_S = 7.3  # long, and out of step with the lights, so that frames differ


def write_dataset(folder: Path, *, flights: int, frames_per_flight: int, first_seed: int) -> Path:
    """Write the flights from `first_seed` on into an empty or new folder; return its data.yaml."""
    if flights < 1 or frames_per_flight < 1 or first_seed < 0:
        raise InputError(
            "A data set needs at least one flight, one frame a flight and a seed of 0 or more, "
            f"not {flights}, {frames_per_flight} and {first_seed}."
        )
    images, labels = folder / "images" / "train", folder / "labels" / "train"
    description = folder / "data.yaml"
    try:
        if folder.exists() and any(folder.iterdir()):
            raise InputError(f"{folder} is not empty. Name a new or empty folder.")
        images.mkdir(parents=True)
        labels.mkdir(parents=True)
        for seed in range(first_seed, first_seed + flights):
            flight = Flight(seed)
            for index in range(frames_per_flight):
                frame = flight.frame(index * _FRAME_INTERVAL_S)
                stem = f"{seed:06d}_{index:04d}"
                (images / f"{stem}.jpg").write_bytes(
                    cv2.imencode(".jpg", frame.visible)[1].tobytes()
                )
                (labels / f"{stem}.txt").write_text(_yolo_lines(frame))
        # Written last, so that an interrupted run does not pass for a whole data set.
        description.write_text(f"train: images/train\nnames: [{', '.join(CLASSES)}]\n")
    except OSError as error:
        raise InputError(f"Cannot write a data set to {folder}: {error.strerror}.") from error
    return description


def _yolo_lines(frame: SimulatedFrame) -> str:
    corners, sizes = frame.truth.boxes[:, :2], frame.truth.boxes[:, 2:]
    rows = np.hstack([corners + sizes / 2, sizes]) / np.tile(frame.visible.shape[1::-1], 2)
    return "".join(
        f"{index} {x:.6f} {y:.6f} {width:.6f} {height:.6f}\n"
        for index, (x, y, width, height) in zip(frame.truth.class_indices, rows, strict=True)
    )
