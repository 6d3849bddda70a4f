"""Detectors for evaluating: one that remembers what it saw, and one that does not look."""

import copy
import dataclasses
import functools
from typing import Any

import numpy as np

from uav_vehicle_detect.detections import Detections, Mode
from uav_vehicle_detect.evaluation.scores import SCORED_DETECTIONS, SCORED_THRESHOLD
from uav_vehicle_detect.inference.detector import Detector
from uav_vehicle_detect.inference.view import View
from uav_vehicle_detect.weather.tagger import Weather

NOTHING = Detections(np.empty((0, 4), np.float32), np.empty(0, np.float32), np.empty(0, int), ())


def chosen(found: Detections, which: Any) -> Detections:
    return Detections(
        found.boxes[which],
        found.scores[which],
        found.class_indices[which],
        found.classes,
        found.stage_ms,
        found.mode,
    )


class ProbedDetector(Detector):
    """Gives what `Detector` gives, and keeps the last call's `faint` detections and `homography`.

    Only a better box suppresses another, so the faint ones change none above the threshold.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        self.keeps_faint, self.faint = True, NOTHING
        self.homography: np.ndarray | None = None
        # Ahead of the first frame of each kind, or compiling would count as its latency.
        self._warm_up_once = functools.cache(self.warm_up)

    def find(
        self,
        visible: np.ndarray | None = None,
        thermal: np.ndarray | None = None,
        homography: np.ndarray | None = None,
    ) -> Detections:
        view, self.homography = View(visible, thermal, homography), homography
        model = self.model_for(mode := Mode.of(visible, thermal))
        self._warm_up_once(mode, view.size)
        if not self.keeps_faint:
            return model.find(view)
        eager = copy.copy(model)
        eager.threshold = min(model.threshold, SCORED_THRESHOLD)
        eager.max_detections = max(model.max_detections, SCORED_DETECTIONS)
        self.faint = eager.find(view)
        confident = np.flatnonzero(self.faint.scores >= model.threshold)
        return chosen(self.faint, confident[: model.max_detections])


class IdleDetector(ProbedDetector):
    """Runs no network, so that the pipeline only pairs the frames and judges the pictures."""

    def find(
        self,
        visible: np.ndarray | None = None,
        thermal: np.ndarray | None = None,
        homography: np.ndarray | None = None,
    ) -> Detections:
        self.homography = homography
        return dataclasses.replace(NOTHING, mode=Mode.of(visible, thermal))

    def expected_recall(self, mode: Mode, weather: Weather) -> float | None:
        return None
