"""The logic of the launch files, which runs without `launch`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from uav_vehicle_detect.errors import InputError

_FROM_FILE = "empty takes the parameter file's"
_FROM_LOCATOR_FILE = "empty takes locator_params_file's"
# Each argument's default and description. The parameter files' defaults are known only at launch.
_SHARED = {
    "transport": ("", f"raw or compressed; {_FROM_FILE}, which is raw"),
    "model": ("", f"A model's name or a weights file; {_FROM_FILE}"),
    "rig_file": ("", f"The cameras' registration and mount; {_FROM_FILE}"),
    "namespace": ("", "The namespace of the node and its topics"),
    "use_sim_time": ("", f"true to follow /clock; {_FROM_FILE}"),
}
_TWO_CAMERAS = {
    "pairing": ("message_filters", "What matches stamps: message_filters or builtin"),
}
_LOCATOR = {
    "locate": ("false", "true to start the locator too"),
    "mount": ("", f"nadir, fixed or gimbal; {_FROM_LOCATOR_FILE}, and then the rig file's"),
    "pose_source": ("", f"odometry, px4 or mavlink; {_FROM_LOCATOR_FILE}"),
    "mavlink_url": ("", f"Such as udpin:127.0.0.1:14540; {_FROM_LOCATOR_FILE}"),
    "odometry_topic": ("odometry", "The aircraft's nav_msgs/Odometry"),
    "fix_topic": ("fix", "Its sensor_msgs/NavSatFix"),
}


def declared_arguments(cameras: Sequence[str]) -> dict[str, tuple[str, str]]:
    topics = {
        f"{camera}_topic": (f"{camera}/image_raw", f"The {camera} images, without /compressed")
        for camera in cameras
    }
    return topics | _SHARED | (_TWO_CAMERAS if len(cameras) > 1 else {}) | _LOCATOR


def remappings(arguments: Mapping[str, str], cameras: Sequence[str]) -> list[tuple[str, str]]:
    """Each camera's images, and its camera_info beside them, where drivers put it."""
    rules = []
    for camera in cameras:
        topic = arguments[f"{camera}_topic"].removesuffix("/compressed")
        folder, slash, _ = topic.rpartition("/")
        rules.append((f"{camera}/image_raw", topic))
        rules.append((f"{camera}/camera_info", f"{folder}{slash}camera_info"))
    if len({topic for name, topic in rules if name.endswith("image_raw")}) < len(cameras):
        raise InputError(f"visible_topic and thermal_topic are both {rules[0][1]}")
    # One topic for both cameras' calibrations would mix them up.
    is_shared = len({topic for _, topic in rules}) < len(rules)
    return rules[::2] if is_shared else rules


def parameter_sources(
    arguments: Mapping[str, str], cameras: Sequence[str]
) -> list[str | dict[str, str | bool]]:
    """The parameter file, then the arguments that override it. An empty argument does not."""
    overrides = _overrides(arguments, "model", "transport", "rig_file", "pairing")
    chosen = {"cameras": "both" if len(cameras) > 1 else cameras[0]}
    return [_existing(arguments, "params_file"), {**chosen, **overrides}]


def locator_sources(
    arguments: Mapping[str, str], simulated: bool = False
) -> list[str | dict[str, str | bool]] | None:
    """Likewise for the locator, or None if it is not to run."""
    if not _flag(arguments, "locate"):
        return None
    overrides = _overrides(arguments, "rig_file", "mount", "pose_source", "mavlink_url")
    known = {"mount": "nadir"} if simulated else {}
    return [_existing(arguments, "locator_params_file"), {**known, **overrides}]


def pose_remappings(arguments: Mapping[str, str]) -> list[tuple[str, str]]:
    return [(name, arguments[f"{name}_topic"]) for name in ("odometry", "fix")]


def _existing(arguments: Mapping[str, str], name: str) -> str:
    # launch_ros only warns about a missing file, and the aircraft would fly with the defaults.
    if not (path := Path(arguments[name]).expanduser()).is_file():
        raise InputError(f"{name} {path} does not exist")
    return str(path)


def _overrides(arguments: Mapping[str, str], *names: str) -> dict[str, str | bool]:
    overrides: dict[str, str | bool] = {n: arguments[n] for n in names if arguments.get(n)}
    if arguments["use_sim_time"]:
        overrides["use_sim_time"] = _flag(arguments, "use_sim_time")
    return overrides


def _flag(arguments: Mapping[str, str], name: str) -> bool:
    if (value := arguments[name].lower()) not in ("true", "false"):
        raise InputError(f"{name} must be true or false, not {value!r}")
    return value == "true"
