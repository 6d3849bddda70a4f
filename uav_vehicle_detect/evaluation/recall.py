"""Which detections found a vehicle, whatever they called it."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from uav_vehicle_detect.data.dataset import IGNORED
from uav_vehicle_detect.detections import Detections

FOUND_IOU = 0.5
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


def count_hits(truths: Sequence[Detections], found: Sequence[Detections]) -> Hits:
    """As in COCO: the best detections choose first, and those in ignored regions do not count."""
    right, wrong, total = [], [], 0
    for truth, detections in zip(truths, found, strict=True):
        is_region = np.array([label.class_name == IGNORED for label in truth], bool)
        vehicles, areas = truth.boxes[~is_region], detections.boxes[:, 2:].prod(1)[:, None]
        shared = intersections(detections.boxes, vehicles)
        overlaps = shared / (areas + vehicles[:, 2:].prod(1) - shared)
        in_region = intersections(detections.boxes, truth.boxes[is_region]) >= FOUND_IOU * areas
        for confidence, row, regions in zip(detections.scores, overlaps, in_region, strict=True):
            if row.max(initial=0) >= FOUND_IOU:
                overlaps[:, row.argmax()] = 0
                right.append(confidence)
            elif not regions.any():
                wrong.append(confidence)
        total += len(vehicles)
    return Hits(np.array(right), np.array(wrong), total)
