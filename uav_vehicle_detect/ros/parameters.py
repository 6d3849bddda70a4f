"""A node's settings as ROS parameters."""

from dataclasses import fields
from typing import Any, TypeVar

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from uav_vehicle_detect.parameters import rules_of, unknown_parameter

Settings = TypeVar("Settings")


def declare_settings(node: Node, kind: Any, read_only: bool = False) -> None:
    """Declare every parameter. Call it last: a given name that is still undeclared is refused."""
    rules = rules_of(kind)
    for setting in fields(kind):
        descriptor = ParameterDescriptor(
            description=setting.metadata["description"],
            additional_constraints=rules[setting.name].wording,
            dynamic_typing=True,  # The rules check types, and allow 2 for 2.0 and "auto".
            read_only=read_only,
        )
        value = node.declare_parameter(setting.name, setting.default, descriptor).value
        rules[setting.name].check(setting.name, value)
    # ROS ignores a misspelt name, and the aircraft would fly with the default.
    for name in node._parameter_overrides:
        if not node.has_parameter(name):
            raise unknown_parameter(name, rules)


def read_settings(node: Node, kind: type[Settings]) -> Settings:
    return kind(**{name: node.get_parameter(name).value for name in rules_of(kind)})
