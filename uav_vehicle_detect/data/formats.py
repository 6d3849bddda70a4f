"""Recognising a data set's format."""

from pathlib import Path

from uav_vehicle_detect.data.coco import read_coco
from uav_vehicle_detect.data.dataset import SPLITS, Dataset
from uav_vehicle_detect.data.dronevehicle import read_dronevehicle
from uav_vehicle_detect.data.visdrone import read_visdrone
from uav_vehicle_detect.data.yolo import has_camera_folders, read_yolo
from uav_vehicle_detect.errors import InputError

LABEL_SUFFIXES = (".yaml", ".yml", ".json")


def open_dataset(path: Path, split: str) -> Dataset:
    """`split` chooses within a `data.yaml`, or among a folder's parts."""
    if not path.exists():
        raise InputError(f"{path} does not exist")
    dataset = read_folder(path, split) if path.is_dir() else read_file(path, split)
    if not dataset.images:
        raise InputError(f"{path} has no images")
    return dataset


def read_file(path: Path, split: str) -> Dataset:
    if path.suffix.lower() not in LABEL_SUFFIXES:
        raise InputError(f"{path} is not a data.yaml, a COCO JSON file or a data set's folder")
    return read_coco(path) if path.suffix.lower() == ".json" else read_yolo(path, split)


def read_folder(folder: Path, split: str) -> Dataset:
    if (folder / "images").is_dir() and any(folder.glob("annotations/*.[tT][xX][tT]")):
        return read_visdrone(folder)
    if thermal := sorted(folder.glob("*imgr")):
        return read_dronevehicle(choose(thermal, split))
    if (folder / "data.yaml").is_file():
        return read_yolo(folder / "data.yaml", split)
    files = sorted(
        file
        for file in (*folder.iterdir(), *folder.glob("annotations/*"))
        if file.suffix.lower() in LABEL_SUFFIXES and not file.name.startswith(".")
    )
    if files:
        return read_file(choose(files, split), split)
    if has_camera_folders(folder):
        whole = folder.resolve()
        if whole.name in SPLITS and (whole.parent / "data.yaml").is_file():
            return read_yolo(whole.parent / "data.yaml", whole.name)
        return read_yolo(folder, split)
    if (folder / split).is_dir():
        return read_folder(folder / split, split)
    raise InputError(
        f"{folder} holds no data.yaml, COCO JSON file, visible/images, thermal/images, "
        f"VisDrone or DroneVehicle folders, and no folder `{split}`"
    )


def choose(paths: list[Path], split: str) -> Path:
    paths = [path for path in paths if split in path.stem] or paths
    if len(paths) > 1:
        raise InputError(f"cannot tell which is the `{split}` split: {', '.join(map(str, paths))}")
    return paths[0]
