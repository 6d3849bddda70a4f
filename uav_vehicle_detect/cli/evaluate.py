"""uav-detect evaluate"""

import dataclasses
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from uav_vehicle_detect.cli import options
from uav_vehicle_detect.errors import InputError

if TYPE_CHECKING:
    from uav_vehicle_detect.evaluation.metrics import Evaluation
    from uav_vehicle_detect.pipeline.settings import Settings

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace files that exist.")]
CAMERAS_OF_MODE = {"visible": "visible", "thermal": "thermal", "fused": "both"}
BAG, SET, NODE = "Bags", "Data sets", "The node's parameters, over those of --params"
MAP = "A bag's map"
UNDER_THE_LIMIT = 3  # An exit code apart from bad input's 1 and bad usage's 2.


def in_panel(panel: str, text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel)


def evaluate(
    source: Annotated[Path, typer.Argument(help="A bag or a data set: its folder or its file.")],
    output: Annotated[
        Path | None, typer.Option(help="A folder for report.html, metrics.json and the map.")
    ] = None,
    overwrite: Overwrite = False,
    fail_under: Annotated[
        list[str] | None, typer.Option(help="Exit with 3 under this AP50, or as in recall=0.8.")
    ] = None,
    any_vehicle: Annotated[
        bool, typer.Option("--any-vehicle", help="Score all classes as one.")
    ] = False,
    params: Annotated[Path | None, typer.Option(help="The node's parameter file.")] = None,
    labels: Annotated[
        str | None, in_panel(BAG, "A Detection2DArray topic or a COCO .json.")
    ] = None,
    visible_topic: Annotated[str | None, in_panel(BAG, "Needed only if it is ambiguous.")] = None,
    thermal_topic: Annotated[str | None, in_panel(BAG, "Likewise.")] = None,
    timed: Annotated[
        bool, in_panel(BAG, "Drop the frames that come while busy.", "--timed")
    ] = False,
    processing_ms: Annotated[
        float | None,
        in_panel(BAG, "--timed, with this time for a frame instead of this machine's."),
    ] = None,
    recorded: Annotated[
        bool, in_panel(BAG, "Score the flight's own detections.", "--recorded")
    ] = False,
    detections_topic: Annotated[str | None, in_panel(BAG, "--recorded, from this topic.")] = None,
    output_video: Annotated[Path | None, in_panel(BAG, "An annotated .mp4 or .avi.")] = None,
    output_bag: Annotated[
        Path | None, in_panel(BAG, "A new folder: the bag, with detections.")
    ] = None,
    output_dataset: Annotated[
        Path | None, in_panel(BAG, "A new folder: model-labelled frames.")
    ] = None,
    dataset_every: Annotated[int, in_panel(BAG, "Put every Nth frame in that set.")] = 1,
    mount: Annotated[
        str | None, in_panel(MAP, "nadir, fixed or gimbal. It is never guessed.")
    ] = None,
    locator_params: Annotated[Path | None, in_panel(MAP, "The locator's parameter file.")] = None,
    pose_topic: Annotated[
        list[str] | None,
        in_panel(MAP, "A pose, fix, range or gimbal topic. Repeat it for several."),
    ] = None,
    weather: Annotated[
        bool, in_panel(SET, "Also score in simulated weather.", "--weather")
    ] = False,
    split: Annotated[str, in_panel(SET, "The part of a set that has several.")] = "val",
    only: Annotated[
        str | None, in_panel(SET, "Only images whose names match this expression.")
    ] = None,
    mode: Annotated[str | None, in_panel(NODE, "visible, thermal or fused.")] = None,
    model: Annotated[str | None, in_panel(NODE, "A model's name, or a weights file.")] = None,
    threshold: Annotated[float | None, in_panel(NODE, "The least score to report.")] = None,
    rig: Annotated[Path | None, in_panel(NODE, "A rig file that lines the cameras up.")] = None,
    input_size: Annotated[int | None, in_panel(NODE, "Longer frames are shrunk to this.")] = None,
    tile: Annotated[bool, in_panel(NODE, "Also search at full resolution.", "--tile")] = False,
    backend: Annotated[str | None, in_panel(NODE, "auto, torch or openvino.")] = None,
    device: Annotated[str | None, in_panel(NODE, "auto, cpu, cuda or cuda:N.")] = None,
    precision: Annotated[str | None, in_panel(NODE, "auto, f32, f16 or int8.")] = None,
) -> None:
    """Replay a bag or score a data set, and report what was found and missed."""
    from uav_vehicle_detect.bags.files import is_bag
    from uav_vehicle_detect.bags.reading import Bag
    from uav_vehicle_detect.evaluation import comparison, exports, report
    from uav_vehicle_detect.evaluation.flights import RecordedFlight, Request
    from uav_vehicle_detect.evaluation.parameters import load_locator_settings, load_settings

    limits = comparison.parse_limits(fail_under or [])
    cameras = mode and CAMERAS_OF_MODE[options.one_of("--mode", mode, CAMERAS_OF_MODE)]
    engine = {"backend": backend, "device": device, "precision": precision}
    network = {"model": model, "threshold": threshold, "input_size": input_size, **engine}
    rest = {"cameras": cameras, "rig_file": rig and str(rig), "tile": tile or None}
    settings = load_settings(params, network | rest)
    files = [output / name for name in report.FILES] if output else []
    files += [output_video] if output_video else []
    require_free(files, overwrite)

    def present(evaluation: "Evaluation") -> None:
        _print(evaluation.metrics)
        if output:
            report.write_report(output, evaluation)
            typer.echo(f"Wrote {output / report.REPORT}.")

    request = Request(
        {"visible": visible_topic, "thermal": thermal_topic},
        labels,
        any_vehicle,
        timed or processing_ms is not None,
        processing_ms,
        recorded or detections_topic is not None,
        detections_topic,
        pose_topic or (),
        load_locator_settings(locator_params, {"mount": mount, "rig_file": rest["rig_file"]}),
    )
    writers: dict[str, tuple[Path | None, Callable[..., None]]] = {
        "Drawing": (output_video, exports.write_video),
        "Copying": (output_bag, exports.write_bag),
        "Labelling": (output_dataset, partial(exports.write_dataset, every=dataset_every)),
    }
    if not is_bag(source):
        topics = labels, visible_topic, thermal_topic, pose_topic
        for_bags = *topics, request.timed, request.recorded, rig, mount, locator_params
        if source.exists() and (any(for_bags) or any(path for path, _ in writers.values())):
            raise InputError(f"{source} is not a bag, and an option that was given needs one")
        _make_folders(files if source.exists() else [])
        evaluation = _score_dataset(source, split, only, any_vehicle, weather, settings)
        present(evaluation)
    elif weather or only:
        raise InputError(f"--weather and --only are for data sets, and {source} is a bag")
    elif request.recorded and (output_bag or request.timed or any(network.values())):
        raise InputError("--recorded runs no model: leave out its options, timing and --output-bag")
    else:
        exports.check_places(output_video, [output_bag, output_dataset], files, dataset_every)
        with Bag(source) as bag:
            options.protect_inputs(bag.files, files)
            flight = RecordedFlight(bag, settings, request)
            if limits and not flight.has_labels:
                raise InputError(f"--fail-under needs labels, and {source} has none: use --labels")
            _make_folders(files)
            evaluation = flight.evaluate(partial(_track, "Replaying"))
            present(evaluation)
            for verb, (path, write) in writers.items():
                if path:
                    shown = len(bag.warnings)
                    write(path, bag, evaluation, partial(_track, verb))
                    _warn(bag.warnings[shown:])
                    typer.echo(f"Wrote {path}.")
    if failures := comparison.shortfalls(evaluation.metrics, limits):
        typer.echo(f"Failed: {'; '.join(failures)}.", err=True)
        raise typer.Exit(UNDER_THE_LIMIT)


