"""The detector's parameters. One declaration gives each its default, check and description."""

import difflib
from collections.abc import Callable
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.inference.detector import INPUT_SIZES, MOST_DETECTIONS, MOST_THREADS

AUTO = "auto"


class Rule(NamedTuple):
    """The values that a parameter may take, in words and as a test."""

    wording: str
    accepts: Callable[[Any], bool]


def _one_of(*choices: str) -> Rule:
    return Rule(f"one of {', '.join(choices)}", lambda value: value in choices)


def _number(low: float, high: float) -> Rule:
    # People write 2 for 2.0, and a bool is an int to isinstance.
    return Rule(
        f"a number from {low:g} to {high:g}",
        lambda value: type(value) in (int, float) and low <= value <= high,
    )


def _whole(low: int, high: int) -> Rule:
    return Rule(
        f"a whole number from {low} to {high}",
        lambda value: type(value) is int and low <= value <= high,
    )


def _auto_or(rule: Rule) -> Rule:
    return Rule(f"auto or {rule.wording}", lambda value: value == AUTO or rule.accepts(value))


_TEXT = Rule("text", lambda value: isinstance(value, str) and value != "")
_FLAG = Rule("true or false", lambda value: isinstance(value, bool))


def _parameter(default: Any, rule: Rule, description: str) -> Any:
    return field(default=default, metadata={"rule": rule, "description": description})


@dataclass(frozen=True)
class Settings:
    """`Detector` checks the model, back end, device and precision when it loads."""

    model: str = _parameter(AUTO, _TEXT, "A model's name, or the path of a weights file")
    threshold: float | str = _parameter(
        AUTO, _auto_or(_number(0, 1)), "The lowest score to publish; auto is the model's own"
    )
    backend: str = _parameter(AUTO, _TEXT, "torch or openvino; auto is the fastest here")
    device: str = _parameter(AUTO, _TEXT, "cpu, cuda or cuda:N; auto takes a GPU if there is one")
    precision: str = _parameter(AUTO, _TEXT, "f32, f16 or int8; auto is the fastest here")
    input_size: int | str = _parameter(
        AUTO,
        _auto_or(_whole(*INPUT_SIZES)),
        "The longest side that the network sees, in pixels; auto is the model's own",
    )
    tile: bool = _parameter(False, _FLAG, "Cut large frames into tiles instead of shrinking them")
    max_detections: int = _parameter(
        300, _whole(1, MOST_DETECTIONS), "The most vehicles in one message"
    )
    threads: int = _parameter(
        0, _whole(0, MOST_THREADS), "CPU threads for the network; 0 is all of them"
    )
    transport: str = _parameter(
        "raw", _one_of("raw", "compressed"), "Image, or CompressedImage under /compressed"
    )
    reliability: str = _parameter(
        AUTO,
        _one_of(AUTO, "reliable", "best_effort"),
        "The camera subscription's reliability; auto matches the publisher's",
    )
    frame_timeout: float = _parameter(
        2.0, _number(0.05, 3600), "Seconds without a frame or a result that count as an error"
    )
    autostart: bool = _parameter(True, _FLAG, "Configure and activate without a lifecycle manager")

    def detector_options(self) -> dict[str, Any]:
        """The keyword arguments of `Detector`."""
        return {
            "model": self.model,
            "threshold": None if self.threshold == AUTO else float(self.threshold),
            "backend": self.backend,
            "device": self.device,
            "precision": self.precision,
            "input_size": None if self.input_size == AUTO else self.input_size,
            "tile": self.tile,
            "max_detections": self.max_detections,
            "threads": self.threads,
        }


RULES: dict[str, Rule] = {setting.name: setting.metadata["rule"] for setting in fields(Settings)}


def check(name: str, value: Any) -> None:
    if not RULES[name].accepts(value):
        raise InputError(f"parameter {name} must be {RULES[name].wording}, not {value!r}")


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
