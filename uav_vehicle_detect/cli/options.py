"""Options and output that several commands share."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

import typer

from uav_vehicle_detect.errors import InputError

Item = TypeVar("Item")

Model = Annotated[str, typer.Option(help="A model's name, or a weights file.")]
Backend = Annotated[str, typer.Option(help="auto, torch or openvino.")]
Device = Annotated[str, typer.Option(help="auto, cpu, cuda or cuda:N.")]
Precision = Annotated[str, typer.Option(help="auto, f32, f16 or int8.")]
InputSize = Annotated[
    int | None, typer.Option(help="Longer frames are shrunk to this.", show_default="the model's")
]
Split = Annotated[str, typer.Option(help="The part of a set that has several.")]
Only = Annotated[
    str | None, typer.Option(help="Use only the images whose names match this expression.")
]
Tile = Annotated[bool, typer.Option("--tile", help="Also search large frames at full resolution.")]


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """A progress bar on a terminal, and nothing in a log or a pipe."""
    from rich.console import Console
    from rich.progress import track as rich_track

    console = Console(stderr=True)
    hidden = not console.is_terminal
    return rich_track(items, description, total, console=console, transient=True, disable=hidden)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    table = Table(columns[0], *(Column(name, justify="right") for name in columns[1:]))
    for row in rows:
        table.add_row(*row)
    Console(markup=False, emoji=False).print(table)


def one_of(option: str, value: str, choices: Collection[str]) -> str:
    if value not in choices:
        raise InputError(f"{option} must be one of {', '.join(choices)}, not {value!r}")
    return value


def protect_inputs(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    originals = {path.resolve() for path in inputs}
    for path in outputs:
        if path.resolve() in originals:
            raise InputError(f"writing {path} would overwrite an input: choose another place")
