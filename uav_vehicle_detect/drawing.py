"""Detections drawn on their image."""

import cv2
import numpy as np

from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.cameras.thermal import stretch_thermal
from uav_vehicle_detect.detections import Detections

BGR_COLOURS = [(80, 230, 60), (255, 200, 40), (40, 150, 255), (230, 90, 255), (60, 240, 250)]
FONT = cv2.FONT_HERSHEY_SIMPLEX
# Captions on smaller boxes would hide a car park; their colours and the legend name them.
LEAST_CAPTIONED_SIDE = 48


def backdrop(visible: np.ndarray | None, thermal: np.ndarray | None) -> np.ndarray:
    """The image whose pixels the boxes are in, as 8-bit BGR."""
    if visible is not None:
        return to_bgr8(visible)
    assert thermal is not None
    return to_bgr8(stretch_thermal(thermal))


def draw_detections(image: np.ndarray, detections: Detections) -> np.ndarray:
    """A copy of an 8-bit BGR image with the boxes, and a legend that counts each class."""
    canvas = image.copy()
    zoom = max(1.0, max(image.shape[:2]) / 960)
    for index, (name, score, (x, y, width, height)) in zip(
        detections.class_indices.tolist(), detections, strict=True
    ):
        corner, far = (round(x), round(y)), (round(x + width) - 1, round(y + height) - 1)
        cv2.rectangle(canvas, corner, far, colour_of(index), round(zoom))
        if max(width, height) >= LEAST_CAPTIONED_SIDE * zoom:
            caption(canvas, f"{name} {score:.2f}", corner, colour_of(index), 0.35 * zoom)
    left = 0
    counts = np.bincount(detections.class_indices, minlength=len(detections.classes))
    for index, name in enumerate(detections.classes):
        left = caption(canvas, f"{name} {counts[index]}", (left, 0), colour_of(index), 0.45 * zoom)
    return canvas


def colour_of(class_index: int) -> tuple[int, int, int]:
    return BGR_COLOURS[class_index % len(BGR_COLOURS)]


def caption(
    canvas: np.ndarray, text: str, corner: tuple[int, int], colour: tuple[int, ...], size: float
) -> int:
    """Text on a coloured tab above `corner`, kept inside the top edge. Returns where it ends."""
    (width, height), descent = cv2.getTextSize(text, FONT, size, 1)
    left, bottom = corner[0], max(corner[1], height + descent + 2)
    right = left + width + 6
    cv2.rectangle(canvas, (left, bottom - height - descent - 2), (right, bottom), colour, -1)
    cv2.putText(canvas, text, (left + 3, bottom - descent), FONT, size, (0, 0, 0), 1, cv2.LINE_AA)
    return right
