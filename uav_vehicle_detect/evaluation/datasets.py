"""A detector's scores on a labelled data set."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.cameras.thermal import stretch_thermal
from uav_vehicle_detect.data.dataset import IGNORED, Dataset, LabelledImage
from uav_vehicle_detect.detections import Detections, Mode
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.evaluation.scores import SCORED_DETECTIONS, SCORED_THRESHOLD, score
from uav_vehicle_detect.inference.detector import Detector

FORMAT_VERSION = 1
ANY_VEHICLE = "vehicle"
SETTINGS = ("backend", "device", "precision", "input_size", "tile", "threshold", "max_detections")

Track = Callable[[Sequence[LabelledImage]], Iterable[LabelledImage]]


def scoring_detector(model: str | Path, **settings: Any) -> Detector:
    """Average precision needs the faint detections too."""
    return Detector(model, threshold=SCORED_THRESHOLD, max_detections=SCORED_DETECTIONS, **settings)


class Trial:
    """A detector on a data set, with every camera that both have unless `mode` says otherwise."""

    def __init__(self, detector: Detector, dataset: Dataset, mode: Mode | None = None) -> None:
        self.detector, self.dataset = detector, dataset
        shared = [camera for camera in dataset.cameras if camera in detector.cameras]
        self.mode = mode or (Mode.FUSED if len(shared) > 1 else Mode(dataset.cameras[0]))
        if self.mode.value not in dataset.cameras and len(dataset.cameras) == 1:
            raise InputError(f"{dataset.name} has only {dataset.cameras[0]} images")
        # A visible model can be shown thermal frames as grey ones, as in its training.
        self.as_grey = self.mode == Mode.THERMAL and "thermal" not in detector.cameras
        self.model = detector.model_for(Mode.VISIBLE if self.as_grey else self.mode)
        merged = dataset.any_vehicle
        known = [name for name in dataset.classes if merged or name in self.model.classes]
        if not known:
            raise InputError(
                f"{dataset.name} has the classes {', '.join(dataset.classes)}, and "
                f"{self.model.name} has {', '.join(self.model.classes)}. Rename them, or score "
                "with --any-vehicle."
            )
        self.unscored = [name for name in dataset.classes if name not in known]
        self.classes = (ANY_VEHICLE, IGNORED) if merged else (*known, IGNORED)
        self.indices = {name: 0 if merged else index for index, name in enumerate(known)}

    def load(self, labelled: LabelledImage) -> tuple[Any, Any, Detections]:
        """The visible and the thermal image, None where the mode lacks it, and the truth."""
        visible, thermal, boxes = labelled.load()
        scored = np.array([name not in self.unscored for name in labelled.names], bool)
        kinds = np.array([self.indices.get(name, -1) for name in labelled.names], int)[scored]
        truth = Detections(
            boxes[scored], np.ones(len(kinds)), kinds % len(self.classes), self.classes
        )
        visible = None if self.mode == Mode.THERMAL else visible
        return visible, None if self.mode == Mode.VISIBLE else thermal, truth

    def detect(self, visible: Any, thermal: Any) -> Detections:
        thermal = None if thermal is None else stretch_thermal(thermal)
        if self.as_grey:
            visible, thermal = to_bgr8(thermal), None
        found = self.detector.find(visible, thermal)
        if self.dataset.any_vehicle:
            return dataclasses.replace(found, classes=(ANY_VEHICLE,) * len(found.classes))
        return found

    def run(self, track: Track = iter) -> tuple[list[Detections], list[Detections]]:
        """Each frame's truth, and what was found in it."""
        truths, found = [], []
        for labelled in track(self.dataset.images):
            visible, thermal, truth = self.load(labelled)
            truths.append(truth)
            found.append(self.detect(visible, thermal))
        return truths, found

    def metrics(self, track: Track = iter) -> dict[str, Any]:
        """The content of `metrics.json`. Classes that the model lacks are named, and not scored."""
        settings = {name: getattr(self.model, name) for name in SETTINGS}
        return {
            "format_version": FORMAT_VERSION,
            "source": self.dataset.name,
            "model": self.model.name,
            "weights_sha256": self.model.weights.sha256,
            "settings": {"mode": self.mode.value, **settings},
            "frames": len(self.dataset.images),
            "unscored_classes": self.unscored,
            **score(*self.run(track)),
        }
