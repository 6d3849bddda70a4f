"""uav-detect evaluate"""

import dataclasses
from pathlib import Path
from typing import Annotated

import typer

from uav_vehicle_detect.cli import options


def evaluate(
    dataset: Annotated[
        Path, typer.Argument(help="A data.yaml, a COCO JSON file, or a data set's folder.")
    ],
    output: Annotated[
        Path | None, typer.Option(help="A folder for metrics.json and report.html.")
    ] = None,
    weather: Annotated[
        bool, typer.Option("--weather", help="Also score under each simulated condition.")
    ] = False,
    mode: Annotated[
        str | None, typer.Option(help="visible, thermal or fused.", show_default="every camera")
    ] = None,
    split: options.Split = "val",
    only: options.Only = None,
    any_vehicle: Annotated[
        bool, typer.Option("--any-vehicle", help="Score all classes as one.")
    ] = False,
    model: options.Model = "auto",
    input_size: options.InputSize = None,
    tile: options.Tile = False,
    backend: options.Backend = "auto",
    device: options.Device = "auto",
    precision: options.Precision = "auto",
) -> None:
    """Score a model on a labelled data set: COCO AP by class and size."""
    from uav_vehicle_detect.data.formats import open_dataset
    from uav_vehicle_detect.data.holding import held_out
    from uav_vehicle_detect.detections import Mode
    from uav_vehicle_detect.evaluation import report
    from uav_vehicle_detect.evaluation.datasets import Trial, scoring_detector
    from uav_vehicle_detect.evaluation.weather import weather_scores

    chosen = mode and Mode(options.one_of("--mode", mode, [one.value for one in Mode]))
    (labelled,) = held_out([open_dataset(dataset, split)], only or "")
    if any_vehicle:
        labelled = dataclasses.replace(labelled, any_vehicle=True)
    detector = scoring_detector(
        model, input_size=input_size, tile=tile, backend=backend, device=device, precision=precision
    )
    if output:
        output.mkdir(parents=True, exist_ok=True)
    trial = Trial(detector, labelled, chosen or None)
    metrics = trial.metrics(lambda images: options.track(images, "Scoring"))
    typer.echo(
        f"{trial.model.name}, {trial.mode.value}: {metrics['frames']} frames of {labelled.name}"
    )
    options.print_table(report.COLUMNS, report.score_rows(metrics))
    if unscored := metrics["unscored_classes"]:
        typer.echo(f"Not scored, because the model lacks them: {', '.join(unscored)}")
    if weather:
        metrics["weather"] = weather_scores(trial, lambda cases: options.track(cases, "Weather"))
        options.print_table(*report.weather_table(metrics))
    if output:
        report.write_report(output, metrics)
