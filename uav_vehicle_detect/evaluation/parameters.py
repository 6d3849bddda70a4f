"""The node's parameter file, read without ROS."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.parameters import unknown_parameter
from uav_vehicle_detect.pipeline.settings import RULES, Settings
from uav_vehicle_detect.storage import read_text

NODE_NAMES = ("**", "*", "vehicle_detector")
ROS_OWN = ("use_sim_time", "qos_overrides", "start_type_description_service")


def load_settings(path: Path | None, overrides: Mapping[str, Any]) -> Settings:
    """An override of None leaves the file's value."""
    values = _read(path) if path else {}
    values |= {name: value for name, value in overrides.items() if value is not None}
    for name, value in values.items():
        if name not in RULES:
            raise unknown_parameter(name, RULES)
        RULES[name].check(name, value)
    return Settings(**values)


def _read(path: Path) -> dict[str, Any]:
    try:
        sections = list(_sections(yaml.safe_load(read_text(path)), ""))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {error}") from error
    if not sections:
        raise InputError(f"{path} has no ros__parameters for /** or vehicle_detector")
    if len(named := {node for node, _ in sections if not node.endswith("*")}) > 1:
        raise InputError(f"{path} sets up several detectors: {', '.join(sorted(named))}")
    return {
        str(name): value
        for _, section in sections
        for name, value in section.items()
        if not str(name).startswith(ROS_OWN)
    }


def _sections(tree: Any, node: str) -> Iterator[tuple[str, dict[Any, Any]]]:
    for key, branch in tree.items() if isinstance(tree, dict) else ():
        if key != "ros__parameters":
            yield from _sections(branch, f"{node}/{str(key).strip('/')}")
        elif node.rpartition("/")[2] in NODE_NAMES and isinstance(branch, dict):
            yield node, branch
