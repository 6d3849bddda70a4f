"""What the operator sees at the ground station: a heartbeat, short texts and three figures."""

import math
from collections.abc import Mapping
from itertools import cycle
from typing import Any

from pymavlink.dialects.v20 import common as mavlink

from uav_vehicle_detect.pipeline.health import Health, Level
from uav_vehicle_detect.weather.conditions import UNKNOWN

HEARTBEAT_PERIOD_S, TEXT_PERIOD_S = 1.0, 5.0
VALUE_PERIOD_S = 1 / 3  # One at a time, as PX4 keeps only the newest that it has been sent.
DETECTOR_SILENT_S = 3.0
TEXT_BYTES = 50
SEVERITIES = {
    Level.OK: mavlink.MAV_SEVERITY_INFO,
    Level.WARN: mavlink.MAV_SEVERITY_WARNING,
    Level.ERROR: mavlink.MAV_SEVERITY_ERROR,
}
_WORDS = {Level.OK: "ok", Level.WARN: "degraded", Level.ERROR: "BLIND"}
_SILENT = Health(Level.ERROR, "no_detector", "")


class OperatorStatus:
    def __init__(self, now_s: float) -> None:
        self.vehicles = 0
        self.locator: Health | None = None
        self._detector: Health | None = None
        self._figures: Mapping[str, str] = {}
        self._started_s = self._detector_s = now_s
        self._due_s = dict.fromkeys(("heartbeat", "text", "value"), -math.inf)
        self._names = cycle(("vehicles", "det_hz", "recall"))
        self._told: dict[str, str] = {}  # By subject, the longest untold first.

    def hear_detector(self, health: Health, figures: Mapping[str, str], now_s: float) -> None:
        self._detector, self._figures, self._detector_s = health, figures, now_s

    def messages(self, now_s: float, is_heard: bool) -> list[Any]:
        """Those that are due. `is_heard` is false while the link is down."""
        if now_s - self._detector_s > DETECTOR_SILENT_S:
            self._detector, self._figures = _SILENT, {}
        messages = []
        if self._is_due("heartbeat", HEARTBEAT_PERIOD_S, now_s):
            kind = mavlink.MAV_TYPE_ONBOARD_CONTROLLER, mavlink.MAV_AUTOPILOT_INVALID
            state = mavlink.MAV_STATE_ACTIVE
            messages.append(mavlink.MAVLink_heartbeat_message(*kind, 0, 0, state, 3))
        if not is_heard:
            self._told.clear()  # Tell it all again when the link returns.
            return messages
        if self._is_due("value", VALUE_PERIOD_S, now_s):
            name, time_ms = next(self._names), round((now_s - self._started_s) * 1e3) % 2**32
            value = time_ms, name.encode(), self._value(name)
            messages.append(mavlink.MAVLink_named_value_float_message(*value))
        if (news := self._news()) and self._is_due("text", TEXT_PERIOD_S, now_s):
            level, subject, text = news
            self._told.pop(subject, None)
            self._told[subject] = text
            line = f"{subject} {text}".replace("_", " ").encode("ascii", "replace")[:TEXT_BYTES]
            messages.append(mavlink.MAVLink_statustext_message(SEVERITIES[level], line))
        return messages

    def _is_due(self, what: str, period_s: float, now_s: float) -> bool:
        if is_due := now_s >= self._due_s[what]:
            self._due_s[what] = now_s + period_s
        return is_due

    def _value(self, name: str) -> float:
        """-1 is unknown. A blind detector does not know that there are no vehicles."""
        if name == "vehicles":
            return self.vehicles if self._detector and self._detector.level < Level.ERROR else -1
        figure = self._figures.get("output_hz" if name == "det_hz" else "expected_recall", UNKNOWN)
        return -1 if figure == UNKNOWN else float(figure)

    def _news(self) -> tuple[Level, str, str] | None:
        """Errors come first. Other subjects take turns, so that a restless one hides none."""
        states = []
        if health := self._detector:
            states.append((health.level, "Vision", f"{_WORDS[health.level]}: {health.state}"))
        if health := self.locator:
            states.append((min(health.level, Level.WARN), "Vehicle map:", health.state))
        if weather := self._figures.get("weather"):
            states.append((Level.OK, "Weather:", weather))
        turns = {subject: turn for turn, subject in enumerate(self._told)}
        return min(
            (state for state in states if self._told.get(state[1]) != state[2]),
            key=lambda state: (state[0] < Level.ERROR, turns.get(state[1], -1)),
            default=None,
        )
