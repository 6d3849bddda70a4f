"""The detector's settings as ROS parameters."""

import difflib
from dataclasses import fields

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.pipeline.settings import RULES, Settings, check


def declare_settings(node: Node) -> None:
    """Declare every parameter. Call it last: a given name that is still undeclared is refused."""
    for setting in fields(Settings):
        descriptor = ParameterDescriptor(
            description=setting.metadata["description"],
            additional_constraints=RULES[setting.name].wording,
            dynamic_typing=True,  # The rules check types, and allow 2 for 2.0 and "auto".
        )
        check(setting.name, node.declare_parameter(setting.name, setting.default, descriptor).value)
    # ROS ignores a misspelt name, and the aircraft would fly with the default.
    for name in node._parameter_overrides:
        if not node.has_parameter(name):
            similar = difflib.get_close_matches(name, RULES, n=1)
            advice = f"did you mean {similar[0]}?" if similar else f"known: {', '.join(RULES)}"
            raise InputError(f"unknown parameter {name}; {advice}")


def read_settings(node: Node) -> Settings:
    return Settings(**{name: node.get_parameter(name).value for name in RULES})
