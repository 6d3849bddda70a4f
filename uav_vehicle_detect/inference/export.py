"""Models for other programs to run, each compared with torch before it is written."""

import json
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnx

from uav_vehicle_detect.cameras.rig import size_of
from uav_vehicle_detect.detections import Mode
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.inference.conversion import to_onnx
from uav_vehicle_detect.inference.openvino_backend import compiled, import_openvino
from uav_vehicle_detect.inference.torch_backend import TorchBackend
from uav_vehicle_detect.models.inputs import Inputs
from uav_vehicle_detect.models.weights import Weights
from uav_vehicle_detect.storage import atomic_path

COMPARED_CANDIDATES = 30


class Difference(NamedTuple):
    """The median distance of the best candidates from torch's."""

    pixels: float
    score: float


TOLERANCES = {"f32": Difference(0.01, 0.001), "int8": Difference(1.5, 0.08)}


def difference(reference: tuple[np.ndarray, ...], other: tuple[np.ndarray, ...]) -> Difference:
    """Each of the reference's best candidates against the nearest, since near-ties change order."""
    best = np.argsort(-reference[1].max(1))[:COMPARED_CANDIDATES]
    pixels, scores = (
        np.abs(ours[best, None] - theirs).max(2)
        for ours, theirs in zip(reference, other, strict=True)
    )
    nearest = np.arange(len(best)), (pixels + 10 * scores).argmin(1)
    return Difference(float(np.median(pixels[nearest])), float(np.median(scores[nearest])))


def export_model(
    weights: Weights, path: Path, precision: str, inputs: Inputs, *, any_size: bool
) -> Difference:
    """Write ONNX (`.onnx`) or OpenVINO IR (`.xml` and `.bin`), checked on `inputs`."""
    mode = Mode.of(inputs.get("visible"), inputs.get("thermal"))
    size = size_of(next(iter(inputs.values()))[0])
    graph = to_onnx(weights, mode, precision, None if any_size else size, stays_free=any_size)
    description = weights.description
    metadata = {
        "classes": json.dumps(description.classes),
        "preprocessing": description.preprocessing,
        "input_size": str(description.input_size),
        "threshold": str(description.threshold),
        "weights_sha256": weights.sha256,
    }
    convert = onnx_files if path.suffix == ".onnx" else openvino_files
    files, outputs = convert(graph, metadata, inputs)
    found = difference(TorchBackend(weights, "cpu", "f32")(inputs), (outputs[0][0], outputs[1][0]))
    if not np.all(np.array(found) <= TOLERANCES[precision]):
        raise InputError(f"{path} was not written: it differs from torch by {found}")
    for suffix, content in files.items():
        with atomic_path(path.with_suffix(suffix)) as partial:
            partial.write_bytes(content)
    return found


Converted = tuple[dict[str, bytes], list[np.ndarray]]


def onnx_files(graph: bytes, metadata: dict[str, str], inputs: Inputs) -> Converted:
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    model = onnx.load_from_string(graph)
    onnx.helper.set_model_props(model, metadata)
    content = model.SerializeToString()
    session = onnxruntime.InferenceSession(content, providers=["CPUExecutionProvider"])
    return {".onnx": content}, session.run(None, inputs)


def openvino_files(graph: bytes, metadata: dict[str, str], inputs: Inputs) -> Converted:
    openvino = import_openvino()
    model = openvino.Core().read_model(graph)
    for key, value in metadata.items():
        model.set_rt_info(value, ["model_info", key])
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / "model.xml"
        openvino.save_model(model, saved, compress_to_fp16=False)
        outputs = list(compiled(saved)(inputs).values())
        return {end: saved.with_suffix(end).read_bytes() for end in (".bin", ".xml")}, outputs
