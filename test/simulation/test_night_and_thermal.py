from functools import cache

import cv2
import numpy as np
import pytest

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.simulation import flight as flight_module
from uav_vehicle_detect.simulation.flight import Flight
from uav_vehicle_detect.simulation.materials import Material
from uav_vehicle_detect.simulation.render import ground_view

flown = cache(Flight)
SEED_WITH_A_CAR_PARK = 2


def vehicles_in_view(flight, *, running):
    """Each with its position and the pixels that it covers."""
    camera = flight.path.camera(0, flight.size)
    for vehicle, position in flight.vehicles(0):
        outline = camera.project(position + vehicle.footprint).astype(np.int32)
        if vehicle.running == running and ((outline > 5) & (outline + 5 < flight.size)).all():
            mask = cv2.fillConvexPoly(np.zeros(flight.size[::-1], np.uint8), outline, (1,))
            yield vehicle, position, mask > 0


def ground_counts(flight, material):
    mask = np.uint8(255) * (flight.town.materials == material)
    seen = ground_view(flight.town, mask, flight.path.camera(0, flight.size)) == 255
    return np.median(flight.frame(0).thermal[seen])


@pytest.mark.parametrize(("seed", "night"), [(0, 0), (0, 1), (2, 1), (3, 0.7)])
def test_a_scene_spans_a_few_hundred_of_the_sensors_counts(seed, night):
    thermal = flown(seed, night=night).frame(9.0).thermal
    assert (thermal.shape, thermal.dtype) == ((512, 640), np.uint16)
    assert thermal.min() > 5000
    assert 300 <= np.ptp(thermal) <= 1000


def test_a_thermal_frame_depends_on_seed_and_time_alone():
    later = flown(0, night=1).frame(50.0).thermal
    first, again = flown(0, night=1).frame(2.5), Flight(0, night=1).frame(2.5)
    assert np.array_equal(first.thermal, again.thermal)
    assert np.array_equal(first.visible, again.visible)
    assert not np.array_equal(first.thermal, later)


def test_the_thermal_frame_is_rendered_only_when_read(monkeypatch):
    monkeypatch.delattr(flight_module, "ThermalCamera")
    frame = Flight(0, (64, 64)).frame(0)
    with pytest.raises(NameError, match="ThermalCamera"):
        _ = frame.thermal


def test_the_offset_moves_the_thermal_picture_alone():
    aligned = flown(0, night=0).frame(0)
    moved = Flight(0, thermal_offset_px=(4.5, -3)).frame(0)
    pictures = (frame.thermal - np.float32(frame.thermal.mean()) for frame in (aligned, moved))
    blurred = [cv2.GaussianBlur(picture, (0, 0), 1) for picture in pictures]
    warp = np.array([(1, 0, 4), (0, 1, -2)], np.float32)
    _, warp = cv2.findTransformECC(*blurred, warp, cv2.MOTION_TRANSLATION)
    assert warp[:, 2] == pytest.approx((4.5, -3), abs=0.1)
    assert np.array_equal(aligned.visible, moved.visible)
    assert list(aligned.truth) == list(moved.truth)


def test_a_black_night_hides_parked_vehicles_from_the_visible_camera_alone():
    flight = flown(SEED_WITH_A_CAR_PARK, night=1)
    frame = flight.frame(0)
    lights = [*flight.town.lamps, *(at for vehicle, at in flight.vehicles(0) if vehicle.running)]
    unlit = [
        mask
        for _, position, mask in vehicles_in_view(flight, running=False)
        if np.linalg.norm(lights - position, axis=1).min() > 15
    ]
    assert unlit
    for mask in unlit:
        around = cv2.dilate(mask.astype(np.uint8), np.ones((9, 9), np.uint8)) > mask
        assert frame.visible[mask].mean() == pytest.approx(frame.visible[around].mean(), abs=1.5)
        assert frame.visible[mask].std() > 1
        assert frame.thermal[mask].mean() < frame.thermal[around].mean() - 10
    assert list(frame.truth) == list(flown(SEED_WITH_A_CAR_PARK, night=0).frame(0).truth)


def test_running_vehicles_show_their_lights_and_their_heat():
    flight = flown(0, night=1)
    frame = flight.frame(0)
    running, parked = (
        [mask for _, _, mask in vehicles_in_view(flight, running=state)] for state in (True, False)
    )
    assert min(frame.visible[mask].max() for mask in running) > 200
    coolest_engine = min(frame.thermal[mask].max() for mask in running)
    assert coolest_engine > np.median([frame.thermal[mask].max() for mask in parked])


def test_the_road_is_warmer_than_the_trees():
    flight = flown(0, night=1)
    assert ground_counts(flight, Material.ASPHALT) > ground_counts(flight, Material.LEAVES) + 50


def test_seeds_differ_in_whether_traffic_is_warmer_than_the_road():
    def contrast(flight):
        traffic = np.any([mask for _, _, mask in vehicles_in_view(flight, running=True)], axis=0)
        return flight.frame(0).thermal[traffic].mean() - ground_counts(flight, Material.ASPHALT)

    contrasts = [contrast(Flight(seed, (320, 256), night=1)) for seed in range(8)]
    assert min(contrasts) < -20
    assert max(contrasts) > 20


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"night": 1.5}, "night"),
        ({"night": float("nan")}, "night"),
        ({"thermal_offset_px": (3,)}, "offset"),
        ({"thermal_offset_px": (0, float("nan"))}, "offset"),
        ({"thermal_offset_px": (-640, 0)}, "offset"),
    ],
)
def test_a_bad_night_or_offset_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        Flight(0, **options)
