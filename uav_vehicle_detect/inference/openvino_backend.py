"""The network on OpenVINO, on a CPU."""

import importlib
import sys
from types import ModuleType
from typing import Any

import numpy as np

from uav_vehicle_detect.inference.cache import cached_onnx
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


class OpenVinoBackend:
    name = "openvino"
    device = "cpu"

    def __init__(self, weights: Weights, precision: str, threads: int = 0) -> None:
        self.precision, self._threads = precision, threads
        self._model = import_openvino().Core().read_model(cached_onnx(weights, precision))
        self._requests: dict[tuple[int, ...] | None, Any] = {}

    def __call__(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        outputs = self._request(image.shape).infer([image[None]], share_inputs=True)
        return outputs[0][0], outputs[1][0]

    def _request(self, shape: tuple[int, ...]) -> Any:
        key = shape if shape in self._requests or len(self._requests) < FIXED_SIZES else None
        if key not in self._requests:
            model = self._model.clone()
            if key:
                model.reshape([1, *key])
            self._requests[key] = compiled(model, self._threads).create_infer_request()
        return self._requests[key]
