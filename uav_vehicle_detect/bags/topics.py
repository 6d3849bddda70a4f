"""Which of a bag's topics are the cameras, the labels and the recorded detections."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np

from uav_vehicle_detect.bags.reading import Bag
from uav_vehicle_detect.bags.types import CAMERA_INFO, COMPRESSED_IMAGE, DETECTIONS, IMAGE, Topic
from uav_vehicle_detect.cameras.rig import Size, size_of
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.messages.images import read_image
from uav_vehicle_detect.pipeline.frames import CAMERAS, OTHER, THERMAL, VISIBLE

DEFAULT_LABELS = "/ground_truth"
FRAMES_TO_TRY = 10
# A word of a name is a run of letters, so `ir` is in /ir_cam/image and not in /firefly/image.
_WORDS = {
    THERMAL: "thermal|thermo|ir|tir|lwir|mwir|infrared|boson|lepton|optris|radiometric",
    VISIBLE: "visible|rgb|colou?r|eo",
    "derived": "depth|disparity|debug|overlay|annotated|mask|segmentation",
    "labels": "truth|groundtruth|gt|labels?|annotations?",
}


@dataclass(frozen=True)
class Camera:
    topic: Topic
    info: Topic | None
    frame_id: str
    size: Size | None  # None if its first frames are all bad.
    is_deep_grey: bool

    @property
    def kind(self) -> str:
        name = self.topic.name
        if self.is_deep_grey:
            is_named_visible = says(name, VISIBLE) and not says(name, THERMAL)
            return VISIBLE if is_named_visible else THERMAL
        return THERMAL if says(name, THERMAL) else VISIBLE


def find_cameras(
    bag: Bag, named: Mapping[str, str | None], needed: Collection[str], transport: str
) -> dict[str, Camera]:
    """Those that exist. One that is not `needed` is left out where it is ambiguous."""
    images = [topic for topic in bag.counts if topic.type in (IMAGE, COMPRESSED_IMAGE)]
    cameras = {
        kind: _camera(bag, named_topic(bag, images, name, f"--{kind}-topic"))
        for kind, name in named.items()
        if name
    }
    taken = {_base_name(camera.topic) for camera in cameras.values()}
    if len(taken) < len(cameras):
        raise InputError("--visible-topic and --thermal-topic name one camera")
    # image_transport offers one camera both ways, and the node's setting says which it took.
    images.sort(key=lambda topic: (topic.type == IMAGE) == (transport == "raw"))
    distinct = {_base_name(topic): topic for topic in images if not says(topic.name, "derived")}
    others = [_camera(bag, topic) for name, topic in distinct.items() if name not in taken]
    for kind in (kind for kind in CAMERAS if kind not in cameras):
        candidates = [camera for camera in others if camera.kind == kind]
        if len(candidates) == 1:
            cameras[kind] = candidates[0]
        elif candidates and kind in needed:
            topics = [camera.topic for camera in candidates]
            advice = f"--{kind}-topic, and a {OTHER[kind]} camera with --{OTHER[kind]}-topic"
            raise ambiguity(bag, f"the {kind} camera", topics, advice)
    return {kind: cameras[kind] for kind in CAMERAS if kind in cameras}


def find_infos(bag: Bag, cameras: Mapping[str, Camera]) -> dict[Topic, str]:
    """Each CameraInfo topic's camera. Where no frames were recorded, its name must tell."""
    claims = [(camera.info, kind) for kind, camera in cameras.items() if camera.info]
    if not cameras:
        infos = [topic for topic in bag.counts if topic.type == CAMERA_INFO]
        claims = [(info, THERMAL if says(info.name, THERMAL) else VISIBLE) for info in infos]
    # One that two cameras share, or that has a rival, describes no camera for sure.
    counts = Counter(part for claim in claims for part in claim)
    return {info: kind for info, kind in claims if counts[info] == counts[kind] == 1}


def find_labels(bag: Bag, name: str | None) -> Topic | None:
    topics = [topic for topic in bag.counts if topic.type == DETECTIONS]
    if name:
        return named_topic(bag, topics, name, "--labels")
    candidates = [topic for topic in topics if topic.name == DEFAULT_LABELS]
    candidates = candidates or [topic for topic in topics if says(topic.name, "labels")]
    if len(candidates) > 1:
        raise ambiguity(bag, "the labels", candidates, "--labels")
    return candidates[0] if candidates else None


def find_recorded(bag: Bag, name: str | None, labels: Topic | None) -> Topic:
    topics = [topic for topic in bag.counts if topic.type == DETECTIONS]
    if name:
        return named_topic(bag, topics, name, "--detections-topic")
    candidates = [topic for topic in topics if topic != labels and not says(topic.name, "labels")]
    if not candidates:
        raise InputError(f"{bag.path} has no recorded detections. It has:{listing(bag)}")
    if len(candidates) > 1:
        raise ambiguity(bag, "the recorded detections", candidates, "--detections-topic")
    return candidates[0]


def listing(bag: Bag, topics: Sequence[Topic] | None = None) -> str:
    lines = (
        f"\n  {topic.name} ({topic.type}, {bag.counts[topic]} messages)"
        for topic in topics or bag.counts
    )
    return "".join(sorted(lines))


def _camera(bag: Bag, topic: Topic) -> Camera:
    name = re.sub("[^/]*$", "camera_info", _base_name(topic), count=1)
    info = Topic(name, CAMERA_INFO) if Topic(name, CAMERA_INFO) in bag.counts else None
    frame_id = ""
    for _, _, message in islice(bag.messages([topic]), FRAMES_TO_TRY):
        frame_id = message.header.frame_id
        with suppress(InputError):
            pixels = read_image(message)
            is_deep_grey = pixels.ndim == 2 and pixels.dtype != np.uint8
            return Camera(topic, info, frame_id, size_of(pixels), is_deep_grey)
    return Camera(topic, info, frame_id, None, False)


def named_topic(bag: Bag, topics: Sequence[Topic], name: str, option: str) -> Topic:
    """As with the node, a camera's raw name also stands for its compressed topic."""
    by_name = {topic.name.strip("/"): topic for topic in topics}
    for spelling in (name.strip("/"), f"{name.strip('/')}/compressed"):
        if spelling in by_name:
            return by_name[spelling]
    raise InputError(f"{option}: {bag.path} has no such {name}. It has:{listing(bag, topics)}")


def ambiguity(bag: Bag, what: str, topics: Sequence[Topic], option: str) -> InputError:
    return InputError(
        f"several topics of {bag.path} could be {what}:{listing(bag, topics)}\n"
        f"Pick one with {option}."
    )


def _base_name(topic: Topic) -> str:
    return topic.name.removesuffix("/compressed")


def says(name: str, meaning: str) -> bool:
    words = re.findall("[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)
    return any(re.fullmatch(_WORDS[meaning], word.lower()) for word in words)
