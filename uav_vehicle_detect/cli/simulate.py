"""uav-detect simulate"""

from pathlib import Path
from typing import Annotated

import typer


def simulate(
    dataset: Annotated[Path, typer.Option(help="An empty folder for a paired YOLO set.")],
    flights: Annotated[int, typer.Option(help="How many different scenes.")] = 40,
    frames: Annotated[int, typer.Option(help="Frames from each flight.")] = 3,
    seed: Annotated[int, typer.Option(help="The first flight's. The demo flies seed 0.")] = 1000,
) -> None:
    """Write labelled visible and thermal pairs of simulated flights, half of them at night."""
    from uav_vehicle_detect.simulation.dataset import write_dataset

    path = write_dataset(dataset, flights=flights, frames_per_flight=frames, first_seed=seed)
    typer.echo(f"Wrote {path}.")
