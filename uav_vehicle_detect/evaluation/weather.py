"""A detector's scores under each simulated weather condition."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.evaluation.datasets import Trial
from uav_vehicle_detect.evaluation.scores import score
from uav_vehicle_detect.weather.conditions import CONDITIONS
from uav_vehicle_detect.weather.degradation import degrade, degrade_thermal

SEVERITIES = (1 / 3, 2 / 3, 1.0)

Case = tuple[str, float]
TrackCases = Callable[[Sequence[Case]], Iterable[Case]]


def in_each_weather(
    trial: Trial, track: TrackCases = iter
) -> Iterator[tuple[str, float, list[Detections], list[Detections]]]:
    """Each condition and severity, with the truths and what was found. The weather is seeded."""
    for condition, severity in track([(one, step) for one in CONDITIONS for step in SEVERITIES]):
        truths, found = [], []
        for index, labelled in enumerate(trial.dataset.images):
            visible, thermal, truth = trial.load(labelled)
            random = np.random.default_rng([CONDITIONS.index(condition), index])
            if visible is not None:
                visible = degrade(visible, condition, severity, random)
            if thermal is not None:
                grey = thermal[..., 1] if thermal.ndim == 3 else thermal
                thermal = degrade_thermal(grey, condition, severity, random)
            truths.append(truth)
            found.append(trial.detect(visible, thermal))
        yield condition, severity, truths, found


def weather_scores(trial: Trial, track: TrackCases = iter) -> list[dict[str, Any]]:
    rows = []
    for condition, severity, truths, found in in_each_weather(trial, track):
        scores = score(truths, found)
        averages = {name: scores[name] for name in ("ap", "ap50", "ap75")}
        rows.append({"condition": condition, "severity": round(severity, 2), **averages})
    return rows
