"""uav-detect simulate"""

from pathlib import Path
from typing import Annotated

import typer

from uav_vehicle_detect.cli import options
from uav_vehicle_detect.cli.evaluate import in_panel
from uav_vehicle_detect.errors import InputError


def simulate(
    output: Annotated[Path | None, in_panel("Bag", "A new folder for an MCAP bag.")] = None,
    seconds: Annotated[float, in_panel("Bag", "The flight's length.")] = 10.0,
    rate: Annotated[float, in_panel("Bag", "Frames a second.")] = 10.0,
    weather: Annotated[
        list[str] | None, in_panel("Bag", "clear or a condition. Repeat it for several in turn.")
    ] = None,
    severity: Annotated[float, in_panel("Bag", "The weather's, from 0 to 1.")] = 0.6,
    night: Annotated[float, in_panel("Bag", "From 0, day, to 1, black.")] = 0.0,
    fault: Annotated[
        list[str] | None,
        in_panel("Bag", "visible_ or thermal_, then silent, frozen, covered, corrupt or clock."),
    ] = None,
    compressed: Annotated[bool, in_panel("Bag", "Record JPEG and PNG.", "--compressed")] = False,
    dataset: Annotated[
        Path | None, in_panel("Set", "An empty folder for a paired YOLO set.")
    ] = None,
    flights: Annotated[int, in_panel("Set", "How many different scenes.")] = 40,
    frames: Annotated[int, in_panel("Set", "Frames from each flight.")] = 3,
    seed: Annotated[
        int | None, typer.Option(help="The first scene.", show_default="0, or 1000 for a set")
    ] = None,
) -> None:
    """Write a labelled two-camera flight as a bag, or many flights as a data set."""
    if dataset and not output:
        from uav_vehicle_detect.simulation.dataset import write_dataset

        first = 1000 if seed is None else seed
        path = write_dataset(dataset, flights=flights, frames_per_flight=frames, first_seed=first)
        typer.echo(f"Wrote {path}.")
    elif output and not dataset:
        from uav_vehicle_detect.simulation.bag import CLEAR, Script, write_bag
        from uav_vehicle_detect.simulation.flight import Flight

        script = Script(seconds, rate, weather or [CLEAR], severity, fault or [], compressed)
        flight = Flight(seed or 0, night=night)
        write_bag(output, flight, script, lambda indices: options.track(indices, "Flying"))
        typer.echo(f"Wrote {output}: {script.frames} labelled frames. The mount is nadir.")
    else:
        raise InputError("give either --output for a bag or --dataset for a data set")
