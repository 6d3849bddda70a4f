"""Which detections found a vehicle, whatever they called it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uav_vehicle_detect.data.dataset import IGNORED
from uav_vehicle_detect.detections import Detections

FOUND_IOU = 0.5
FALSE_ALARM, IN_REGION = -1, -2
THRESHOLDS = np.arange(5, 96) / 100


class Hits(NamedTuple):
    found: np.ndarray  # the scores of the detections that found a vehicle
    false: np.ndarray  # the scores of the false alarms
    vehicles: int

    def recall(self, threshold: float) -> float:
        return float(np.sum(self.found >= threshold)) / max(1, self.vehicles)

    def f1(self, threshold: float) -> float:
        right, wrong = (int(np.sum(scores >= threshold)) for scores in (self.found, self.false))
        return 2 * right / max(1, right + wrong + self.vehicles)


def best_threshold(trials: Sequence[Hits]) -> float:
    """The one with the best mean F1."""
    return float(max(THRESHOLDS, key=lambda one: sum(hits.f1(one) for hits in trials)))


def intersections(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    near = np.maximum(first[:, None, :2], second[:, :2])
    far = np.minimum(first[:, None, :2] + first[:, None, 2:], second[:, :2] + second[:, 2:])
    return (far - near).clip(min=0).prod(2)


def is_region(truth: Detections) -> np.ndarray:
    return np.array([name == IGNORED for name in truth.classes], bool)[truth.class_indices]


def match(truth: Detections, found: Detections) -> np.ndarray:
    """For each detection, the index of the label that it found, FALSE_ALARM or IN_REGION.

    As in COCO: the best detections choose first, and those in ignored regions do not count.
    """
    regions, areas = is_region(truth), found.boxes[:, 2:].prod(1)[:, None]
    shared = intersections(found.boxes, truth.boxes)
    overlaps = ~regions * shared / np.maximum(areas + truth.boxes[:, 2:].prod(1) - shared, 1e-9)
    matches = np.where((shared[:, regions] >= FOUND_IOU * areas).any(1), IN_REGION, FALSE_ALARM)
    for index, row in enumerate(overlaps if len(truth) else ()):
        if row[best := row.argmax()] >= FOUND_IOU:
            matches[index], overlaps[:, best] = best, 0
    return matches


def count_hits(truths: Sequence[Detections], found: Sequence[Detections]) -> Hits:
    right, wrong, total = [], [], 0
    for truth, detections in zip(truths, found, strict=True):
        matches = match(truth, detections)
        right.append(detections.scores[matches >= 0])
        wrong.append(detections.scores[matches == FALSE_ALARM])
        total += int(np.count_nonzero(~is_region(truth)))
    return Hits(np.concatenate(right), np.concatenate(wrong), total)
