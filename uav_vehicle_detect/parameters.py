"""One declaration of a parameter, in a dataclass, gives its default, check and description."""

import difflib
import re
from collections.abc import Callable, Collection
from dataclasses import field, fields
from typing import Any, NamedTuple

from uav_vehicle_detect.errors import InputError

AUTO = "auto"


class Rule(NamedTuple):
    """The values that a parameter may take, in words and as a test."""

    wording: str
    accepts: Callable[[Any], bool]

    def check(self, name: str, value: Any) -> None:
        if not self.accepts(value):
            raise InputError(f"parameter {name} must be {self.wording}, not {value!r}")


def one_of(*choices: str) -> Rule:
    return Rule(f"one of {', '.join(choices)}", lambda value: value in choices)


def number(low: float, high: float) -> Rule:
    # People write 2 for 2.0, and a bool is an int to isinstance.
    return Rule(
        f"a number from {low:g} to {high:g}",
        lambda value: type(value) in (int, float) and low <= value <= high,
    )


def whole(low: int, high: int) -> Rule:
    return Rule(
        f"a whole number from {low} to {high}",
        lambda value: type(value) is int and low <= value <= high,
    )


def matching(wording: str, pattern: str) -> Rule:
    return Rule(
        wording, lambda value: isinstance(value, str) and bool(re.fullmatch(pattern, value))
    )


def auto_or(rule: Rule) -> Rule:
    return Rule(f"auto or {rule.wording}", lambda value: value == AUTO or rule.accepts(value))


PATH = Rule("a path, or empty", lambda value: isinstance(value, str))
TEXT = Rule("text", lambda value: isinstance(value, str) and value != "")
FLAG = Rule("true or false", lambda value: isinstance(value, bool))


def parameter(default: Any, rule: Rule, description: str) -> Any:
    return field(default=default, metadata={"rule": rule, "description": description})


def rules_of(settings: Any) -> dict[str, Rule]:
    return {setting.name: setting.metadata["rule"] for setting in fields(settings)}


def unknown_parameter(name: str, known: Collection[str]) -> InputError:
    similar = difflib.get_close_matches(name, known, n=1)
    advice = f"did you mean {similar[0]}?" if similar else f"known: {', '.join(known)}"
    return InputError(f"unknown parameter {name}; {advice}")
