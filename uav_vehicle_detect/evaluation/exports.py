"""An evaluated flight as a video, a bag or a data set. Each reads the bag again."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from uav_vehicle_detect.bags.reading import Bag
from uav_vehicle_detect.bags.types import MESSAGE_TYPES
from uav_vehicle_detect.bags.writing import new_bag
from uav_vehicle_detect.cameras.files import VideoFile
from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.drawing import caption, draw_detections
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.evaluation.metrics import Evaluation
from uav_vehicle_detect.evaluation.observations import Observation
from uav_vehicle_detect.evaluation.replay import Track
from uav_vehicle_detect.evaluation.shots import fetch
from uav_vehicle_detect.messages.detections import detection_array
from uav_vehicle_detect.messages.weather import classification
from uav_vehicle_detect.simulation.dataset import write_labelled
from uav_vehicle_detect.storage import atomic_folder, require_vacant

VIDEO_RATES_HZ = (1.0, 120.0)
VIDEO_SUFFIXES = (".mp4", ".avi", ".mkv", ".mov")


def check_places(
    video: Path | None, folders: Sequence[Path | None], files: Sequence[Path], every: int
) -> None:
    """Refuse now what would fail after the replay. `files` are the other things to be written."""
    if video and video.suffix.lower() not in VIDEO_SUFFIXES:
        raise InputError(f"{video} must end in one of {', '.join(VIDEO_SUFFIXES)}")
    if every < 1:
        raise InputError(f"--dataset-every must be 1 or more, not {every}")
    places = [path.resolve() for path in (*files, *folders) if path]
    for folder in filter(None, folders):
        require_vacant(folder)
        if sum(place.is_relative_to(folder.resolve()) for place in places) > 1:
            raise InputError(f"{folder} must be a folder of its own, with no other output in it")


def write_video(path: Path, bag: Bag, evaluation: Evaluation, track: Track) -> None:
    """The processed frames, at their usual rate."""
    shown = _with_pictures(bag, evaluation)
    period_s = np.median(np.diff([each.time_s or 0 for each in shown])) if len(shown) > 1 else 1
    rate_hz = round(float(np.clip(1 / max(float(period_s), 1e-6), *VIDEO_RATES_HZ)), 2)
    pictures = fetch(bag, [each.shots[:1] for each in shown], _is_black_hot(evaluation))
    with VideoFile(path, rate_hz) as video:
        for index, (picture,) in track(pictures, len(shown)):
            each = shown[index]
            canvas = draw_detections(to_bgr8(picture), each.found)
            text = f"{each.name}  {each.mode}  {each.weather.condition}"
            caption(canvas, text, (0, len(canvas)), (255, 255, 255), 0.45)
            video.write(canvas)


def write_bag(folder: Path, bag: Bag, evaluation: Evaluation, track: Track) -> None:
    """Every message of `bag`, and each result at the time of its frame."""
    names, prefix = {f"/{topic.name.lstrip('/')}" for topic in bag.counts}, ""
    while {f"{prefix}/detections", f"{prefix}/weather"} & names:
        prefix += "/evaluated"
    results = defaultdict(list)
    for each in evaluation.observations:
        results[each.shots[0].topic, each.shots[0].logged_ns].append(each)
    with new_bag(folder) as writer:
        for record in track(bag.records(bag.counts), bag.counts.total()):
            writer.copy(record)
            for each in results.pop((record.topic, record.logged_ns), ()):
                header, time_ns = each.shots[0].header, record.logged_ns
                found = detection_array(MESSAGE_TYPES, header, each.found)
                weather = classification(MESSAGE_TYPES, header, each.weather)
                writer.write(f"{prefix}/detections", time_ns, found)
                writer.write(f"{prefix}/weather", time_ns, weather)


def write_dataset(folder: Path, bag: Bag, evaluation: Evaluation, track: Track, every: int) -> None:
    """A YOLO set holds pairs or one camera's frames, so it takes whichever the flight has most."""
    shown = _with_pictures(bag, evaluation)
    ((commonest, _),) = Counter(map(_cameras, shown)).most_common(1)
    shown = [each for each in shown if _cameras(each) == commonest][::every]
    pictures = fetch(bag, [each.shots for each in shown], _is_black_hot(evaluation))
    with atomic_folder(folder) as partial:
        for index, images in track(pictures, len(shown)):
            each = shown[index]
            stem = f"{index:06d}_{each.shots[0].stamp_ns:019d}"
            for camera, image in zip(commonest, each.lined_up(images), strict=True):
                name = f"{stem}.jpg" if image.ndim == 3 else f"{stem}.png"
                write_labelled(partial / camera, name, image, each.found, (0, 0))
        terms = f"model-labelled by {evaluation.metrics['model']}, from {bag.path.resolve().name}"
        description = {"train": "images", "names": shown[0].found.classes, "license": terms}
        lines = (f"{key}: {json.dumps(value)}\n" for key, value in description.items())
        (partial / "data.yaml").write_text("".join(lines))


def _with_pictures(bag: Bag, evaluation: Evaluation) -> Sequence[Observation]:
    if shown := [each for each in evaluation.observations if each.shots[0].topic]:
        return shown
    raise InputError(f"{bag.path} holds none of the frames that its detections name")


def _cameras(observation: Observation) -> tuple[str, ...]:
    return tuple(shot.camera for shot in observation.shots)


def _is_black_hot(evaluation: Evaluation) -> bool:
    return evaluation.metrics["settings"]["black_hot"]
