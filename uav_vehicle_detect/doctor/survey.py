"""What a few seconds of the cameras and the pose show. It is told the time, and knows no ROS."""

from collections import Counter
from collections.abc import Callable, Iterator

import numpy as np

from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.cameras.matching import NearestMatcher
from uav_vehicle_detect.cameras.rig import Intrinsics, Rig
from uav_vehicle_detect.cameras.thermal import stretch_thermal
from uav_vehicle_detect.doctor.finding import Finding
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.pipeline.frames import CAMERAS, THERMAL, VISIBLE, Cause, Frame
from uav_vehicle_detect.pipeline.health import Level
from uav_vehicle_detect.pipeline.lineup import Lineup
from uav_vehicle_detect.pipeline.scheduler import Scheduler
from uav_vehicle_detect.pipeline.settings import Settings
from uav_vehicle_detect.tracking.samples import Fix, NoPose, Pose, Sample
from uav_vehicle_detect.tracking.settings import LocatorSettings

PICTURES: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    VISIBLE: to_bgr8,
    THERMAL: stretch_thermal,
}


class Survey:
    """Pairing and registration are judged by the detector's own code."""

    def __init__(self, rig: Rig) -> None:
        self._scheduler = Scheduler(
            CAMERAS, Settings(), rig.time_offset_s, NearestMatcher, lambda *_: None
        )
        self._lineup = Lineup(rig, checks_frames=True)
        self.frames: dict[str, Frame] = {}  # Each camera's latest.
        self._pair: list[Frame] = []
        self._rig = rig
        given = {VISIBLE: rig.visible_intrinsics, THERMAL: rig.thermal_intrinsics}
        self._calibrated = {camera for camera in CAMERAS if given[camera]}
        self._lost: Counter[str] = Counter()
        self._poses: list[tuple[float, float]] = []  # Each one's stamp and arrival.
        self._has_fix, self._invalid_pose = False, ""

    def add_frame(self, camera: str, frame: Frame, now_s: float) -> None:
        self.frames[camera] = frame
        for job in self._scheduler.add(camera, frame, now_s):
            if job.cause is None:
                self._pair = [job.arrivals[name].frame for name in CAMERAS]

    def count_lost(self, camera: str, count: int) -> None:
        self._lost[camera] += count

    def calibrate(self, camera: str, intrinsics: Intrinsics) -> None:
        self._lineup.calibrate(camera, intrinsics)
        if intrinsics.is_calibrated:
            self._calibrated.add(camera)

    def add_sample(self, sample: Sample, now_s: float) -> None:
        if isinstance(sample, Pose):
            self._poses.append((sample.time_s, now_s))
        elif isinstance(sample, NoPose):
            self._invalid_pose = sample.why
        self._has_fix |= isinstance(sample, Fix)

    def camera_findings(self, camera: str, silence: str, *, expected: bool) -> Iterator[Finding]:
        subject, stream = f"Camera, {camera}", self._scheduler.streams[camera]
        if camera not in self.frames:
            level = Level.ERROR if expected or not self.frames else Level.WARN
            yield Finding(subject, silence, level, f"Start its driver, or give --{camera}-topic.")
            return
        try:
            height, width = PICTURES[camera](self.frames[camera].decode()).shape[:2]
        except InputError as error:
            yield Finding(subject, str(error), Level.ERROR, "Change the driver's image format.")
            return
        period_s = stream.arrival_period_s
        rate = f"at {1 / period_s:.1f} Hz" if period_s else "came only once"
        yield Finding(subject, f"{width}x{height} {rate}")
        if self._scheduler.is_frozen(camera):
            yield Finding(subject, "it repeats one frame", Level.ERROR, "Restart the camera.")
        if lost := self._lost[camera]:
            fix = "Give its driver config/fastdds.xml."
            yield Finding(subject, f"DDS lost {lost} frames", Level.WARN, fix)
        if not self._calibrated & {camera, VISIBLE if self._rig.is_registered else camera}:
            fix = "To locate vehicles, calibrate it, or put its intrinsics in the rig file."
            yield Finding(subject, "no calibrated camera_info", Level.WARN, fix)

    def pair_findings(self) -> Iterator[Finding]:
        pairing = self._scheduler.pairing
        if len(self.frames) < len(CAMERAS):
            return
        if not self._pair or pairing.skew_s is None:
            yield explained("Pairing", pairing.obstacle())
            return
        yield Finding("Pairing", f"the latest pair is {1000 * pairing.skew_s:+.1f} ms apart")
        try:
            visible, thermal = (
                PICTURES[name](frame.decode())
                for name, frame in zip(CAMERAS, self._pair, strict=True)
            )
        except InputError:  # That camera's own finding has the cause.
            return
        if isinstance(mapping := self._lineup.homography(visible, thermal, 0.0), Cause):
            yield explained("Registration", mapping)
        else:
            text = f"by {self._lineup.source}; on the frames: {self._lineup.verdict.value}"
            yield Finding("Registration", text)

    def pose_findings(self, source: str) -> Iterator[Finding]:
        """Only the locator needs a pose, so its absence is a warning."""
        if len(self._poses) < 2:
            text = self._invalid_pose or f"none comes from {source}"
            fix = (
                "To locate vehicles, start the source and wait for its estimate; see --pose-source."
            )
            yield Finding("Pose", text, Level.WARN, fix)
            return
        (_, first_s), (stamp_s, last_s) = self._poses[0], self._poses[-1]
        period_s = max(1e-6, (last_s - first_s) / (len(self._poses) - 1))
        text = f"{1 / period_s:.1f} Hz from {source}"
        if period_s > LocatorSettings.longest_pose_gap:
            yield Finding("Pose", text, Level.ERROR, "Raise its rate to 2 Hz or more.")
        else:
            yield Finding("Pose", text)
        for camera in self.frames:
            apart_s = stamp_s - last_s - self._scheduler.streams[camera].clock_offset_s
            apart_s -= self._rig.time_offset_s if camera == THERMAL else 0
            if abs(apart_s) > LocatorSettings.longest_pose_lead:
                text = f"its clock is {apart_s:+.1f} s from the {camera} camera's"
                fix = "Stamp both from one clock. On PX4, set UXRCE_DDS_SYNCT to 1."
                if abs(apart_s) > LocatorSettings.longest_latency:
                    yield Finding("Pose", text, Level.ERROR, fix)
                else:
                    yield Finding(
                        "Pose", f"{text}, unless one's messages are late", Level.WARN, fix
                    )
        if not self._has_fix:
            fix = "For GeoJSON, wait for a satellite fix, or give --fix-topic."
            yield Finding("Pose", "no global fix", Level.WARN, fix)


def explained(subject: str, cause: Cause) -> Finding:
    text, _, advice = cause.message.rpartition("; ")
    return Finding(subject, text or advice, Level.ERROR, f"{advice[:1].upper()}{advice[1:]}.")
