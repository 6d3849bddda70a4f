"""Tracking in a moving camera's pictures."""

import numpy as np

from uav_vehicle_detect.cameras.rig import Size, resizing, size_of
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.tracking.camera_motion import CameraMotion
from uav_vehicle_detect.tracking.tracker import Tracker


class VideoTracker:
    def __init__(self) -> None:
        self._tracker, self._motion = Tracker(), CameraMotion()
        self._size: Size | None = None

    def update(
        self, detections: Detections, image: np.ndarray, time_s: float, least_score: float = 0.0
    ) -> Detections:
        """`image` is the 8-bit picture that the boxes are in."""
        if self._size and self._size != size_of(image):
            self._tracker.move(resizing(self._size, size_of(image)))
        self._size = size_of(image)
        return self._tracker.update(
            detections, time_s, self._motion(image), least_score, self._size
        )

    def change_camera(self, homography: np.ndarray | None) -> None:
        """From the old camera's pixels to the new one's. With None, they show about the same."""
        self._motion.forget()
        if homography is not None:
            self._tracker.move(homography)
            self._size = None
