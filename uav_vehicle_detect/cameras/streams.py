"""What a camera's frames show without being decoded: their pace, their stamps and their repeats."""

import math
import statistics
from collections import deque
from typing import Any

import numpy as np

PERIOD_SAMPLES = 5
SPOT_CHECKS = 500


class Stream:
    """It is told the time. Periods are 0 until two frames have come."""

    def __init__(self) -> None:
        self.arrived_s = -math.inf
        self.stamp_ns = 0
        self.time_s = 0.0  # The stamp, run on by the time of arrival while there are none.
        self.has_stamps = True  # False while they are zero or stand still.
        self.jumped_back = False
        self.unchanged_s = 0.0  # How long the latest frame's bytes have been repeated.
        self._bytes = np.empty(0, np.uint8)
        self._gaps_s: deque[float] = deque(maxlen=PERIOD_SAMPLES)
        self._steps_s: deque[float] = deque(maxlen=PERIOD_SAMPLES)

    @property
    def has_started(self) -> bool:
        return self.arrived_s > -math.inf

    @property
    def arrival_period_s(self) -> float:
        return statistics.median_low(self._gaps_s or [0.0])

    @property
    def stamp_period_s(self) -> float:
        return statistics.median_low(self._steps_s or [0.0])

    @property
    def changed_s(self) -> float:
        """When the latest frame's bytes first came."""
        return self.arrived_s - self.unchanged_s

    @property
    def clock_offset_s(self) -> float:
        """How far the latest stamp was ahead of its arrival."""
        return self.stamp_ns / 1e9 - self.arrived_s

    def note(self, stamp_ns: int, data: Any, now_s: float) -> None:
        content = np.frombuffer(data, np.uint8)
        self.has_stamps = stamp_ns not in (0, self.stamp_ns)
        self.jumped_back = stamp_ns < self.stamp_ns
        if self.has_started:
            gap_s = now_s - self.arrived_s
            self._gaps_s.append(gap_s)
            self.time_s += gap_s
            self.unchanged_s = self.unchanged_s + gap_s if _same(content, self._bytes) else 0.0
        if self.has_stamps:
            self.time_s = stamp_ns / 1e9
        if 0 < self.stamp_ns < stamp_ns:
            self._steps_s.append((stamp_ns - self.stamp_ns) / 1e9)
        self.arrived_s, self.stamp_ns, self._bytes = now_s, stamp_ns, content


def _same(first: np.ndarray, second: np.ndarray) -> bool:
    step = first.size // SPOT_CHECKS | 1  # A live camera fails the spot checks in microseconds.
    return np.array_equal(first[::step], second[::step]) and np.array_equal(first, second)
