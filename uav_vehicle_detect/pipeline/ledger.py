"""The account of every frame: how many came, what became of them, and how long they took."""

from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

WINDOW_S = 5.0  # Rates, latencies and recent drops cover this long.


class Drop(Enum):
    """Why a received frame is in no result."""

    OVERLOAD = "overload"  # A newer frame came while it waited.
    UNMATCHED = "unmatched"  # No frame of the other camera went with it.
    UNUSED = "unused"  # The other camera ran alone, because it saw better.
    FROZEN = "frozen"  # It repeated the last one, and the other camera was live.
    BAD = "bad"  # It could not be decoded or used.
    INACTIVE = "inactive"  # Detection was switched off while it waited.
    ERROR = "error"  # Processing it raised an unexpected error.


@dataclass(frozen=True)
class Account:
    """One camera's ledger at one moment. `received` is `processed` + `dropped` + `pending`."""

    received: int
    processed: int
    dropped: Mapping[Drop, int]
    pending: int  # Waiting, or being processed.
    lost: int  # Sent by the camera but never received.
    recently_bad: bool
    recently_lost: bool
    last_fault: str  # What was wrong with the latest bad frame.
    input_hz: float
    since_input_s: float | None  # None until there is one.


class Events:
    """A total, and the events of the last WINDOW_S with their measurements."""

    def __init__(self) -> None:
        self.total = 0
        self._latest_s: float | None = None
        self._window: deque[tuple[float, Mapping[str, float]]] = deque()

    def add(self, now_s: float, count: int = 1, **measurements: float) -> None:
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
    """Counts one camera's frames. It is told the time, and its owner does the locking."""

    def __init__(self) -> None:
        self.received, self.lost = Events(), Events()
        self.processed = 0
        self.dropped: Counter[Drop] = Counter()
        self._bad = Events()
        self._last_fault = ""

    def refuse(self, now_s: float, fault: str) -> None:
        self.dropped[Drop.BAD] += 1
        self._bad.add(now_s)
        self._last_fault = fault

    def account(self, now_s: float, pending: int) -> Account:
        return Account(
            received=self.received.total,
            processed=self.processed,
            dropped={reason: self.dropped[reason] for reason in Drop},
            pending=pending,
            lost=self.lost.total,
            recently_bad=self._bad.any_recent(now_s),
            recently_lost=self.lost.any_recent(now_s),
            last_fault=self._last_fault,
            input_hz=self.received.rate_hz(now_s),
            since_input_s=self.received.silence_s(now_s),
        )
