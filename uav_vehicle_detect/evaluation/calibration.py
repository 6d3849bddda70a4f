"""What a weights file can know only by measurement: its best threshold and its recall."""

import dataclasses
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from uav_vehicle_detect.data.dataset import Dataset
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.evaluation.datasets import Trial
from uav_vehicle_detect.evaluation.recall import THRESHOLDS, best_threshold, count_hits
from uav_vehicle_detect.evaluation.weather import CASES, SEVERITIES, Case, TrackCases, in_weather
from uav_vehicle_detect.inference.detector import Detector
from uav_vehicle_detect.models.weights import Description, load_weights
from uav_vehicle_detect.weather.conditions import CONDITIONS
from uav_vehicle_detect.weather.tagger import NO_EVIDENCE

FRAMES_PER_CASE = 80
# It also counts a little under the weather applied, for the readings that the tagger never gives.
APPLIED_WEIGHT = 0.1


def calibrated(
    model: str | Path, datasets: Sequence[Dataset], track: TrackCases = iter
) -> Description:
    """The model's description, with the threshold of best F1 and the recall at it by weather."""
    detector = Detector(model, threshold=float(THRESHOLDS[0]))
    trials = [Trial(detector, dataset) for dataset in datasets]
    if len({trial.mode for trial in trials}) < len(trials):
        raise InputError("give at most one data set for each camera mode")
    clear = [count_hits(*trial.run()) for trial in trials]
    if empty := [trial for trial, hits in zip(trials, clear, strict=True) if not hits.vehicles]:
        raise InputError(f"{empty[0].dataset.name} has no labelled vehicle to measure on")
    threshold = best_threshold(clear)
    table = {trial.mode.value: recall_curves(trial, threshold, track) for trial in trials}
    return dataclasses.replace(load_weights(model).description, threshold=threshold, recall=table)


def recall_curves(trial: Trial, threshold: float, track: TrackCases) -> dict[str, list[float]]:
    """A frame counts under the tagger's reading of it, which is all that is known in flight."""
    knots = np.array([0, *SEVERITIES])
    # For each condition: the vehicles found and those present, at each knot.
    sums = {condition: np.zeros((2, len(knots))) for condition in CONDITIONS}

    def count(visible: Any, thermal: Any, truth: Detections, applied: Sequence[Case]) -> None:
        hits = count_hits([truth], [trial.detect(visible, thermal)])
        tag = NO_EVIDENCE if visible is None else trial.detector.tagger(visible)
        readings = [(*case, APPLIED_WEIGHT) for case in applied]
        if tag.condition in sums:
            readings.append((tag.condition, tag.severity, 1.0))
        for condition, severity, weight in readings:
            nearness = (1 - np.abs(knots - severity) / SEVERITIES[0]).clip(min=0)
            counts = hits.recall(threshold) * hits.vehicles, hits.vehicles
            sums[condition] += weight * np.outer(counts, nearness)

    images = trial.dataset.images
    for labelled in images:
        count(*trial.load(labelled), [(condition, 0.0) for condition in CONDITIONS])
    step = math.ceil(len(images) / FRAMES_PER_CASE)
    for number, case in enumerate(track(CASES)):
        for index in range(number % step, len(images), step):
            count(*in_weather(trial, index, case), [case])
    return {
        condition: (found / np.maximum(present, 1e-9)).round(3).tolist()
        for condition, (found, present) in sums.items()
    }
