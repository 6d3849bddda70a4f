"""The network on OpenVINO, on a CPU."""

import functools
import importlib
import sys
import threading
from types import ModuleType
from typing import Any

import numpy as np

from uav_vehicle_detect.detections import Mode
from uav_vehicle_detect.inference.cache import cached_onnx
from uav_vehicle_detect.models.inputs import Inputs, blank_inputs
from uav_vehicle_detect.models.weights import Weights

# A camera gets a model compiled for its own size. Past this many sizes, as in a mixed folder,
# the rest share a slower one that takes any size, so that time and memory stay bounded.
FIXED_SIZES = 4


def import_openvino() -> ModuleType:
    """Importing OpenVINO sends a usage event unless its telemetry package fails to import."""
    sys.modules.setdefault("openvino_telemetry", None)  # type: ignore[arg-type]
    return importlib.import_module("openvino")


def compiled(model: Any, threads: int = 0) -> Any:
    settings = {
        "PERFORMANCE_HINT": "LATENCY",
        # Left alone, it computes in bf16 where it can, which moves boxes by whole pixels.
        "INFERENCE_PRECISION_HINT": "f32",
        "INFERENCE_NUM_THREADS": threads,
        # The cores are shared with camera drivers and the flight stack.
        "ENABLE_CPU_PINNING": False,
    }
    return import_openvino().Core().compile_model(model, "CPU", settings)


class ModeGraph:
    """One camera mode's graph, compiled for the sizes that it has met."""

    def __init__(self, weights: Weights, mode: Mode, precision: str, threads: int) -> None:
        self._convert = functools.partial(cached_onnx, weights, mode, precision)
        self._threads = threads
        self._requests: dict[tuple[int, ...] | None, Any] = {}
        self._compiling, self._running = threading.RLock(), threading.Lock()
        self._model: Any = None

    def model(self) -> Any:
        with self._compiling:
            if self._model is None:
                self._model = import_openvino().Core().read_model(self._convert())
            return self._model

    def __call__(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        shape = next(iter(inputs.values())).shape
        request = self._requests.get(shape) or self._compile(shape, inputs)
        with self._running:
            outputs = request.infer(inputs, share_inputs=True)
        return outputs[0][0], outputs[1][0]

    def _compile(self, shape: tuple[int, ...], inputs: Inputs) -> Any:
        with self._compiling:
            key = shape if shape in self._requests or len(self._requests) < FIXED_SIZES else None
            if key not in self._requests:
                if key:
                    model = self.model().clone()
                    model.reshape({name: list(array.shape) for name, array in inputs.items()})
                else:
                    model = import_openvino().Core().read_model(self._convert(stays_free=True))
                self._requests[key] = compiled(model, self._threads).create_infer_request()
            return self._requests[key]


class OpenVinoBackend:
    name = "openvino"
    device = "cpu"

    def __init__(self, weights: Weights, precision: str, threads: int = 0) -> None:
        self.precision = precision
        self._graphs = {mode: ModeGraph(weights, mode, precision, threads) for mode in Mode}

    def warm_up(self, mode: Mode, size: tuple[int, int] | None) -> None:
        self._graphs[mode].model()
        if size:
            self(blank_inputs(mode, size))

    def __call__(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        return self._graphs[Mode.of(inputs.get("visible"), inputs.get("thermal"))](inputs)
