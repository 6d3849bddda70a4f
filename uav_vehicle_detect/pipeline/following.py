"""Keeps the tracks going when the boxes change from one camera's pixels to the other's."""

from typing import NamedTuple

import numpy as np

from uav_vehicle_detect.cameras.rig import Size, size_of
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.inference.detector import Detector
from uav_vehicle_detect.pipeline.frames import VISIBLE, Arrival, cameras_of
from uav_vehicle_detect.pipeline.lineup import Lineup
from uav_vehicle_detect.pipeline.settings import AUTO, Settings
from uav_vehicle_detect.tracking.video import VideoTracker


class _Followed(NamedTuple):
    camera: str
    size: Size
    time_s: float  # On the tracker's clock.
    received_s: float


class Follower:
    def __init__(self, detector: Detector, settings: Settings, lineup: Lineup) -> None:
        self._detector, self._least_score = detector, settings.track_threshold
        self._lineup, self._tracker = lineup, VideoTracker()
        self._last: _Followed | None = None
        self._offset_s = 0.0  # From the present camera's stamps to the tracker's clock.

    def follow(self, found: Detections, image: np.ndarray, arrival: Arrival) -> Detections:
        camera, size, last = cameras_of(found.mode)[0], size_of(image), self._last
        if last and last.camera != camera:
            self._tracker.change_camera(self._mapping(last, size))
            # The two cameras' stamps may be on different clocks.
            elapsed_s = max(arrival.received_s - last.received_s, 1e-3)
            self._offset_s = last.time_s + elapsed_s - arrival.time_s
        self._last = _Followed(camera, size, arrival.time_s + self._offset_s, arrival.received_s)
        own_score = self._detector.model_for(found.mode).weights.description.threshold
        least_score = own_score if self._least_score == AUTO else float(self._least_score)
        return self._tracker.update(found, image, self._last.time_s, least_score)

    def _mapping(self, last: _Followed, size: Size) -> np.ndarray | None:
        if last.camera != VISIBLE:
            return self._lineup.known_mapping(size, last.size)
        to_visible = self._lineup.known_mapping(last.size, size)
        return None if to_visible is None else np.linalg.inv(to_visible)
