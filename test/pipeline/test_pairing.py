"""Two cameras that differ in rate, fail, and disagree about the time."""

import numpy as np
import pytest

from uav_vehicle_detect.cameras.rig import Registration, Rig, save_rig
from uav_vehicle_detect.detections import Mode
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.pipeline.frames import OTHER
from uav_vehicle_detect.pipeline.ledger import Drop
from uav_vehicle_detect.pipeline.settings import Settings

RATES = [(30, 9), (9, 30), (30, 30), (10, 9), (60, 8.7)]
NOISE = np.random.default_rng(0).normal(size=(256, 320))
SHUTTERS = {
    "visible": (120 + 2 * NOISE).astype(np.uint8),
    "thermal": (29000 + 5 * NOISE).astype(np.uint16),
}


def modes(results):
    return {result.mode for result in results}


def go_silent(bench, camera):
    bench.rates_hz[camera] = 0


def freeze(bench, camera):
    bench.frozen.add(camera)


def close_shutter(bench, camera):
    bench.pictures[camera] = SHUTTERS[camera]


def send_rubbish(bench, camera):
    bench.pictures[camera] = InputError("cut short")


FAILURES = {
    "silent": go_silent,
    "frozen": freeze,
    "covered": close_shutter,
    "bad_frames": send_rubbish,
}


@pytest.mark.parametrize("rates_hz", [*RATES, (2, 30), (1, 1)], ids=str)
@pytest.mark.parametrize("late", ["visible", "thermal"])
def test_each_frame_of_the_slower_camera_is_fused_in_the_visible_pixels(pair, rates_hz, late):
    pair.rates_hz = dict(zip(pair.rates_hz, rates_hz, strict=True))
    pair.delays_s[late] = 0.08
    pair.fly(2.3)
    results = pair.fly(3)
    assert {(result.mode, result.header.camera) for result in results} == {("fused", "visible")}
    assert len(results) >= 3 * min(rates_hz) - 1
    assert abs(pair.status().skew_s) < max(0.02, 0.6 / max(rates_hz))
    assert pair.verdict() == ("OK", "detecting")


def test_the_faster_cameras_spare_frames_are_counted_and_never_decoded(pair):
    pair.rates_hz = {"visible": 30, "thermal": 10}
    results = pair.fly(2.91)
    assert (len(results), len(pair.decoded)) == (30, 60)
    assert pair.account().dropped[Drop.UNMATCHED] == 58


def test_a_lost_frame_does_not_shift_the_later_pairs_of_triggered_cameras(pair):
    pair.rates_hz = {"visible": 30, "thermal": 30}
    pair.delays_s["visible"] = 0.005
    pair.fly(1)
    pair.rates_hz["thermal"] = 0
    pair.fly(0.02)
    pair.rates_hz["thermal"] = 30
    pair.fly(1)
    assert pair.status().skew_s == pytest.approx(0, abs=1e-5)


@pytest.mark.parametrize("rates_hz", RATES[:3], ids=str)
@pytest.mark.parametrize("camera", ["visible", "thermal"])
@pytest.mark.parametrize("failure", FAILURES)
def test_the_other_camera_takes_over_within_half_a_second(pair, failure, camera, rates_hz):
    rates_hz = dict(zip(pair.rates_hz, rates_hz, strict=True))
    pair.rates_hz, other = dict(rates_hz), OTHER[camera]
    pair.fly(1.01)
    FAILURES[failure](pair, camera)
    assert pair.fly(0.5)[-1].mode == other
    assert pair.verdict() == ("WARN", "one_camera")
    assert pair.verdict(camera) == ("WARN", failure)

    received = pair.account(other).received
    alone = pair.fly(1)
    assert len(alone) == pair.account(other).received - received
    assert {(each.header.camera, each.cause.word) for each in alone} == {
        (other, f"{camera}_{failure}")
    }

    pair.rates_hz, pair.frozen = rates_hz, set()
    pair.show()
    assert modes(pair.fly(1)) <= {other, "fused"}
    assert modes(pair.fly(0.5)) == {"fused"}


