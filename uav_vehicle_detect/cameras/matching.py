"""Which visible and thermal stamps belong together."""

from typing import Protocol

DEPTH = 30  # Stamps kept for each camera: a partner may come half a second late at 60 Hz.

Stamps = tuple[int, int]  # Visible and thermal, in nanoseconds.


class Matcher(Protocol):
    def add(self, side: int, stamp_ns: int, tolerance_ns: int) -> Stamps | None:
        """The pair that this stamp completes, if any. Side 0 is visible, and 1 thermal."""


class NearestMatcher:
    """Takes the nearest waiting stamp, as message_filters' ApproximateTimeSynchronizer does."""

    def __init__(self) -> None:
        self._waiting: tuple[list[int], list[int]] = ([], [])

    def add(self, side: int, stamp_ns: int, tolerance_ns: int) -> Stamps | None:
        own, others = self._waiting[side], self._waiting[1 - side]
        own.append(stamp_ns)
        if len(own) > DEPTH:
            own.remove(min(own))
        nearest = min(others, key=lambda other: abs(other - stamp_ns), default=None)
        if nearest is None or abs(nearest - stamp_ns) >= tolerance_ns or stamp_ns not in own:
            return None
        own.remove(stamp_ns)
        others.remove(nearest)
        return (nearest, stamp_ns) if side else (stamp_ns, nearest)
