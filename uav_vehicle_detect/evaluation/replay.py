"""A bag's frames through the node's pipeline, on the recording's clock."""

import dataclasses
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from uav_vehicle_detect.bags.reading import Bag
from uav_vehicle_detect.bags.topics import Camera, find_infos
from uav_vehicle_detect.bags.types import Topic
from uav_vehicle_detect.detections import Mode
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.evaluation.detector import ProbedDetector
from uav_vehicle_detect.evaluation.observations import Observation, light_of
from uav_vehicle_detect.evaluation.shots import Shot
from uav_vehicle_detect.messages.images import read_frame, read_intrinsics
from uav_vehicle_detect.pipeline.frames import Frame, Result, cameras_of
from uav_vehicle_detect.pipeline.health import Health, judge
from uav_vehicle_detect.pipeline.pipeline import Pipeline
from uav_vehicle_detect.pipeline.scheduler import MOST_PATIENCE_S
from uav_vehicle_detect.pipeline.settings import Settings

TICK_S = 0.1
SAMPLE_S = 0.45  # Judging health at every tick would cost a tenth of inference.

Listener = Callable[[int, Any], None]  # Takes a message's log time, and the message.
Track = Callable[[Iterable[Any], int], Iterable[Any]]  # Takes the items and their number.


@dataclass(frozen=True)
class Timing:
    """The aircraft's time for a frame. None is the time that each takes on this machine."""

    processing_ms: float | None

    def __post_init__(self) -> None:
        if self.processing_ms is not None and not 0 < self.processing_ms < math.inf:
            raise InputError(f"a frame's time must be above 0 ms, not {self.processing_ms}")


class Replay:
    """Without a `Timing`, frames take no time on the bag's clock, so overload drops none."""

    def __init__(
        self,
        detector: ProbedDetector,
        settings: Settings,
        cameras: Mapping[str, Camera],
        timing: Timing | None,
    ) -> None:
        self._detector, self._settings, self._cameras = detector, settings, cameras
        self._timing = timing
        self._now_s = self._free_s = self._arrived_s = 0.0
        self._next_tick_s, self._sampled_s = math.inf, -math.inf
        self._quiet_s = 2 * MOST_PATIENCE_S + settings.pair_timeout + settings.frame_timeout
        self._decoded: dict[str, Shot] = {}
        self.pipeline = Pipeline(
            detector, settings, self._observe, lambda: self._now_s, every_job=timing is None
        )
        self._sources = {
            name: cameras[name].topic.name if name in cameras else "any topic"
            for name in self.pipeline.cameras
        }
        self.start_ns: int | None = None
        self.duration_s = 0.0
        self.shots: dict[str, list[Shot]] = {name: [] for name in cameras}
        self.observations: list[Observation] = []
        self.health: dict[str, list[tuple[float, Health]]] = {}  # Each change, and its time.
        self.skews_s: list[float] = []

    def run(self, bag: Bag, listeners: Mapping[Topic, Listener], track: Track) -> None:
        """Read the bag once. `listeners` get their topics' messages on the way."""
        frames = {camera.topic: name for name, camera in self._cameras.items()}
        infos = find_infos(bag, self._cameras)
        topics = {*frames, *infos, *listeners}
        total = sum(bag.counts[topic] for topic in topics)
        for topic, logged_ns, message in track(bag.messages(topics), total):
            if topic in frames:
                self._arrive(frames[topic], topic, logged_ns, read_frame(message))
            elif topic in listeners:
                listeners[topic](logged_ns, message)
            elif infos[topic] in self.pipeline.cameras:
                self.pipeline.calibrate(infos[topic], read_intrinsics(message))
        if self.start_ns is not None:
            self._sample()
            self.duration_s = self.since_start_s(self._now_s)
            # Frames that still wait for a partner get their turn.
            self._advance(self._now_s + self._quiet_s, is_recorded=False)
            self._work_until(math.inf)
        self.pipeline.stop()

    def since_start_s(self, time_s: float) -> float:
        return round(time_s - (self.start_ns or 0) / 1e9, 6)

    def _arrive(self, camera: str, topic: Topic, logged_ns: int, frame: Frame) -> None:
        if self.start_ns is None:
            self.start_ns, self._now_s = logged_ns, logged_ns / 1e9
            self._arrived_s, self._next_tick_s = self._now_s, self._now_s + TICK_S
            self.pipeline.start()
        self._advance(logged_ns / 1e9, is_recorded=True)
        self._arrived_s = self._now_s
        shot = Shot(camera, topic, frame.header, frame.stamp_ns, logged_ns)
        self.shots[camera].append(shot)

        def decode() -> Any:
            self._decoded[camera] = shot  # A result names only one of its two frames.
            return frame.decode()

        if camera in self.pipeline.cameras:
            self.pipeline.submit(camera, dataclasses.replace(frame, decode=decode))
            self._work_until(self._now_s)

    def _advance(self, time_s: float, is_recorded: bool) -> None:
        while (tick_s := self._next_tick_s) < time_s:
            self._work_until(tick_s)
            self.pipeline.tick()
            self._work_until(tick_s)
            # Nothing changes in a long silence, and a clock set by GPS can leap by decades.
            is_over = tick_s - self._arrived_s > self._quiet_s
            if is_recorded and (is_over or tick_s - self._sampled_s > SAMPLE_S):
                self._sample()
            self._next_tick_s = (time_s if is_over else tick_s) + TICK_S
        self._work_until(time_s)

    def _work_until(self, time_s: float) -> None:
        while self._free_s <= time_s:
            self._now_s = max(self._now_s, self._free_s)
            if not self.pipeline.process_next():
                break
        if time_s < math.inf:
            self._now_s = max(self._now_s, time_s)

    def _observe(self, result: Result) -> None:
        shots = tuple(self._decoded[camera] for camera in cameras_of(result.mode))
        latency_ms, logged_s = sum(result.stage_ms.values()), shots[0].logged_ns / 1e9
        if self._timing:
            self._free_s = self._now_s + (self._timing.processing_ms or latency_ms) / 1e3
            latency_ms = (self._free_s - logged_s) * 1e3
        visible = None if result.mode is Mode.THERMAL else result.image
        time_s = self.since_start_s(logged_s)
        self.observations.append(
            Observation(
                name=f"{time_s:.2f} s",
                found=result.detections,
                faint=self._detector.faint,
                mode=result.mode.value,
                weather=result.weather,
                light=light_of(visible, result.weather, self._settings),
                latency_ms=latency_ms,
                time_s=time_s,
                shots=shots,
                ids=result.detections.ids,
                homography=self._detector.homography,
            )
        )

    def _sample(self) -> None:
        status, self._sampled_s = self.pipeline.status(), self._now_s
        if status.skew_s is not None:
            self.skews_s.append(status.skew_s)
        for part, health in judge(status, self._settings, self._sources).items():
            changes = self.health.setdefault(part, [])
            if not changes or changes[-1][1][:2] != health[:2]:
                changes.append((self.since_start_s(self._now_s), health))
