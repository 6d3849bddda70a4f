"""A recorded flight, from its bag to its evaluation."""

import dataclasses
import gc
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from uav_vehicle_detect.bags.reading import Bag
from uav_vehicle_detect.bags.topics import find_cameras, find_labels, find_recorded, listing
from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.cameras.rig import Rig, load_optional_rig
from uav_vehicle_detect.detections import Mode
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.evaluation.annotations import Annotations, CocoLabels
from uav_vehicle_detect.evaluation.detector import IdleDetector, ProbedDetector
from uav_vehicle_detect.evaluation.labelling import apply_labels
from uav_vehicle_detect.evaluation.locating import Surveyor
from uav_vehicle_detect.evaluation.metrics import Evaluation, measure, notable, provenance
from uav_vehicle_detect.evaluation.observations import Observation
from uav_vehicle_detect.evaluation.recorded import recorded_observations
from uav_vehicle_detect.evaluation.replay import Replay, Timing, Track
from uav_vehicle_detect.evaluation.shots import fetch
from uav_vehicle_detect.evaluation.streams import stream_figures
from uav_vehicle_detect.evaluation.vocabulary import Vocabulary
from uav_vehicle_detect.parameters import AUTO
from uav_vehicle_detect.pipeline.settings import Settings
from uav_vehicle_detect.px4.settings import NodeSettings


@dataclass(frozen=True)
class Request:
    """What to evaluate. Topics that are not named are found."""

    camera_topics: Mapping[str, str | None] = field(default_factory=dict)
    labels: str | None = None  # A topic, or a COCO file.
    any_vehicle: bool = False
    timed: bool = False
    processing_ms: float | None = None
    recorded: bool = False
    detections_topic: str | None = None
    pose_topics: Sequence[str] = ()
    locator: NodeSettings = field(default_factory=NodeSettings)


