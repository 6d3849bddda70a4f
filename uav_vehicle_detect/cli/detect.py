"""uav-detect detect"""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from uav_vehicle_detect.cli import options
from uav_vehicle_detect.errors import InputError

if TYPE_CHECKING:
    from uav_vehicle_detect.detections import Detections

USUAL_RATE_HZ = 30.0


def detect(
    visible: Annotated[Path, typer.Option(help="An image, a folder of images or a video.")],
    output: Annotated[Path, typer.Option(help="The JSON Lines file to write: one line a frame.")],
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
    """Find the vehicles in an image, a folder or a video."""
    from uav_vehicle_detect.cameras import files
    from uav_vehicle_detect.cameras.images import to_bgr8
    from uav_vehicle_detect.drawing import draw_detections
    from uav_vehicle_detect.inference.detector import Detector
    from uav_vehicle_detect.storage import atomic_path

    source = files.open_frames(visible)
    inputs = source.paths if isinstance(source, files.ImageFiles) else [visible]
    pictures = {}
    if annotated:
        is_folder = not source.is_video and (visible.is_dir() or not files.is_image(annotated))
        pictures = {path.name: annotated / path.name if is_folder else annotated for path in inputs}
    detector = Detector(
        model,
        threshold=threshold,
        input_size=input_size,
        tile=tile,
        max_detections=max_detections,
        backend=backend,
        device=device,
        precision=precision,
    )
    options.protect_inputs([*inputs, detector.weights.path], [output, *pictures.values()])
    problems: list[InputError] = []
    frames = vehicles = 0
    with ExitStack() as stack:
        lines = stack.enter_context(stack.enter_context(atomic_path(output)).open("w"))
        if annotated and source.is_video:
            video = stack.enter_context(files.VideoFile(annotated, source.rate_hz or USUAL_RATE_HZ))
        for name, image in options.track(source.frames(problems.append), "Detecting", source.count):
            detections = detector(visible=image)
            print(json_line(name, detections), file=lines)
            frames, vehicles = frames + 1, vehicles + len(detections)
            if annotated and source.is_video:
                video.write(draw_detections(image, detections))
            elif annotated:
                files.write_image(pictures[str(name)], draw_detections(to_bgr8(image), detections))
        if problems and not frames:
            raise InputError("\n".join(map(str, problems)))
    engine = f"{detector.name} on {detector.backend}, {detector.device}, {detector.precision}"
    typer.echo(f"Wrote {output}. Frames: {frames}. Vehicles: {vehicles}. {engine}.", err=True)
    if problems:
        raise InputError("\n".join(map(str, problems)))


def json_line(frame: str | int, detections: "Detections") -> str:
    entries = [
        {"class": name, "score": round(score, 4), "box": [round(value, 2) for value in box]}
        for name, score, box in detections
    ]
    return json.dumps({"frame": frame, "detections": entries})
