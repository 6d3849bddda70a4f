"""Recognising a data set's format."""

from pathlib import Path

from uav_vehicle_detect.data.coco import read_coco
from uav_vehicle_detect.data.dataset import Dataset
from uav_vehicle_detect.data.visdrone import read_visdrone
from uav_vehicle_detect.data.yolo import read_yolo
from uav_vehicle_detect.errors import InputError

LABEL_SUFFIXES = (".yaml", ".yml", ".json")


def open_dataset(path: Path, split: str) -> Dataset:
    """`split` chooses within a `data.yaml`, or among a folder's parts."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    path = resolve_folder(path, split) if path.is_dir() else path
    if path.is_dir():
        dataset = read_visdrone(path)
    elif path.suffix.lower() == ".json":
        dataset = read_coco(path)
    elif path.suffix.lower() in LABEL_SUFFIXES:
        dataset = read_yolo(path, split)
    else:
        raise InputError(f"{path} is not a data.yaml, a COCO JSON file or a data set's folder")
    if not dataset.images:
        raise InputError(f"{path} has no images")
    return dataset


def resolve_folder(folder: Path, split: str) -> Path:
    """The label file that a folder stands for, or a VisDrone folder."""
    if (folder / "images").is_dir() and any((folder / "annotations").glob("*.txt")):
        return folder
    if (folder / "data.yaml").is_file():
        return folder / "data.yaml"
    files = sorted(
        file
        for file in (*folder.iterdir(), *folder.glob("annotations/*"))
        if file.suffix.lower() in LABEL_SUFFIXES and not file.name.startswith(".")
    )
    files = [file for file in files if split in file.stem] or files
    if len(files) == 1:
        return files[0]
    if files:
        raise InputError(f"{folder} has several label files; name one of {list(map(str, files))}")
    if (folder / split).is_dir():
        return resolve_folder(folder / split, split)
    raise InputError(f"{folder} holds no data.yaml, COCO JSON file or VisDrone annotations")
