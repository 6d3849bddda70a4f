"""The last seconds of one kind of sample, to interpolate in."""

from bisect import bisect_left
from operator import attrgetter
from typing import Any, Generic, TypeVar

from scipy.spatial.transform import Rotation

KEPT_S = 10.0
NEAR_ENOUGH_S = 0.03  # A sample this close stands in when none lies on the other side.
RESTART_S = 1.0  # A step back this long is a new clock, and a shorter one a late message.
_TIME = attrgetter("time_s")

Timed = TypeVar("Timed", bound=Any)


class Timeline(Generic[Timed]):
    def __init__(self) -> None:
        self.samples: list[Timed] = []

    @property
    def latest(self) -> Timed | None:
        return self.samples[-1] if self.samples else None

    def add(self, sample: Timed) -> bool:
        """False for a repeated or late sample, which is ignored."""
        if self.samples and (back_s := self.samples[-1].time_s - sample.time_s) >= 0:
            if back_s < RESTART_S:
                return False
            self.samples.clear()
        self.samples.append(sample)
        del self.samples[: self._index(sample.time_s - KEPT_S)]
        return True

    def has_reached(self, time_s: float) -> bool:
        return bool(self.samples) and self.samples[-1].time_s >= time_s

    def between(self, start_s: float, end_s: float) -> list[Timed]:
        return self.samples[self._index(start_s) : self._index(end_s + 1e-6)]

    def around(self, time_s: float, longest_gap_s: float) -> tuple[Timed, Timed, float] | None:
        """The samples on either side, and the share of the way from the first to the second."""
        index = self._index(time_s)
        pair = self.samples[max(index - 1, 0) : index + 1]
        if len(pair) == 2 and (gap_s := pair[1].time_s - pair[0].time_s) <= longest_gap_s:
            return pair[0], pair[1], (time_s - pair[0].time_s) / gap_s
        near = [each for each in pair if abs(each.time_s - time_s) <= NEAR_ENOUGH_S]
        return (near[0], near[0], 0.0) if near else None

    def _index(self, time_s: float) -> int:
        return bisect_left(self.samples, time_s, key=_TIME)


def turn_between(first: Rotation, second: Rotation, share: float) -> Rotation:
    return first * Rotation.from_rotvec((first.inv() * second).as_rotvec() * share)
