"""Giving each processed frame of a bag its labels."""

from collections.abc import Mapping, Sequence

import numpy as np

from uav_vehicle_detect.bags.files import Warn
from uav_vehicle_detect.bags.topics import Camera
from uav_vehicle_detect.cameras.rig import Rig
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.evaluation.annotations import Annotation, Annotations, carried
from uav_vehicle_detect.evaluation.observations import Observation
from uav_vehicle_detect.evaluation.shots import Shot, ShotIndex, distance
from uav_vehicle_detect.evaluation.vocabulary import Vocabulary
from uav_vehicle_detect.pipeline.frames import THERMAL, VISIBLE

TOLERANCE_NS = 25_000_000


def apply_labels(
    observations: Sequence[Observation],
    labels: Annotations,
    vocabulary: Vocabulary,
    shots: Mapping[str, Sequence[Shot]],
    cameras: Mapping[str, Camera],
    rig: Rig,
    warn: Warn,
) -> None:
    """A frame without labels is not scored. Another camera's labels are carried over."""
    assigned = _assign(labels, shots, round(rig.time_offset_s * 1e9))
    homography = _homography(cameras, rig)
    used, borrowed, stranded = set(), 0, 0
    for observation in observations:
        shot = observation.shots[0]
        if not (label := assigned.get(shot)):
            continue
        truth = label.detections
        names, boxes = np.array(truth.classes, str)[truth.class_indices], truth.boxes
        if label.shot.camera != shot.camera:
            if homography is None or not (size := cameras[shot.camera].size):
                stranded += 1
                continue
            borrowed += 1
            matrix = homography if shot.camera == VISIBLE else np.linalg.inv(homography)
            boxes = carried(boxes, matrix, size)
        is_seen = boxes[:, 2:].all(1)
        observation.label(vocabulary.truth(names[is_seen].tolist(), boxes[is_seen]), vocabulary)
        used.add(label.shot)
    if borrowed and not rig.is_registered:
        warn(f"{borrowed} frames have the other camera's labels, taken to line up as they are")
    if stranded:
        warn(f"{stranded} frames are not scored: the other camera's labels need a rig file")
    if unused := len(labels) - len(used):
        warn(
            f"{unused} of the {len(labels)} labelled frames of {labels.source} are not scored: no "
            f"processed frame of their camera has a stamp within {TOLERANCE_NS // 10**6} ms"
        )


def _assign(
    labels: Annotations, shots: Mapping[str, Sequence[Shot]], offset_ns: int
) -> dict[Shot, Annotation]:
    """Every recorded frame competes, so a dropped frame's labels never pass to its neighbour."""
    offsets = {VISIBLE: 0, THERMAL: offset_ns}
    claims = []
    for camera, recorded in shots.items():
        index = ShotIndex(recorded)
        for label in labels:
            stated = label.shot
            times = stated.stamp_ns + offsets[stated.camera] - offsets[camera], stated.logged_ns
            if shot := index.nearest(*times, TOLERANCE_NS):
                claims.append(((stated.camera != camera, distance(shot, *times)), shot, label))
    claims.sort(key=lambda claim: claim[0], reverse=True)  # The best comes last, and stays.
    return {shot: label for _, shot, label in claims}


def _homography(cameras: Mapping[str, Camera], rig: Rig) -> np.ndarray | None:
    """From thermal to visible pixels, where that is known."""
    if len(sizes := [camera.size for camera in cameras.values() if camera.size]) < 2:
        return None
    if not rig.is_registered:
        return np.eye(3) if sizes[0] == sizes[1] else None
    try:
        return rig.homography(*sizes)
    except InputError:  # The rig is for other cameras, as the health record says.
        return None
