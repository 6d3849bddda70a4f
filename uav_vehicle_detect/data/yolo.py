"""YOLO: each image under `images` has a text file under `labels`, for one camera or for two."""

import re
from pathlib import Path
from typing import Any

import yaml

from uav_vehicle_detect.cameras.files import is_image, paired
from uav_vehicle_detect.data import dronevehicle
from uav_vehicle_detect.data.dataset import (
    CAMERAS,
    SPLITS,
    Dataset,
    LabelledImage,
    class_name,
    label_file,
    number_rows,
    upright_box,
)
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.storage import read_text

# Boxes may overhang the frame, but values far past 1 are pixels.
LARGEST_FRACTION = 1.5
CAMERA_FOLDER = re.compile(rf"(?<![^/])({'|'.join(CAMERAS)})(?![^/])")


def has_camera_folders(folder: Path) -> bool:
    return any((folder / camera / "images").is_dir() for camera in CAMERAS)


def read_yolo(path: Path, split: str) -> Dataset:
    """`path` is a data.yaml, or a folder of cameras that has none."""
    document = {"names": dronevehicle.CLASSES} if path.is_dir() else read_description(path)
    listed = document["names"]
    numbered = listed.items() if isinstance(listed, dict) else enumerate(listed)
    try:
        classes = {str(number): class_name(name) for number, name in numbered}
    except InputError as error:
        raise InputError(f"{path}: {error}") from error
    here = path.absolute() if path.is_dir() else path.absolute().parent
    splits: dict[str, Any] = {
        name: document[name] for name in (*SPLITS, split) if document.get(name)
    }
    splits = splits or splits_on_disk(here, split)
    if split not in splits:
        raise InputError(f"{path} has no `{split}` split; it has {', '.join(splits) or 'none'}")
    entries = splits[split] if isinstance(splits[split], list) else [splits[split]]
    places = [locate(path, here, document, str(entry)) for entry in entries]
    views = [view for cameras in places for view in image_files(cameras)]
    labels = [truth_file(view) for view in views]
    if labels and not any(file.exists() for file in labels):
        raise InputError(f"{path}: no image has labels, such as {labels[0]}")
    images = [read_labels(view, file, classes) for view, file in zip(views, labels, strict=True)]
    name = f"{path.resolve().parent.name}/{path.resolve().name}"
    terms = str(document.get("license", Dataset.terms))
    return Dataset(name, tuple(dict.fromkeys(classes.values())), images, terms)


def read_description(path: Path) -> dict[str, Any]:
    try:
        document = yaml.safe_load(read_text(path))
    except yaml.YAMLError as error:
        raise InputError(f"{path} is not YAML: {error}") from error
    entries = document.items() if isinstance(document, dict) else ()
    document = {str(key).lower(): value for key, value in entries}
    if not isinstance(document.get("names"), dict | list):
        raise InputError(f"{path} needs `names`, a list of the classes")
    if "camera" in document:
        document["camera"] = str(document["camera"]).lower()
        if document["camera"] not in CAMERAS:
            raise InputError(f"{path}: `camera` is visible or thermal, not {document['camera']}")
    return document


def splits_on_disk(folder: Path, wanted: str) -> dict[str, str]:
    """Folders of cameras need no list of splits. With none on disk either, all is `wanted`."""
    splits = {name: name for name in SPLITS if has_camera_folders(folder / name)}
    for name in SPLITS:
        if any((folder / camera / "images" / name).is_dir() for camera in CAMERAS):
            splits[name] = f"images/{name}"
    return splits or ({wanted: "images"} if has_camera_folders(folder) else {})


def locate(path: Path, here: Path, document: dict[str, Any], entry: str) -> dict[str, Path]:
    """Each camera's folder, or list of images, for one entry of a split."""
    entry, declared = entry.replace("\\", "/"), document.get("camera")
    stated = here / str(document.get("path") or "")
    # `path:` is often stale after a move, and exports add a needless `../`.
    for root, part in ((stated, entry), (here, entry.removeprefix("../"))):
        places = {
            camera: place
            for camera in ([declared] if declared else CAMERAS)
            for place in camera_places(root, part, camera)
            if place.exists()
        }
        if places or (root / part).exists():
            return places or {declared or "visible": root / part}
    raise InputError(f"{path}: {stated / entry} does not exist")


def camera_places(root: Path, entry: str, camera: str) -> list[Path]:
    if CAMERA_FOLDER.search(entry):
        return [root / CAMERA_FOLDER.sub(camera, entry)]
    return [] if Path(entry).is_absolute() else [root / camera / entry, root / entry / camera]


def image_files(places: dict[str, Path]) -> list[dict[str, Path]]:
    """For each view, its file from each camera."""
    files = [listed_images(place) for place in places.values()]
    views = paired(*files) if len(files) > 1 else zip(*files, strict=True)
    return [dict(zip(places, view, strict=True)) for view in views]


def listed_images(place: Path) -> list[Path]:
    if place.is_dir():
        return sorted(filter(is_image, place.rglob("*")))
    lines = read_text(place).replace("\\", "/").splitlines()
    return [place.parent / line.strip() for line in lines if line.strip()]


def truth_file(view: dict[str, Path]) -> Path:
    """The thermal labels come first: in the dark, the visible ones miss vehicles."""
    files = []
    for image in reversed(view.values()):
        before, found, after = image.as_posix().rpartition("/images/")
        files.append(label_file(Path(f"{before}/labels/{after}") if found else image, ".txt"))
    return next(filter(Path.exists, files), files[0])


def read_labels(view: dict[str, Path], labels: Path, classes: dict[str, str]) -> LabelledImage:
    """An image with no label file shows no vehicle. A polygon gives its upright box."""
    names, boxes = [], []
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
            boxes.append(upright_box(values))
        names.append(classes[f"{number:g}"])
    return LabelledImage(view.get("visible"), view.get("thermal"), names, boxes, frame=(1, 1))
