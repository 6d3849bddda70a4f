"""Which frames run, and together with which. It decodes nothing, and is told the time."""

from collections import deque
from collections.abc import Callable, Sequence

from uav_vehicle_detect.cameras.matching import DEPTH, Matcher
from uav_vehicle_detect.cameras.streams import Stream
from uav_vehicle_detect.pipeline.frames import OTHER, VISIBLE, Arrival, Cause, Frame, Job
from uav_vehicle_detect.pipeline.ledger import Drop, Events
from uav_vehicle_detect.pipeline.pairing import Pairing
from uav_vehicle_detect.pipeline.settings import Settings

# A slow camera is waited for this many of its periods, so that it is not lost after each frame.
PATIENCE_PERIODS, MOST_PATIENCE_S = 1.5, 1.5
LATE_PERIODS = 3


class Scheduler:
    """While the cameras pair, only pairs run, so the boxes stay in one image's pixels.

    Otherwise one camera leads, and all its frames run. If the other is live, its newest frame goes
    along, so that the processor can say which of the two sees better.
    """

    def __init__(
        self,
        cameras: Sequence[str],
        settings: Settings,
        offset_s: float,
        new_matcher: Callable[[], Matcher],
        drop: Callable[[str, Drop], None],
    ) -> None:
        self._settings, self._drop = settings, drop
        self.streams = {camera: Stream() for camera in cameras}
        self.held: dict[str, deque[Arrival]] = {camera: deque() for camera in cameras}
        self.pairing = Pairing(self.streams, settings, offset_s, new_matcher)
        self.time_jumps = Events()
        self.gave_up = False  # On pairs, until the next match.
        self._unpaired_since_s: float | None = None
        self._better = VISIBLE
        self._other_is_useless: Cause | None = None

    def add(self, camera: str, frame: Frame, now_s: float) -> list[Job]:
        stream, held = self.streams[camera], self.held[camera]
        self._notice_pause(now_s)
        if self.missing(now_s) == camera and not self._is_silent(OTHER[camera], now_s):
            self.gave_up, self._unpaired_since_s = False, None  # It is back: give pairs a chance.
        stream.note(self._stamp_ns(frame, now_s), frame.data, now_s)
        if stream.jumped_back:
            self.time_jumps.add(now_s)
            self._discard(camera, keep=0)
            self.pairing.restart({name: self._held_stamps(name) for name in self.held})
        self._discard(camera, keep=DEPTH - 1)
        held.append(Arrival(frame, now_s, stream.time_s))

        stamps = self.pairing.match(camera) if len(self.streams) > 1 else None
        if stamps:
            self.gave_up, self._unpaired_since_s = False, None
        elif self._unpaired_since_s is None:
            self._unpaired_since_s = now_s
        return self.tick(now_s) if stamps is None or self._lead(now_s) else self._pair(stamps)

    def tick(self, now_s: float) -> list[Job]:
        """The jobs that need wait no longer."""
        self._notice_pause(now_s)
        since_s = self._unpaired_since_s
        has_waited = since_s is not None and now_s - since_s > self._patience_s
        if has_waited and self._frames_outlast_pairs and not self._is_falling_silent(now_s):
            self.gave_up = True
        if missing := self.missing(now_s):
            self._discard(missing, keep=0)
        lead = self._lead(now_s)
        return self._alone(*lead) if lead else []

    def advise(self, better: str, other_is_useless: Cause | None) -> None:
        """What the processor made of the last two frames that it saw."""
        self._better, self._other_is_useless = better, other_is_useless

    def clear(self, reason: Drop) -> None:
        self._unpaired_since_s = None
        for camera in self.held:
            self._discard(camera, keep=0, reason=reason)

    def is_frozen(self, camera: str) -> bool:
        return 0 < self._settings.frozen_after <= self.streams[camera].unchanged_s

    def is_overdue(self, camera: str, now_s: float) -> bool:
        return now_s - self.streams[camera].arrived_s > 2 * self._patience_s

    def missing(self, now_s: float) -> str | None:
        """The camera that was given up on because it sends nothing."""
        if not self.gave_up or len(self.streams) == 1:
            return None
        quieter = min(self.streams, key=lambda camera: self.streams[camera].arrived_s)
        behind_s = self.streams[OTHER[quieter]].arrived_s - self.streams[quieter].arrived_s
        # Two last frames that came together and did not pair show a fault of their stamps.
        came_together = all(self.held.values()) and behind_s < self.pairing.tolerance_s
        return quieter if self._is_silent(quieter, now_s) and not came_together else None

    def skew_s(self, now_s: float) -> float | None:
        """Visible stamps less thermal ones, after the offset. None without two cameras."""
        if self.missing(now_s) or len(self.streams) == 1:
            return None
        return self.pairing.clock_skew_s if self.gave_up else self.pairing.skew_s

    @property
    def _patience_s(self) -> float:
        period_s = max(stream.arrival_period_s for stream in self.streams.values())
        return max(self._settings.pair_timeout, min(PATIENCE_PERIODS * period_s, MOST_PATIENCE_S))

    @property
    def _frames_outlast_pairs(self) -> bool:
        newest_s = max(stream.arrived_s for stream in self.streams.values())
        return newest_s - self.pairing.matched_s > self._settings.pair_timeout

    def _notice_pause(self, now_s: float) -> None:
        """When both cameras stop together, the faster one's spare frames must not run alone."""
        is_paused = all(self._is_silent(camera, now_s) for camera in self.streams)
        if is_paused and self._unpaired_since_s is not None and not self._frames_outlast_pairs:
            self.clear(Drop.UNMATCHED)

    def _stamp_ns(self, frame: Frame, received_s: float) -> int:
        return round(received_s * 1e9) if self._settings.pair_by == "arrival" else frame.stamp_ns

    def _held_stamps(self, camera: str) -> list[int]:
        return [self._stamp_ns(each.frame, each.received_s) for each in self.held[camera]]

    def _is_silent(self, camera: str, now_s: float) -> bool:
        return now_s - self.streams[camera].arrived_s > self._patience_s

    def _is_frozen_alone(self, camera: str) -> bool:
        """Two cameras that freeze together do not reach the limit at the same frame."""
        if not self.is_frozen(camera) or self.is_frozen(OTHER[camera]):
            return False
        own, other = self.streams[camera], self.streams[OTHER[camera]]
        return other.changed_s - own.changed_s > self._settings.frozen_after / 2

    def _is_falling_silent(self, now_s: float) -> bool:
        """A fast camera's last frames find no partner, which is no fault of their stamps."""
        quieter = min(self.streams.values(), key=lambda stream: stream.arrived_s)
        late_s = LATE_PERIODS * quieter.arrival_period_s
        return 0 < late_s < now_s - quieter.arrived_s <= self._patience_s

    def _lead(self, now_s: float) -> tuple[str, Cause] | None:
        """The camera that runs without waiting for the other, and why."""
        if len(self.streams) == 1:
            (camera,) = self.streams
            return camera, Cause("one_camera", f"only the {camera} camera is in use")
        if missing := self.missing(now_s):
            if not self.streams[missing].has_started:
                return OTHER[missing], Cause(f"{missing}_absent", f"no {missing} frame has come")
            return OTHER[missing], Cause(f"{missing}_silent", f"the {missing} camera is silent")
        if frozen := next(filter(self._is_frozen_alone, self.streams), None):
            return OTHER[frozen], Cause(f"{frozen}_frozen", f"the {frozen} camera is frozen")
        if self._other_is_useless:
            return self._better, self._other_is_useless
        return (self._better, self.pairing.obstacle()) if self.gave_up else None

    def _alone(self, camera: str, cause: Cause) -> list[Job]:
        arrivals = [{camera: arrival} for arrival in self.held[camera]]
        self.held[camera].clear()
        other = OTHER[camera]
        if arrivals and self.held.get(other):
            if self._is_frozen_alone(other):
                self._discard(other, keep=0, reason=Drop.FROZEN)
            else:
                self._discard(other, keep=1)
                arrivals[-1][other] = self.held[other].pop()
        return [Job(each, cause) for each in arrivals]

    def _pair(self, stamps: dict[str, int]) -> list[Job]:
        held = {camera: self._held_stamps(camera) for camera in stamps}
        if any(stamp not in held[camera] for camera, stamp in stamps.items()):
            return []  # One of the two has run alone already.
        for camera, stamp in stamps.items():
            self._discard(camera, keep=len(held[camera]) - held[camera].index(stamp))
        return [Job({camera: self.held[camera].popleft() for camera in stamps})]

    def _discard(self, camera: str, keep: int, reason: Drop = Drop.UNMATCHED) -> None:
        while len(self.held[camera]) > keep:
            self.held[camera].popleft()
            self._drop(camera, reason)
