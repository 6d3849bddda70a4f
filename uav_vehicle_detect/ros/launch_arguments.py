"""The logic of the launch files, which runs without `launch`."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from uav_vehicle_detect.errors import InputError

_FROM_FILE = "empty takes the parameter file's"
# Each argument's default and description. The default of params_file is known only at launch.
_SHARED = {
    "transport": ("", f"raw or compressed; {_FROM_FILE}, which is raw"),
    "model": ("", f"A model's name or a weights file; {_FROM_FILE}"),
    "namespace": ("", "The namespace of the node and its topics"),
    "use_sim_time": ("", f"true to follow /clock; {_FROM_FILE}"),
}
_TWO_CAMERAS = {
    "rig_file": ("", f"The result of `uav-detect register`; {_FROM_FILE}"),
    "pairing": ("message_filters", "What matches stamps: message_filters or builtin"),
    "locate": ("false", "Must be false: this release has no locator"),
}


def declared_arguments(cameras: Sequence[str]) -> dict[str, tuple[str, str]]:
    topics = {
        f"{camera}_topic": (f"{camera}/image_raw", f"The {camera} images, without /compressed")
        for camera in cameras
    }
    return topics | _SHARED | (_TWO_CAMERAS if len(cameras) > 1 else {})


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
    # launch_ros only warns about a missing file, and the aircraft would fly with the defaults.
    params_file = Path(arguments["params_file"]).expanduser()
    if not params_file.is_file():
        raise InputError(f"params_file {params_file} does not exist")
    if arguments.get("locate") and _flag(arguments, "locate"):
        raise InputError("locate is true, but this release has no locator")

    overrides: dict[str, str | bool] = {"cameras": "both" if len(cameras) > 1 else cameras[0]}
    for name in ("model", "transport", "rig_file", "pairing"):
        if arguments.get(name):
            overrides[name] = arguments[name]
    if arguments["use_sim_time"]:
        overrides["use_sim_time"] = _flag(arguments, "use_sim_time")
    return [str(params_file), overrides]


def _flag(arguments: Mapping[str, str], name: str) -> bool:
    if (value := arguments[name].lower()) not in ("true", "false"):
        raise InputError(f"{name} must be true or false, not {value!r}")
    return value == "true"