@pytest.mark.parametrize("rates_hz", [(30, 9), (9, 30), (9, 9)], ids=str)
@pytest.mark.parametrize("camera", ["visible", "thermal"])
def test_a_camera_may_die_at_any_point_between_frames_and_ticks(new_bench, camera, rates_hz):
    for dies_s in np.arange(0.6, 1.0, 0.034):
        bench = new_bench(check_alignment=False)
        bench.rates_hz = dict(zip(bench.rates_hz, rates_hz, strict=True))
        bench.fly(dies_s)
        bench.rates_hz[camera] = 0
        alone = {(each.mode, each.cause.word) for each in bench.fly(0.5) if each.cause}
        assert alone == {(OTHER[camera], f"{camera}_silent")}


def test_the_last_camera_is_processed_even_when_frozen_but_is_not_ok(pair):
    pair.rates_hz["thermal"], pair.frozen = 0, {"visible"}
    pair.fly(1)
    assert len(pair.fly(1)) == 10
    assert pair.verdict() == ("ERROR", "blind")
    assert pair.verdict("visible") == ("ERROR", "frozen")


def test_two_frozen_cameras_are_still_fused_but_are_not_ok(pair):
    pair.frozen = {"visible", "thermal"}
    pair.fly(1)
    assert modes(pair.fly(1)) == {"fused"}
    assert pair.verdict() == ("ERROR", "blind")


def test_a_9_hz_core_that_sends_each_frame_three_times_is_not_frozen(pair):
    pair.rates_hz = {"visible": 27, "thermal": 27}
    pair.now_s = 0.01
    for _ in range(9):
        for frozen, frames in (({"thermal"}, 3), (set(), 1)):
            pair.frozen = frozen
            pair.fly(frames / 27)
    assert modes(pair.results) == {"fused"}


def test_a_pause_of_both_cameras_gives_no_result_in_thermal_pixels(pair):
    rates_hz = {"visible": 9, "thermal": 30}
    for pair.rates_hz in (rates_hz, {}, rates_hz):
        pair.fly(1.09)
    assert modes(pair.results) == {"fused"}


@pytest.mark.parametrize(("cameras", "level"), [("auto", "OK"), ("both", "WARN")])
@pytest.mark.parametrize("camera", ["visible", "thermal"])
def test_a_camera_that_never_sends_is_a_fault_only_if_asked_for(new_bench, camera, cameras, level):
    bench = new_bench(cameras=cameras)
    bench.rates_hz[camera] = 0
    assert modes(bench.fly(3)) == {OTHER[camera]}
    assert bench.verdict()[0] == bench.verdict(camera)[0] == level
    assert f"/{camera}" in bench.health(camera).message


def test_a_lone_frame_waits_only_briefly_for_a_partner(pair):
    pair.rates_hz = {}
    pair.submit("thermal")
    assert modes(pair.fly(0.5)) == {"thermal"}


@pytest.mark.parametrize(("night", "better"), [(0.0, "visible"), (1.0, "thermal")])
@pytest.mark.parametrize(
    ("stamp", "word", "advice"),
    [
        (lambda time_s: 0, "no_stamps", "stamps are zero"),
        (lambda time_s: 5, "no_stamps", "stand still"),
        (lambda time_s: 100 + time_s, "two_clocks", "differ by +1799999900.000 s"),
    ],
    ids=["zero", "constant", "another clock"],
)
def test_useless_stamps_leave_the_better_camera_and_say_so(
    new_bench, stamp, word, advice, night, better
):
    by_stamp, by_arrival = new_bench(), new_bench(pair_by="arrival")
    for bench in (by_stamp, by_arrival):
        bench.show(night=night)
        bench.stamps["thermal"] = stamp
        bench.fly(1)
    results = by_stamp.fly(1)
    assert [(result.mode, result.cause.word) for result in results] == [(better, word)] * 10
    assert by_stamp.verdict() == ("WARN", "one_camera")
    assert advice in by_stamp.health().message
    assert by_stamp.account(OTHER[better]).dropped[Drop.UNMATCHED] >= 10
    assert modes(by_arrival.fly(1)) == {"fused"}


def test_stamps_that_miss_the_tolerance_are_reported_with_their_skew(new_bench):
    bench = new_bench(pair_tolerance=0.01)
    bench.stamps["thermal"] = lambda time_s: bench.stamps["visible"](time_s) + 0.04
    assert {result.cause.word for result in bench.fly(2)} == {"unpaired"}
    assert bench.status().skew_s == pytest.approx(-0.04, abs=1e-5)


