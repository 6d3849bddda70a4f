"""uav-detect export"""

import importlib.util
import re
from pathlib import Path
from typing import Annotated

import typer

from uav_vehicle_detect.cli import options
from uav_vehicle_detect.errors import InputError


def export(
    output: Annotated[Path, typer.Option(help="NAME.onnx for ONNX, or NAME.xml for OpenVINO.")],
    model: options.Model = "auto",
    mode: Annotated[
        str | None,
        typer.Option(help="visible, thermal or fused.", show_default="all the model's cameras"),
    ] = None,
    precision: Annotated[str, typer.Option(help="f32 or int8.")] = "f32",
    size: Annotated[
        str | None, typer.Option(help="Fix the input to WIDTHxHEIGHT.", show_default="any size")
    ] = None,
) -> None:
    """Write a model as ONNX or OpenVINO IR, after comparing it with torch."""
    from uav_vehicle_detect.cameras.thermal import stretch_thermal
    from uav_vehicle_detect.inference.export import TOLERANCES, export_model
    from uav_vehicle_detect.inference.framing import SIDE_MULTIPLE
    from uav_vehicle_detect.inference.model import INPUT_SIZES
    from uav_vehicle_detect.inference.view import View
    from uav_vehicle_detect.models.weights import load_weights
    from uav_vehicle_detect.simulation.flight import Flight

    if output.suffix not in (".onnx", ".xml"):
        raise InputError(f"{output} must end in .onnx for ONNX, or .xml for OpenVINO")
    if output.suffix == ".xml" and not importlib.util.find_spec("openvino"):
        raise InputError(f"writing {output} needs `pip install openvino`")
    options.one_of("--precision", precision, TOLERANCES)
    allowed = range(INPUT_SIZES[0], INPUT_SIZES[1] + 1, SIDE_MULTIPLE)
    sides = re.fullmatch(r"(\d+)x(\d+)", size or "640x512")
    if not sides or any(int(side) not in allowed for side in sides.groups()):
        raise InputError(
            f"size must be like 640x512, with multiples of {SIDE_MULTIPLE} from {allowed[0]} to "
            f"{allowed[-1]}, not {size!r}"
        )
    weights = load_weights(model)
    modes = (
        ("fused", "visible", "thermal")
        if len(weights.description.config.CAMERAS) > 1
        else ("visible",)
    )
    mode = options.one_of(f"for {weights.name}, --mode", mode or modes[0], modes)
    frame = Flight(0, (int(sides[1]), int(sides[2]))).frame(0.0)
    view = View(
        None if mode == "thermal" else frame.visible,
        None if mode == "visible" else stretch_thermal(frame.thermal),
    )
    found = export_model(weights, output, precision, view.inputs(), any_size=size is None)
    typer.echo(
        f"Wrote {output}. On a simulated frame, its best boxes differ from torch's by a median of "
        f"{found.pixels:.2g} px, and their scores by {found.score:.2g}."
    )
