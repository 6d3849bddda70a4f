"""Positions that cannot be trusted are withheld, each with its reason."""

from dataclasses import replace

import numpy as np
import pytest

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.tracking.frames import from_angles
from uav_vehicle_detect.tracking.geojson import feature_collection
from uav_vehicle_detect.tracking.samples import Fix, Gimbal, NoPose
from uav_vehicle_detect.tracking.withheld import WithheldError


def reason(sortie, *arguments, **options):
    with pytest.raises(WithheldError) as withheld:
        sortie.locate(*arguments, **options)
    return withheld.value.word


@pytest.mark.parametrize(
    ("settings", "word"),
    [
        ({"mount": "auto"}, "no_mount"),
        ({"mount": "gimbal"}, "stale_gimbal"),
        ({"mount": "fixed", "mount_pitch": -9}, "horizon"),
        ({"mount": "fixed", "mount_pitch": 45}, "horizon"),
        ({"ground_z": 120}, "on_ground"),
    ],
)
def test_a_bad_set_up(new_sortie, settings, word):
    sortie = new_sortie(**settings)
    sortie.pose(1)
    assert reason(sortie, 1) == word


@pytest.mark.parametrize("mount", ["auto", "nadir"])
def test_angles_that_would_be_ignored_are_refused(new_sortie, mount):
    with pytest.raises(InputError, match="fixed"):
        new_sortie(mount=mount, mount_pitch=-45)


@pytest.mark.parametrize(
    ("camera", "change"),
    [
        ("visible", {"k": [0] * 9}),
        ("visible", {"distortion": [np.nan] * 5}),
        ("visible", {"distortion_model": "omni"}),
        ("visible", {"frame_id": "other"}),
        ("visible", {"size": (320, 180)}),
        ("thermal", {"size": (640, 512)}),  # The two cameras cannot be told apart.
    ],
)
def test_an_uncalibrated_camera(sortie, camera, change):
    sortie.pose(1)
    sortie.locator.calibrate(camera, replace(sortie.intrinsics, **change))
    assert reason(sortie, 1) == "uncalibrated"


def test_only_the_rays_near_the_horizon_are_left_out(new_sortie):
    sortie = new_sortie(mount="fixed", mount_pitch=-20)
    sortie.pose(1)
    found = sortie.locate(1, [(640, 20), (np.nan, 1), (640, 600)], ids=["far", "bad", "near"])
    assert (found.ids, found.unplaced) == (["near"], 2)


def test_a_corner_where_the_lens_model_folds_is_left_out(new_sortie):
    sortie = new_sortie(distortion=(-0.5, 0, 0, 0, 0))
    sortie.pose(1)
    assert sortie.locate(1, [(20, 20), (700, 400)], ids=["corner", "middle"]).ids == ["middle"]


def test_poses_that_are_missing_old_sparse_or_invalid(sortie):
    assert reason(sortie, 1) == "no_pose"
    sortie.pose(1)
    assert reason(sortie, 1.2) == reason(sortie, 60) == "stale_pose"
    sortie.pose(2)
    assert reason(sortie, 1.5) == "stale_pose"
    sortie.add(NoPose(2.1, "lost"))
    assert reason(sortie, 2) == "invalid_pose"


@pytest.mark.parametrize("pose_s", [45.0, 1.8e9 + 37])
def test_poses_on_another_clock(sortie, pose_s):
    sortie.pose(pose_s)
    with pytest.raises(WithheldError, match="another clock"):
        sortie.locator.locate(sortie.sighting(1.8e9), now_s=pose_s)


@pytest.mark.parametrize("change", [{"resets": 1}, {"at": (30, 0, 100)}, {"angles": (0, 0, 90)}])
def test_a_reset_withholds_briefly_and_voids_the_fix_and_the_speeds(sortie, change):
    sortie.add(Fix(0, 47.0, 8.0, 500.0, "ellipsoid"))
    for step in range(21):
        sortie.pose(step / 10, **(change if step > 10 else {}))
    before = [sortie.locate(step / 10, ids=["1"]) for step in range(11)][-1]
    assert before.anchor and np.isfinite(before.velocities).all()
    assert reason(sortie, 1.05) == reason(sortie, 1.4) == "estimator_reset"
    after = sortie.locate(1.8, ids=["1"])
    assert not after.anchor and np.isnan(after.velocities).all()


def test_without_a_fix_or_north_only_the_geojson_is_withheld(sortie):
    sortie.pose(1)
    assert feature_collection(sortie.locate(1)) is None
    sortie.add(Fix(1, 47.0, 8.0, 500.0, "ellipsoid"))
    assert feature_collection(sortie.locate(1, []))["features"] == []
    sortie.pose(2, faces_north=False)
    assert feature_collection(sortie.locate(2)) is None
    sortie.pose(9)
    assert feature_collection(sortie.locate(9)) is None


def test_a_gimbal_that_knows_north_on_an_aircraft_that_does_not(new_sortie):
    sortie = new_sortie(mount="gimbal")
    sortie.pose(1, faces_north=False)
    sortie.add(Gimbal(1, from_angles(0, 1, 0), "earth"))
    assert reason(sortie, 1) == "no_north"


def test_detections_wait_for_their_pose_but_not_for_ever(sortie):
    locator = sortie.locator
    sortie.pose(1.0)
    for time_s in (1.2, 1.7):
        locator.submit(sortie.sighting(time_s), time_s)
    assert locator.collect(1.7) == []
    sortie.pose(1.5, (5, 0, 100))
    assert [each.positions[0, 0] for each in locator.collect(1.8)] == pytest.approx([2])
    assert [each.word for each in locator.collect(3.0)] == ["stale_pose"]


def test_a_looping_bag_forgets_the_last_round(sortie):
    sortie.pose(1.0)
    sortie.pose(5.0)
    sortie.pose(1.0, (40, 0, 100))
    assert sortie.locate(1).positions[0, 0] == pytest.approx(40)


@pytest.mark.parametrize(
    ("pose_lead_s", "frame_lead_s", "is_withheld"),
    [(0.5, 0, True), (2.5, 0, True), (0.1, 0, False), (2, 2, False), (-900, -900, False)],
)
def test_poses_from_the_future_beside_frames_of_the_present(
    new_sortie, pose_lead_s, frame_lead_s, is_withheld
):
    sortie = new_sortie(own_clock=lambda: now_s)
    for now_s in np.arange(1000, 1004, 0.1):
        sortie.pose(now_s + pose_lead_s)
    if is_withheld:
        with pytest.raises(WithheldError, match=f"{pose_lead_s} s ahead"):
            sortie.locate(now_s - 0.3)
    else:
        assert sortie.locate(now_s - 0.3 + frame_lead_s).ids


@pytest.mark.parametrize("change", [{"at": (3, 0, 100)}, {"angles": (0, 10, 0)}])
def test_an_aircraft_that_moves_while_its_stamps_stand_still(sortie, change):
    for _ in range(3):
        sortie.pose(0)
    assert sortie.locate(0).ids
    sortie.pose(0, **change)
    assert reason(sortie, 0) == "invalid_pose"
