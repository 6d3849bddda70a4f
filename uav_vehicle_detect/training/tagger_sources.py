"""The real images that the tagger learns from, and the fifth of them that it never sees."""

from collections.abc import Callable, Hashable
from pathlib import Path

import cv2
import numpy as np

from uav_vehicle_detect.cameras.files import list_images, read_image
from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.weather.conditions import CONDITIONS, FAIR

DARK_BELOW, DAY_ABOVE = 50, 90  # mean grey
USUAL_NIGHT = ("clear_night", "backlit_night")
# The conditions that a photograph may show, by the name of its folder.
PHOTO_FOLDERS: dict[str, tuple[str, ...]] = {name: (name,) for name in CONDITIONS} | {
    "cloudy": ("overcast_day",),
    "day": FAIR,
    "fog": ("dense_fog",),
    "haze": ("haze", "dense_fog"),  # Photographers use this word and the next loosely.
    "mist": ("mist", "dense_fog"),
    "night": USUAL_NIGHT,
    "rain": ("heavy_rain",),
    "shine": ("harsh_sunlight",),
    "sunrise": ("dusk_dawn",),
}
WEBCAM_FOLDERS = ("day", "night")


def load(path: Path) -> np.ndarray:
    return to_bgr8(read_image(path))


def mean_grey(image: np.ndarray) -> float:
    return cv2.mean(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY))[0]


def split(paths: list[Path], group: Callable[[Path], Hashable]) -> tuple[list[Path], list[Path]]:
    """Those to learn from, and those of every fifth group."""
    groups = [str(group(path)) for path in paths]
    held = set(sorted(set(groups))[::5]) if len(set(groups)) > 1 else set()
    pairs = list(zip(paths, groups, strict=True))
    return [p for p, g in pairs if g not in held], [p for p, g in pairs if g in held]


def split_flights(paths: list[Path]) -> tuple[list[Path], list[Path]]:
    """A file's name starts with its flight's, as in VisDrone."""
    return split(paths, lambda path: path.stem.split("_")[0])


def split_photos(root: Path) -> tuple[list[Path], list[Path]]:
    folders = [root / name for name in PHOTO_FOLDERS if (root / name).is_dir()]
    if not (paths := [path for folder in folders for path in list_images(folder)]):
        raise InputError(f"{root} has no images in a folder named {', '.join(PHOTO_FOLDERS)}")
    webcams = [path for path in paths if path.parent.name in WEBCAM_FOLDERS]
    # A webcam's files are named by their time alone, so their size has to tell the cameras apart.
    learnt, held = split(webcams, lambda path: read_image(path).shape[:2])
    more_learnt, more_held = split(sorted(set(paths) - set(webcams)), lambda path: path)
    return learnt + more_learnt, held + more_held
