"""A stream's weather, which does not flicker."""

import dataclasses
import math

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.weather.tagger import TAGS, Weather

MEMORY_S = 0.6
# A new tag needs this many times the support of the old: a clean change takes 0.83 s.
LEAD = 3
# So that a camera whose stamps stand still is followed too.
LEAST_STEP_S = 0.005


class SteadyWeather:
    """Gives the latest Weather that agrees with the recent ones, with its severity averaged."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._held: Weather | None = None
        self._time_s = -math.inf
        self._support = dict.fromkeys(TAGS, 0.0)

    def __call__(self, weather: Weather, time_s: float) -> Weather:
        if not math.isfinite(time_s):
            raise InputError(f"a frame's time must be finite, not {time_s}")
        if time_s < self._time_s - MEMORY_S:  # A bag or a simulation has started again.
            self.reset()
        share = 1 - math.exp(-max(time_s - self._time_s, LEAST_STEP_S) / MEMORY_S)
        self._time_s = time_s
        support, held = self._support, self._held
        for tag in TAGS:
            # A close second keeps some support, so that a near tie never changes the tag.
            vote = (tag == weather.condition) + weather.scores.get(tag, 0.0)
            support[tag] += share * (vote - support[tag])
        if held is None or support[weather.condition] > LEAD * support[held.condition]:
            held = weather
        elif weather.condition == held.condition:
            severity = held.severity + share * (weather.severity - held.severity)
            held = dataclasses.replace(weather, severity=severity)
        self._held = held
        return held
