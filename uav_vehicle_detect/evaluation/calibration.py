"""What a weights file can know only by measurement: its best threshold and its recall."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path

from uav_vehicle_detect.data.dataset import Dataset
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.evaluation.datasets import Trial
from uav_vehicle_detect.evaluation.recall import THRESHOLDS, best_threshold, count_hits
from uav_vehicle_detect.evaluation.weather import TrackCases, in_each_weather
from uav_vehicle_detect.inference.detector import Detector
from uav_vehicle_detect.inference.recall import RecallTable
from uav_vehicle_detect.models.weights import Description, load_weights
from uav_vehicle_detect.weather.conditions import CONDITIONS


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
    table: RecallTable = {}
    for trial, hits in zip(trials, clear, strict=True):
        curves = {condition: [round(hits.recall(threshold), 3)] for condition in CONDITIONS}
        for condition, _, truths, found in in_each_weather(trial, track):
            curves[condition].append(round(count_hits(truths, found).recall(threshold), 3))
        table[trial.mode.value] = curves
    return dataclasses.replace(load_weights(model).description, threshold=threshold, recall=table)
