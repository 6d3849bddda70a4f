"""Whether the poses are stamped on the frames' clock."""

import math
from collections import deque
from collections.abc import Callable

from uav_vehicle_detect.tracking.settings import LocatorSettings
from uav_vehicle_detect.tracking.withheld import WithheldError

SILENT_S = 1.5


class Clocks:
    """`own_clock` is this computer's, on the scale of stamps. A replay has none."""

    def __init__(self, settings: LocatorSettings, own_clock: Callable[[], float] | None) -> None:
        self._settings, self._own_clock = settings, own_clock
        self._heard_s = -math.inf
        self._leads: deque[tuple[float, float]] = deque()  # Arrivals, and the stamps' leads.

    def hear_pose(self, time_s: float, now_s: float) -> None:
        self._heard_s = now_s
        if self._own_clock:
            self._leads.append((now_s, time_s - self._own_clock()))
            while self._leads[0][0] < now_s - SILENT_S:
                self._leads.popleft()

    def check(self, frame_s: float, newest_pose_s: float, now_s: float) -> None:
        """Raises `WithheldError`."""
        longest_s, lead_s = self._settings.longest_latency, newest_pose_s - frame_s
        if abs(lead_s) > longest_s and now_s - self._heard_s < SILENT_S:
            side, or_else = ("after", " or late detections") if lead_s > 0 else ("before", "")
            apart = f"poses are stamped {abs(lead_s):.1f} s {side} the frames"
            raise WithheldError("other_clock", f"{apart}, which means another clock{or_else}")
        # A smaller lead looks like the detector's latency, unless the poses come from the future.
        if self._own_clock and self._leads and 0 <= self._own_clock() - frame_s <= longest_s:
            early_s = min(lead_s for _, lead_s in self._leads)
            if early_s > self._settings.longest_pose_lead:
                apart = f"poses are stamped {early_s:.1f} s ahead of this computer and the frames"
                raise WithheldError("other_clock", f"{apart}, which means another clock")
