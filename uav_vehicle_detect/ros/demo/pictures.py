"""The demo's annotated picture and video, with the cameras side by side."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from uav_vehicle_detect.cameras.files import VideoFile, write_image
from uav_vehicle_detect.drawing import backdrop, caption, draw_detections
from uav_vehicle_detect.pipeline.frames import VISIBLE
from uav_vehicle_detect.ros.demo.footage import Footage, Shot
from uav_vehicle_detect.ros.demo.player import Answer

_SLIDE_RATE_HZ = 1.0


def save_annotated(
    footage: Footage, answers: Mapping[int, Answer], picture: Path, video: Path
) -> None:
    """The video holds the processed frames, and the picture the busiest of them in each light."""
    lights = dict(enumerate(footage.lights))
    by_crowd = sorted(answers, key=lambda index: len(answers[index].detections))
    busiest = {lights.get(index): index for index in by_crowd}.values()
    rows, size = [], None
    with VideoFile(video, footage.rate_hz or _SLIDE_RATE_HZ) as writer:
        for index, shot in enumerate(footage.shots()):
            if index not in answers:
                continue
            annotated = _side_by_side(shot, answers[index], lights.get(index))
            if index in busiest:
                rows.append(annotated)
            size = size or annotated.shape[:2]
            writer.write(_letterbox(annotated, *size))
    write_image(picture, np.vstack(rows))


def _side_by_side(shot: Shot, answer: Answer, simulated_light: str | None) -> np.ndarray:
    panels: list[np.ndarray] = []
    for camera, pixels in shot.items():
        panel = backdrop(pixels, None) if camera == VISIBLE else backdrop(None, pixels)
        # Only the simulated cameras are known to share their pixels.
        has_boxes = camera == answer.camera or simulated_light
        panel = draw_detections(panel, answer.detections) if has_boxes else panel.copy()
        if panels:
            height = len(panels[0])
            panel = _letterbox(panel, height, round(panel.shape[1] * height / len(panel)))
        title = f"{camera}, simulated {simulated_light}" if simulated_light else camera
        caption(panel, title, (0, len(panel)), (255, 255, 255), 0.48)
        panels.append(panel)
    return np.hstack(panels)


def _letterbox(image: np.ndarray, height: int, width: int) -> np.ndarray:
    """A video has one size, and a folder's pictures may have many."""
    scale = min(height / image.shape[0], width / image.shape[1])
    return cv2.warpAffine(image, np.diag([scale, scale, 1.0])[:2], (width, height))
