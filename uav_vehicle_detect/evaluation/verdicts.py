"""Hits, misses and false alarms at the node's threshold."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.evaluation.recall import FALSE_ALARM, is_region, match
from uav_vehicle_detect.evaluation.scores import SIZES

NONE = -1


class Verdict(NamedTuple):
    """One row for each vehicle, found or not, and one for each false alarm."""

    truth: Detections
    boxes: np.ndarray  # The label's, where there is one.
    actual: np.ndarray  # Indices into the truth's classes, or NONE for a false alarm.
    called: np.ndarray  # Likewise, or NONE for a miss.

    @property
    def mistakes(self) -> int:
        return int(np.count_nonzero(self.actual != self.called))


def judge(truth: Detections, found: Detections) -> Verdict:
    """Detections of a class that the labels do not cover count neither way."""
    indices = [
        truth.classes.index(name) if name in truth.classes else NONE for name in found.classes
    ]
    kinds = np.array(indices, int)[found.class_indices]
    scored = kinds != NONE
    found = Detections(found.boxes[scored], found.scores[scored], kinds[scored], truth.classes)
    matches, vehicles = match(truth, found), ~is_region(truth)
    called, is_false = np.full(len(truth), NONE), matches == FALSE_ALARM
    called[matches[matches >= 0]] = found.class_indices[matches >= 0]
    return Verdict(
        truth,
        np.concatenate([truth.boxes[vehicles], found.boxes[is_false]]),
        np.concatenate([truth.class_indices[vehicles], np.full(is_false.sum(), NONE)]),
        np.concatenate([called[vehicles], found.class_indices[is_false]]),
    )


def tally(verdicts: Sequence[Verdict], classes: Sequence[str]) -> dict[str, Any]:
    """Precision, recall and F1, laid out as `score` lays out AP, and the confusion matrix."""
    _, *columns = zip(*verdicts, strict=True)
    boxes, actual, called = map(np.concatenate, columns)
    sides = np.sqrt(boxes[:, 2:].prod(1))
    sizes = {name: (low <= sides) & (sides <= high) for name, (low, high) in SIZES.items()}
    confusion = np.zeros((len(classes) + 1,) * 2, int)
    np.add.at(confusion, (actual, called), 1)  # NONE is the last row and column.
    is_label, is_claim, is_right = actual != NONE, called != NONE, actual == called
    return {
        **_rates(is_label, is_claim, is_right),
        "by_class": {
            name: _rates(actual == index, called == index, is_right)
            for index, name in enumerate(classes)
        },
        "by_size": {
            name: _rates(is_label & fits, is_claim & fits, is_right) for name, fits in sizes.items()
        },
        "confusion": confusion.tolist(),
    }


def _rates(is_label: np.ndarray, is_claim: np.ndarray, is_right: np.ndarray) -> dict[str, Any]:
    labels, claims, right = (int(rows.sum()) for rows in (is_label, is_claim, is_label & is_right))
    return {
        "precision": right / claims if claims else None,
        "recall": right / labels if labels else None,
        "f1": 2 * right / (labels + claims) if labels + claims else None,
    }
