"""A detector's scores on a labelled data set."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.cameras.thermal import stretch_thermal
from uav_vehicle_detect.data.dataset import Dataset, LabelledImage
from uav_vehicle_detect.detections import Detections, Mode
from uav_vehicle_detect.drawing import backdrop
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.evaluation.detector import ProbedDetector
from uav_vehicle_detect.evaluation.metrics import Evaluation, measure, notable, provenance
from uav_vehicle_detect.evaluation.observations import Observation, light_of
from uav_vehicle_detect.evaluation.scores import SCORED_DETECTIONS, SCORED_THRESHOLD, score
from uav_vehicle_detect.evaluation.vocabulary import Vocabulary
from uav_vehicle_detect.inference.detector import Detector
from uav_vehicle_detect.pipeline.settings import Settings
from uav_vehicle_detect.weather.tagger import NO_EVIDENCE

Track = Callable[[Sequence[LabelledImage]], Iterable[LabelledImage]]


def scoring_detector(model: str | Path, **settings: Any) -> Detector:
    """Average precision needs the faint detections too."""
    settings |= {"threshold": SCORED_THRESHOLD, "max_detections": SCORED_DETECTIONS}
    return Detector(model, **settings)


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
        self.vocabulary = Vocabulary(
            dataset.name, dataset.classes, self.model.name, self.model.classes, dataset.any_vehicle
        )

    def load(self, labelled: LabelledImage) -> tuple[Any, Any, Detections]:
        """The visible and the thermal image, None where the mode lacks it, and the truth."""
        visible, thermal, boxes = labelled.load()
        truth = self.vocabulary.truth(labelled.names, boxes)
        visible = None if self.mode == Mode.THERMAL else visible
        return visible, None if self.mode == Mode.VISIBLE else thermal, truth

    def detect(self, visible: Any, thermal: Any) -> Detections:
        thermal = (
            None if thermal is None else stretch_thermal(thermal, black_hot=self.detector.black_hot)
        )
        if self.as_grey:
            visible, thermal = to_bgr8(thermal), None
        return self.vocabulary.renamed(self.detector.find(visible, thermal))

    def run(self, track: Track = iter) -> tuple[list[Detections], list[Detections]]:
        """Each frame's truth, and what was found in it."""
        truths, found = [], []
        for labelled in track(self.dataset.images):
            visible, thermal, truth = self.load(labelled)
            truths.append(truth)
            found.append(self.detect(visible, thermal))
        return truths, found

    def metrics(self, track: Track = iter) -> dict[str, Any]:
        return score(*self.run(track))


def evaluate_dataset(
    trial: Trial, detector: ProbedDetector, settings: Settings, track: Track = iter
) -> Evaluation:
    """`detector` is the trial's."""
    images = {}
    for labelled in track(trial.dataset.images):
        visible, thermal, truth = trial.load(labelled)
        found = trial.detect(visible, thermal)
        weather = NO_EVIDENCE if visible is None else detector.tagger(visible)
        name = (labelled.visible or labelled.thermal or Path()).name
        light = light_of(visible, weather, settings)
        observation = Observation(name, found, detector.faint, trial.mode.value, weather, light)
        observation.latency_ms = sum(found.stage_ms.values())
        observation.label(truth, trial.vocabulary)
        images[observation] = labelled
    metrics = provenance(trial.dataset.name, [trial.model], settings, mode=trial.mode.value)
    metrics |= measure(list(images), trial.vocabulary)
    pictures = {each: backdrop(*trial.load(images[each])[:2]) for each in notable(list(images))}
    return Evaluation(metrics, list(images), pictures)
