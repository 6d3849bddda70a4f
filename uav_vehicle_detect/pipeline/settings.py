"""The detector's parameters. One declaration gives each its default, check and description."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.inference.model import INPUT_SIZES, MOST_DETECTIONS, MOST_THREADS
from uav_vehicle_detect.pipeline.frames import CAMERAS
from uav_vehicle_detect.weather.conditions import CONDITIONS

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


_GREY_LEVEL, _SHARE = _number(0, 255), _number(0, 1)
_PATH = Rule("a path, or empty", lambda value: isinstance(value, str))
_CONDITIONS = Rule(
    f"any of {' '.join(CONDITIONS)}, with spaces between",
    lambda value: isinstance(value, str) and set(value.split()) <= set(CONDITIONS),
)
_TEXT = Rule("text", lambda value: isinstance(value, str) and value != "")
_FLAG = Rule("true or false", lambda value: isinstance(value, bool))


def _parameter(default: Any, rule: Rule, description: str) -> Any:
    return field(default=default, metadata={"rule": rule, "description": description})


@dataclass(frozen=True)
class Settings:
    """`Detector` checks the model, back end, device and precision when it loads."""

    model: str = _parameter(AUTO, _TEXT, "A model's name, or the path of a weights file")
    threshold: float | str = _parameter(
        AUTO, _auto_or(_SHARE), "The lowest score to publish; auto is the model's own"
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

    cameras: str = _parameter(
        AUTO,
        _one_of(AUTO, "both", "visible", "thermal"),
        "The cameras to use; auto takes whichever send frames, and both warns of a missing one",
    )
    transport: str = _parameter(
        "raw", _one_of("raw", "compressed"), "Image, or CompressedImage under /compressed"
    )
    reliability: str = _parameter(
        AUTO,
        _one_of(AUTO, "reliable", "best_effort"),
        "The camera subscriptions' reliability; auto matches each publisher's",
    )
    frame_timeout: float = _parameter(
        2.0, _number(0.05, 3600), "Seconds without a frame or a result that count as an error"
    )
    black_hot: bool = _parameter(False, _FLAG, "The thermal camera shows warm things dark")
    rig_file: str = _parameter("", _PATH, "The cameras' registration, from `uav-detect register`")
    check_alignment: bool = _parameter(True, _FLAG, "Fuse only while the frames seem to line up")

    pairing: str = _parameter(
        "builtin", _one_of("builtin", "message_filters"), "What matches the two cameras' stamps"
    )
    pair_by: str = _parameter(
        "stamp", _one_of("stamp", "arrival"), "arrival is for drivers whose stamps are of no use"
    )
    pair_tolerance: float | str = _parameter(
        AUTO,
        _auto_or(_number(0.0001, 10)),
        "Seconds by which a pair's stamps may differ; auto follows the faster camera's rate",
    )
    time_offset: float | str = _parameter(
        AUTO,
        _auto_or(_number(-4e9, 4e9)),
        "Seconds added to thermal stamps to give the visible camera's clock; auto is the rig's",
    )
    pair_timeout: float = _parameter(
        0.25, _number(0.01, 60), "Seconds without a pair before going on with one camera"
    )

    frozen_after: float = _parameter(
        0.2, _number(0, 3600), "Seconds of identical frames that count as frozen; 0 is never"
    )
    dark_below: float = _parameter(40.0, _GREY_LEVEL, "Visible brightness that is degraded")
    black_below: float = _parameter(4.0, _GREY_LEVEL, "Visible brightness that is blind")
    glaring_above: float = _parameter(0.3, _SHARE, "The saturated share that is degraded")
    dazzled_above: float = _parameter(0.8, _SHARE, "The saturated share that is blind")
    low_contrast_below: float = _parameter(60.0, _GREY_LEVEL, "Contrast that is degraded")
    blurred_below: float = _parameter(0.6, _SHARE, "Sharpness that is degraded")
    covered_below: float = _parameter(2.0, _GREY_LEVEL, "Detail that is blind")
    degraded_recall: float = _parameter(0.4, _SHARE, "Expected recall under this is degraded")
    blind_recall: float = _parameter(0.1, _SHARE, "Expected recall under this is blind")
    severe_weather: str = _parameter(
        "heavy_rain snow sleet dense_fog", _CONDITIONS, "Conditions that are always degraded"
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

    def cameras_for(self, taken: Sequence[str]) -> tuple[str, ...]:
        """The cameras to use with a model that takes these."""
        choices = {AUTO: tuple(taken), "both": CAMERAS}
        wanted = choices.get(self.cameras, (self.cameras,))
        if not set(wanted) <= set(taken):
            raise InputError(
                f"cameras is {self.cameras}, but the model takes no thermal frames: "
                "set model to auto, or cameras to visible"
            )
        return wanted


RULES: dict[str, Rule] = {setting.name: setting.metadata["rule"] for setting in fields(Settings)}


def check(name: str, value: Any) -> None:
    if not RULES[name].accepts(value):
        raise InputError(f"parameter {name} must be {RULES[name].wording}, not {value!r}")
