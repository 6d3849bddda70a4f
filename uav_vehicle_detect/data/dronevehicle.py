"""DroneVehicle as published: `SPLITimg`, `SPLITimgr` and `SPLITlabelr`, where `r` is thermal."""

from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from uav_vehicle_detect.cameras.files import list_images, paired
from uav_vehicle_detect.data.dataset import (
    IGNORED,
    Dataset,
    LabelledImage,
    class_name,
    label_file,
    upright_box,
)
from uav_vehicle_detect.errors import InputError

CLASSES = ("car", "truck", "bus", "van", "freight car")
NAMES = {name: name for name in CLASSES} | {
    "feright car": "freight car",
    "feright": "freight car",
    "truvk": "truck",
    "*": IGNORED,
}
SHAPES = {
    "polygon": ("x1", "y1", "x2", "y2", "x3", "y3", "x4", "y4"),
    "bndbox": ("xmin", "ymin", "xmax", "ymax"),
    "point": ("x", "y"),
}
FRAME, BORDER_PX = (640, 512), 100
# A point gives no extent, so about a car's length around it is ignored.
POINT_REACH_PX = 24
TERMS = "DroneVehicle, Sun et al. 2022: no licence stated, citation asked"


def read_dronevehicle(thermal_folder: Path) -> Dataset:
    split = thermal_folder.name.removesuffix("imgr")
    visible_folder, labels = (thermal_folder.with_name(split + end) for end in ("img", "labelr"))
    if not visible_folder.is_dir():
        raise InputError(f"{thermal_folder} needs the visible images beside it: {visible_folder}")
    images = [
        read_labels(visible, thermal, label_file(labels / thermal.name, ".xml"))
        for visible, thermal in paired(list_images(visible_folder), list_images(thermal_folder))
    ]
    return Dataset("DroneVehicle", CLASSES, images, TERMS)


def read_labels(visible: Path, thermal: Path, labels: Path) -> LabelledImage:
    try:
        root = ElementTree.parse(labels).getroot()
    except (OSError, ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"cannot read {labels}: {error}") from error
    if root.tag != "annotation":
        raise InputError(f"{labels} holds <{root.tag}>, not <annotation>")
    names, boxes = [], []
    for number, element in enumerate(root.iter("object"), 1):
        try:
            name, corners = read_object(element)
        except ValueError as error:
            raise InputError(f"{labels}, object {number}: {error}") from error
        box = upright_box(np.clip(corners - BORDER_PX, 0, FRAME).ravel().tolist())
        if min(box[2:]) > 0:
            names.append(name)
            boxes.append(box)
    return LabelledImage(visible, thermal, names, boxes, FRAME, BORDER_PX)


def read_object(element: ElementTree.Element) -> tuple[str, np.ndarray]:
    """Its class, and its (N, 2) corners in the bordered image."""
    name = class_name(element.findtext("name", ""))
    if name not in NAMES:
        raise ValueError(f"the name {name!r} is none of {', '.join(CLASSES)}")
    for shape, keys in SHAPES.items():
        if element.find(shape) is None:
            continue
        corners = np.array([float(element.findtext(f"{shape}/{key}", "nan")) for key in keys])
        if not np.isfinite(corners).all():
            raise ValueError(f"a {shape} needs a number for each of {', '.join(keys)}")
        if shape == "point":
            return IGNORED, np.array([corners - POINT_REACH_PX, corners + POINT_REACH_PX])
        return NAMES[name], corners.reshape(-1, 2)
    raise ValueError(f"it has none of the shapes {', '.join(SHAPES)}")
