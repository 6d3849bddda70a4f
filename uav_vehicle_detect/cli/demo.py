"""`uav-detect demo`: two cameras, the real node and DDS, in one command."""

import signal
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from uav_vehicle_detect.cli import options
from uav_vehicle_detect.errors import InputError

if TYPE_CHECKING:
    from uav_vehicle_detect.ros.demo.footage import Footage
    from uav_vehicle_detect.ros.demo.player import Playback

LEAST_AP50 = 0.5

Recording = Annotated[
    Path | None, typer.Option(help="Play this image, folder or video, not the simulation.")
]


def demo(
    visible: Recording = None,
    thermal: Recording = None,
    rig: Annotated[Path | None, typer.Option(help="The rig file of your two cameras.")] = None,
    black_hot: Annotated[bool, typer.Option("--black-hot", help="Warm things are dark.")] = False,
    model: options.Model = "auto",
    output: Annotated[Path, typer.Option(help="The folder for the results.")] = Path("output/demo"),
    seed: Annotated[int, typer.Option(min=0, help="Chooses the simulated scene.")] = 0,
    frames: Annotated[int, typer.Option(min=1, max=3000, help="Frames to simulate.")] = 150,
) -> None:
    """Play a simulated flight into the night, or your own footage, through the real ROS 2 node."""
    _require("rclpy", "ROS 2: source one, or run `make demo`")
    _require("vision_msgs", "vision_msgs: run `sudo apt install ros-$ROS_DISTRO-vision-msgs`")

    from uav_vehicle_detect.ros.demo.footage import recording
    from uav_vehicle_detect.ros.demo.pictures import save_annotated
    from uav_vehicle_detect.ros.demo.player import play
    from uav_vehicle_detect.ros.demo.private_graph import isolate_process

    # Unwind on SIGTERM as on Ctrl-C, so that the node is stopped too.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    isolate_process()
    footage = recording(visible, thermal) if visible or thermal else _simulate(model, seed, frames)
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot create the folder {output}: {error.strerror}") from error

    typer.echo("Starting detector_node in a private ROS 2 graph on loopback")
    parameters = {
        "model": model,
        "cameras": "both" if len(footage.cameras) > 1 else footage.cameras[0],
        "rig_file": str(rig or ""),
        "black_hot": black_hot,
        "frozen_after": 0,  # Warming up repeats the first frame.
    }
    playback = play(
        footage,
        parameters,
        output / "node.log",
        lambda shots: options.track(shots, "Playing", footage.count or None),
    )
    picture, video = output / "detections.jpg", output / "detections.mp4"
    save_annotated(footage, playback.answers, picture, video)
    _print_figures(playback, footage.rate_hz)
    typer.echo(f"Saved     {picture} and {video}")
    if footage.truths and not _print_scores(footage, playback) >= LEAST_AP50:
        typer.echo(f"The demo failed: AP50 is under {100 * LEAST_AP50:.0f}", err=True)
        raise typer.Exit(1)


def _require(module: str, remedy: str) -> None:
    if find_spec(module) is None:
        raise InputError(f"the demo needs {remedy}")


def _simulate(model: str, seed: int, frames: int) -> "Footage":
    from uav_vehicle_detect.models.weights import load_weights
    from uav_vehicle_detect.pipeline.frames import CAMERAS
    from uav_vehicle_detect.ros.demo.footage import simulated_flight

    _require("faster_coco_eval", "its scorer: run `pip install faster-coco-eval`")
    cameras = CAMERAS if model == "auto" else load_weights(model).description.config.CAMERAS
    typer.echo(f"Drawing a simulated flight (seed {seed}). For real footage: --visible, --thermal")
    return simulated_flight(seed, frames, cameras)


def _print_figures(playback: "Playback", camera_hz: float | None) -> None:
    import numpy as np

    def seen(template: str) -> str:
        return ", then ".join(dict.fromkeys(map(template.format_map, playback.reports)))

    answers = playback.answers.values()
    processed = len(answers)
    vehicles = sum(len(answer.detections) for answer in answers) / processed
    median_ms, slow_ms = np.percentile([answer.latency_ms for answer in answers], [50, 95])
    # A paced camera's last frame stands for one more period than lies between the first and it.
    rate_hz = processed / max(playback.duration_s, playback.sent / camera_hz if camera_hz else 0)
    pace = f"from {camera_hz:.1f} Hz footage" if camera_hz else "one picture at a time"
    model = seen("{model} on {device} ({backend}, {precision}), threshold {threshold}")
    typer.echo(f"Model     {model}")
    typer.echo(f"Mode      {seen('{mode} ({mode_reason})')}")
    typer.echo(f"Weather   {seen('{weather}')}")
    typer.echo(f"Status    {playback.reports[-1]['message']}")
    typer.echo(f"Frames    {processed} of {playback.sent} processed, {vehicles:.1f} vehicles each")
    typer.echo(f"Rate      {rate_hz:.1f} Hz, {pace}")
    typer.echo(
        f"Latency   {median_ms:.0f} ms median, {slow_ms:.0f} ms at the 95th percentile,"
        " from image sent to detections received"
    )


def _print_scores(footage: "Footage", playback: "Playback") -> float:
    from uav_vehicle_detect.evaluation.scores import score

    def ap50(indices: list[int]) -> float:
        found = [playback.answers[index].detections for index in indices]
        return score([footage.truths[index] for index in indices], found)["ap50"] or 0.0

    by_light: dict[str, list[int]] = {}
    for index in playback.answers:
        by_light.setdefault(footage.lights[index], []).append(index)
    parts = ", ".join(f"{light} {100 * ap50(indices):.1f}" for light, indices in by_light.items())
    overall = ap50(list(playback.answers))
    typer.echo(f"AP50      {100 * overall:.1f} on a simulated scene ({parts}): not real accuracy")
    return overall
