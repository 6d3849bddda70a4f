"""Where vehicles are put. The camera has a focal length of 1000 px and flies at 100 m."""

import json
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from uav_vehicle_detect.cameras.rig import Intrinsics, Mount, Registration, Rig
from uav_vehicle_detect.px4.conversions import YAW_IN_EARTH_FRAME, gimbal_attitude
from uav_vehicle_detect.simulation.flight import Flight
from uav_vehicle_detect.simulation.telemetry import true_intrinsics, true_pose
from uav_vehicle_detect.simulation.tracks import moments
from uav_vehicle_detect.tracking.frames import from_angles
from uav_vehicle_detect.tracking.geojson import SIGMAS_95, feature_collection
from uav_vehicle_detect.tracking.locator import Sighting
from uav_vehicle_detect.tracking.samples import Fix, Gimbal, Range, Sigmas

FORWARD_45 = {"mount": "fixed", "mount_pitch": -45}
WIDE = (-0.35, 0.12, 0.001, -0.002, -0.01)


def gimbal(time_s, angles, flags=0):
    x, y, z, w = from_angles(*np.radians(angles)).as_quat()
    return gimbal_attitude(time_s, (w, x, y, z), flags)[0]


@pytest.mark.parametrize(
    ("settings", "angles", "pixel", "east_north"),
    [
        ({}, (0, 0, 0), (840, 260), (20, 10)),
        ({}, (0, 0, 90), (840, 260), (10, -20)),
        ({}, (45, 0, 0), (640, 360), (-100, 0)),  # With the right wing down, the belly faces left.
        ({}, (0, 45, 180), (640, 360), (0, -100)),
        ({"ground_z": 50}, (0, 0, 0), (840, 260), (10, 5)),
        (FORWARD_45, (0, 0, 270), (640, 360), (-100, 0)),
        (FORWARD_45, (0, 0, 0), (640, 610), (0, 60)),  # (1 - 0.25) / (1 + 0.25)
        (FORWARD_45, (0, 0, 0), (740, 360), (14.142, 100)),
        (FORWARD_45 | {"mount_yaw": 90}, (0, 0, 0), (640, 360), (100, 0)),
        (FORWARD_45 | {"mount_roll": 180}, (0, 0, 0), (640, 110), (0, 60)),
    ],
)
def test_cases_worked_by_hand(new_sortie, settings, angles, pixel, east_north):
    sortie = new_sortie(**settings)
    sortie.pose(1, angles=angles)
    (position,) = sortie.locate(1, [pixel]).positions
    assert position == approx((*east_north, settings.get("ground_z", 0)), abs=0.001)


@pytest.mark.parametrize(
    ("sample", "east_north"),
    [
        (gimbal(1, (0, -45, 90)), (0, -100)),
        (gimbal(1, (0, -45, 90), YAW_IN_EARTH_FRAME), (100, 0)),
        (Gimbal(1, from_angles(0, np.pi / 2, 0), "body"), (0, 100)),
    ],
)
def test_a_gimbal_under_an_aircraft_that_banks_eastward(new_sortie, sample, east_north):
    sortie = new_sortie(mount="gimbal")
    sortie.pose(1, angles=(45, 0, 90))
    sortie.add(sample)
    assert sortie.locate(1).positions[0, :2] == approx(east_north, abs=0.001)


