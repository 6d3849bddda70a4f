"""YOLO's `data.yaml`: each image under `images` has a text file under `labels`."""

from pathlib import Path
from typing import Any

import yaml

from uav_vehicle_detect.cameras.files import is_image
from uav_vehicle_detect.data.dataset import Dataset, LabelledImage, class_name, number_rows
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.storage import read_text

# Boxes may overhang the frame, but values far past 1 are pixels.
LARGEST_FRACTION = 1.5


def read_yolo(path: Path, split: str) -> Dataset:
    try:
        document = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {error}") from error
    if not isinstance(document, dict) or not isinstance(document.get("names"), dict | list):
        raise InputError(f"{path} needs `names`, a list of the classes")
    if not document.get(split):
        present = [name for name in ("train", "val", "test") if document.get(name)]
        raise InputError(f"{path} has no `{split}` split; it has {', '.join(present) or 'none'}")
    listed = document["names"]
    numbered = listed.items() if isinstance(listed, dict) else enumerate(listed)
    classes = {str(number): class_name(name) for number, name in numbered}
    entries = document[split] if isinstance(document[split], list) else [document[split]]
    files = [file for entry in entries for file in image_files(locate(path, document, str(entry)))]
    if files and not any(label_path(file).exists() for file in files):
        raise InputError(f"{path}: no image has labels, such as {label_path(files[0])}")
    images = [read_labels(file, classes) for file in files]
    name = f"{path.resolve().parent.name}/{path.name}"
    terms = str(document.get("license", Dataset.terms))
    return Dataset(name, tuple(dict.fromkeys(classes.values())), images, terms)


def locate(path: Path, document: dict[str, Any], entry: str) -> Path:
    """A split's place. `path:` is often stale after a move, and exports add a needless `../`."""
    here, entry = path.absolute().parent, entry.replace("\\", "/")
    places = [here / str(document.get("path") or "") / entry, here / entry.removeprefix("../")]
    for place in places:
        if place.exists():
            return place
    raise InputError(f"{path}: {places[0]} does not exist")


def image_files(place: Path) -> list[Path]:
    if place.is_dir():
        return sorted(filter(is_image, place.rglob("*")))
    return [place.parent / line.strip() for line in read_text(place).splitlines() if line.strip()]


def label_path(image: Path) -> Path:
    before, found, after = image.as_posix().rpartition("/images/")
    return Path(f"{before}/labels/{after}" if found else image).with_suffix(".txt")


def read_labels(image: Path, classes: dict[str, str]) -> LabelledImage:
    """An image with no label file shows no vehicle. A polygon gives its upright box."""
    names, boxes = [], []
    labels = label_path(image)
    for place, (number, *values) in number_rows(labels) if labels.exists() else ():
        if f"{number:g}" not in classes:
            raise InputError(f"{place}: class {number:g} is not among the `names`")
        if len(values) < 4 or len(values) % 2:
            raise InputError(f"{place}: expected a class and x y w h, or a polygon")
        if max(map(abs, values)) > LARGEST_FRACTION:
            raise InputError(f"{place}: coordinates must be fractions of the image's size")
        if len(values) == 4:
            x, y, width, height = values
            if min(width, height) < 0:
                raise InputError(f"{place}: a box cannot have a negative size")
            boxes.append((x - width / 2, y - height / 2, width, height))
        else:
            xs, ys = values[::2], values[1::2]
            boxes.append((min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys)))
        names.append(classes[f"{number:g}"])
    return LabelledImage(image, None, names, boxes, frame=(1, 1))
