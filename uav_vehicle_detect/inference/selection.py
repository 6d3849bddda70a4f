"""From the network's candidates to one box and one class for each vehicle."""

from typing import NamedTuple

import cv2
import numpy as np

SAME_VEHICLE_IOU = 0.5


class Candidates(NamedTuple):
    corners: np.ndarray  # (N, 4) left, top, right, bottom
    scores: np.ndarray  # (N,)
    class_indices: np.ndarray  # (N,)

    def where(self, chosen: np.ndarray) -> "Candidates":
        return Candidates(*(array[chosen] for array in self))


def confident(
    corners: np.ndarray, class_scores: np.ndarray, threshold: float, size: tuple[int, int]
) -> Candidates:
    """Those that reach the threshold, cut to an image of (width, height)."""
    if not np.isfinite(corners.sum() + class_scores.sum()):
        # NaN passes no threshold, and would look like an empty road.
        raise FloatingPointError("the network's output holds NaN or infinite values")
    kinds = class_scores.argmax(1)
    scores = class_scores[np.arange(len(kinds)), kinds]
    corners = np.minimum(np.maximum(corners, 0), np.array(size * 2, np.float32))
    has_area = (corners[:, 2] - corners[:, 0] >= 1) & (corners[:, 3] - corners[:, 1] >= 1)
    return Candidates(corners, scores, kinds).where(
        np.flatnonzero(has_area & (scores >= threshold))
    )


def sized_boxes(corners: np.ndarray) -> np.ndarray:
    return np.concatenate([corners[:, :2], corners[:, 2:] - corners[:, :2]], axis=1)


def distinct(candidates: Candidates, most: int) -> Candidates:
    """By falling score. Suppression ignores classes, or a van would also be reported as a car."""
    boxes = sized_boxes(candidates.corners).tolist()
    kept = cv2.dnn.NMSBoxes(boxes, candidates.scores.tolist(), 0.0, SAME_VEHICLE_IOU)
    return candidates.where(np.array(kept, int).reshape(-1)[:most])
