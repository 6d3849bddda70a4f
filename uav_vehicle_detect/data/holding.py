"""Holding out whole flights by their file names, so that neighbouring frames do not leak."""

import dataclasses
import re
from collections.abc import Sequence

from uav_vehicle_detect.data.dataset import Dataset
from uav_vehicle_detect.errors import InputError


def part(dataset: Dataset, expression: str, *, matching: bool) -> Dataset:
    try:
        pattern = re.compile(expression)
    except re.error as error:
        raise InputError(f"{expression!r} is not a regular expression: {error}") from error
    images = [
        image
        for image in dataset.images
        if (path := image.visible or image.thermal) and bool(pattern.search(path.name)) == matching
    ]
    return dataclasses.replace(dataset, images=images)


def held_out(datasets: Sequence[Dataset], expression: str) -> list[Dataset]:
    """The images whose names match, of each set that has some."""
    parts = [part(dataset, expression, matching=True) for dataset in datasets]
    if not (held := [dataset for dataset in parts if dataset.images]):
        raise InputError(f"no image's name matches {expression!r}")
    return held


def hold_out(datasets: Sequence[Dataset], expression: str) -> tuple[list[Dataset], list[Dataset]]:
    """What is left to train on, and what is held out."""
    kept = [part(dataset, expression, matching=False) for dataset in datasets]
    if empty := [dataset.name for dataset in kept if not dataset.images]:
        raise InputError(f"{expression!r} holds out the whole of {empty[0]}")
    return kept, held_out(datasets, expression)
