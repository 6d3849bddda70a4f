from dataclasses import replace

import cv2
import numpy as np
import pytest

from uav_vehicle_detect.cameras.edges import transform
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.simulation.flight import Flight
from uav_vehicle_detect.simulation.tracks import BriskPath, moments, with_errors
from uav_vehicle_detect.tracking.camera_motion import CameraMotion
from uav_vehicle_detect.tracking.scores import score_tracks
from uav_vehicle_detect.tracking.tracker import Tracker
from uav_vehicle_detect.tracking.video import VideoTracker


def cars(*corners, scores=0.9, kind=0, classes=("car", "van")):
    boxes = np.array([(x, y, 24, 12) for x, y in corners], np.float32).reshape(-1, 4)
    return Detections(boxes, np.resize(scores, len(boxes)), np.full(len(boxes), kind), classes)


@pytest.mark.parametrize(("seed", "rate_hz", "pace"), [(1, 10, 1), (2, 5, 8)])
def test_idf1_with_a_moving_camera_and_an_erring_detector(seed, rate_hz, pace):
    flight, tracker, rng = Flight(seed), VideoTracker(), np.random.default_rng(0)
    flight.path = BriskPath(seed, pace)
    scores = score_tracks(
        (truth, tracker.update(with_errors(truth, rng), frame.visible, time_s))
        for time_s, frame, truth in moments(flight, 6, rate_hz)
    )
    assert scores.idf1 > 0.85


def test_one_switch_halfway_halves_idf1():
    truth, other = (replace(cars((0, 0)), track_ids=np.array([number])) for number in (1, 2))
    assert score_tracks([(truth, truth)] * 2 + [(truth, other)] * 2) == (0.5, 1, 1)


@pytest.mark.parametrize(("gap_s", "expected"), [(1.0, "1"), (2.5, "2"), (-0.5, "2")])
def test_a_car_under_a_bridge_and_a_clock_that_jumps(gap_s, expected):
    tracker = Tracker()
    for time_s in (0, 0.1, 0.15, 0.4, 0.5, 0.7):
        assert tracker.update(cars((80 * time_s, 0)), time_s).ids == ["1"]
    tracker.update(cars(), 0.8)
    assert tracker.update(cars((80 * (0.7 + gap_s), 0)), 0.7 + gap_s).ids == [expected]


def test_two_cars_that_pass_each_other_keep_their_ids():
    tracker = Tracker()
    for step in range(21):
        found = tracker.update(cars((15 * step, 0), (307 - 15 * step, 8)), step / 10)
        assert found.ids == ["1", "2"]


def test_the_class_settles_even_across_models():
    tracker = Tracker()
    frames = [cars((0, 0), kind=kind) for kind in (0, 1, 1, 1, 1, 0)]
    frames.append(cars((0, 0), kind=2, classes=("van", "bus", "car")))
    names = [tracker.update(frame, step / 10)[0].class_name for step, frame in enumerate(frames)]
    assert names[:1] + names[2:] == ["car"] + ["van"] * 5


def test_faint_detections_pass_through_and_change_no_id():
    plain, cluttered, rng = Tracker(), Tracker(), np.random.default_rng(0)
    for step in range(10):
        strong = [(5 * step, 0), (100, 50 + step)]
        given = cars(*strong, *rng.uniform(0, 100, (50, 2)), scores=[0.9] * 2 + [0.1] * 50)
        found = cluttered.update(given, step / 10, least_score=0.3)
        assert list(found) == list(given)
        assert found.ids == plain.update(cars(*strong), step / 10).ids + [""] * 50


def test_where_the_pictures_tell_nothing_the_vehicles_show_the_cameras_jerk():
    tracker, corners = VideoTracker(), np.random.default_rng(0).uniform(0, 500, (20, 2))
    black = np.zeros((512, 640), np.uint8)
    first = tracker.update(cars(*corners), black, 0)
    assert tracker.update(cars(*corners + np.array([70, -40])), black, 0.1).ids == first.ids


def test_camera_motion_is_measured_and_a_cut_is_not_mistaken_for_it(scene):
    motion, warp = CameraMotion(), cv2.getRotationMatrix2D((250, 300), 5, 1.03)
    warp[:, 2] += 30, -20
    assert motion(scene.visible) is None
    measured = motion(cv2.warpAffine(scene.visible, warp, (640, 512)))
    points = np.array([(100, 100), (500, 400)], float)
    assert transform(measured, points) == pytest.approx(points @ warp[:, :2].T + warp[:, 2], abs=2)
    assert motion(scene.visible[::-1, ::-1]) is None
