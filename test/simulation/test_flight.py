from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.simulation.camera import Camera
from uav_vehicle_detect.simulation.flight import Flight
from uav_vehicle_detect.simulation.render import render
from uav_vehicle_detect.simulation.traffic import Placed

flown = cache(Flight)
each_seed = pytest.mark.parametrize("seed", [0, 3, 4])


def difference(first, second):
    return cv2.absdiff(first, second).max(axis=2)


def test_a_frame_depends_on_seed_and_time_alone():
    flown(0).frame(50.0)
    first, again = flown(0).frame(2.5), Flight(0).frame(2.5)
    assert np.array_equal(first.visible, again.visible)
    assert list(first.truth) == list(again.truth)
    assert difference(first.visible, flown(3).frame(2.5).visible).mean() > 20


def test_another_size_shows_the_same_scene():
    full, half = flown(0).frame(1.0), Flight(0, (320, 256)).frame(1.0)
    assert half.visible.shape == (256, 320, 3)
    assert half.visible.dtype == np.uint8
    assert half.truth.boxes == pytest.approx(full.truth.boxes / 2, abs=1.5)


@each_seed
def test_the_view_is_busy_even_after_a_day(seed):
    truth = flown(seed).frame(86_400.0).truth
    assert 15 <= len(truth) <= 50
    assert {detection.class_name for detection in truth} == {"car", "van", "truck", "bus"}


@each_seed
def test_each_label_fits_the_pixels_of_its_vehicle(seed):
    flight = flown(seed)
    camera = flight.path.camera(9.0, flight.size)
    labelled = 0
    for vehicle, position in flight.vehicles(9.0):
        if np.abs(camera.project(position[None]) - (320, 256)).max() > 350:
            continue
        # Painting it black and then grey shows its pixels apart from its shadow.
        opacity = vehicle.sprite[..., 3]
        (black, truth), (grey, _) = (
            render(flight.town, [Placed(replace(vehicle, sprite=sprite), position)], camera)
            for sprite in (np.dstack([opacity // dimming] * 3 + [opacity]) for dimming in (255, 2))
        )
        change = difference(black, grey)
        brightest_nearby = cv2.dilate(change, np.ones((5, 5), np.uint8))
        drawn = (change > np.maximum(brightest_nearby // 2, 12)).astype(np.uint8)
        for detection in truth:
            assert detection.class_name == vehicle.kind
            assert detection.box == pytest.approx(cv2.boundingRect(drawn), abs=2)
            labelled += 1
    assert labelled == len(flight.frame(9.0).truth)


@pytest.mark.parametrize(("share_in_view", "labels"), [(0.1, 0), (0.5, 1)])
def test_a_vehicle_at_the_edge_is_clipped_and_a_sliver_has_no_label(share_in_view, labels):
    flight = flown(0)
    vehicle = next(placed.vehicle for placed in flight.vehicles(0) if placed.vehicle.heading == 0)
    camera = Camera(np.array([0, 0, 100.0]), 0, flight.size)
    top_edge_m = 256 * 100 / camera.focal_px
    position = np.array([top_edge_m + (0.5 - share_in_view) * vehicle.length_m, 0])
    _, truth = render(flight.town, [Placed(vehicle, position)], camera)
    assert [detection.box[1] for detection in truth] == [0] * labels


def test_flying_north_the_east_is_on_the_right():
    camera = Camera(np.array([10, 20, 100.0]), np.pi / 2, (640, 512))
    step = camera.focal_px / 10
    pixels = camera.project(np.array([(20, 20), (10, 30)]))
    assert pixels == pytest.approx(np.array([(320 + step, 256), (320, 256 - step)]))


@each_seed
def test_vehicles_move_smoothly_and_restart_only_out_of_sight(seed):
    flight = flown(seed)
    times = np.arange(0, 65, 0.1)
    tracks = np.array([[placed.position for placed in flight.vehicles(time)] for time in times])
    speeds = np.linalg.norm(np.diff(tracks, axis=0), axis=2) / 0.1
    seen = np.abs(tracks - flight.path.centre).max(axis=2) < flight.path.reach_m + 6
    assert 8 < speeds[seen[1:] | seen[:-1]].max() < 11.1
    assert np.abs(np.diff(speeds, axis=0))[seen[1:-1]].max() / 0.1 < 6


@each_seed
def test_the_camera_drifts_smoothly_and_stays_over_the_town(seed):
    flight = flown(seed)
    cameras = [flight.path.camera(time, flight.size) for time in np.arange(0, 200, 0.1)]
    junction = np.vstack([camera.project(np.zeros((1, 2))) for camera in cameras])
    assert np.ptp(junction, axis=0).max() > 50
    assert np.abs(np.diff(junction, axis=0)).max() < 5
    for camera in cameras[::10]:
        town = camera.project(flight.town.ground_corners).astype(np.float32)
        for corner in [(0, 0), (640, 0), (640, 512), (0, 512)]:
            assert cv2.pointPolygonTest(town, corner, False) > 0


@each_seed
def test_no_two_vehicles_ever_touch(seed):
    for time in np.arange(0, 60, 0.25):
        outlines = np.array([at + vehicle.footprint for vehicle, at in flown(seed).vehicles(time)])
        low, high = outlines.min(axis=1), outlines.max(axis=1)
        touching = ((low[:, None] < high) & (high[:, None] > low)).all(axis=2)
        assert touching.sum() == len(outlines), f"at {time} s"


@pytest.mark.parametrize(("arguments", "cause"), [((-1,), "seed"), ((0, (640, 0)), "640x0")])
def test_a_bad_seed_or_size_is_named(arguments, cause):
    with pytest.raises(InputError, match=cause):
        Flight(*arguments)
