"""Naming a frame's weather: a small perceptron over the frame's statistics."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.models.weights import read_tensor_file, shipped_path
from uav_vehicle_detect.weather.conditions import CONDITIONS, FAIR, UNKNOWN
from uav_vehicle_detect.weather.evidence import PATCH_PX, evidence

FILE_KIND = "weather tagger"
FORMAT_VERSION = 1  # Raise it whenever `evidence` changes.
SHIPPED_TAGGER = shipped_path("weather-tagger")
# The network gives a logit for each tag, and then a severity for each condition.
TAGS = (*CONDITIONS, UNKNOWN)
LAYERS = 3
LEAST_SCORE = 0.25
# Taken from the logits, because a false all-clear costs more than a false alarm.
CAUTION = np.isin(TAGS, FAIR).astype(np.float32)


@dataclass(frozen=True)
class Weather:
    condition: str  # one of CONDITIONS, or UNKNOWN with a score and a severity of 0
    score: float
    scores: dict[str, float]  # all of CONDITIONS, by falling score; UNKNOWN has the rest of 1
    severity: float  # on the scale of `degrade`


NO_EVIDENCE = Weather(UNKNOWN, 0.0, dict.fromkeys(CONDITIONS, 0.0), 0.0)


class WeatherTagger:
    """Tags each frame on its own. `SteadyWeather` steadies a stream's tags."""

    def __init__(self, weights: str | Path = SHIPPED_TAGGER) -> None:
        stored, self.header = read_tensor_file(Path(weights), FILE_KIND, FORMAT_VERSION)
        tensors = {name: tensor.astype(np.float32) for name, tensor in stored.items()}
        try:
            self._mean, self._spread = tensors["mean"], tensors["spread"]
            self._layers = [(tensors[f"{i}.weight"], tensors[f"{i}.bias"]) for i in range(LAYERS)]
            trial = self._outputs(evidence(np.zeros((PATCH_PX, PATCH_PX, 3), np.uint8)))
            if len(trial) != len(TAGS) + len(CONDITIONS) or not np.isfinite(trial).all():
                raise ValueError("they do not give a finite score for each condition")
        except (KeyError, ValueError) as error:
            raise InputError(f"{weights} has damaged tensors: {error!r}") from error

    def __call__(self, image: np.ndarray) -> Weather:
        image = to_bgr8(image)
        return self.judge(evidence(image)) if min(image.shape[:2]) >= PATCH_PX else NO_EVIDENCE

    def judge(self, statistics: np.ndarray) -> Weather:
        """The weather that a frame's `evidence` points to."""
        outputs = self._outputs(statistics)
        logits, severities = outputs[: len(TAGS)] - CAUTION, outputs[len(TAGS) :]
        odds = np.exp(logits - logits.max())
        *shares, doubt = (odds / odds.sum()).tolist()
        ranked = sorted(range(len(CONDITIONS)), key=shares.__getitem__, reverse=True)
        scores, best = {CONDITIONS[index]: shares[index] for index in ranked}, ranked[0]
        if shares[best] < max(doubt, LEAST_SCORE):
            return Weather(UNKNOWN, 0.0, scores, 0.0)
        severity = min(max(float(severities[best]), 0.0), 1.0)
        return Weather(CONDITIONS[best], shares[best], scores, severity)

    def _outputs(self, statistics: np.ndarray) -> np.ndarray:
        values = (statistics - self._mean) / self._spread
        for weight, bias in self._layers[:-1]:
            values = np.maximum(weight @ values + bias, 0)
        weight, bias = self._layers[-1]
        return weight @ values + bias
