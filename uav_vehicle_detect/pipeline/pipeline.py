"""The scheduler and the processor, joined by a queue and a ledger."""

import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain

from uav_vehicle_detect.cameras.matching import Matcher, NearestMatcher
from uav_vehicle_detect.cameras.rig import Intrinsics, Size, load_optional_rig
from uav_vehicle_detect.detections import Mode
from uav_vehicle_detect.inference.detector import Detector
from uav_vehicle_detect.pipeline.frames import Frame, Job, Result, cameras_of
from uav_vehicle_detect.pipeline.ledger import Drop, Events, Ledger
from uav_vehicle_detect.pipeline.processor import Outcome, Processor
from uav_vehicle_detect.pipeline.scheduler import Scheduler
from uav_vehicle_detect.pipeline.settings import AUTO, Settings
from uav_vehicle_detect.pipeline.status import CameraStatus, Status


class Pipeline:
    """Runs the newest job, so that overload costs frames and never latency.

    With `every_job` they queue instead, for a replay that has all the time it needs. One thread may
    `submit` and `tick` while a second runs `process_next` and a third `warm_up_next`.
    """

    def __init__(
        self,
        detector: Detector,
        settings: Settings,
        deliver: Callable[[Result], None],
        clock: Callable[[], float] = time.monotonic,
        new_matcher: Callable[[], Matcher] = NearestMatcher,
        every_job: bool = False,
    ) -> None:
        self.detector, self.settings = detector, settings
        self._deliver, self._clock, self._every_job = deliver, clock, every_job
        self.cameras = settings.cameras_for(detector.cameras)
        self.modes = [mode for mode in Mode if set(cameras_of(mode)) <= set(self.cameras)]
        rig = load_optional_rig(settings.rig_file)
        offset_s = rig.time_offset_s if settings.time_offset == AUTO else settings.time_offset
        self._scheduler = Scheduler(
            self.cameras, settings, float(offset_s), new_matcher, self._drop
        )
        self._processor = Processor(detector, self.cameras, settings, rig)
        self._expected_sizes = settings.expected_sizes(rig)
        self._ledgers = {camera: Ledger() for camera in self.cameras}
        self._results = Events()
        self._changed = threading.Condition()
        self._waiting: deque[Job] = deque()
        self._running: list[Job] = []
        self._unanswered_since_s: float | None = None
        self._foreseen: set[tuple[Mode, Size]] = set()
        self._cold: queue.SimpleQueue[tuple[Mode, Size]] = queue.SimpleQueue()
        self._warmed = 0
        self.start()

    def prepare(self) -> None:
        """Convert each mode, and compile it for the expected size, so that no first frame waits."""
        for mode in self.modes:
            self.detector.warm_up(mode, self._expected_sizes.get(cameras_of(mode)[0]))

    def start(self) -> None:
        """What came before this no longer counts as health."""
        self._started_s = self._clock()
        self._latest: Result | None = None

    def stop(self) -> None:
        with self._changed:
            self._scheduler.clear(Drop.INACTIVE)
            self._drop_waiting(Drop.INACTIVE)
            self._unanswered_since_s = None

    def submit(self, camera: str, frame: Frame) -> None:
        with self._changed:
            now_s = self._clock()
            self._ledgers[camera].received.add(now_s)
            self._enqueue(self._scheduler.add(camera, frame, now_s))

    def tick(self) -> None:
        """Notice silence. Call it ten times a second."""
        with self._changed:
            self._enqueue(self._scheduler.tick(self._clock()))

    def calibrate(self, camera: str, intrinsics: Intrinsics) -> None:
        self._processor.lineup.calibrate(camera, intrinsics)

    def count_lost(self, camera: str, count: int) -> None:
        """Record frames that the transport lost on their way here."""
        with self._changed:
            self._ledgers[camera].lost.add(self._clock(), count)

    def process_next(self, wait_s: float = 0.0) -> bool:
        """Process the next job and deliver its result. False if none came within `wait_s`.

        A bad frame is counted and skipped. Any other error is counted and raised.
        """
        with self._changed:
            if not self._changed.wait_for(lambda: self._waiting, wait_s):
                return False
            job = self._waiting.popleft()
            self._running.append(job)
        outcome, stage_ms = Outcome(None, {}), dict[str, float]()
        try:
            outcome, stage_ms = self._run(job)
        finally:
            # Under one lock, so that no account shows a frame twice or not at all.
            with self._changed:
                self._settle(job, outcome, stage_ms)
        return True

    def warm_up_next(self, wait_s: float = 0.0) -> None:
        """Compile a mode that losing or regaining a camera would call for, so that none stalls."""
        with suppress(queue.Empty):
            self.detector.warm_up(*self._cold.get(timeout=wait_s))
            self._warmed += 1

    def status(self) -> Status:
        with self._changed:
            now_s, scheduler, lineup = self._clock(), self._scheduler, self._processor.lineup
            is_fresh = (self._results.silence_s(now_s) or 0.0) <= self.settings.frame_timeout
            latest = self._latest if is_fresh else None
            since_s = self._unanswered_since_s
            return Status(
                cameras={camera: self._camera_status(camera, now_s) for camera in self.cameras},
                active_s=now_s - self._started_s,
                is_warm=0 < self._warmed == len(self._foreseen),
                results=self._results.total,
                latest=latest,
                expected_recall=(
                    self.detector.expected_recall(latest.mode, latest.weather) if latest else None
                ),
                output_hz=self._results.rate_hz(now_s),
                unanswered_s=0.0 if since_s is None else now_s - since_s,
                stage_ms=self._results.recent(now_s),
                skew_s=scheduler.skew_s(now_s),
                time_jumps=scheduler.time_jumps.total,
                recently_jumped=scheduler.time_jumps.any_recent(now_s),
                registration=lineup.source,
                alignment=lineup.verdict.value,
            )

    def _camera_status(self, camera: str, now_s: float) -> CameraStatus:
        in_jobs = sum(camera in job.arrivals for job in chain(self._waiting, self._running))
        pending = in_jobs + len(self._scheduler.held[camera])
        return CameraStatus(
            account=self._ledgers[camera].account(now_s, pending),
            is_missing=self._scheduler.missing(now_s) == camera,
            is_overdue=self._scheduler.is_overdue(camera, now_s),
            is_frozen=self._scheduler.is_frozen(camera),
            sight=self._processor.lookouts[camera].sight,
        )

    def _enqueue(self, jobs: Iterable[Job]) -> None:
        for job in jobs:
            if not self._every_job:
                self._drop_waiting(Drop.OVERLOAD)
            self._waiting.append(job)
            if self._unanswered_since_s is None:
                self._unanswered_since_s = self._clock()
            self._changed.notify()

    def _drop_waiting(self, reason: Drop) -> None:
        while self._waiting:
            for camera in self._waiting.popleft().arrivals:
                self._drop(camera, reason)

    def _drop(self, camera: str, reason: Drop) -> None:
        self._ledgers[camera].dropped[reason] += 1

    def _run(self, job: Job) -> tuple[Outcome, dict[str, float]]:
        started_s = self._clock()
        outcome = self._processor.process(job)
        if outcome.result is None:
            return outcome, {}
        detected_s = self._clock()
        self._deliver(outcome.result)
        delivered_s = self._clock()
        received_s = job.arrivals[cameras_of(outcome.result.mode)[0]].received_s
        return outcome, {
            "wait": (started_s - received_s) * 1e3,
            **outcome.result.stage_ms,
            "publish": (delivered_s - detected_s) * 1e3,
            "total": (delivered_s - received_s) * 1e3,
        }

    def _settle(self, job: Job, outcome: Outcome, stage_ms: dict[str, float]) -> None:
        now_s, result = self._clock(), outcome.result
        self._running.clear()
        self._unanswered_since_s = now_s if self._waiting else None
        for camera in job.arrivals:
            if camera in outcome.faults:
                self._ledgers[camera].refuse(now_s, outcome.faults[camera])
            elif result and camera in cameras_of(result.mode):
                self._ledgers[camera].processed += 1
            elif result:
                self._drop(camera, Drop.UNMATCHED if self._scheduler.gave_up else Drop.UNUSED)
            else:
                self._drop(camera, Drop.ERROR)
        if outcome.advice:
            self._scheduler.advise(*outcome.advice)
        if result:
            self._latest = result
            self._results.add(now_s, 1, **stage_ms)
            self._foresee()

    def _foresee(self) -> None:
        sizes = self._processor.sizes
        for mode in self.modes:
            if set(cameras := cameras_of(mode)) <= sizes.keys():
                need = (mode, sizes[cameras[0]])
                if need not in self._foreseen:
                    self._foreseen.add(need)
                    self._cold.put(need)
