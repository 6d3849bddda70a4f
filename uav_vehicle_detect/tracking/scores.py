"""How well ids follow the true vehicles."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import torch
from scipy.optimize import linear_sum_assignment

from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.models.boxes import pairwise_overlap


class TrackScores(NamedTuple):
    idf1: float  # The F1 score when each vehicle may have only one track, and each track one.
    switches: int  # Times that a vehicle is found with another id than it last had.
    recall: float


def score_tracks(
    frames: Iterable[tuple[Detections, Detections]], least_overlap: float = 0.5
) -> TrackScores:
    """Each frame is its truth and its tracked detections, both with ids."""
    together: Counter[tuple[int, int]] = Counter()
    last: dict[int, int] = {}
    true_count = found_count = matched = switches = 0
    for truth, found in frames:
        true_count, found_count = true_count + len(truth), found_count + len(found)
        vehicles, tracks = (list(map(int, each.ids)) for each in (truth, found))
        overlaps = pairwise_overlap(_corners(truth), _corners(found)).numpy()
        overlaps[overlaps < least_overlap] = 0
        together.update((vehicles[row], tracks[column]) for row, column in np.argwhere(overlaps))
        for row, column in zip(*linear_sum_assignment(overlaps, maximize=True), strict=True):
            if overlaps[row, column]:
                matched += 1
                switches += last.get(vehicles[row], tracks[column]) != tracks[column]
                last[vehicles[row]] = tracks[column]
    counts = np.zeros(np.max([(0, 0), *together], axis=0) + 1)
    for pair, count in together.items():
        counts[pair] = count
    agreed = counts[linear_sum_assignment(counts, maximize=True)].sum()
    return TrackScores(2 * agreed / (true_count + found_count), switches, matched / true_count)


def _corners(detections: Detections) -> torch.Tensor:
    corners, sizes = np.hsplit(detections.boxes.astype(float), 2)
    return torch.from_numpy(np.hstack([corners, corners + sizes]))