def require_free(files: Iterable[Path], overwrite: bool) -> None:
    for path in files:
        if path.exists() and not overwrite:
            raise InputError(f"{path} exists already: choose another place, or add --overwrite")


def _make_folders(files: Iterable[Path]) -> None:
    """Before the long part, so that a place that cannot be written costs no time."""
    for path in files:
        path.parent.mkdir(parents=True, exist_ok=True)


def _score_dataset(
    path: Path, split: str, only: str | None, any_vehicle: bool, weather: bool, settings: "Settings"
) -> "Evaluation":
    from uav_vehicle_detect.data.formats import open_dataset
    from uav_vehicle_detect.data.holding import held_out
    from uav_vehicle_detect.detections import Mode
    from uav_vehicle_detect.evaluation.datasets import Trial, evaluate_dataset, scoring_detector
    from uav_vehicle_detect.evaluation.detector import ProbedDetector
    from uav_vehicle_detect.evaluation.weather import weather_scores

    (labelled,) = held_out([open_dataset(path, split)], only or "")
    if any_vehicle:
        labelled = dataclasses.replace(labelled, any_vehicle=True)
    mode = {cameras: Mode(name) for name, cameras in CAMERAS_OF_MODE.items()}.get(settings.cameras)
    chosen: dict[str, Any] = settings.detector_options() | {"black_hot": settings.black_hot}
    detector = ProbedDetector(**chosen)
    trial = Trial(detector, labelled, mode)
    evaluation = evaluate_dataset(trial, detector, settings, partial(_track, "Scoring"))
    if weather:
        trial = Trial(scoring_detector(**chosen), labelled, mode)
        evaluation.metrics["weather"] = weather_scores(trial, partial(_track, "Weather"))
    return evaluation


def _print(metrics: Mapping[str, Any]) -> None:
    from uav_vehicle_detect.evaluation import tables

    typer.echo(f"{metrics['model']}: {metrics['frames']} frames of {metrics['source']}")
    if "ap" in metrics:
        options.print_table(*tables.score_table(metrics))
    else:
        options.print_table(*tables.condition_table(metrics))
    if metrics.get("cameras"):
        typer.echo(tables.topics(metrics))
        options.print_table(*tables.camera_table(metrics))
    if "weather" in metrics:
        options.print_table(*tables.weather_table(metrics))
    _warn(tables.warnings(metrics))


def _warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        typer.echo(f"Warning: {warning}", err=True)


def _track(verb: str, items: Iterable[Any], total: int | None = None) -> Iterable[Any]:
    return options.track(items, verb, total)
