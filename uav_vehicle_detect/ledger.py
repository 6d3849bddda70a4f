"""The account of every frame: how many came, what became of them, and how long they took."""

import statistics
from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

WINDOW_S = 5.0  # Rates, latencies and recent drops cover this long.


class Drop(Enum):
    """Why a received frame gave no result."""

    OVERLOAD = "overload"  # A newer frame came while it waited.
    BAD = "bad"  # It could not be decoded or used.
    INACTIVE = "inactive"  # Detection was switched off while it waited.
    ERROR = "error"  # Processing it raised an unexpected error.


@dataclass(frozen=True)
class Account:
    """The ledger at one moment. `received` equals `processed` + `dropped` + `pending`."""

    received: int
    processed: int
    dropped: Mapping[Drop, int]
    pending: int  # Waiting, or being processed.
    lost: int  # Sent by the camera but never received.
    recently_bad: bool
    recently_lost: bool
    last_fault: str  # What was wrong with the latest bad frame.
    input_hz: float
    output_hz: float
    since_input_s: float | None  # None until there is one.
    since_output_s: float | None
    unanswered_s: float  # How long frames have come without one of them being dealt with.
    median_ms: Mapping[str, float]  # By stage.
    worst_ms: Mapping[str, float]


class _Events:
    """A total, and the events of the last WINDOW_S with their measurements."""

    def __init__(self) -> None:
        self.total = 0
        self._latest_s: float | None = None
        self._window: deque[tuple[float, Mapping[str, float]]] = deque()

    def add(self, now_s: float, measurements: Mapping[str, float], count: int = 1) -> None:
        self.total += count
        self._latest_s = now_s
        self._window.append((now_s, measurements))
        self._forget(now_s)

    def recent(self, now_s: float) -> dict[str, list[float]]:
        self._forget(now_s)
        series: dict[str, list[float]] = {}
        for _, measurements in self._window:
            for name, value in measurements.items():
                series.setdefault(name, []).append(value)
        return series

    def any_recent(self, now_s: float) -> bool:
        self._forget(now_s)
        return bool(self._window)

    def rate_hz(self, now_s: float) -> float:
        self._forget(now_s)
        intervals = len(self._window) - 1
        if intervals < 1:
            return 0.0
        first_s, last_s = self._window[0][0], self._window[-1][0]
        # Once the next event is overdue, the silence counts, and the rate falls.
        span_s = max(last_s - first_s, (now_s - first_s) * intervals / (intervals + 1))
        return intervals / span_s if span_s > 0 else 0.0

    def silence_s(self, now_s: float) -> float | None:
        return None if self._latest_s is None else max(0.0, now_s - self._latest_s)

    def _forget(self, now_s: float) -> None:
        while self._window and self._window[0][0] < now_s - WINDOW_S:
            self._window.popleft()


class Ledger:
    """Counts frames. It is told the time, and its owner does the locking."""

    def __init__(self) -> None:
        self._received, self._processed = _Events(), _Events()
        self._bad, self._lost = _Events(), _Events()
        self._dropped: Counter[Drop] = Counter()
        self._last_fault = ""
        self._unanswered_since_s: float | None = None

    def received(self, now_s: float) -> None:
        self._received.add(now_s, {})
        if self._unanswered_since_s is None:
            self._unanswered_since_s = now_s

    def processed(self, now_s: float, stage_ms: Mapping[str, float]) -> None:
        self._processed.add(now_s, stage_ms)
        self._unanswered_since_s = None

    def dropped(self, reason: Drop) -> None:
        self._dropped[reason] += 1
        if reason is not Drop.OVERLOAD:
            self._unanswered_since_s = None

    def refused(self, now_s: float, fault: str) -> None:
        self.dropped(Drop.BAD)
        self._bad.add(now_s, {})
        self._last_fault = fault

    def lost(self, now_s: float, count: int) -> None:
        self._lost.add(now_s, {}, count)

    def account(self, now_s: float, pending: int) -> Account:
        stages = self._processed.recent(now_s)
        unanswered_since_s = self._unanswered_since_s
        return Account(
            received=self._received.total,
            processed=self._processed.total,
            dropped={reason: self._dropped[reason] for reason in Drop},
            pending=pending,
            lost=self._lost.total,
            recently_bad=self._bad.any_recent(now_s),
            recently_lost=self._lost.any_recent(now_s),
            last_fault=self._last_fault,
            input_hz=self._received.rate_hz(now_s),
            output_hz=self._processed.rate_hz(now_s),
            since_input_s=self._received.silence_s(now_s),
            since_output_s=self._processed.silence_s(now_s),
            unanswered_s=0.0 if unanswered_since_s is None else now_s - unanswered_since_s,
            median_ms={stage: statistics.median(times) for stage, times in stages.items()},
            worst_ms={stage: max(times) for stage, times in stages.items()},
        )
