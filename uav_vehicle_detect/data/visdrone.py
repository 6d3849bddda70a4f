"""VisDrone-DET: `images/NAME.jpg` beside `annotations/NAME.txt`."""

from pathlib import Path

from uav_vehicle_detect.cameras.files import list_images
from uav_vehicle_detect.data.dataset import IGNORED, Dataset, LabelledImage, label_file, number_rows
from uav_vehicle_detect.errors import InputError

VEHICLES = {4: "car", 5: "van", 6: "truck", 9: "bus"}
IGNORED_CATEGORIES = (0, 11)
TERMS = "VisDrone2019-DET, AISKYEYE team, Tianjin University: CC BY-NC-SA 3.0, non-commercial"


def read_visdrone(folder: Path) -> Dataset:
    images = [
        read_labels(image, label_file(folder / "annotations" / image.name, ".txt"))
        for image in list_images(folder / "images")
    ]
    return Dataset("VisDrone", tuple(VEHICLES.values()), images, TERMS)


def read_labels(image: Path, labels: Path) -> LabelledImage:
    names, boxes = [], []
    for place, row in number_rows(labels):
        if len(row) != 8 or row[5] not in range(12) or min(row[2:4]) < 0:
            raise InputError(f"{place}: expected x,y,w,h,score,class,truncation,occlusion")
        counted, category = row[4] != 0, int(row[5])
        if category in VEHICLES or category in IGNORED_CATEGORIES:
            names.append(VEHICLES.get(category, IGNORED) if counted else IGNORED)
            boxes.append(row[:4])
    return LabelledImage(image, None, names, boxes)
