"""A simulated flight as a labelled two-camera bag."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from uav_vehicle_detect.bags.topics import DEFAULT_LABELS
from uav_vehicle_detect.bags.types import (
    CAMERA_INFO,
    COMPRESSED_IMAGE,
    IMAGE,
    MESSAGE_TYPES,
    header_at,
)
from uav_vehicle_detect.bags.writing import new_bag
from uav_vehicle_detect.cameras.rig import Intrinsics
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.messages.detections import detection_array, pose_message
from uav_vehicle_detect.pipeline.frames import CAMERAS, THERMAL, VISIBLE
from uav_vehicle_detect.simulation.flight import Flight, SimulatedFrame
from uav_vehicle_detect.simulation.telemetry import true_fix, true_intrinsics, true_pose
from uav_vehicle_detect.tracking.samples import Fix, Pose
from uav_vehicle_detect.weather.conditions import CONDITIONS
from uav_vehicle_detect.weather.degradation import degrade, degrade_thermal

START_NS = 1_700_000_000 * 10**9
CLEAR, BODY = "clear", "base_link"
FAULTS = tuple(
    f"{camera}_{fault}"
    for camera in CAMERAS
    for fault in ("silent", "frozen", "covered", "corrupt", "clock")
)
_CLOCK_ERROR_NS = 5 * 10**9
_DELAYS_NS = {VISIBLE: 5_000_000, THERMAL: 12_000_000}  # From the stamp to the recorder.


@dataclass(frozen=True)
class Script:
    """The conditions share the flight equally. So do the faults and the calm before each."""

    seconds: float = 10.0
    rate_hz: float = 10.0
    weather: Sequence[str] = (CLEAR,)
    severity: float = 0.6
    faults: Sequence[str] = ()
    compressed: bool = False

    def __post_init__(self) -> None:
        if not (0 < self.rate_hz <= 120 and 1 <= self.seconds * self.rate_hz < math.inf):
            raise InputError(
                "a flight needs a rate of up to 120 Hz and at least one frame, "
                f"not {self.seconds} s at {self.rate_hz} Hz"
            )
        for chosen, known in ((self.weather, (CLEAR, *CONDITIONS)), (self.faults, FAULTS)):
            if unknown := set(chosen) - set(known):
                raise InputError(f"{min(unknown)!r} is none of {', '.join(known)}")

    @property
    def frames(self) -> int:
        return round(self.seconds * self.rate_hz)

    def condition(self, index: int) -> str:
        return self.weather[index * len(self.weather) // self.frames]

    def fault(self, index: int) -> str:
        stretch = index * (2 * len(self.faults) + 1) // self.frames
        return self.faults[stretch // 2] if stretch % 2 else ""


def write_bag(
    folder: Path, flight: Flight, script: Script, track: Callable[[range], Iterable[int]] = iter
) -> None:
    last: dict[str, np.ndarray] = {}
    with new_bag(folder) as bag:
        for index in track(range(script.frames)):
            time_s = index / script.rate_hz
            frame, now_ns = flight.frame(time_s), START_NS + round(time_s * 1e9)
            faulty, _, kind = script.fault(index).partition("_")
            faults = {camera: kind if camera == faulty else "" for camera in CAMERAS}
            headers = {
                camera: header_at(
                    now_ns + _CLOCK_ERROR_NS * (fault == "clock"), f"{camera}_optical_frame"
                )
                for camera, fault in faults.items()
            }
            truth = detection_array(MESSAGE_TYPES, headers[VISIBLE], frame.truth)
            bag.write(DEFAULT_LABELS, now_ns, truth)
            view = flight.path.camera(time_s, flight.size)
            views = {VISIBLE: view, THERMAL: replace(view, offset_px=flight.thermal_offset_px)}
            pose = true_pose(view, now_ns / 1e9)
            bag.write("/odometry", now_ns, odometry_message(now_ns, pose))
            bag.write("/fix", now_ns, fix_message(now_ns, true_fix(pose)))
            for camera, pixels in _in_weather(frame, script, index, flight.seed).items():
                fault, header = faults[camera], headers[camera]
                if fault == "silent":
                    continue
                if fault == "covered":
                    pixels = _covered(pixels, index)
                last[camera] = last.get(camera, pixels) if fault == "frozen" else pixels
                image = image_message(header, last[camera], script.compressed)
                if fault == "corrupt":
                    image.data = image.data[: len(image.data) // 2]
                logged_ns, suffix = now_ns + _DELAYS_NS[camera], "/compressed" * script.compressed
                info = camera_info_message(header, true_intrinsics(views[camera]))
                bag.write(f"/{camera}/camera_info", logged_ns, info)
                bag.write(f"/{camera}/image_raw{suffix}", logged_ns, image)


def image_message(header: Any, pixels: np.ndarray, compressed: bool) -> Any:
    """`pixels` is 8-bit BGR or 16-bit grey."""
    encoding, codec = ("bgr8", "jpeg") if pixels.ndim == 3 else ("mono16", "png")
    if compressed:
        data = cv2.imencode(f".{codec}", pixels)[1].ravel()
        return MESSAGE_TYPES[COMPRESSED_IMAGE](header, f"{encoding}; {codec} compressed", data)
    height, width = pixels.shape[:2]
    data = np.frombuffer(pixels.tobytes(), np.uint8)
    return MESSAGE_TYPES[IMAGE](header, height, width, encoding, 0, len(data) // height, data)


def _in_weather(
    frame: SimulatedFrame, script: Script, index: int, seed: int
) -> dict[str, np.ndarray]:
    if (condition := script.condition(index)) == CLEAR:
        return {VISIBLE: frame.visible, THERMAL: frame.thermal}
    # One draw serves every frame, or the fog's depth and colour would flicker.
    random = np.random.default_rng([seed, CONDITIONS.index(condition)])
    return {
        VISIBLE: degrade(frame.visible, condition, script.severity, random),
        THERMAL: degrade_thermal(frame.thermal, condition, script.severity, random),
    }


def _covered(pixels: np.ndarray, index: int) -> np.ndarray:
    noise = np.random.default_rng(index).integers(3, size=pixels.shape)
    return (pixels.mean() + noise).astype(pixels.dtype)


def odometry_message(stamp_ns: int, pose: Pose) -> Any:
    """It leaves the velocity at 0."""
    turn, vector, twist, unsure_pose, unsure_twist = (
        MESSAGE_TYPES[f"geometry_msgs/msg/{name}"]
        for name in ("Quaternion", "Vector3", "Twist", "PoseWithCovariance", "TwistWithCovariance")
    )
    placed, still = pose_message(MESSAGE_TYPES, pose.position.tolist()), vector(0.0, 0.0, 0.0)
    placed.orientation = turn(*pose.attitude.as_quat().tolist())
    return MESSAGE_TYPES["nav_msgs/msg/Odometry"](
        header_at(stamp_ns, pose.frame_id),
        BODY,
        unsure_pose(placed, np.zeros(36)),
        unsure_twist(twist(still, still), np.zeros(36)),
    )


def fix_message(stamp_ns: int, fix: Fix) -> Any:
    header, place = header_at(stamp_ns, BODY), (fix.latitude_deg, fix.longitude_deg, fix.altitude_m)
    status = MESSAGE_TYPES["sensor_msgs/msg/NavSatStatus"](status=0, service=1)  # A fix, by GPS.
    return MESSAGE_TYPES["sensor_msgs/msg/NavSatFix"](header, status, *place, np.zeros(9), 0)


def camera_info_message(header: Any, lens: Intrinsics) -> Any:
    matrix = np.reshape(lens.k, (3, 3))
    return MESSAGE_TYPES[CAMERA_INFO](
        header=header,
        height=lens.size[1],
        width=lens.size[0],
        distortion_model=lens.distortion_model,
        d=np.array(lens.distortion),
        k=matrix.ravel(),
        r=np.eye(3).ravel(),
        p=(matrix @ np.eye(3, 4)).ravel(),
        binning_x=0,
        binning_y=0,
        roi=MESSAGE_TYPES["sensor_msgs/msg/RegionOfInterest"](0, 0, 0, 0, False),
    )
