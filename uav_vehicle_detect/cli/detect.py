"""uav-detect detect"""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from uav_vehicle_detect.cli import options
from uav_vehicle_detect.errors import InputError

if TYPE_CHECKING:
    from uav_vehicle_detect.cameras.files import Pairs
    from uav_vehicle_detect.detections import Detections

USUAL_RATE_HZ = 30.0


def detect(
    output: Annotated[Path, typer.Option(help="The JSON Lines file to write: one line a frame.")],
    visible: Annotated[
        Path | None, typer.Option(help="An image, a folder of images or a video.")
    ] = None,
    thermal: Annotated[
        Path | None, typer.Option(help="Likewise. Folders are paired by file stem.")
    ] = None,
    rig: Annotated[Path | None, typer.Option(help="A rig file that lines the two up.")] = None,
    black_hot: Annotated[bool, typer.Option("--black-hot", help="Warm things are dark.")] = False,
    annotated: Annotated[
        Path | None,
        typer.Option(help="Draw the boxes too: into this image, folder or video, like the input."),
    ] = None,
    model: options.Model = "auto",
    threshold: Annotated[
        float | None, typer.Option(help="The least score to report.", show_default="the model's")
    ] = None,
    input_size: options.InputSize = None,
    tile: options.Tile = False,
    max_detections: Annotated[int, typer.Option(help="The most vehicles in a frame.")] = 300,
    backend: options.Backend = "auto",
    device: options.Device = "auto",
    precision: options.Precision = "auto",
) -> None:
    """Find the vehicles in an image, a folder or a video. In a video they are tracked too."""
    from uav_vehicle_detect.cameras import files
    from uav_vehicle_detect.detections import Mode
    from uav_vehicle_detect.drawing import backdrop, draw_detections
    from uav_vehicle_detect.inference.detector import Detector
    from uav_vehicle_detect.storage import atomic_path
    from uav_vehicle_detect.tracking.video import VideoTracker

    source = files.open_pairs(visible, thermal)
    pictures = picture_paths(source, annotated) if annotated else {}
    if output.resolve() in map(Path.resolve, pictures.values()):
        raise InputError(f"--output and --annotated both name {output}")
    detector = Detector(
        model,
        threshold=threshold,
        input_size=input_size,
        tile=tile,
        max_detections=max_detections,
        backend=backend,
        device=device,
        precision=precision,
        rig=rig,
        black_hot=black_hot,
    )
    used = detector.model_for(Mode.of(visible, thermal))
    options.protect_inputs(
        [*source.paths, used.weights.path, *filter(None, [rig])], [output, *pictures.values()]
    )
    problems: list[InputError] = []
    frames = vehicles = 0
    tracker, rate_hz = VideoTracker(), source.rate_hz or USUAL_RATE_HZ
    with ExitStack() as stack:
        lines = stack.enter_context(stack.enter_context(atomic_path(output)).open("w"))
        if annotated and source.is_video:
            video = stack.enter_context(files.VideoFile(annotated, rate_hz))
        for name, seen, felt in options.track(
            source.frames(problems.append), "Detecting", source.count
        ):
            try:
                detections = detector(visible=seen, thermal=felt)
            except InputError as error:
                if source.is_video:
                    problems.append(InputError(f"{thermal or visible}, frame {name}: {error}"))
                    break
                problems.append(InputError(f"{name}: {error}"))
                continue
            if source.is_video:
                detections = tracker.update(detections, backdrop(seen, felt), int(name) / rate_hz)
            print(json_line(name, detections), file=lines)
            frames, vehicles = frames + 1, vehicles + len(detections)
            if not annotated:
                continue
            picture = draw_detections(backdrop(seen, felt), detections)
            if source.is_video:
                video.write(picture)
            else:
                files.write_image(pictures[str(name)], picture)
        if problems and not frames:
            raise InputError("\n".join(map(str, problems)))
    engine = f"{used.name} on {used.backend}, {used.device}, {used.precision}"
    typer.echo(f"Wrote {output}. Frames: {frames}. Vehicles: {vehicles}. {engine}.", err=True)
    if problems:
        raise InputError("\n".join(map(str, problems)))


def picture_paths(source: "Pairs", annotated: Path) -> dict[str, Path]:
    """Where each input file's drawing goes."""
    from uav_vehicle_detect.cameras.files import PICTURE_SUFFIXES, is_image

    if source.is_video and is_image(annotated):
        raise InputError(f"{annotated} must name a video, such as annotated.mp4")
    if source.is_video or (source.count == 1 and is_image(annotated)):
        return {path.name: annotated for path in source.paths}
    return {
        path.name: annotated
        / (path.name if path.suffix.lower() in PICTURE_SUFFIXES else f"{path.name}.png")
        for path in source.paths
    }


def json_line(frame: str | int, detections: "Detections") -> str:
    entries = [
        {"class": name, "score": round(score, 4), "box": [round(value, 2) for value in box]}
        for name, score, box in detections
    ]
    if detections.track_ids is not None:
        for entry, track in zip(entries, detections.track_ids.tolist(), strict=True):
            entry["id"] = track
    line: dict[str, object] = {"frame": frame, "mode": detections.mode.value}
    if weather := detections.weather:
        line["weather"] = {
            "condition": weather.condition,
            "score": round(weather.score, 3),
            "severity": round(weather.severity, 2),
            "scores": {name: round(score, 3) for name, score in weather.scores.items()},
        }
    recall = detections.expected_recall
    return json.dumps(
        line | {"expected_recall": recall and round(recall, 2), "detections": entries}
    )
