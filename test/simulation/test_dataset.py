import cv2
import numpy as np
import pytest

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.simulation.dataset import write_dataset
from uav_vehicle_detect.simulation.flight import Flight


def test_a_written_data_set_holds_the_flights_and_their_labels(tmp_path):
    description = write_dataset(tmp_path, flights=2, frames_per_flight=2, first_seed=5)
    assert description == tmp_path / "data.yaml"
    assert description.read_text() == "train: images/train\nnames: [car, van, truck, bus]\n"
    images = sorted(tmp_path.glob("images/train/*.jpg"))
    labels = sorted(tmp_path.glob("labels/train/*.txt"))
    assert len(images) == 4
    assert [path.stem for path in images] == [path.stem for path in labels]

    frame = Flight(6).frame(0)
    assert cv2.absdiff(cv2.imread(str(images[2])), frame.visible).mean() < 4
    rows = np.loadtxt(labels[2])
    centres, sizes = rows[:, 1:3] * (640, 512), rows[:, 3:] * (640, 512)
    assert rows[:, 0].tolist() == frame.truth.class_indices.tolist()
    assert np.hstack([centres - sizes / 2, sizes]) == pytest.approx(frame.truth.boxes, abs=0.01)


@pytest.mark.parametrize(
    ("target", "flights", "cause"),
    [(".", 1, "not empty"), ("notes.txt", 1, "Cannot write"), ("new", 0, "at least one flight")],
)
def test_a_refused_request_leaves_the_folder_as_it_was(tmp_path, target, flights, cause):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=cause):
        write_dataset(tmp_path / target, flights=flights, frames_per_flight=1, first_seed=0)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