def test_a_time_offset_from_the_rig_or_the_parameter_joins_two_clocks(new_bench, tmp_path):
    save_rig(rig := tmp_path / "rig.yaml", Rig(time_offset_s=37))
    for settings, mode in [
        ({"rig_file": str(rig)}, "fused"),
        ({"time_offset": 37}, "fused"),
        ({"rig_file": str(rig), "time_offset": 0}, "visible"),
    ]:
        bench = new_bench(**settings)
        bench.stamps = {"visible": lambda time_s: 137 + time_s, "thermal": lambda t: 100 + t}
        assert modes(bench.fly(1)) == {mode}


def test_a_looping_bag_goes_on_pairing_and_the_jump_is_reported(pair):
    pair.rates_hz = {"visible": 30, "thermal": 9}
    pair.delays_s["thermal"] = 0.05
    pair.stamps = dict.fromkeys(pair.stamps, lambda time_s: 100 + time_s % 4)
    results = pair.fly(10)
    assert modes(results) == {"fused"}
    assert len(results) >= 86
    assert pair.status().time_jumps == 4
    assert pair.verdict() == ("WARN", "time_jump")


def test_every_mode_is_compiled_once_before_a_camera_is_lost(pair):
    pair.fly(1)
    assert not pair.status().is_warm
    for _ in range(5):
        pair.pipeline.warm_up_next()
    assert pair.detector.warmed == [(mode, (320, 256)) for mode in Mode]
    assert pair.status().is_warm


def test_a_visible_model_refuses_a_thermal_camera_unless_the_choice_is_left_open():
    assert Settings().cameras_for(["visible"]) == ("visible",)
    with pytest.raises(InputError, match="takes no thermal"):
        Settings(cameras="both").cameras_for(["visible"])


@pytest.mark.parametrize("order", [("visible", "thermal"), ("thermal", "visible")])
def test_the_first_pair_after_a_jump_back_is_fused(pair, order):
    pair.fly(1)
    pair.rates_hz, pair.stamps = {}, dict.fromkeys(order, lambda time_s: time_s)
    headers = {camera: pair.submit(camera) for camera in order}
    assert [(each.mode, each.header) for each in pair.fly(1)] == [("fused", headers["visible"])]


@pytest.mark.parametrize("rates_hz", RATES, ids=str)
@pytest.mark.parametrize("late", ["visible", "thermal"])
def test_two_still_pictures_are_fused_throughout(pair, rates_hz, late):
    pair.rates_hz = dict(zip(pair.rates_hz, rates_hz, strict=True))
    pair.delays_s[late], pair.frozen = 0.08, {"visible", "thermal"}
    assert modes(pair.fly(1)) == {"fused"}


def test_every_mode_is_compiled_for_the_expected_size_before_any_frame(new_bench, tmp_path):
    save_rig(rig := tmp_path / "rig.yaml", Rig(Registration((1920, 1080), (320, 256), np.eye(3))))
    for settings, visible, thermal in [
        ({}, (640, 512), (640, 512)),
        ({"rig_file": str(rig)}, (1920, 1080), (320, 256)),
        ({"rig_file": str(rig), "frame_size": "800x600"}, (800, 600), (800, 600)),
        ({"frame_size": "none"}, None, None),
    ]:
        bench = new_bench(**settings)
        bench.pipeline.prepare()
        expected = {Mode.VISIBLE: visible, Mode.FUSED: visible, Mode.THERMAL: thermal}
        assert dict(bench.detector.warmed) == expected


@pytest.mark.parametrize("camera", ["visible", "thermal"])
def test_a_slow_cameras_last_frame_runs_without_its_partner(pair, camera):
    pair.rates_hz = dict.fromkeys(pair.rates_hz, 1)
    pair.fly(3)
    pair.rates_hz = {}
    header = pair.submit(camera)
    assert [result.header for result in pair.fly(2)] == [header]


def test_a_single_pair_without_stamps_gives_the_better_cameras_result_and_says_why(pair):
    pair.rates_hz, pair.stamps = {}, dict.fromkeys(pair.stamps, lambda _: 0)
    for camera in ("visible", "thermal"):
        pair.submit(camera)
        pair.now_s += 0.002
    assert [(each.mode, each.cause.word) for each in pair.fly(1)] == [("visible", "no_stamps")]
