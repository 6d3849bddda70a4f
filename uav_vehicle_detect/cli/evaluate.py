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
    split: Annotated[str, typer.Option(help="The part of a set that has several.")] = "val",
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
    from uav_vehicle_detect.evaluation import report
    from uav_vehicle_detect.evaluation.datasets import evaluate_dataset, scoring_detector

    labelled = open_dataset(dataset, split)
    if any_vehicle:
        labelled = dataclasses.replace(labelled, any_vehicle=True)
    detector = scoring_detector(
        model, input_size=input_size, tile=tile, backend=backend, device=device, precision=precision
    )
    if output:
        output.mkdir(parents=True, exist_ok=True)
    metrics = evaluate_dataset(detector, labelled, lambda images: options.track(images, "Scoring"))
    typer.echo(f"{detector.name} on {labelled.name}, {metrics['frames']} frames")
    options.print_table(report.COLUMNS, report.score_rows(metrics))
    if unscored := metrics["unscored_classes"]:
        typer.echo(f"Not scored, because the model lacks them: {', '.join(unscored)}")
    if output:
        report.write_report(output, metrics)
