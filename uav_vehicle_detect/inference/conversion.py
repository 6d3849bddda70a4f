"""Weights to an ONNX graph, which the exports and the OpenVINO back end share."""

import io
import threading
import warnings

import torch
from torch.onnx.utils import export as export_by_tracing

from uav_vehicle_detect.detections import Mode
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.inference.quantisation import quantised
from uav_vehicle_detect.models.inputs import blank_inputs
from uav_vehicle_detect.models.networks import trained_network
from uav_vehicle_detect.models.weights import Weights

OPSET = 17
TRACED_SIZE = (96, 64)
OUTPUTS = ["corners", "scores"]
FREE_AXES = {
    "visible": {1: "height", 2: "width"},
    "thermal": {1: "height", 2: "width"},
    "coverage": {2: "rows", 3: "columns"},
    "corners": {1: "candidates"},
    "scores": {1: "candidates"},
}

# torch's exporter keeps its state in globals.
_exporting = threading.Lock()


class NamedInputs(torch.nn.Module):
    """The exporter passes inputs by position, and a camera mode needs them by name."""

    def __init__(self, network: torch.nn.Module, names: list[str]) -> None:
        super().__init__()
        self.network, self.names = network, names

    def forward(self, *inputs: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        return self.network(**dict(zip(self.names, inputs, strict=True)))


def to_onnx(
    weights: Weights,
    mode: Mode,
    precision: str,
    size: tuple[int, int] | None = None,
    *,
    stays_free: bool = False,
) -> bytes:
    """The graph for one padded (width, height), or for any.

    `stays_free` says that it will also be compiled for any size, and not reshaped to one first.
    """
    ranges = weights.description.int8_ranges if precision == "int8" else {}
    if precision == "int8" and not ranges:
        raise InputError(f"{weights.path} holds no INT8 ranges: use precision f32")
    if stays_free:
        # At a free size, OpenVINO miscomputes these layers in INT8, and every score falls to 0.
        ranges = {name: one for name, one in ranges.items() if not name.startswith("head.shared.")}
    inputs = blank_inputs(mode, size or TRACED_SIZE)
    network = NamedInputs(quantised(trained_network(weights), ranges), list(inputs)).eval()
    graph = io.BytesIO()
    # The tracing exporter takes a second, needs no further package, and is in JetPack 6's torch,
    # whose `torch.onnx.export` has no argument to choose it by.
    with _exporting, warnings.catch_warnings():
        warnings.filterwarnings("ignore", category=DeprecationWarning)
        warnings.filterwarnings("ignore", category=FutureWarning)
        warnings.filterwarnings("ignore", message="Constant folding")
        export_by_tracing(
            network,
            tuple(map(torch.from_numpy, inputs.values())),
            graph,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=OUTPUTS,
            dynamic_axes=None if size else {name: FREE_AXES[name] for name in [*inputs, *OUTPUTS]},
            opset_version=OPSET,
        )
    return graph.getvalue()
