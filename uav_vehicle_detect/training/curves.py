"""A run's losses and scores over time, as a table and a picture."""

import csv
from pathlib import Path

from matplotlib.figure import Figure

from uav_vehicle_detect.storage import atomic_path

AXES = ("step", "minutes")


def write_curves(folder: Path, rows: list[dict[str, float]]) -> None:
    columns = list(dict.fromkeys(name for row in rows for name in row))
    with atomic_path(folder / "curves.csv") as partial, partial.open("w", newline="") as file:
        table = csv.DictWriter(file, columns)
        table.writeheader()
        table.writerows(rows)
    drawn = [name for name in columns if name not in AXES]
    figure = Figure(figsize=(3.2 * len(drawn), 3), layout="constrained")
    for axes, name in zip(figure.subplots(1, len(drawn)), drawn, strict=True):
        points = [(row["step"], row[name]) for row in rows if name in row]
        axes.plot(*zip(*points, strict=True), marker=".")
        axes.set(title=name.replace("_", " "), xlabel="step")
    with atomic_path(folder / "curves.png") as partial:
        figure.savefig(partial)
