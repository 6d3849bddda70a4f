"""The demo's annotated picture and video."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from uav_vehicle_detect.cameras.files import VideoFile, write_image
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.drawing import draw_detections
from uav_vehicle_detect.ros.demo.footage import Footage

_SLIDE_RATE_HZ = 1.0


def save_annotated(
    footage: Footage, found: Mapping[int, Detections], picture: Path, video: Path
) -> None:
    """The video holds the frames that were processed, and the picture the busiest of them."""
    busiest = max(found, key=lambda index: len(found[index]))
    size = None
    with VideoFile(video, footage.rate_hz or _SLIDE_RATE_HZ) as writer:
        for index, image in enumerate(footage.images()):
            if index not in found:
                continue
            annotated = draw_detections(image, found[index])
            if footage.truths is not None:
                _mark_as_simulated(annotated)
            if index == busiest:
                write_image(picture, annotated)
            size = size or annotated.shape[:2]
            writer.write(_letterbox(annotated, *size))


def _mark_as_simulated(image: np.ndarray) -> None:
    height = image.shape[0]
    cv2.rectangle(image, (0, height - 22), (136, height), (0, 0, 0), cv2.FILLED)
    font, white = cv2.FONT_HERSHEY_SIMPLEX, (255, 255, 255)
    cv2.putText(image, "simulated scene", (5, height - 7), font, 0.48, white, 1, cv2.LINE_AA)


def _letterbox(image: np.ndarray, height: int, width: int) -> np.ndarray:
    """A video has one size, and a folder's pictures may have many."""
    scale = min(height / image.shape[0], width / image.shape[1])
    return cv2.warpAffine(image, np.diag([scale, scale, 1.0])[:2], (width, height))
