"""Scheduling, accounting and health, on a clock that the test moves."""

import threading

import numpy as np
import pytest

from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.health import Level, judge
from uav_vehicle_detect.ledger import WINDOW_S, Drop
from uav_vehicle_detect.pipeline import Frame, Pipeline

TIMEOUT_S = 2.0
NETWORK_S = 0.03


class Bench:
    """A pipeline whose network takes NETWORK_S, and runs `during_network` meanwhile."""

    def __init__(self):
        self.now_s = self.activated_s = 0.0
        self.results, self.decoded = [], []
        self.during_network = lambda: None
        self.pipeline = Pipeline(self.detect, self.results.append, lambda: self.now_s)

    def detect(self, *, visible):
        self.during_network()
        self.now_s += NETWORK_S
        return Detections(np.zeros((0, 4)), np.zeros(0), np.zeros(0, int), (), {"network": 30.0})

    def submit(self, header=None, fault=None):
        def decode():
            if fault:
                raise fault
            self.decoded.append(header)
            return np.zeros((8, 8), np.uint8)

        self.pipeline.submit(Frame(header, decode))

    def stream(self, seconds, rate_hz=10, fault=None, process=True):
        started_s = self.now_s
        for index in range(round(seconds * rate_hz)):
            self.submit(fault=fault)
            if process:
                self.pipeline.process_next()
            self.now_s = started_s + (index + 1) / rate_hz

    def account(self):
        account = self.pipeline.account()
        settled = account.processed + sum(account.dropped.values())
        assert account.received == settled + account.pending
        return account

    def verdict(self):
        return judge(self.account(), TIMEOUT_S, self.now_s - self.activated_s, "/camera")[:2]


@pytest.fixture
def bench():
    return Bench()


def test_under_load_only_the_newest_frame_is_decoded_and_run(bench):
    for header in range(5):
        bench.submit(header)
    bench.pipeline.process_next()
    bench.pipeline.process_next()
    assert [result.header for result in bench.results] == bench.decoded == [4]
    assert bench.account().dropped[Drop.OVERLOAD] == 4


def test_latency_does_not_grow_under_lasting_overload(bench):
    bench.during_network = lambda: [bench.submit() for _ in range(3)]
    bench.submit()
    for _ in range(100):
        bench.pipeline.process_next()
    assert bench.account().worst_ms["total"] == pytest.approx(2 * NETWORK_S * 1e3)


def test_a_frame_in_the_network_is_pending(bench):
    pending = []
    bench.during_network = lambda: pending.append(bench.account().pending)
    bench.stream(0.1)
    assert (pending, bench.account().pending) == ([1], 0)


def test_the_account_balances_while_another_thread_submits(bench):
    camera = threading.Thread(target=lambda: [bench.submit(index) for index in range(5000)])
    camera.start()
    while camera.is_alive() or bench.account().pending:
        bench.pipeline.process_next()
        bench.account()
    assert bench.account().received == 5000
    assert bench.results[-1].header == 4999


def test_rates_and_stage_latencies_are_measured(bench):
    bench.stream(8)
    account = bench.account()
    assert (account.input_hz, account.output_hz) == pytest.approx((10, 10))
    assert account.median_ms["total"] == pytest.approx(30)
    assert list(account.median_ms) == ["wait", "decode", "network", "publish", "total"]
    assert bench.verdict() == (Level.OK, "detecting")


def test_an_unexpected_error_is_counted_and_raised(bench):
    bench.submit(fault=MemoryError())
    with pytest.raises(MemoryError):
        bench.pipeline.process_next()
    assert bench.account().dropped[Drop.ERROR] == 1


def test_a_camera_that_never_starts_is_a_warning_and_then_an_error(bench):
    assert bench.verdict() == (Level.WARN, "waiting")
    bench.now_s += TIMEOUT_S + 0.1
    assert bench.verdict() == (Level.ERROR, "waiting")


def test_a_camera_that_falls_silent_is_an_error_until_it_returns(bench):
    bench.stream(3)
    bench.now_s += TIMEOUT_S
    assert bench.verdict() == (Level.ERROR, "silent")
    assert bench.account().input_hz < 7
    bench.stream(1)
    assert bench.verdict() == (Level.OK, "detecting")


def test_results_from_before_an_activation_do_not_count_as_health(bench):
    bench.stream(1)
    bench.activated_s = bench.now_s
    assert bench.verdict() == (Level.WARN, "waiting")


@pytest.mark.parametrize("camera_delay_s", [0, 60])
def test_frames_without_results_are_never_ok(bench, camera_delay_s):
    bench.now_s += camera_delay_s
    bench.stream(1, process=False)
    assert bench.verdict() == (Level.WARN, "starting")
    bench.stream(2, process=False)
    assert bench.verdict() == (Level.ERROR, "stalled")


def test_a_back_end_that_hangs_in_flight_is_an_error(bench):
    bench.stream(1)
    bench.stream(3, process=False)
    assert bench.verdict() == (Level.ERROR, "stalled")


def test_one_bad_frame_is_skipped_and_warned_of_for_a_while(bench):
    bench.stream(0.1, fault=InputError("cut short"))
    bench.stream(1)
    assert bench.verdict() == (Level.WARN, "bad_frames")
    assert (bench.account().last_fault, len(bench.results)) == ("cut short", 10)
    bench.stream(WINDOW_S)
    assert bench.verdict() == (Level.OK, "detecting")


def test_nothing_but_bad_frames_is_an_error(bench):
    bench.stream(3, fault=InputError("unknown encoding"))
    assert bench.verdict() == (Level.ERROR, "bad_frames")


def test_frames_lost_in_transport_are_a_warning(bench):
    bench.stream(1)
    bench.pipeline.count_lost(3)
    assert bench.account().lost == 3
    assert bench.verdict() == (Level.WARN, "losing_frames")
