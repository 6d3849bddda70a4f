"""The share of vehicles that a model is expected to find, from what it found when measured."""

import numpy as np

from uav_vehicle_detect.detections import Mode
from uav_vehicle_detect.weather.conditions import UNKNOWN
from uav_vehicle_detect.weather.tagger import Weather

RecallTable = dict[str, dict[str, list[float]]]


def look_up_recall(table: RecallTable, mode: Mode, weather: Weather) -> float | None:
    """None where nothing was measured. Unmeasured fusion counts as its better camera."""
    if mode == Mode.FUSED and mode.value not in table:
        alone = [look_up_recall(table, camera, weather) for camera in (Mode.VISIBLE, Mode.THERMAL)]
        return max((recall for recall in alone if recall is not None), default=None)
    if not (curves := table.get(mode.value)):
        return None
    steps = np.linspace(0, 1, len(next(iter(curves.values()))))
    if weather.condition == UNKNOWN:
        curve = np.mean(list(curves.values()), axis=0)
    else:
        curve = np.array(curves[weather.condition])
    return float(np.interp(weather.severity, steps, curve))
