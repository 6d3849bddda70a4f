import cv2
import numpy as np
import pytest

from uav_vehicle_detect.data.formats import open_dataset
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.simulation import dataset
from uav_vehicle_detect.simulation.dataset import dataset_flight, write_dataset


def test_a_written_data_set_reads_back_as_pairs_by_night_and_day(tmp_path):
    description = write_dataset(tmp_path, flights=2, frames_per_flight=2, first_seed=5)
    written = open_dataset(description, "train")
    assert written.cameras == ("visible", "thermal")
    brightness = [image.load().visible.mean() for image in written.images]
    assert [level < 60 for level in brightness] == [True, True, False, False]

    flight = dataset_flight(6)
    frame, (visible, thermal, boxes) = flight.frame(0), written.images[2].load()
    assert cv2.absdiff(visible, frame.visible).mean() < 4
    assert np.array_equal(thermal, frame.thermal)
    assert written.images[2].names == [detection.class_name for detection in frame.truth]
    assert (boxes[:, :2] + boxes[:, 2:] < (640.01, 512.01)).all()
    shift = np.median(boxes - frame.truth.boxes, axis=0)
    assert shift == pytest.approx([*flight.thermal_offset_px, 0, 0], abs=0.01)

    rows = np.loadtxt(tmp_path / "visible/labels/000006_0000.txt")
    centres, sizes = rows[:, 1:3] * (640, 512), rows[:, 3:] * (640, 512)
    assert np.hstack([centres - sizes / 2, sizes]) == pytest.approx(frame.truth.boxes, abs=0.01)
    with pytest.raises(InputError, match="no `val` split"):
        open_dataset(description, "val")


def test_an_interrupted_run_does_not_pass_for_a_data_set(tmp_path, monkeypatch):
    monkeypatch.setattr(dataset, "dataset_flight", {0: dataset_flight(0)}.__getitem__)
    with pytest.raises(KeyError):
        write_dataset(tmp_path, flights=2, frames_per_flight=1, first_seed=0)
    with pytest.raises(InputError, match="needs `names`"):
        open_dataset(tmp_path, "train")


@pytest.mark.parametrize(
    ("target", "flights", "cause"),
    [(".", 1, "not empty"), ("notes.txt", 1, "Cannot write"), ("new", 0, "at least one flight")],
)
def test_a_refused_request_leaves_the_folder_as_it_was(tmp_path, target, flights, cause):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match=cause):
        write_dataset(tmp_path / target, flights=flights, frames_per_flight=1, first_seed=0)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.txt"]
