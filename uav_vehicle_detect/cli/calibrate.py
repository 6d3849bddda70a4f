"""uav-detect calibrate"""

from pathlib import Path
from typing import Annotated

import typer

from uav_vehicle_detect.cli import options


def calibrate(
    data: Annotated[
        list[Path], typer.Argument(help="Sets that the model never saw; one for each camera mode.")
    ],
    model: Annotated[str, typer.Option(help="A model's name, or a weights file.")],
    output: Annotated[Path, typer.Option(help="The weights file to write.")],
    split: options.Split = "val",
    only: options.Only = None,
) -> None:
    """Measure a model's best threshold and its recall by weather, and store them with it."""
    from uav_vehicle_detect.data.formats import open_dataset
    from uav_vehicle_detect.data.holding import held_out
    from uav_vehicle_detect.evaluation.calibration import calibrated
    from uav_vehicle_detect.models.weights import load_weights, save_weights

    weights = load_weights(model)
    datasets = held_out([open_dataset(path, split) for path in data], only or "")
    description = calibrated(
        weights.path, datasets, lambda cases: options.track(cases, "Measuring")
    )
    save_weights(output, description, weights.tensors)
    typer.echo(f"Wrote {output}, with the threshold {description.threshold}.")
    for mode, curves in description.recall.items():
        recalls = [recall for curve in curves.values() for recall in curve]
        typer.echo(f"Recall, {mode}: {recalls[0]:.2f} in clear air, {min(recalls):.2f} at worst.")
