"""The detections that were recorded in the flight, as observations."""

import dataclasses

from uav_vehicle_detect.evaluation.annotations import Annotations
from uav_vehicle_detect.evaluation.observations import Observation
from uav_vehicle_detect.evaluation.replay import Replay
from uav_vehicle_detect.evaluation.shots import ShotIndex
from uav_vehicle_detect.weather.conditions import UNKNOWN
from uav_vehicle_detect.weather.tagger import NO_EVIDENCE


def recorded_observations(recorded: Annotations, replay: Replay) -> list[Observation]:
    """The mode and the weather are those that the replay found for the same frame."""
    indices = {camera: ShotIndex(shots) for camera, shots in replay.shots.items()}
    replayed = {shot: each for each in replay.observations for shot in each.shots}
    classes = tuple(dict.fromkeys(recorded.classes))
    start_ns = recorded[0].shot.logged_ns if replay.start_ns is None else replay.start_ns
    observations = []
    for stated, found, ids in recorded:
        kinds = found.class_indices.copy()
        kinds[:] = [classes.index(name) for name, _, _ in found]
        found = dataclasses.replace(found, class_indices=kinds, classes=classes)
        index = indices.get(stated.camera, ShotIndex([]))
        shot = index.nearest(stated.stamp_ns, stated.logged_ns, 0) or stated
        time_s = (shot.logged_ns - start_ns) / 1e9
        observation = Observation(f"{time_s:.2f} s", found, found, UNKNOWN, NO_EVIDENCE, UNKNOWN)
        observation.time_s, observation.shots, observation.ids = time_s, (shot,), ids
        if seen := replayed.get(shot):
            observation.mode, observation.weather = seen.mode, seen.weather
            observation.light, observation.homography = seen.light, seen.homography
            observation.shots = seen.shots if seen.shots[0] is shot else (shot,)
        # Without the frame, its stamp must serve, though it may be on another clock.
        since_ns = shot.logged_ns if shot.topic else shot.stamp_ns
        observation.latency_ms = (stated.logged_ns - since_ns) / 1e6
        observations.append(observation)
    return observations
