"""The nodes' parameter files, read without ROS."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import yaml

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.parameters import rules_of, unknown_parameter
from uav_vehicle_detect.pipeline.settings import Settings
from uav_vehicle_detect.px4.settings import NodeSettings
from uav_vehicle_detect.storage import read_text

ROS_OWN = ("use_sim_time", "qos_overrides", "start_type_description_service")


def load_settings(path: Path | None, overrides: Mapping[str, Any]) -> Settings:
    return Settings(**_values(Settings, "vehicle_detector", path, overrides))


def load_locator_settings(path: Path | None, overrides: Mapping[str, Any]) -> NodeSettings:
    return NodeSettings(**_values(NodeSettings, "vehicle_locator", path, overrides))


def _values(
    settings: type, node: str, path: Path | None, overrides: Mapping[str, Any]
) -> dict[str, Any]:
    """An override of None leaves the file's value."""
    values, rules = _read(path, node) if path else {}, rules_of(settings)
    values |= {name: value for name, value in overrides.items() if value is not None}
    for name, value in values.items():
        if name not in rules:
            raise unknown_parameter(name, rules)
        rules[name].check(name, value)
    return values


def _read(path: Path, node_name: str) -> dict[str, Any]:
    try:
        sections = [
            (node, section)
            for node, section in _sections(yaml.safe_load(read_text(path)), "")
            if node.rpartition("/")[2] in ("**", "*", node_name)
        ]
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {error}") from error
    if not sections:
        raise InputError(f"{path} has no ros__parameters for /** or {node_name}")
    if len(named := {node for node, _ in sections if not node.endswith("*")}) > 1:
        raise InputError(f"{path} sets up several such nodes: {', '.join(sorted(named))}")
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
        elif isinstance(branch, dict):
            yield node, branch
