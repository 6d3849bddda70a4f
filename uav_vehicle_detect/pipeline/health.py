"""Whether the detector is seeing. WARN means degraded, and ERROR means blind."""

from collections.abc import Mapping
from enum import IntEnum
from typing import NamedTuple

from uav_vehicle_detect.pipeline.frames import Result, cameras_of
from uav_vehicle_detect.pipeline.settings import AUTO, Settings
from uav_vehicle_detect.pipeline.status import CameraStatus, Status

DETECTOR = "detector"
NO_FRAMES = ("absent", "waiting", "silent")
_SIGHTS = {
    "dark": "is dark, at a mean grey of {0.brightness:.0f}",
    "glaring": "is {0.glare:.0%} saturated",
    "covered": "shows nothing: it is covered or shuttered, or the scene is featureless",
    "blurred": "is blurred, at a sharpness of {0.sharpness:.2f}",
    "low_contrast": "is low in contrast, at {0.contrast:.0f} grey levels",
}


class Level(IntEnum):
    """The levels of diagnostic_msgs/DiagnosticStatus."""

    OK = 0
    WARN = 1
    ERROR = 2


class Health(NamedTuple):
    level: Level
    state: str  # A fixed word for programs, so that a change can be noticed.
    message: str


def judge(status: Status, settings: Settings, sources: Mapping[str, str]) -> dict[str, Health]:
    """The detector's health, then each camera's. `sources` says where each one's frames are due."""
    cameras = {name: _camera(name, status, settings, sources[name]) for name in status.cameras}
    detector = _detector(status, settings, cameras)
    # A flight stack that acts on the worst level must not abort over a camera it can do without.
    worst = max(detector.level, Level.WARN)
    return {DETECTOR: detector} | {
        name: health._replace(level=min(health.level, worst)) for name, health in cameras.items()
    }


def _camera(name: str, status: Status, settings: Settings, source: str) -> Health:
    camera = status.cameras[name]
    silence_s = camera.account.since_input_s
    if silence_s is None and camera.is_missing and settings.cameras == AUTO:
        return Health(Level.OK, "absent", f"not in use, as no frame has come on {source}")
    if silence_s is None or silence_s > status.active_s:
        level = Level.WARN if status.active_s <= settings.frame_timeout else Level.ERROR
        return Health(level, "waiting", f"waiting for frames on {source}")
    is_lost = camera.is_missing or silence_s > settings.frame_timeout
    if is_lost or camera.is_overdue:
        return Health(
            Level.ERROR if is_lost else Level.WARN,
            "silent",
            f"no frame for {silence_s:.1f} s on {source}",
        )
    return _live_camera(name, camera)


def _live_camera(name: str, camera: CameraStatus) -> Health:
    account, sight = camera.account, camera.sight
    faults = []
    if account.recently_bad:  # First, as it says more than that the bad frame is repeated.
        message = f"skipping bad {name} frames: {account.last_fault}"
        level = Level.ERROR if camera.is_frozen else Level.WARN
        faults.append(Health(level, "bad_frames", message))
    if camera.is_frozen:
        faults.append(Health(Level.ERROR, "frozen", f"the {name} camera repeats one frame"))
    if sight and sight.fault:
        message = f"the {name} picture {_SIGHTS[sight.fault].format(sight.view)}"
        faults.append(Health(Level.ERROR if sight.is_blind else Level.WARN, sight.fault, message))
    if account.recently_lost:
        advice = "for large frames, give the camera's driver config/fastdds.xml"
        faults.append(Health(Level.WARN, "losing_frames", f"DDS is losing {name} frames; {advice}"))
    fine = Health(Level.OK, "seeing", f"frames arrive at {account.input_hz:.1f} Hz")
    return max(faults, key=lambda health: health.level, default=fine)


def _detector(status: Status, settings: Settings, cameras: Mapping[str, Health]) -> Health:
    present = [health for health in cameras.values() if health.state != "absent"]
    if all(health.state in NO_FRAMES for health in present):
        state = "silent" if any(health.state == "silent" for health in present) else "waiting"
        return Health(min(health.level for health in present), state, _joined(*present))
    if status.unanswered_s > settings.frame_timeout:
        message = f"frames arrive, but no result for {status.unanswered_s:.1f} s"
        hint = "" if status.is_warm else "; the network may still be compiling"
        return Health(Level.ERROR, "stalled", message + hint)
    if status.latest is None:
        if bad := [health for health in present if health.state == "bad_frames"]:
            return Health(Level.ERROR, "bad_frames", _joined(*bad))
        return Health(Level.WARN, "starting", "frames arrive; the first result is not ready yet")
    return _detecting(status, status.latest, settings, cameras)


def _detecting(
    status: Status, latest: Result, settings: Settings, cameras: Mapping[str, Health]
) -> Health:
    used = [cameras[name] for name in cameras_of(latest.mode)]
    faults = []
    # A camera that has only just gone silent is about to be replaced by the other.
    handing_over = all(health.state == "silent" for health in used)
    if all(health.level is Level.ERROR for health in used) and not handing_over:
        faults.append(Health(Level.ERROR, "blind", f"cannot see: {_joined(*used)}"))
    condition, recall = latest.weather.condition, status.expected_recall
    if recall is not None and recall < max(settings.degraded_recall, settings.blind_recall):
        level = Level.ERROR if recall < settings.blind_recall else Level.WARN
        faults.append(
            Health(level, "low_recall", f"expecting a recall of {recall:.2f} in {condition}")
        )
    by_choice = len(cameras) == 1 or any(health.state == "absent" for health in cameras.values())
    if latest.cause and not by_choice:
        message = f"{latest.mode.value} alone: {latest.cause.message}"
        faults.append(Health(Level.WARN, "one_camera", message))
    if condition in settings.severe_weather.split():
        faults.append(Health(Level.WARN, "severe_weather", f"the weather is {condition}"))
    faults += [health._replace(level=Level.WARN) for health in cameras.values() if health.level]
    if status.recently_jumped:
        faults.append(Health(Level.WARN, "time_jump", "stamps jumped back, so pairing began anew"))
    if not faults:
        rate = f" at {status.output_hz:.1f} Hz" if status.output_hz else ""
        return Health(Level.OK, "detecting", f"detecting ({latest.mode.value}){rate}")
    worst = max(faults, key=lambda health: health.level)
    return worst if worst.level is Level.ERROR else worst._replace(message=_joined(*faults))


def _joined(*healths: Health) -> str:
    return "; ".join(health.message for health in healths)
