"""Labels and recorded detections, and the frames that they belong to."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np

from uav_vehicle_detect.bags.topics import Camera, says
from uav_vehicle_detect.data.coco import read_coco
from uav_vehicle_detect.data.dataset import class_name
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.evaluation.detector import chosen
from uav_vehicle_detect.evaluation.shots import Shot
from uav_vehicle_detect.messages.detections import best_hypothesis, read_detections
from uav_vehicle_detect.messages.images import stamp_ns
from uav_vehicle_detect.pipeline.frames import THERMAL, VISIBLE

STAMP_DIGITS = 10  # A frame's number never has so many.


class Annotation(NamedTuple):
    shot: Shot  # As the annotation states it: the frame itself has yet to be found.
    detections: Detections
    ids: Sequence[str] = ()


class Annotations(list[Annotation]):
    """Those of one topic or file, with the `classes` that occur in them."""

    def __init__(self, source: str, cameras: Mapping[str, Camera]) -> None:
        super().__init__()
        self.source, self._cameras = source, cameras
        self.classes: list[str] = []
        self._spellings: list[str] = []

    def hear(self, logged_ns: int, message: Any) -> None:
        """Add a Detection2DArray."""
        place = f"{self.source}, at stamp {stamp_ns(message.header)}"
        for name, _ in map(best_hypothesis, message.detections):
            if not name.strip():
                raise InputError(f"{place}: a box has no class")
            if name not in self._spellings:
                self._spellings.append(name)
                self.classes.append(class_name(name))
        found = read_detections(message, self._spellings)
        if (
            not np.isfinite(found.boxes.sum() + found.scores.sum())
            or (found.boxes[:, 2:] < 0).any()
        ):
            raise InputError(f"{place}: a box has a negative size, or a value that is not finite")
        order = np.argsort(-found.scores, kind="stable")
        found = dataclasses.replace(chosen(found, order), classes=tuple(self.classes))
        header = message.header
        shot = Shot(self._camera_of(header.frame_id), None, header, stamp_ns(header), logged_ns)
        self.append(Annotation(shot, found, [message.detections[row].id for row in order.tolist()]))

    def _camera_of(self, frame_id: str) -> str:
        named = [name for name, camera in self._cameras.items() if camera.frame_id == frame_id]
        hinted = [name for name in (THERMAL, VISIBLE) if says(frame_id, name)]
        return [*named, *hinted, *self._cameras, VISIBLE][0]


class CocoLabels:
    """Each image's name ends in its frame's stamp in nanoseconds, or its number from 0."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._dataset = read_coco(path, lambda _, name: Path(name))
        self._digits = []
        for image in self._dataset.images:
            name = image.visible or image.thermal or Path()
            if not (digits := re.search(r"(\d+\.\d{9}|\d+)$", name.stem)):
                raise InputError(f"{path}: {name} ends in neither a stamp nor a frame's number")
            self._digits.append(digits[0].replace(".", ""))

    def on(self, shots: Mapping[str, Sequence[Shot]]) -> Annotations:
        """Numbers count the visible camera's frames, if there is one."""
        labels = Annotations(self._path.name, {})
        labels.classes = list(self._dataset.classes)
        numbered = next(iter(shots.values()), ())
        stamped = {shot.stamp_ns: shot for each in reversed([*shots.values()]) for shot in each}
        for digits, image in zip(self._digits, self._dataset.images, strict=True):
            number = int(digits)
            if len(digits) < STAMP_DIGITS and number < len(numbered):
                shot = numbered[number]
            else:
                shot = stamped.get(number) or Shot(VISIBLE, None, None, number, number)
            count, boxes = len(image.names), np.array(image.boxes, np.float32).reshape(-1, 4)
            truth = Detections(boxes, np.ones(count), np.arange(count), tuple(image.names))
            labels.append(Annotation(shot, truth))
        return labels


def carried(boxes: np.ndarray, homography: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Boxes in another camera's pixels, cut to its frame. One that it cannot see has no area."""
    if not len(boxes):
        return boxes
    corners = boxes[:, None, :2] + boxes[:, None, 2:] * [[0, 0], [1, 0], [0, 1], [1, 1]]
    moved = cv2.perspectiveTransform(corners.astype(float), homography).clip(0, size)
    return np.hstack([moved.min(1), moved.max(1) - moved.min(1)])
