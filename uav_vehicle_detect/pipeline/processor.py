"""Runs one job: decodes its frames, chooses among them, detects, tracks and tags the weather."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from uav_vehicle_detect.cameras.alignment import sees_better
from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.cameras.rig import Rig, Size, size_of
from uav_vehicle_detect.cameras.thermal import ThermalScaler
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.inference.detector import Detector
from uav_vehicle_detect.inference.model import Stopwatch
from uav_vehicle_detect.pipeline.following import Follower
from uav_vehicle_detect.pipeline.frames import (
    OTHER,
    THERMAL,
    VISIBLE,
    Arrival,
    Cause,
    Job,
    Result,
)
from uav_vehicle_detect.pipeline.lineup import Lineup
from uav_vehicle_detect.pipeline.settings import Settings
from uav_vehicle_detect.pipeline.sight import Lookout
from uav_vehicle_detect.pipeline.steady import Steady
from uav_vehicle_detect.weather.hysteresis import SteadyWeather
from uav_vehicle_detect.weather.tagger import NO_EVIDENCE, Weather

# Changing camera moves the boxes to another image's pixels, so it takes three seconds.
CHOICE_PERIOD_S, CHOICE_VOTES = 1.0, 3


class Outcome(NamedTuple):
    result: Result | None  # None if every frame was bad.
    faults: Mapping[str, str]  # What was wrong with each camera's bad frame.
    advice: tuple[str, Cause | None] | None = None  # For `Scheduler.advise`.


class Processor:
    def __init__(
        self, detector: Detector, cameras: Sequence[str], settings: Settings, rig: Rig
    ) -> None:
        self._detector = detector
        self._scaler, self._weather = ThermalScaler(settings.black_hot), SteadyWeather()
        self._better: Steady[str] = Steady(CHOICE_PERIOD_S, CHOICE_VOTES)
        self.lookouts = {camera: Lookout(camera, settings) for camera in cameras}
        self.lineup = Lineup(rig, settings.check_alignment)
        self.sizes: dict[str, Size] = {}
        self._follower = Follower(detector, settings, self.lineup)

    def process(self, job: Job) -> Outcome:
        watch = Stopwatch()
        images, faults = {}, {}
        for camera, arrival in job.arrivals.items():
            try:
                images[camera] = self._picture(camera, arrival)
            except InputError as error:
                faults[camera] = str(error)
        watch.lap("decode")
        if not images:
            return Outcome(None, faults)
        for camera, image in images.items():
            self.lookouts[camera].look(image, job.arrivals[camera].time_s)

        cause, homography, advice = job.cause, None, None
        if len(job.arrivals) > 1:
            useless = self._useless_camera(faults)
            mapping = useless or job.cause or self._homography(job, images)
            if isinstance(mapping, Cause):
                better = self._better.value if useless else self._choose(job, images)
                assert better
                cause, images, advice = mapping, {better: images[better]}, (better, useless)
            else:
                homography = mapping
                self._better.forget()
        watch.lap("check")

        found = self._detector.find(images.get(VISIBLE), images.get(THERMAL), homography)
        watch.lap("find")
        camera = VISIBLE if VISIBLE in images else THERMAL
        found = self._follower.follow(found, images[camera], job.arrivals[camera])
        watch.lap("track")
        weather = self._tag(job, images)
        watch.lap("weather")
        stage_ms = watch.stage_ms | found.stage_ms
        del stage_ms["find"]  # The detector has timed its parts.
        header = job.arrivals[camera].frame.header
        result = Result(header, images[camera], found, cause, weather, stage_ms)
        return Outcome(result, faults, advice)

    def _picture(self, camera: str, arrival: Arrival) -> np.ndarray:
        pixels = arrival.frame.decode()
        image = to_bgr8(pixels) if camera == VISIBLE else self._scaler(pixels, arrival.time_s)
        self.sizes[camera] = size_of(image)
        return image

    def _useless_camera(self, faults: Mapping[str, str]) -> Cause | None:
        """Why one of the two must be left out. The other then counts as the better."""
        # A dark camera stays in: the network knows the night, and the boxes keep their image.
        covered = [
            camera
            for camera, lookout in self.lookouts.items()
            if lookout.sight and lookout.sight.fault == "covered"
        ]
        if faults:
            ((camera, fault),) = faults.items()
            cause = Cause(f"{camera}_bad_frames", f"the {camera} frames are bad: {fault}")
        elif len(covered) == 1:
            (camera,) = covered
            cause = Cause(f"{camera}_covered", f"the {camera} camera is covered or shuttered")
        else:
            return None
        self._better.settle(OTHER[camera])
        return cause

    def _homography(self, job: Job, images: Mapping[str, np.ndarray]) -> np.ndarray | Cause | None:
        return self.lineup.homography(
            images[VISIBLE], images[THERMAL], job.arrivals[VISIBLE].time_s
        )

    def _choose(self, job: Job, images: Mapping[str, np.ndarray]) -> str | None:
        time_s = job.arrivals[VISIBLE].time_s
        return self._better.update(time_s, lambda: sees_better(images[VISIBLE], images[THERMAL]))

    def _tag(self, job: Job, images: Mapping[str, np.ndarray]) -> Weather:
        if VISIBLE not in images:
            self._weather.reset()
            return NO_EVIDENCE
        return self._weather(self._detector.tagger(images[VISIBLE]), job.arrivals[VISIBLE].time_s)
