"""Weights to an ONNX graph, which the exports and the OpenVINO back end share."""

import io
import warnings

import torch

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.inference.quantisation import quantised
from uav_vehicle_detect.models.networks import trained_network
from uav_vehicle_detect.models.weights import Weights

OPSET = 17
TRACED_SIZE = (96, 64)


def to_onnx(weights: Weights, precision: str, size: tuple[int, int] | None = None) -> bytes:
    """The graph for one padded (width, height), or for any."""
    ranges = weights.description.int8_ranges if precision == "int8" else {}
    if precision == "int8" and not ranges:
        raise InputError(f"{weights.path} holds no INT8 ranges: use precision f32")
    width, height = size or TRACED_SIZE
    free_axes = {"images": {1: "height", 2: "width"}, "corners": {1: "K"}, "scores": {1: "K"}}
    graph = io.BytesIO()
    # The tracing exporter takes a second, needs no further package, and is in JetPack 6's torch.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", category=DeprecationWarning)
        warnings.filterwarnings("ignore", category=FutureWarning)
        warnings.filterwarnings("ignore", message="Constant folding")
        torch.onnx.export(
            quantised(trained_network(weights), ranges),
            (torch.zeros(1, height, width, 3, dtype=torch.uint8),),
            graph,  # type: ignore[arg-type]
            input_names=["images"],
            output_names=["corners", "scores"],
            dynamic_axes=None if size else free_axes,
            opset_version=OPSET,
            dynamo=False,
        )
    return graph.getvalue()
