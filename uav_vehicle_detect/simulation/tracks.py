"""Flights with known identities, and a detector's errors, to test tracking against."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.simulation.camera import Camera, FlightPath
from uav_vehicle_detect.simulation.flight import Flight, SimulatedFrame

MISSED, MISCLASSED, BOX_NOISE_PX, FALSE_A_FRAME = 0.1, 0.15, 0.8, 0.5


class Moment(NamedTuple):
    time_s: float
    frame: SimulatedFrame
    truth: Detections  # Each id is one more than the index in `Flight.vehicles`.


class BriskPath(FlightPath):
    """The same path, flown `pace` times as fast."""

    def __init__(self, seed: int, pace: float) -> None:
        super().__init__(np.random.default_rng(seed))
        self._pace = pace

    def camera(self, time_s: float, size: tuple[int, int]) -> Camera:
        return super().camera(time_s * self._pace, size)


def moments(flight: Flight, seconds: float, rate_hz: float) -> Iterator[Moment]:
    """Frames at uneven times."""
    rng, time_s = np.random.default_rng(flight.seed), 0.0
    while time_s < seconds:
        frame = flight.frame(time_s)
        yield Moment(time_s, frame, _identified(flight, frame.truth, time_s))
        time_s += rng.uniform(0.4, 1.6) / rate_hz


def with_errors(truth: Detections, rng: np.random.Generator) -> Detections:
    """Missed vehicles, false ones, wrong classes and shaky boxes."""
    kept = rng.random(len(truth)) > MISSED
    false = rng.permutation(truth.boxes)[: rng.poisson(FALSE_A_FRAME)]
    false[:, :2] = rng.uniform(0, truth.boxes[:, :2].max(axis=0, initial=0), (len(false), 2))
    boxes = np.concatenate([truth.boxes[kept], false])
    boxes = np.abs(boxes + rng.normal(0, BOX_NOISE_PX, boxes.shape))
    classes = np.append(truth.class_indices[kept], np.zeros(len(false), int))
    is_wrong = rng.random(len(boxes)) < MISCLASSED
    classes[is_wrong] = rng.integers(len(truth.classes), size=is_wrong.sum())
    return Detections(boxes, np.sort(rng.uniform(0.4, 1, len(boxes)))[::-1], classes, truth.classes)


def _identified(flight: Flight, truth: Detections, time_s: float) -> Detections:
    camera = flight.path.camera(time_s, flight.size)
    outlines = [camera.project(at + vehicle.footprint) for vehicle, at in flight.vehicles(time_s)]
    corners = np.array([[each.min(axis=0), each.max(axis=0)] for each in outlines])
    corners = corners.clip(0, flight.size).reshape(-1, 4)
    seen = np.hstack([truth.boxes[:, :2], truth.boxes[:, :2] + truth.boxes[:, 2:]])
    return replace(truth, track_ids=1 + np.abs(seen[:, None] - corners).sum(axis=2).argmin(axis=1))