@pytest.mark.parametrize("mount", ["nadir", "fixed", "gimbal"])
@pytest.mark.parametrize(
    "lens", [((), "plumb_bob"), (WIDE, "plumb_bob"), ((0.05, -0.01, 0, 0), "equidistant")]
)
def test_exact_inputs_at_any_heading(new_sortie, mount, lens):
    mounted = (4, -50, 20) if mount == "fixed" else (0, 0, 0)
    sortie = new_sortie(Rig(mount=Mount(mount, *mounted)), *lens, mount="auto")
    at, rng = np.array([30, -70, 100]), np.random.default_rng(0)
    for heading in range(0, 360, 15):
        body, aim = (*rng.uniform(-10, 10, 2), heading), (2, -55, rng.uniform(-180, 180))
        turns = {
            "nadir": [body, (0, -90, 0)],
            "fixed": [body, mounted],
            "gimbal": [(0, 0, heading), aim],
        }[mount]
        sortie.pose(heading, at, body)
        sortie.add(gimbal(heading, aim))
        corners = [(30, 30), (1250, 30), (1250, 690), (30, 690), (500, 300)]
        found = sortie.locate(heading, corners).positions
        assert found[:, 2] == approx(np.zeros(5))
        assert sortie.pixels(found, at, *turns) == approx(np.array(corners), abs=0.05)


def test_the_simulators_vehicles_are_found_where_they_stand(sortie):
    flight = Flight(3)
    for time_s, _, truth in moments(flight, 40, 0.1):
        camera = flight.path.camera(time_s, flight.size)
        sortie.locator.calibrate("visible", true_intrinsics(camera))
        sortie.add(true_pose(camera, time_s))
        found = sortie.locator.locate(Sighting(None, time_s, "", truth, truth.ids), time_s)
        real = np.array([each.position for each in flight.vehicles(time_s)])[truth.track_ids - 1]
        far_corners = truth.boxes[:, :2] + truth.boxes[:, 2:]
        is_whole = ((truth.boxes[:, :2] > 0) & (far_corners < flight.size)).all(axis=1)
        assert np.hypot(*(found.positions[:, :2] - real)[is_whole].T).max() < 0.5


def test_a_lever_arm_turns_with_the_aircraft(new_sortie):
    sortie = new_sortie(Rig(mount=Mount("nadir", offset_m=(2, 1, 10))))
    sortie.pose(1, angles=(0, 0, 90))
    assert sortie.locate(1, [(640, 260)]).positions[0] == approx((2 + 9, -1, 0))


@pytest.mark.parametrize("delay_s", [0, 0.3])
def test_poses_at_2_hz_are_interpolated_across_north(new_sortie, delay_s):
    sortie = new_sortie(**FORWARD_45, camera_delay=delay_s)
    sortie.pose(1.0, (0, 0, 100), (0, 0, 355))
    sortie.pose(1.5, (8, 0, 100), (0, 0, 15))
    assert sortie.locate(1.125 + delay_s).positions[0] == approx((2, 100, 0), abs=1e-6)


def test_a_rangefinder_raises_the_ground_until_it_stops(sortie):
    sortie.add(Range(1, 60 / np.cos(np.radians(20))))
    for time_s, ground_z in ((1, 40), (5.5, 40), (6.5, 0)):
        sortie.pose(time_s, angles=(20, 0, 0))
        assert sortie.locate(time_s).positions[0, 2] == approx(ground_z)


def test_an_uncalibrated_thermal_camera_borrows_the_visible_lens_and_clock(new_sortie):
    registration = Registration((1280, 720), (320, 256), [[2, 0, 300.5], [0, 2, 100.5], [0, 0, 1]])
    sortie = new_sortie(Rig(registration, time_offset_s=-37))
    sortie.locator.calibrate("thermal", Intrinsics([0] * 9, (320, 256), frame_id="ir"))
    sortie.pose(1)
    assert sortie.locate(38, [(270, 80)], "ir").positions[0] == approx((20, 10, 0))


def test_the_rigs_intrinsics_serve_a_smaller_stream_that_has_none(new_sortie, sortie):
    half = new_sortie(Rig(visible_intrinsics=replace(sortie.intrinsics, frame_id="")))
    half.locator.calibrate("visible", Intrinsics([0] * 9, (640, 360), frame_id="eo"))
    half.pose(1)
    assert half.locate(1, [(420, 130)]).positions[0] == approx((20, 10, 0))


