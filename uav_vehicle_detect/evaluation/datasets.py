"""A detector's scores on a labelled data set."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from uav_vehicle_detect.data.dataset import IGNORED, Dataset, LabelledImage
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.evaluation.scores import SCORED_DETECTIONS, SCORED_THRESHOLD, score
from uav_vehicle_detect.inference.detector import Detector

FORMAT_VERSION = 1
ANY_VEHICLE = "vehicle"
SETTINGS = ("backend", "device", "precision", "input_size", "tile", "threshold", "max_detections")


def scoring_detector(model: str | Path, **settings: Any) -> Detector:
    """Average precision needs the faint detections too."""
    return Detector(model, threshold=SCORED_THRESHOLD, max_detections=SCORED_DETECTIONS, **settings)


def evaluate_dataset(
    detector: Detector,
    dataset: Dataset,
    track: Callable[[Sequence[LabelledImage]], Iterable[LabelledImage]] = iter,
) -> dict[str, Any]:
    """The content of `metrics.json`. Classes that the model lacks are named, and not scored."""
    known = [name for name in dataset.classes if dataset.any_vehicle or name in detector.classes]
    if not known:
        raise InputError(
            f"{dataset.name} has the classes {', '.join(dataset.classes)}, and {detector.name} has "
            f"{', '.join(detector.classes)}. Rename them, or score with --any-vehicle."
        )
    classes = (ANY_VEHICLE, IGNORED) if dataset.any_vehicle else (*known, IGNORED)
    indices = {name: 0 if dataset.any_vehicle else classes.index(name) for name in known}
    indices[IGNORED] = len(classes) - 1
    truths, found = [], []
    for labelled in track(dataset.images):
        image, boxes = labelled.load()
        kinds = np.array([indices.get(name, -1) for name in labelled.names], int)
        scored = kinds >= 0
        truths.append(Detections(boxes[scored], np.ones(scored.sum()), kinds[scored], classes))
        detections = detector(visible=image)
        if dataset.any_vehicle:
            merged = (ANY_VEHICLE,) * len(detections.classes)
            detections = dataclasses.replace(detections, classes=merged)
        found.append(detections)
    return {
        "format_version": FORMAT_VERSION,
        "source": dataset.name,
        "model": detector.name,
        "weights_sha256": detector.weights.sha256,
        "settings": {name: getattr(detector, name) for name in SETTINGS},
        "frames": len(found),
        "unscored_classes": [name for name in dataset.classes if name not in known],
        **score(truths, found),
    }
