"""A pipeline on a clock that the test moves, with a scripted network and simulated cameras."""

from functools import cache
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest

from uav_vehicle_detect.detections import Detections, Mode
from uav_vehicle_detect.pipeline.frames import CAMERAS, Frame, cameras_of
from uav_vehicle_detect.pipeline.health import judge
from uav_vehicle_detect.pipeline.pipeline import Pipeline
from uav_vehicle_detect.pipeline.settings import Settings
from uav_vehicle_detect.simulation.flight import Flight
from uav_vehicle_detect.weather.tagger import Weather

EPOCH_S = 1_800_000_000
TICK_HZ = 10


@cache
def small_frame(night=0.0, offset_px=(0, 0)):
    return Flight(0, (320, 256), night=night, thermal_offset_px=offset_px).frame(0.0)


class ScriptedDetector:
    cameras = CAMERAS

    def __init__(self):
        self.condition, self.recall = "overcast_day", 0.7
        self.during_network = lambda: None
        self.inputs, self.warmed = [], []
        self.boxes, self.scores = {}, [0.9]  # The boxes by camera.

    def find(self, visible, thermal, homography):
        self.during_network()
        self.inputs.append(SimpleNamespace(thermal=thermal, homography=homography))
        mode = Mode.of(visible, thermal)
        boxes = np.reshape(self.boxes.get(cameras_of(mode)[0], []), (-1, 4))
        found = boxes, np.resize(self.scores, len(boxes)), np.zeros(len(boxes), int), ("car",)
        return Detections(*found, {"network": 30.0}, mode)

    def model_for(self, mode):
        return SimpleNamespace(weights=SimpleNamespace(description=SimpleNamespace(threshold=0.3)))

    def tagger(self, image):
        return Weather(self.condition, 0.9, {self.condition: 0.9}, 0.5)

    def expected_recall(self, mode, weather):
        return self.recall

    def warm_up(self, mode, size):
        self.warmed.append((mode, size))


class Bench:
    """Set `pictures`, `rates_hz`, `stamps`, `delays_s` or `frozen` by camera, and `fly`."""

    def __init__(self, every_job=False, **settings):
        self.now_s = 0.0
        self.detector, self.results, self.decoded = ScriptedDetector(), [], []
        self.pipeline = Pipeline(
            self.detector,
            Settings(**{"cameras": "both"} | settings),
            self._keep,
            lambda: self.now_s,
            every_job=every_job,
        )
        self.show()
        self.rates_hz = dict.fromkeys(self.pipeline.cameras, 10)
        self.stamps = dict.fromkeys(CAMERAS, lambda time_s: EPOCH_S + time_s)
        self.delays_s = dict.fromkeys(CAMERAS, 0.0)
        self.frozen = set()
        self._serials = count(1)

    def show(self, **options):
        self.pictures = {name: getattr(small_frame(**options), name) for name in CAMERAS}

    def submit(self, camera="visible"):
        picture = self.pictures[camera]
        stamp_s = self.stamps[camera](self.now_s - self.delays_s[camera])
        header = SimpleNamespace(camera=camera, stamp_s=stamp_s, serial=next(self._serials))

        def decode():
            if isinstance(picture, Exception):
                raise picture
            self.decoded.append(header)
            return picture

        data = np.int64([0 if camera in self.frozen else header.serial])
        self.pipeline.submit(camera, Frame(header, round(stamp_s * 1e9), data, decode))
        return header

    def fly(self, seconds, process=True):
        """Returns the results of these seconds."""
        first, end_s = len(self.results), self.now_s + seconds
        delays_s = self.delays_s | {"tick": 0.037}
        events = sorted(
            (time_s, name)
            for name, rate_hz in (self.rates_hz | {"tick": TICK_HZ}).items()
            for index in range(int(end_s * rate_hz) + 1 if rate_hz else 0)
            if self.now_s <= (time_s := index / rate_hz + delays_s[name]) < end_s
        )
        for self.now_s, name in events:
            self.pipeline.tick() if name == "tick" else self.submit(name)
            while process and self.pipeline.process_next():
                pass
        self.now_s = end_s
        self.status()
        return self.results[first:]

    def status(self):
        status = self.pipeline.status()
        for camera in status.cameras.values():
            account = camera.account
            settled = account.processed + sum(account.dropped.values())
            assert account.received == settled + account.pending
        return status

    def account(self, camera="visible"):
        return self.status().cameras[camera].account

    def health(self, part="detector"):
        sources = {camera: f"/{camera}" for camera in CAMERAS}
        return judge(self.status(), self.pipeline.settings, sources)[part]

    def verdict(self, part="detector"):
        level, state, _ = self.health(part)
        return level.name, state

    def _keep(self, result):
        self.results.append(
            SimpleNamespace(**vars(result), mode=result.mode.value, time_s=self.now_s)
        )


@pytest.fixture
def new_bench():
    return Bench


@pytest.fixture
def pair(new_bench):
    return new_bench()


@pytest.fixture
def single(new_bench):
    return new_bench(cameras="visible")
