"""uav-detect train-tagger"""

from pathlib import Path
from typing import Annotated

import typer


def train_tagger(
    aerial: Annotated[
        Path, typer.Argument(help="A data set of aerial frames in fair weather, by day and night.")
    ],
    photos: Annotated[
        Path, typer.Argument(help="Photographs, in folders that are named for their weather.")
    ],
    output: Annotated[Path, typer.Option(help="The weights file to write.")],
    photo_terms: Annotated[
        str, typer.Option(help="The photographs' credit and terms, for the file's header.")
    ] = "not stated",
    flights: Annotated[int, typer.Option(help="Simulated flights to add.", min=0)] = 12,
    steps: Annotated[int, typer.Option(min=10)] = 5000,
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train the weather tagger. A fifth of the flights and of the photographs is held out."""
    from uav_vehicle_detect.training import tagger

    tagger.train_tagger(aerial, photos, photo_terms, output, flights, steps, seed)
    typer.echo(f"Wrote {output}.", err=True)
