"""A flight's detections and poses through the node's locator, on the recording's clock."""

import heapq
import math
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from itertools import islice

from uav_vehicle_detect.bags.poses import find_poses, named_poses
from uav_vehicle_detect.bags.reading import Bag
from uav_vehicle_detect.bags.topics import Camera, find_infos
from uav_vehicle_detect.bags.types import Topic
from uav_vehicle_detect.cameras.rig import load_optional_rig
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.evaluation.observations import Observation
from uav_vehicle_detect.evaluation.tracks import Survey
from uav_vehicle_detect.messages.images import read_intrinsics
from uav_vehicle_detect.messages.poses import Reader
from uav_vehicle_detect.px4.settings import NodeSettings
from uav_vehicle_detect.tracking.locator import Located, Locator, Sighting

NO_MOUNT = (
    "no mount is declared: give --mount nadir, fixed or gimbal, or declare it in the rig file or "
    "in --locator-params"
)


class Surveyor:
    """A missing mount, pose or calibration costs the map, and nothing else."""

    def __init__(
        self, bag: Bag, cameras: Mapping[str, Camera], settings: NodeSettings, names: Sequence[str]
    ) -> None:
        self._bag, self._infos = bag, find_infos(bag, cameras)
        self._locator = Locator(settings, load_optional_rig(settings.rig_file))
        self._survey = Survey(settings=asdict(settings))
        self._waiting: deque[Observation] = deque()
        self._readers: dict[Topic, Reader] = {}
        named, problems = named_poses(bag, names), self._survey.problems
        try:
            self._readers = find_poses(bag, named, settings)
        except InputError as error:
            problems["no_pose"] = str(error)
        if not self._locator.aircraft.mount:
            problems["no_mount"] = NO_MOUNT
        self._survey.topics = [topic.name for topic in self._readers]

    def survey(self, observations: Sequence[Observation]) -> Survey:
        survey = self._survey
        if survey.problems:
            for each in observations:
                self._see(each)
        else:
            self._locate(observations)
        if not survey.located_frames and self._locator.aircraft.mount:
            self._bag.warn(f"there is no map: {'; '.join(survey.problems.values())}")
        return survey

    def _locate(self, observations: Sequence[Observation]) -> None:
        """The poses are read in a pass of their own, so that they are never all in memory."""
        bag, locator = self._bag, self._locator
        for topic, camera in self._infos.items():  # It may have been logged after the first frames.
            for _, _, message in islice(bag.messages([topic]), 1):
                locator.calibrate(camera, read_intrinsics(message))
        frames = ((None, each.shots[0].logged_ns, each) for each in observations)
        messages = bag.messages([*self._readers, *self._infos])
        for source, logged_ns, item in heapq.merge(messages, frames, key=lambda each: each[1]):
            self._collect(now_s := logged_ns / 1e9)
            if source is None:
                self._waiting.append(item)
                locator.submit(_sighting(item), now_s)
            elif source in self._infos:
                locator.calibrate(self._infos[source], read_intrinsics(item))
            else:
                try:
                    samples = self._readers[source](item)
                except AttributeError as error:  # px4_msgs change from release to release.
                    bag.warn(f"{source.name} is passed over: its type lacks {error.name}")
                    continue
                for sample in samples:
                    locator.add(sample, now_s)
        self._collect(math.inf)

    def _collect(self, now_s: float) -> None:
        for answer in self._locator.collect(now_s):
            observation = self._waiting.popleft()
            if isinstance(answer, Located):
                self._survey.place(answer, observation.time_s or 0)
            else:
                self._survey.withheld[answer.word] += 1
                self._survey.problems.setdefault(answer.word, answer.message)
                self._see(observation)

    def _see(self, observation: Observation) -> None:
        for name, (class_name, _, _) in zip(observation.ids, observation.found, strict=True):
            if name:
                self._survey.see(name, class_name, observation.time_s or 0)


def _sighting(observation: Observation) -> Sighting:
    shot, found = observation.shots[0], observation.found
    return Sighting(shot.header, shot.stamp_ns / 1e9, shot.header.frame_id, found, observation.ids)
