"""The detector's parameters."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from uav_vehicle_detect.cameras.rig import Rig, Size
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.inference.model import INPUT_SIZES, MOST_DETECTIONS, MOST_THREADS
from uav_vehicle_detect.parameters import (
    AUTO,
    FLAG,
    PATH,
    TEXT,
    Rule,
    auto_or,
    matching,
    number,
    one_of,
    parameter,
    rules_of,
    whole,
)
from uav_vehicle_detect.pipeline.frames import CAMERAS, THERMAL, VISIBLE
from uav_vehicle_detect.weather.conditions import CONDITIONS

USUAL_SIZE = "640x512"
_SIZE = matching("auto, none or a size such as 1920x1080", r"auto|none|[1-9]\d{1,3}x[1-9]\d{1,3}")
_GREY_LEVEL, _SHARE = number(0, 255), number(0, 1)
_CONDITIONS = Rule(
    f"any of {' '.join(CONDITIONS)}, with spaces between",
    lambda value: isinstance(value, str) and set(value.split()) <= set(CONDITIONS),
)


@dataclass(frozen=True)
class Settings:
    """`Detector` checks the model, back end, device and precision when it loads."""

    model: str = parameter(AUTO, TEXT, "A model's name, or the path of a weights file")
    threshold: float | str = parameter(
        AUTO, auto_or(_SHARE), "The lowest score to publish; auto is the model's own"
    )
    track_threshold: float | str = parameter(
        AUTO, auto_or(_SHARE), "The lowest score that gets an id; auto is the model's own threshold"
    )
    backend: str = parameter(AUTO, TEXT, "torch or openvino; auto is the fastest here")
    device: str = parameter(AUTO, TEXT, "cpu, cuda or cuda:N; auto takes a GPU if there is one")
    precision: str = parameter(AUTO, TEXT, "f32, f16 or int8; auto is the fastest here")
    input_size: int | str = parameter(
        AUTO,
        auto_or(whole(*INPUT_SIZES)),
        "The longest side that the network sees, in pixels; auto is the model's own",
    )
    tile: bool = parameter(False, FLAG, "Cut large frames into tiles instead of shrinking them")
    frame_size: str = parameter(
        AUTO, _SIZE, f"The size to compile for at start-up; auto is the rig file's, or {USUAL_SIZE}"
    )
    max_detections: int = parameter(
        300, whole(1, MOST_DETECTIONS), "The most vehicles in one message"
    )
    threads: int = parameter(
        0, whole(0, MOST_THREADS), "CPU threads for the network; 0 is all of them"
    )

    cameras: str = parameter(
        AUTO,
        one_of(AUTO, "both", "visible", "thermal"),
        "The cameras to use; auto takes whichever send frames, and both warns of a missing one",
    )
    transport: str = parameter(
        "raw", one_of("raw", "compressed"), "Image, or CompressedImage under /compressed"
    )
    reliability: str = parameter(
        AUTO,
        one_of(AUTO, "reliable", "best_effort"),
        "The camera subscriptions' reliability; auto matches each publisher's",
    )
    frame_timeout: float = parameter(
        2.0, number(0.05, 3600), "Seconds without a frame or a result that count as an error"
    )
    black_hot: bool = parameter(False, FLAG, "The thermal camera shows warm things dark")
    rig_file: str = parameter("", PATH, "The cameras' registration, from `uav-detect register`")
    check_alignment: bool = parameter(True, FLAG, "Fuse only while the frames seem to line up")

    pairing: str = parameter(
        "builtin", one_of("builtin", "message_filters"), "What matches the two cameras' stamps"
    )
    pair_by: str = parameter(
        "stamp", one_of("stamp", "arrival"), "arrival is for drivers whose stamps are of no use"
    )
    pair_tolerance: float | str = parameter(
        AUTO,
        auto_or(number(0.0001, 10)),
        "Seconds by which a pair's stamps may differ; auto follows the faster camera's rate",
    )
    time_offset: float | str = parameter(
        AUTO,
        auto_or(number(-4e9, 4e9)),
        "Seconds added to thermal stamps to give the visible camera's clock; auto is the rig's",
    )
    pair_timeout: float = parameter(
        0.25, number(0.01, 60), "Seconds without a pair before going on with one camera"
    )

    frozen_after: float = parameter(
        0.2, number(0, 3600), "Seconds of identical frames that count as frozen; 0 is never"
    )
    dark_below: float = parameter(40.0, _GREY_LEVEL, "Visible brightness that is degraded")
    black_below: float = parameter(4.0, _GREY_LEVEL, "Visible brightness that is blind")
    glaring_above: float = parameter(0.3, _SHARE, "The saturated share that is degraded")
    dazzled_above: float = parameter(0.8, _SHARE, "The saturated share that is blind")
    low_contrast_below: float = parameter(60.0, _GREY_LEVEL, "Contrast that is degraded")
    blurred_below: float = parameter(0.6, _SHARE, "Sharpness that is degraded")
    covered_below: float = parameter(2.0, _GREY_LEVEL, "Detail that is blind")
    degraded_recall: float = parameter(0.4, _SHARE, "Expected recall under this is degraded")
    blind_recall: float = parameter(0.1, _SHARE, "Expected recall under this is blind")
    severe_weather: str = parameter(
        "heavy_rain snow sleet dense_fog", _CONDITIONS, "Conditions that are always degraded"
    )

    autostart: bool = parameter(True, FLAG, "Configure and activate without a lifecycle manager")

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

    def expected_sizes(self, rig: Rig) -> dict[str, Size]:
        """By camera."""
        if self.frame_size == "none":
            return {}
        if self.frame_size == AUTO and (known := rig.registration):
            return {VISIBLE: known.visible_size, THERMAL: known.thermal_size}
        width, height = self.frame_size.replace(AUTO, USUAL_SIZE).split("x")
        return dict.fromkeys(CAMERAS, (int(width), int(height)))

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


RULES = rules_of(Settings)
