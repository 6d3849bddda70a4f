"""An autopilot's time since boot, on this computer's clock."""

import math
from collections import deque

from uav_vehicle_detect.tracking.timeline import RESTART_S

WINDOW_S = 10.0  # Short enough that the two clocks' drift is under a millisecond.


class BootClock:
    """The quickest recent message gives the offset, so stamps are late by the least latency."""

    def __init__(self) -> None:
        self.reboots = 0
        self._boot_s = -math.inf
        self._least: deque[tuple[float, float]] = deque()  # Boot times and their rising offsets.

    def hear(self, boot_s: float, now_s: float) -> None:
        least = self._least
        if boot_s < self._boot_s - RESTART_S:
            self.reboots += 1
            least.clear()
        self._boot_s = boot_s
        while least and least[-1][1] >= now_s - boot_s:
            least.pop()
        least.append((boot_s, now_s - boot_s))
        while least[0][0] < boot_s - WINDOW_S:
            least.popleft()

    def local_s(self, boot_s: float) -> float:
        return boot_s + self._least[0][1]
