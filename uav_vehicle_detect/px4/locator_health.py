"""Whether the locator is placing vehicles, and if not, why."""

import math
from collections import Counter

from uav_vehicle_detect.pipeline.figures import Figures
from uav_vehicle_detect.pipeline.health import Health, Level
from uav_vehicle_detect.tracking.aircraft import NO_MOUNT
from uav_vehicle_detect.tracking.locator import Located
from uav_vehicle_detect.tracking.withheld import WithheldError

SILENT_S = 3.0
HOLD_S = 1.5  # Longer than a report's period, so that a single withheld frame shows.


class LocatorHealth:
    def __init__(self, has_mount: bool) -> None:
        self._has_mount = has_mount
        self._counts = Counter({"located": 0, "withheld": 0, "left_out_near_horizon": 0})
        self._located: Located | None = None
        self._withheld: WithheldError | None = None
        self._located_s = self._withheld_s = -math.inf

    def note(self, answer: Located | WithheldError, now_s: float) -> None:
        if isinstance(answer, Located):
            self._located, self._located_s = answer, now_s
            self._counts.update(located=1, left_out_near_horizon=answer.unplaced)
        else:
            self._withheld, self._withheld_s = answer, now_s
            self._counts.update(["withheld", f"withheld_{answer.word}"])

    def health(self, now_s: float, detections: str, poses: str) -> Health:
        """`detections` and `poses` say where each is due."""
        is_locating = now_s - self._located_s < SILENT_S
        if not self._has_mount:
            return Health(Level.ERROR, *NO_MOUNT)
        if (withheld := self._withheld) and now_s - self._withheld_s < (
            HOLD_S if is_locating else SILENT_S
        ):
            level = Level.WARN if is_locating else Level.ERROR
            message = f"withholding positions: {withheld.message} (pose source: {poses})"
            return Health(level, withheld.word, message)
        if not (is_locating and self._located):
            return Health(Level.WARN, "waiting", f"waiting for detections on {detections}")
        if unplaced := self._located.unplaced:
            return Health(Level.WARN, "horizon", f"leaving out {unplaced} near the horizon")
        if not self._located.anchor:
            return Health(Level.OK, "no_fix", "locating, but with no GeoJSON: no fix, or no north")
        return Health(Level.OK, "locating", f"locating {len(self._located.ids)} vehicles")

    def figures(self) -> Figures:
        figures: Figures = dict(self._counts)
        if located := self._located:
            figures["frame"] = located.pose.frame_id
            figures["ground"] = "rangefinder" if located.is_height_measured else "ground_z"
            figures["altitude_datum"] = located.anchor.fix.datum if located.anchor else "none"
        return figures
