"""The content of `metrics.json`, from the observations of a data set or a bag."""

import dataclasses
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from uav_vehicle_detect.evaluation.observations import Observation
from uav_vehicle_detect.evaluation.scores import score
from uav_vehicle_detect.evaluation.tracks import Survey
from uav_vehicle_detect.evaluation.verdicts import tally
from uav_vehicle_detect.evaluation.vocabulary import Vocabulary
from uav_vehicle_detect.inference.model import Model
from uav_vehicle_detect.pipeline.settings import Settings

FORMAT_VERSION = 1
SCORES = ("ap", "ap50", "ap75", "precision", "recall", "f1")
RESOLVED = ("backend", "device", "precision", "input_size", "threshold")
GROUPS: dict[str, Callable[[Observation], str]] = {
    "by_weather": lambda each: each.weather.condition,
    "by_light": lambda each: each.light,
    "by_mode": lambda each: each.mode,
}
NOTABLE_FRAMES = 8
NOTABLE_APART_S = 1.0  # Or one bad moment would fill the page.


@dataclass(frozen=True)
class Evaluation:
    metrics: dict[str, Any]
    observations: Sequence[Observation]
    pictures: dict[Observation, np.ndarray]  # Of the `notable` ones, in 8-bit BGR.
    survey: Survey | None = None  # Of a bag.


def provenance(
    source: str, models: Sequence[Model], settings: Settings, **more: Any
) -> dict[str, Any]:
    """The first model is the one that ran most. Recorded detections have none."""
    ran = [
        {"name": model.name, "weights_sha256": model.weights.sha256}
        | {name: getattr(model, name) for name in RESOLVED}
        for model in models
    ]
    resolved = {name: ran[0][name] for name in RESOLVED} if ran else {}
    return {
        "format_version": FORMAT_VERSION,
        "source": source,
        "model": models[0].name if models else "recorded detections",
        "weights_sha256": models[0].weights.sha256 if models else None,
        "models": ran,
        "settings": more | dataclasses.asdict(settings) | resolved,
    }


def measure(observations: Sequence[Observation], vocabulary: Vocabulary | None) -> dict[str, Any]:
    @cache  # A group is often the whole.
    def scores_of(members: tuple[Observation, ...]) -> dict[str, Any]:
        verdicts = [each.verdict for each in members if each.verdict]
        if not (vocabulary and verdicts):
            return {}
        faint = [each.faint for each in members if each.verdict]
        averages = score([verdict.truth for verdict in verdicts], faint)
        return _merged(averages, tally(verdicts, vocabulary.classes))

    found = [each.found for each in observations]
    confidences = np.concatenate([each.scores for each in found])
    counts = Counter(each.classes[kind] for each in found for kind in each.class_indices.tolist())
    latencies_ms = [each.latency_ms for each in observations if each.latency_ms is not None]
    metrics = {
        "frames": len(observations),
        "labelled_frames": sum(each.verdict is not None for each in observations),
        "detections": len(confidences),
        "counts": dict(counts.most_common()),
        "confidence": spread(confidences),
        "confidence_histogram": np.histogram(confidences, 20, (0, 1))[0].tolist(),
        "latency_ms": spread(latencies_ms),
        "unscored_classes": vocabulary.unscored if vocabulary else [],
        **scores_of(tuple(observations)),
    }
    for key, group_of in GROUPS.items():
        groups = defaultdict(list)
        for each in observations:
            groups[group_of(each)].append(each)
        metrics[key] = {
            name: {"frames": len(members), "detections": sum(len(each.found) for each in members)}
            | {
                figure: value
                for figure, value in scores_of(tuple(members)).items()
                if figure in ("labels", *SCORES)
            }
            for name, members in sorted(groups.items())
        }
    return metrics


def spread(values: Sequence[float] | np.ndarray) -> dict[str, float] | None:
    if not len(values):
        return None
    figures = np.percentile(values, (0, 50, 95, 100)).tolist()
    return dict(zip(("min", "median", "p95", "max"), figures, strict=True))


def interest(observation: Observation) -> int:
    return observation.verdict.mistakes if observation.verdict else len(observation.found)


def notable(observations: Sequence[Observation]) -> list[Observation]:
    """The frames with the most mistakes or, without labels, the most detections."""
    labelled = [each for each in observations if each.verdict]
    picked: list[Observation] = []
    for each in sorted(filter(interest, labelled or observations), key=interest, reverse=True):
        if len(picked) < NOTABLE_FRAMES and not any(_are_close(each, other) for other in picked):
            picked.append(each)
    return picked


def _are_close(first: Observation, second: Observation) -> bool:
    if first.time_s is None or second.time_s is None:
        return False
    return abs(first.time_s - second.time_s) < NOTABLE_APART_S


def _merged(first: dict[str, Any], second: dict[str, Any]) -> dict[str, Any]:
    shared = {key: _merged(first[key], second[key]) for key in first if key in second}
    return first | second | shared
