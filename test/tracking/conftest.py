"""An aircraft's camera worked out apart from the locator: north-east-down, in plain matrices."""

import cv2
import numpy as np
import pytest

from uav_vehicle_detect.cameras.rig import Intrinsics
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.px4.conversions import ned_pose
from uav_vehicle_detect.tracking.frames import from_angles
from uav_vehicle_detect.tracking.locator import Locator, Sighting
from uav_vehicle_detect.tracking.settings import LocatorSettings

K = np.array([[1000, 0, 639.5], [0, 1000, 359.5], [0, 0, 1]])


def turn(roll, pitch, yaw):
    about_x, about_y, about_z = (
        cv2.Rodrigues(axis * np.radians(angle))[0]
        for axis, angle in zip(np.eye(3), (roll, pitch, yaw), strict=True)
    )
    return about_z @ about_y @ about_x


class Sortie:
    """Angles are roll, pitch and compass heading in degrees. Positions are east, north and up."""

    def __init__(self, rig=None, distortion=(), model="plumb_bob", own_clock=None, **settings):
        self.locator = Locator(LocatorSettings(**{"mount": "nadir"} | settings), rig, own_clock)
        self.intrinsics = Intrinsics(K.ravel(), (1280, 720), distortion, model, "eo")
        self.locator.calibrate("visible", self.intrinsics)

    def add(self, *samples):
        for sample in samples:
            self.locator.add(sample, sample.time_s)

    def pose(self, time_s, at=(0, 0, 100), angles=(0, 0, 0), **rest):
        self.add(ned_pose(time_s, (at[1], at[0], -at[2]), from_angles(*np.radians(angles)), **rest))

    def sighting(self, time_s, pixels=((640, 360),), frame_id="eo", ids=None):
        centres = np.reshape(pixels, (-1, 2))
        boxes = np.hstack([centres - 15, np.full_like(centres, 30)])
        found = Detections(boxes, np.full(len(boxes), 0.9), np.zeros(len(boxes), int), ("car",))
        return Sighting(None, time_s, frame_id, found, ids or found.ids)

    def locate(self, time_s, *arguments, **options):
        return self.locator.locate(self.sighting(time_s, *arguments, **options), time_s)

    def pixels(self, points, at, *turns):
        """Where a camera sees points, after each of these turns from looking north."""
        to_ned = np.linalg.multi_dot([np.eye(3), *(turn(*angles) for angles in turns)])
        ned = (np.reshape(points, (-1, 3)) - np.array(at, float))[:, [1, 0, 2]] * (1, 1, -1)
        optical = np.ascontiguousarray((ned @ to_ned)[:, None, [1, 2, 0]])
        is_fisheye = self.intrinsics.distortion_model == "equidistant"
        project = cv2.fisheye.projectPoints if is_fisheye else cv2.projectPoints
        distortion = np.array(self.intrinsics.distortion or [0.0] * 4)
        return project(optical, np.zeros(3), np.zeros(3), K, distortion)[0].reshape(-1, 2) + 0.5


@pytest.fixture
def new_sortie():
    return Sortie


@pytest.fixture
def sortie():
    return Sortie()
