import json

import pytest

from uav_vehicle_detect.data.dataset import IGNORED
from uav_vehicle_detect.data.formats import open_dataset
from uav_vehicle_detect.errors import InputError


def coco(**changes):
    label = {"image_id": 7, "category_id": 3, "bbox": [10, 20.5, 30, 40]}
    document = {
        "images": [{"id": 7, "file_name": "day\\a.JPG"}, {"id": 8, "file_name": "b.png"}],
        "categories": [{"id": 3, "name": "Freight_Car"}],
        "annotations": [label | changes, label | {"iscrowd": 1}],
    }
    return json.dumps(document, indent=1)


@pytest.fixture
def images(write):
    write("train/day/a.JPG")
    write("train/b.png")


def test_crowds_are_ignored_and_empty_images_kept(images, write, labels, saved):
    write("annotations/instances_train.json", saved(coco()))
    write("annotations/instances_val.json", "{}")
    assert labels() == [[("freight car", 10, 20.5, 30, 40), (IGNORED, 10, 20.5, 30, 40)], []]


def test_an_accent_has_one_spelling(images, write, labels):
    write("train.json", coco().replace("Freight_Car", "Ve\u0301hicule"))
    assert labels()[0][0][0] == "v\u00e9hicule"


def test_hit_uav_as_published_is_thermal_with_partial_labels(root, write, labels):
    names = ["Person", "Car", "Bicycle", "OtherVehicle", "DontCare"]
    document = {
        "images": [{"id": 0, "filename": "1_60_30_0_00001.jpg"}],
        "categories": [{"id": index, "name": name} for index, name in enumerate(names)],
        "annotation": [{"image_id": 0, "category_id": i, "bbox": [i, 2, 3, 4]} for i in range(5)],
    }
    write("annotations/train.json", json.dumps(document))
    write("train/1_60_30_0_00001.jpg", (100, 200))
    assert labels() == [[("car", 1, 2, 3, 4), ("other vehicle", 3, 2, 3, 4), (IGNORED, 4, 2, 3, 4)]]
    dataset = open_dataset(root, "train")
    assert (dataset.cameras, dataset.classes, dataset.any_vehicle) == (("thermal",), ("car",), True)
    assert dataset.also_covers["other vehicle"] == ("van", "truck", "bus", "freight car")
    visible, thermal, _ = dataset.images[0].load()
    assert (visible, thermal.shape) == (None, (100, 200))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"images": [,]}', "line 2"),
        (coco(bbox=[1, 2, -3, 4]), "a.JPG has the box"),
        (coco(bbox=[1, 2, 3]), "a.JPG has the box"),
        (coco(iscrowd="0"), "iscrowd is '0'"),
        (coco().replace("Freight_Car", ""), "a class has no name"),
        (coco(category_id=9), "id 9"),
        (coco().replace("b.png", "lost.png"), "lost.png is in none"),
    ],
    ids=["syntax", "negative", "short", "crowd", "name", "category", "image"],
)
def test_a_bad_file_is_named_with_its_cause(images, write, labels, text, cause):
    write("train.json", text)
    with pytest.raises(InputError, match=rf"train\.json.*{cause}"):
        labels()
