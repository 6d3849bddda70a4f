"""`uav-detect demo`: a camera, the real node and DDS, in one command."""

import signal
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from uav_vehicle_detect.errors import InputError

if TYPE_CHECKING:
    from uav_vehicle_detect.ros.demo.player import Playback

LEAST_AP50 = 0.5
SIMULATED_RATE_HZ = 15.0


def demo(
    visible: Annotated[
        Path | None, typer.Option(help="Play this image, folder or video, not the simulation.")
    ] = None,
    model: Annotated[str, typer.Option(help="A model's name, or a weights file.")] = "auto",
    output: Annotated[Path, typer.Option(help="The folder for the results.")] = Path("output/demo"),
    seed: Annotated[int, typer.Option(min=0, help="Chooses the simulated scene.")] = 0,
    frames: Annotated[int, typer.Option(min=1, max=3000, help="Frames to simulate.")] = 150,
) -> None:
    """Play a simulated flight, or your own footage, through the real ROS 2 node."""
    _require("rclpy", "ROS 2: source one, or run `make demo`")
    _require("vision_msgs", "vision_msgs: run `sudo apt install ros-$ROS_DISTRO-vision-msgs`")
    if visible is None:
        _require("faster_coco_eval", "its scorer: run `pip install faster-coco-eval`")

    from rich.progress import track

    from uav_vehicle_detect.ros.demo.footage import recording, simulated_flight
    from uav_vehicle_detect.ros.demo.pictures import save_annotated
    from uav_vehicle_detect.ros.demo.player import play
    from uav_vehicle_detect.ros.demo.private_graph import isolate_process

    # Unwind on SIGTERM as on Ctrl-C, so that the node is stopped too.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    isolate_process()
    if visible is None:
        typer.echo(f"Drawing a simulated flight (seed {seed}). For real footage: --visible PATH")
        footage = simulated_flight(seed, frames, SIMULATED_RATE_HZ)
    else:
        footage = recording(visible)
    try:
        output.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot create the folder {output}: {error.strerror}") from error

    typer.echo("Starting detector_node in a private ROS 2 graph on loopback")
    playback = play(
        footage,
        {"model": model},
        output / "node.log",
        lambda images: track(images, "Playing", footage.count or None, transient=True),
    )
    picture, video = output / "detections.jpg", output / "detections.mp4"
    save_annotated(footage, playback.found, picture, video)
    _print_figures(playback, footage.rate_hz)
    typer.echo(f"Saved     {picture} and {video}")

    if footage.truths is not None:
        from uav_vehicle_detect.evaluation.scores import score

        truths = [footage.truths[index] for index in playback.found]
        ap50 = score(truths, list(playback.found.values()))["ap50"]
        typer.echo(f"AP50      {100 * ap50:.1f} on a simulated scene, no measure of real accuracy")
        if not ap50 >= LEAST_AP50:
            typer.echo(f"The demo failed: AP50 is under {100 * LEAST_AP50:.0f}", err=True)
            raise typer.Exit(1)


def _require(module: str, remedy: str) -> None:
    if find_spec(module) is None:
        raise InputError(f"the demo needs {remedy}")


def _print_figures(playback: "Playback", camera_hz: float | None) -> None:
    import numpy as np

    processed = len(playback.found)
    vehicles = sum(map(len, playback.found.values())) / processed
    median_ms, slow_ms = np.percentile(playback.latencies_ms, [50, 95])
    # A paced camera's last frame stands for one more period than lies between the first and it.
    rate_hz = processed / max(playback.duration_s, playback.sent / camera_hz if camera_hz else 0)
    pace = f"from a {camera_hz:.1f} Hz camera" if camera_hz else "one picture at a time"
    model = "{model} on {device} ({backend}, {precision}), threshold {threshold}"
    typer.echo(f"Model     {model.format_map(playback.diagnostics)}")
    typer.echo(f"Frames    {processed} of {playback.sent} processed, {vehicles:.1f} vehicles each")
    typer.echo(f"Rate      {rate_hz:.1f} Hz, {pace}")
    typer.echo(
        f"Latency   {median_ms:.0f} ms median, {slow_ms:.0f} ms at the 95th percentile,"
        " from image sent to detections received"
    )
