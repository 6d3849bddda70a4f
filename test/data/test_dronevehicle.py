import numpy as np
import pytest

from uav_vehicle_detect.data.dataset import IGNORED
from uav_vehicle_detect.data.formats import open_dataset
from uav_vehicle_detect.errors import InputError

LABELS = "train/trainlabelr/00001.xml"


def shape(name, tag, **values):
    fields = "".join(f"<{key}>{value}</{key}>\n" for key, value in values.items())
    return f"<object><name>{name}</name><{tag}>{fields}</{tag}></object>\n"


def box(name, xmin=110, ymin=120, xmax=140, ymax=160):
    return shape(name, "bndbox", xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax)


def annotation(*objects):
    return f"<annotation>\n<filename>DJI_0426</filename>\n{''.join(objects)}</annotation>\n"


def bordered(*channels):
    image = np.full((712, 840, *channels), 255, np.uint8)
    image[100:-100, 100:-100] = 40
    return image


@pytest.fixture(autouse=True)
def pair(write):
    write("train/trainimg/00001.JPG", bordered(3))
    write("train/trainimg/Thumbs.db", "junk")
    write("train/trainimgr/00001.jpg", bordered())
    write("train/trainlabel/00001.xml", annotation(box("van")))
    write(LABELS, annotation(box("car")))


def test_every_shape_gives_a_box_inside_the_border(write, labels, saved):
    polygon = shape(
        "bus", "polygon", x1=133, y1=532, x2=160, y2=530, x3=165, y3=461, x4=134, y4=459
    )
    point = shape("car", "point", x=300, y=400)
    overhanging, in_the_border = box("van", 90, 600, 130, 640), box("car", 10, 10, 60, 60)
    write(LABELS, saved(annotation(polygon, point, overhanging, in_the_border)))
    assert labels() == [
        [("bus", 33, 359, 32, 73), (IGNORED, 176, 276, 48, 48), ("van", 0, 500, 30, 12)]
    ]


def test_misspelt_names_are_mended(write, labels):
    write(LABELS, annotation(*map(box, ["feright car", "feright_car", "feright", "truvk", "*"])))
    assert [row[0] for row in labels()[0]] == [*["freight car"] * 3, "truck", IGNORED]


def test_a_splits_own_folder_opens_with_the_thermal_labels_as_truth(labels):
    assert labels("train", split="val") == [[("car", 10, 20, 30, 40)]]


@pytest.mark.parametrize("channels", [(), (3,)])
def test_the_border_is_cut_off(root, write, channels):
    write("train/trainimgr/00001.jpg", bordered(*channels))
    visible, thermal, _ = open_dataset(root, "train").images[0].load()
    assert (visible.shape, thermal.shape) == ((512, 640, 3), (512, 640, *channels))
    assert max(visible.max(), thermal.max()) < 60


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        (LABELS, "<annotation>\n<object>\n</annotation>", r"00001\.xml.*line 3"),
        (LABELS, "<html/>", r"00001\.xml holds <html>"),
        (LABELS, annotation(box("car"), box("tank")), r"00001\.xml, object 2.*'tank'"),
        (LABELS, annotation(shape("car", "polygon", x1=1)), "object 1: a polygon needs"),
        (LABELS, annotation(shape("car", "circle")), "object 1: it has none of the shapes"),
        ("train/trainimg/00002.jpg", (8, 8), r"00002\.jpg has no partner"),
        ("train/trainimgr/00001.jpg", (512, 640), r"00001\.jpg is 640x512.*border"),
    ],
    ids=["syntax", "root", "name", "corner", "shape", "unpaired", "cropped"],
)
def test_a_bad_file_is_named_with_its_cause(write, labels, name, content, cause):
    write(name, content)
    with pytest.raises(InputError, match=cause):
        labels()


def test_a_published_label_file(shared_data, write, labels):
    write(LABELS, (shared_data / "dronevehicle/label-format-sample.xml").read_text())
    [rows] = labels()
    assert (len(rows), rows[0]) == (15, ("freight car", 33, 359, 32, 73))
