"""A detector's scores under each simulated weather condition."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.evaluation.datasets import Trial
from uav_vehicle_detect.evaluation.scores import score
from uav_vehicle_detect.weather.conditions import CONDITIONS
from uav_vehicle_detect.weather.degradation import degrade, degrade_thermal

SEVERITIES = (1 / 3, 2 / 3, 1.0)
CASES = [(condition, severity) for condition in CONDITIONS for severity in SEVERITIES]

Case = tuple[str, float]
TrackCases = Callable[[Sequence[Case]], Iterable[Case]]


def in_weather(trial: Trial, index: int, case: Case) -> tuple[Any, Any, Detections]:
    """`Trial.load` under a condition and severity. The weather is seeded by the frame."""
    visible, thermal, truth = trial.load(trial.dataset.images[index])
    random = np.random.default_rng([CONDITIONS.index(case[0]), index])
    if visible is not None:
        visible = degrade(visible, *case, random)
    if thermal is not None:
        thermal = degrade_thermal(thermal[..., 1] if thermal.ndim == 3 else thermal, *case, random)
    return visible, thermal, truth


def weather_scores(trial: Trial, track: TrackCases = iter) -> list[dict[str, Any]]:
    rows = []
    for condition, severity in track(CASES):
        truths, found = [], []
        for index in range(len(trial.dataset.images)):
            *images, truth = in_weather(trial, index, (condition, severity))
            truths.append(truth)
            found.append(trial.detect(*images))
        scores = score(truths, found)
        averages = {name: scores[name] for name in ("ap", "ap50", "ap75")}
        rows.append({"condition": condition, "severity": round(severity, 2), **averages})
    return rows
