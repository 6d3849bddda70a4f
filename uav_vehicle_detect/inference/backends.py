"""Choosing what runs the network. A back end's library is imported only if it is chosen."""

import importlib.util
from typing import Protocol

import numpy as np

from uav_vehicle_detect.detections import Mode
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.inference.devices import cpu_flags, resolve_device
from uav_vehicle_detect.models.inputs import Inputs
from uav_vehicle_detect.models.weights import Weights

PRECISIONS = {"torch": ("f32", "f16"), "openvino": ("f32", "int8")}


class Backend(Protocol):
    name: str
    device: str
    precision: str

    def warm_up(self, mode: Mode, size: tuple[int, int] | None) -> None:
        """Do now what the first frame of this mode, and of this padded size, would wait for."""

    def __call__(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        """The candidates' corners (K, 4) and scores (K, classes). Threads may call at once."""


def open_backend(weights: Weights, name: str, device: str, precision: str, threads: int) -> Backend:
    """Each setting that is `auto` becomes the fastest that agrees with the others."""
    if name not in ("auto", *PRECISIONS):
        raise InputError(f"backend must be auto, {' or '.join(PRECISIONS)}, not {name!r}")
    if precision not in ("auto", "f32", "f16", "int8"):
        raise InputError(f"precision must be auto, f32, f16 or int8, not {precision!r}")
    cpu_only = name == "openvino" or precision == "int8"
    device = resolve_device("cpu" if cpu_only and device == "auto" else device)
    has_openvino = importlib.util.find_spec("openvino") is not None
    if name == "auto":
        suits_openvino = device == "cpu" and has_openvino and precision != "f16"
        name = "openvino" if suits_openvino or cpu_only else "torch"
    if precision not in ("auto", *PRECISIONS[name]):
        raise InputError(f"backend {name} runs in {' or '.join(PRECISIONS[name])}, not {precision}")

    if name == "torch":
        from uav_vehicle_detect.inference.torch_backend import TorchBackend

        if precision == "auto":
            precision = "f32" if device == "cpu" else "f16"
        return TorchBackend(weights, device, precision, threads)

    if device != "cpu":
        raise InputError(f"backend openvino and precision int8 run on the cpu, not on {device}")
    if not has_openvino:
        raise InputError("backend openvino and precision int8 need `pip install openvino`")
    from uav_vehicle_detect.inference.openvino_backend import OpenVinoBackend

    if precision == "auto":
        precision = "int8" if weights.description.int8_ranges and "avx2" in cpu_flags() else "f32"
    return OpenVinoBackend(weights, precision, threads)