@pytest.mark.parametrize("pitch", [-90, -45, -30])
def test_the_95_percent_ellipse_holds_under_noise(new_sortie, pitch):
    sortie = new_sortie(mount="fixed", mount_pitch=pitch)
    rng, inside, at = np.random.default_rng(1), [], np.array([0, 0, 100.0])
    for time_s in range(0, 1000, 2):
        body, velocity = np.append(rng.uniform(-4, 4, 2), rng.uniform(0, 360)), np.array([15, 0, 0])
        reported = at + rng.normal(0, 1, 3), body + rng.normal(0, (1, 1, 2))
        for step_s in (-0.2, 0):
            sortie.pose(time_s + step_s, reported[0] + velocity * step_s, reported[1])
        ahead = 100 / np.tan(np.radians(-pitch)) * np.exp(1j * np.radians(90 - body[2]))
        real = np.append(np.array([ahead.real, ahead.imag]) + rng.uniform(-15, 15, 2), 0)
        real[2] = rng.normal(0, 2)
        pixel = sortie.pixels(real, at + velocity * rng.normal(0, 0.02), body, (0, pitch, 0))
        found = sortie.locate(time_s, pixel + rng.normal(0, 2, 2))
        miss = (found.positions[0] - real)[:2]
        inside.append(miss @ np.linalg.solve(found.covariances[0, :2, :2], miss) < SIGMAS_95**2)
    print(f"inside the 95% ellipse at a pitch of {pitch}: {np.mean(inside):.1%}")
    assert 0.92 < np.mean(inside) < 0.98


def test_a_source_that_doubts_itself_and_a_cut_box_widen_the_ellipse(sortie):
    sortie.pose(1)
    sortie.pose(3, sigmas=Sigmas(horizontal_m=10))
    whole, cut = sortie.locate(1, [(640, 18), (640, 15)]).covariances[:, 0, 0]
    assert cut - whole == approx(0.9**2, abs=0.05)
    # Tilt: 100 m times 1 degree. Pixels: 2 of 0.1 m.
    assert sortie.locate(3).covariances[0, 0, 0] == approx(10**2 + 1.745**2 + 0.2**2, abs=0.01)


def test_a_moving_car_and_a_parked_one_in_geojson(sortie):
    seen = []
    for time_s in np.arange(20) / 10:
        at, body = (8 * time_s, 0, 100), (0, 0, 20 * time_s)
        sortie.pose(time_s, at, body)
        sortie.add(Fix(0, 60.0, 10.0, 400.0, "mean_sea_level"))
        cars = [(21.4 - 6 * time_s, -8 * time_s, 0), (0, 20, 0)]
        seen.append(sortie.locate(time_s, sortie.pixels(cars, at, body, (0, -90, 0))))
    first, last = (json.dumps(feature_collection(seen[i]), allow_nan=False) for i in (0, -1))
    assert json.loads(first)["features"][0]["properties"]["speed_m_s"] is None
    moving, parked = json.loads(last)["features"]
    assert {tuple(each.ids) for each in seen} == {("L1", "L2")}
    # At 60 degrees north, a degree is 55,800 m east and 111,412 m north.
    assert moving["geometry"]["coordinates"] == approx([10 + 10 / 55800, 60 - 15.2 / 111412], 1e-8)
    moving, parked = moving["properties"], parked["properties"]
    assert (moving["speed_m_s"], moving["heading_deg"]) == approx((10, 216.87), abs=0.05)
    assert (parked["speed_m_s"], parked["heading_deg"]) == (0, None)
    assert (parked["altitude_m"], parked["altitude_datum"]) == (300, "mean_sea_level")


def test_given_ids_are_kept_and_only_missing_ones_assigned(sortie):
    sortie.pose(1)
    assert sortie.locate(1, [(100, 100), (900, 100)], ids=["", "truck-7"]).ids == ["L1", "truck-7"]
