import pytest

from uav_vehicle_detect.data.formats import open_dataset
from uav_vehicle_detect.errors import InputError


@pytest.mark.parametrize(
    ("files", "name", "cause"),
    [
        ([], "lost", "does not exist"),
        (["notes.txt"], "notes.txt", "is not a data.yaml"),
        (["notes.txt"], "", "holds no data.yaml"),
        (["a.json", "b.json"], "", r"which is the `train` split: .*a\.json, .*b\.json"),
        (["thermal/images/Thumbs.db"], "", "has no images"),
    ],
)
def test_what_is_not_a_data_set_is_refused(write, labels, files, name, cause):
    for file in files:
        write(file, "")
    with pytest.raises(InputError, match=cause):
        labels(name)


@pytest.mark.parametrize(
    ("folder", "cameras", "count"),
    [
        ("visdrone", ("visible",), 201),
        ("hit-uav", ("thermal",), 182),
        ("dronevehicle/labelled", ("visible", "thermal"), 6),
    ],
)
def test_the_real_sets_open_as_they_are(shared_data, folder, cameras, count):
    dataset = open_dataset(shared_data / folder, "val")
    assert (dataset.cameras, len(dataset.images)) == (cameras, count)


def test_the_real_pairs_carry_their_thermal_labels(shared_data):
    first = open_dataset(shared_data / "dronevehicle/labelled", "val").images[0]
    assert first.load().boxes[0] == pytest.approx((153.05, 157.95, 26.04, 63.05), abs=0.01)
