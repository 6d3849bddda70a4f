import numpy as np
import pytest

from uav_vehicle_detect.data.formats import open_dataset
from uav_vehicle_detect.errors import InputError

ROW, BOX = "0.5 0.5 0.1 0.2\n", (90, 40, 20, 20)
NAMES = "names: [Van, bus]\n"


@pytest.fixture
def pair(write):
    """A pair whose visible label is class 0, and whose thermal label is class 1."""

    def pair(pattern="{camera}/{kind}/a"):
        for number, (camera, suffix) in enumerate([("visible", ".JPG"), ("thermal", ".png")]):
            write(pattern.format(camera=camera, kind="images") + suffix)
            write(pattern.format(camera=camera, kind="labels") + ".txt", f"{number} {ROW}")

    return pair


def test_boxes_polygons_and_unlabelled_images(root, write, labels, saved):
    write(
        "data.yaml",
        saved("path: /moved/away\nTrain: ../images/train\nnames:\n  0: Van\n  1: bus\n"),
    )
    write("images/train/a.PNG")
    write("images/train/b.jpg")
    write("images/train/Thumbs.db", "junk")
    write("images/train/._a.PNG", "junk")
    write("labels/train/a.TXT", saved(f"0 {ROW}1.0\t0.1 0.2 0.3 0.1 0.4 0.5 0.2 0.6,\n"))
    assert labels() == [[("van", *BOX), ("bus", 20, 10, 60, 50)], []]
    assert open_dataset(root, "train").cameras == ("visible",)


def test_a_split_may_be_a_list_of_images(write, labels, saved):
    write("data.yaml", f"train: [train.txt]\n{NAMES}")
    write("train.txt", saved(".\\images\\a.jpg\n"))
    write("images/a.jpg")
    write("images/unlisted.jpg")
    write("labels/a.txt", f"1 {ROW}")
    assert labels() == [[("bus", *BOX)]]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (f"7 {ROW}", "class 7"),
        ("0 0.5 0.5 0.1", "expected a class"),
        ("0 100 50 20 20", "fractions"),
        ("0 0.5 0.5 -0.1 0.2", "negative"),
        ("0 0,1 0,1 0,1 0,1", "decimal"),
        (f"car {ROW}", "'car'"),
    ],
)
def test_a_bad_row_is_named_by_file_and_line(write, labels, pair, row, cause):
    pair()
    write("thermal/labels/a.txt", f"0 {ROW}{row}")
    with pytest.raises(InputError, match=rf"thermal/labels/a\.txt, line 2.*{cause}"):
        labels()


def test_a_bare_pair_has_dronevehicles_classes_and_raw_thermal_counts(root, write, labels, pair):
    pair()
    counts = np.arange(8000, 28000, dtype=np.uint16).reshape(100, 200)
    write("thermal/images/a.png", counts)
    assert labels() == [[("truck", *BOX)]]
    dataset = open_dataset(root, "val")
    assert dataset.classes == ("car", "truck", "bus", "van", "freight car")
    assert dataset.cameras == ("visible", "thermal")
    assert np.array_equal(dataset.images[0].load().thermal, counts)


def test_visible_labels_serve_only_where_there_is_no_thermal_file(root, write, labels, pair):
    pair()
    write("thermal/labels/a.txt", "").unlink()
    assert labels() == [[("car", *BOX)]]
    write("thermal/labels/a.txt", "")
    assert labels() == [[]]


@pytest.mark.parametrize(
    ("pattern", "splits"),
    [
        ("{camera}/{kind}/SPLIT/a", ""),
        ("{camera}/{kind}/SPLIT/a", "train: images/train"),
        ("{camera}/{kind}/SPLIT/a", "train: visible/images/train"),
        ("SPLIT/{camera}/{kind}/a", ""),
        ("SPLIT/{camera}/{kind}/a", "train: train"),
        ("SPLIT/{camera}/{kind}/a", "train: train/thermal/images"),
    ],
)
def test_a_split_of_pairs_holds_its_own_images_alone(root, write, labels, pair, pattern, splits):
    for split in ("train", "val"):
        pair(pattern.replace("SPLIT", split))
    write("data.yaml", NAMES + splits)
    assert labels() == [[("bus", *BOX)]]
    assert open_dataset(root, "train").cameras == ("visible", "thermal")
    with pytest.raises(InputError, match="no `test` split; it has train"):
        labels(split="test")


def test_a_splits_own_folder_keeps_the_names_above_it(write, labels, pair):
    pair("val/{camera}/{kind}/a")
    write("data.yaml", NAMES)
    assert labels("val") == [[("bus", *BOX)]]


def test_a_stem_may_repeat_between_flights(root, pair):
    pair("{camera}/{kind}/north/a")
    pair("{camera}/{kind}/south/a")
    images = open_dataset(root, "train").images
    folders = [(image.visible.parent.name, image.thermal.parent.name) for image in images]
    assert folders == [("north", "north"), ("south", "south")]


@pytest.mark.parametrize(
    ("folder", "description"), [("thermal/", ""), ("", "camera: Thermal\ntrain: images")]
)
def test_a_thermal_only_set(root, write, labels, folder, description):
    write(f"{folder}images/a.png", (100, 200))
    write(f"{folder}labels/a.txt", f"0 {ROW}")
    write("data.yaml", NAMES + description)
    assert labels() == [[("van", *BOX)]]
    assert open_dataset(root, "train").cameras == ("thermal",)


def test_a_declared_camera_is_taken_alone_with_its_own_labels(write, labels, pair):
    pair()
    write("data.yaml", NAMES + "camera: visible")
    assert labels() == [[("van", *BOX)]]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("thermal/images/a.png", (50, 60), r"a\.JPG and .*a\.png.*200x100 and 60x50"),
        ("thermal/images/b.png", (8, 8), r"b\.png has no partner"),
        ("thermal/images/a.tif", (8, 8), r"a\.png and .*a\.tif have one stem"),
        ("thermal/images/a.png", "junk", r"a\.png: it is damaged"),
        ("data.yaml", NAMES + "camera: radar", r"data\.yaml.*not radar"),
        ("data.yaml", NAMES + "train: lost", r"data\.yaml.*lost does not exist"),
        ("data.yaml", "names: [car, null]", r"data\.yaml: a class has no name"),
        ("data.yaml", "train: images", r"data\.yaml needs `names`"),
        ("data.yaml", "train: images\nnames: [car", r"(?s)data\.yaml is not YAML.*line 2"),
    ],
)
def test_a_bad_file_is_named_with_its_cause(write, labels, pair, name, content, cause):
    pair()
    write(name, content)
    with pytest.raises(InputError, match=cause):
        labels()


def test_a_set_with_no_label_file_is_refused(write, labels):
    write("thermal/images/a.png")
    with pytest.raises(InputError, match=r"no image has labels, such as .*labels/a\.txt"):
        labels()