class RecordedFlight:
    """Finds the topics and loads the model, so that a mistake shows before the long part."""

    def __init__(self, bag: Bag, settings: Settings, request: Request) -> None:
        self._bag, self._request = bag, request
        is_file = (request.labels or "").lower().endswith(".json")
        self._coco = CocoLabels(Path(request.labels or "")) if is_file else None
        self._label_topic = None if is_file else find_labels(bag, request.labels)
        self.has_labels = bool(self._coco or self._label_topic)
        self._recorded_topic = None
        if request.recorded:
            self._recorded_topic = find_recorded(bag, request.detections_topic, self._label_topic)
            self._detector: ProbedDetector = IdleDetector(backend="torch")
        else:
            self._detector = ProbedDetector(**settings.detector_options())
            self._detector.keeps_faint = self.has_labels
        wanted = settings.cameras_for(self._detector.cameras)
        self._cameras = find_cameras(bag, request.camera_topics, wanted, settings.transport)
        present = [name for name in wanted if name in self._cameras]
        if not (present or request.recorded):
            raise InputError(
                f"{bag.path} has no images from a {' or '.join(wanted)} camera. Name a topic with "
                f"--visible-topic or --thermal-topic, or use --recorded. It has:{listing(bag)}"
            )
        if settings.cameras == AUTO and len(present) == 1:  # There is no need to wait for another.
            settings = dataclasses.replace(settings, cameras=present[0])
        self._settings = settings
        timing = Timing(request.processing_ms) if request.timed else None
        self._replay = Replay(self._detector, settings, self._cameras, timing)
        rig_file = request.locator.rig_file or settings.rig_file
        locator = dataclasses.replace(request.locator, rig_file=rig_file)
        self._surveyor = Surveyor(bag, self._cameras, locator, request.pose_topics)

    def evaluate(self, track: Track = lambda items, _: items) -> Evaluation:
        gc.freeze()  # Or scoring's many small objects have all of torch's searched, repeatedly.
        try:
            return self._evaluate(track)
        finally:
            gc.unfreeze()

    def _evaluate(self, track: Track) -> Evaluation:
        bag, replay, request = self._bag, self._replay, self._request
        heard = {
            topic: Annotations(topic.name, self._cameras)
            for topic in (self._label_topic, self._recorded_topic)
            if topic
        }
        replay.run(bag, {topic: each.hear for topic, each in heard.items()}, track)
        streams = stream_figures(replay)
        observations, classes = replay.observations, self._detector.classes
        if self._recorded_topic:
            recorded = heard[self._recorded_topic]
            observations = recorded_observations(recorded, replay) if recorded else []
            classes = tuple(recorded.classes)
            _count_answers(streams["cameras"], observations)
            streams["duration_s"] = max([replay.duration_s, *(o.time_s or 0 for o in observations)])
        if not observations:
            faults = [camera["last_bad_frame"] for camera in streams["cameras"].values()]
            causes = filter(None, [*faults, *bag.warnings])
            raise InputError("; ".join([f"no frame of {bag.path} gave a result", *causes]))

        labels = heard[self._label_topic] if self._label_topic else None
        labels = self._coco.on(replay.shots) if self._coco else labels
        vocabulary = None if labels is None else self._label(observations, labels, classes)
        modes = Counter(Mode(each.mode) for each in replay.observations if not request.recorded)
        models = dict.fromkeys(self._detector.model_for(mode) for mode, _ in modes.most_common())
        metrics = provenance(
            bag.path.resolve().name,
            list(models),
            self._settings,
            run="recorded" if request.recorded else "timed" if request.timed else "every frame",
            processing_ms=request.processing_ms,
            labels=None if labels is None else labels.source,
        )
        survey = self._surveyor.survey(observations)
        metrics |= measure(observations, vocabulary) | streams | survey.figures()
        pictures = _pictures(bag, notable(observations), self._settings.black_hot)
        return Evaluation(metrics | {"warnings": bag.warnings}, observations, pictures, survey)

    def _label(
        self, observations: Sequence[Observation], labels: Annotations, detected: Sequence[str]
    ) -> Vocabulary:
        labelled, merged = list(dict.fromkeys(labels.classes)), self._request.any_vehicle
        # A model may know classes that it never reported in the flight, and those were missed.
        if self._request.recorded and (not detected or set(labelled) & set(detected)):
            detected = [*detected, *labelled]
        vocabulary = Vocabulary(labels.source, labelled, "the detector", detected, merged)
        if not self._coco:  # A topic lists no classes, so it stands for every vehicle in view.
            classes = list(dict.fromkeys([*detected, *labelled]))
            vocabulary = Vocabulary(labels.source, classes, "the detector", detected, merged)
        shots = {camera: list(recorded) for camera, recorded in self._replay.shots.items()}
        for shot in (each.shots[0] for each in observations if not each.shots[0].topic):
            shots.setdefault(shot.camera, []).append(shot)
        rig = _rig(self._settings)
        apply_labels(observations, labels, vocabulary, shots, self._cameras, rig, self._bag.warn)
        return vocabulary


def _pictures(
    bag: Bag, shown: Sequence[Observation], black_hot: bool
) -> dict[Observation, np.ndarray]:
    """At night a pair is shown by its thermal frame, where the vehicles can be seen."""
    fetched = dict(fetch(bag, [each.shots for each in shown], black_hot))
    return {
        each: to_bgr8(each.lined_up(fetched[index])[-1 if each.light == "night" else 0])
        for index, each in enumerate(shown)
        if index in fetched
    }


def _rig(settings: Settings) -> Rig:
    rig = load_optional_rig(settings.rig_file)
    offset_s = rig.time_offset_s if settings.time_offset == AUTO else float(settings.time_offset)
    return dataclasses.replace(rig, time_offset_s=offset_s)


def _count_answers(cameras: Mapping[str, dict], observations: Sequence[Observation]) -> None:
    """The aircraft's reasons for dropping a frame are not in its detections."""
    shots = {shot for each in observations for shot in each.shots if shot.topic}
    for name, figures in cameras.items():
        figures["processed"] = sum(shot.camera == name for shot in shots)
        unanswered = figures["received"] - figures["processed"]
        figures["dropped"] = {"unanswered": unanswered} if unanswered else {}
