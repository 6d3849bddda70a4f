"""COCO JSON, and HIT-UAV's dialect of it."""

import json
import math
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any

from uav_vehicle_detect.data.dataset import IGNORED, Dataset, LabelledImage, class_name
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.storage import read_text

HIT_UAV_CATEGORIES = {"person", "car", "bicycle", "othervehicle", "dontcare"}
HIT_UAV_NAMES = {"car": "car", "othervehicle": "other vehicle", "dontcare": IGNORED}
HIT_UAV_COVERS = {"car": ("van",), "other vehicle": ("van", "truck", "bus", "freight car")}
HIT_UAV_TERMS = "HIT-UAV, Suo et al. 2023: CC BY 4.0"

FindImage = Callable[[Path, str], Path]


def read_coco(path: Path, find: FindImage | None = None) -> Dataset:
    text = read_text(path)
    try:
        return parse(json.loads(text), path, find or find_image)
    except KeyError as error:
        raise InputError(f"{path} is not COCO JSON: it lacks the key or id {error}") from error
    except (TypeError, AttributeError, ValueError) as error:
        raise InputError(f"{path}: {error}") from error


def parse(document: dict[str, Any], path: Path, find: FindImage) -> Dataset:
    categories = {entry["id"]: class_name(entry["name"]) for entry in document["categories"]}
    is_hit_uav = set(categories.values()) == HIT_UAV_CATEGORIES
    ours = HIT_UAV_NAMES if is_hit_uav else {name: name for name in categories.values()}
    files = {
        entry["id"]: entry.get("filename") or entry["file_name"] for entry in document["images"]
    }
    if len(files) < len(document["images"]):
        raise ValueError("two images have the same id")
    names, boxes = defaultdict(list), defaultdict(list)
    for label in document["annotation" if "annotation" in document else "annotations"]:
        file, category = files[label["image_id"]], categories[label["category_id"]]
        box = [float(value) for value in label["bbox"]]
        if len(box) != 4 or not all(map(math.isfinite, box)) or min(box[2:]) < 0:
            raise ValueError(f"{file} has the box {box}, which is not x, y, width, height")
        if (crowd := label.get("iscrowd") or 0) not in (0, 1):
            raise ValueError(f"{file} has a box whose iscrowd is {crowd!r}, not 0 or 1")
        if category in ours:
            names[file].append(IGNORED if crowd else ours[category])
            boxes[file].append(box)
    images = []
    for file in files.values():
        image = find(path, file)
        visible, thermal = (None, image) if is_hit_uav else (image, None)
        images.append(LabelledImage(visible, thermal, names[file], boxes[file]))
    if is_hit_uav:
        return Dataset("HIT-UAV", ("car",), images, HIT_UAV_TERMS, HIT_UAV_COVERS, any_vehicle=True)
    return Dataset(f"{path.resolve().parent.name}/{path.name}", tuple(ours), images)


def find_image(labels: Path, file: str) -> Path:
    """Beside the labels, in `images`, or in a folder named after the split."""
    here, split = labels.absolute().parent, labels.stem.removeprefix("instances_")
    folders = [here / "images" / split, here / "images", here, here / split, here.parent / split]
    folders += [here.parent / "images" / split, here.parent / "images"]
    for folder in folders:
        if (image := folder / file.replace("\\", "/")).is_file():
            return image
    raise InputError(f"its image {file} is in none of {', '.join(map(str, folders))}")
