"""One camera: what runs under load, and the account of every frame."""

import threading

import pytest

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.pipeline.figures import detector_figures
from uav_vehicle_detect.pipeline.ledger import WINDOW_S, Drop

TIMEOUT_S = 2.0


def test_under_load_only_the_newest_frame_is_decoded_and_run(single):
    headers = [single.submit() for _ in range(5)]
    assert [single.pipeline.process_next() for _ in range(2)] == [True, False]
    assert [result.header for result in single.results] == single.decoded == headers[-1:]
    assert single.account().dropped[Drop.OVERLOAD] == 4


def test_a_replay_runs_every_frame_in_order(new_bench):
    bench = new_bench(every_job=True)
    bench.rates_hz["thermal"] = 0
    bench.fly(2, process=False)
    while bench.pipeline.process_next():
        pass
    assert [result.header.serial for result in bench.results] == list(range(1, 21))


def test_latency_does_not_grow_under_lasting_overload(single):
    def slow_network():
        for _ in range(3):
            single.submit()
        single.now_s += 0.03

    single.detector.during_network = slow_network
    single.submit()
    for _ in range(100):
        single.pipeline.process_next()
    assert max(single.status().stage_ms["total"]) == pytest.approx(60)


def test_a_frame_in_the_network_is_pending(single):
    pending = []
    single.detector.during_network = lambda: pending.append(single.account().pending)
    single.fly(0.1)
    assert (pending, single.account().pending) == ([1], 0)


def test_the_account_balances_while_another_thread_submits(single):
    camera = threading.Thread(target=lambda: [single.submit() for _ in range(2000)])
    camera.start()
    while camera.is_alive() or single.account().pending:
        single.pipeline.process_next()
        single.account()
    assert single.account().received == single.results[-1].header.serial == 2000


def test_rates_and_stages_are_reported(single):
    single.fly(8)
    figures = detector_figures(single.status(), single.health())
    assert (figures["visible_hz"], figures["output_hz"]) == ("10.0", "10.0")
    assert (figures["latency_network_ms"], figures["results"]) == ("30.0", 80)
    assert single.verdict() == ("OK", "detecting")


def test_an_unexpected_error_is_counted_and_raised(single):
    single.pictures["visible"] = MemoryError()
    with pytest.raises(MemoryError):
        single.fly(0.1)
    assert single.account().dropped[Drop.ERROR] == 1


def test_stopping_drops_what_waits(pair):
    pair.fly(0.05, process=False)
    pair.submit("thermal")
    pair.pipeline.stop()
    assert (pair.account("thermal").dropped[Drop.INACTIVE], pair.account().pending) == (2, 0)


def test_a_camera_that_never_starts_is_a_warning_and_then_an_error(single):
    assert single.verdict() == ("WARN", "waiting")
    single.now_s += TIMEOUT_S + 0.1
    assert single.verdict() == ("ERROR", "waiting")


def test_a_camera_that_falls_silent_is_a_warning_then_an_error_until_it_returns(single):
    single.fly(3)
    single.now_s += 0.5
    assert single.verdict() == ("WARN", "silent")
    single.now_s += TIMEOUT_S
    assert single.verdict() == ("ERROR", "silent")
    assert single.account().input_hz < 7
    single.fly(1)
    assert single.verdict() == ("OK", "detecting")


def test_results_from_before_an_activation_do_not_count_as_health(single):
    single.fly(1)
    single.pipeline.start()
    assert single.verdict() == ("WARN", "waiting")


@pytest.mark.parametrize("camera_delay_s", [0, 60])
def test_frames_without_results_are_never_ok(single, camera_delay_s):
    single.now_s += camera_delay_s
    single.fly(1, process=False)
    assert single.verdict() == ("WARN", "starting")
    single.fly(2, process=False)
    assert single.verdict() == ("ERROR", "stalled")


def test_a_back_end_that_hangs_in_flight_is_an_error(single):
    single.fly(1)
    single.fly(3, process=False)
    assert single.verdict() == ("ERROR", "stalled")


def test_one_bad_frame_is_skipped_and_warned_of_for_a_while(single):
    single.pictures["visible"] = InputError("cut short")
    single.fly(0.1)
    single.show()
    single.fly(1)
    assert single.verdict() == ("WARN", "bad_frames")
    assert (single.account().last_fault, len(single.results)) == ("cut short", 10)
    single.fly(WINDOW_S)
    assert single.verdict() == ("OK", "detecting")


def test_nothing_but_bad_frames_is_an_error(single):
    single.pictures["visible"] = InputError("unknown encoding")
    single.fly(3)
    assert single.verdict() == ("ERROR", "bad_frames")


def test_frames_lost_in_transport_are_a_warning(single):
    single.fly(1)
    single.pipeline.count_lost("visible", 3)
    assert single.account().lost == 3
    assert single.verdict() == ("WARN", "losing_frames")


def test_one_bad_frame_sent_again_and_again_is_an_error_that_names_its_fault(single):
    single.pictures["visible"], single.frozen = InputError("unknown encoding"), {"visible"}
    single.fly(3)
    assert single.verdict() == single.verdict("visible") == ("ERROR", "bad_frames")
    assert "unknown encoding" in single.health().message
