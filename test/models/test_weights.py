import dataclasses
import pickle

import numpy as np
import pytest
import safetensors.numpy

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.models import weights as files
from uav_vehicle_detect.models.networks import trained_network


@pytest.fixture(scope="module")
def shipped():
    return files.load_weights("danet-n")


@pytest.mark.parametrize("name", ["danet-n", "amsrdet-n"])
def test_shipped_weights_are_half_precision_and_say_what_made_them(name):
    weights = files.load_weights(name)
    assert {array.dtype.name for array in weights.tensors.values()} == {"float16", "int64"}
    assert weights.description.classes == ("car", "van", "truck", "bus")
    assert "non-commercial" in weights.description.training[-1]["data"][0]["terms"]
    assert set(weights.description.recall) == set(weights.description.config.CAMERAS)


def test_weights_come_back_whole_whatever_their_memory_layout(shipped, tmp_path):
    strided = np.arange(6, dtype=np.float32).reshape(2, 3).T
    tensors = {"strided": strided, "huge": np.float32([1e6]), "count": np.array(7)}
    files.save_weights(tmp_path / "w.safetensors", shipped.description, tensors)
    loaded = files.load_weights(tmp_path / "w.safetensors")
    assert loaded.description == shipped.description
    np.testing.assert_equal(loaded.tensors, tensors)


@pytest.mark.parametrize(
    "content",
    [b"", pickle.dumps({"a": 1}), safetensors.numpy.save({"a": np.zeros(1)})],
    ids=["empty", "pickle", "foreign"],
)
def test_another_kind_of_file_is_refused_by_name(content, tmp_path):
    (tmp_path / "best.pt").write_bytes(content)
    with pytest.raises(InputError, match=r"best\.pt is not a uav_vehicle_detect weights file"):
        files.load_weights(tmp_path / "best.pt")


def test_a_newer_format_is_refused(tmp_path):
    files.write_tensor_file(tmp_path / "new", "weights", 99, {}, {})
    with pytest.raises(InputError, match="format 99"):
        files.load_weights(tmp_path / "new")


def test_diverged_weights_are_refused(shipped, tmp_path):
    files.save_weights(tmp_path / "w", shipped.description, {"gain": np.float32([np.nan])})
    with pytest.raises(InputError, match=r"NaN.*gain"):
        files.load_weights(tmp_path / "w")


def test_classes_that_disagree_with_the_tensors_are_refused(shipped, tmp_path):
    description = dataclasses.replace(shipped.description, classes=("car",))
    files.save_weights(tmp_path / "w", description, shipped.tensors)
    with pytest.raises(InputError, match="does not match its own description"):
        trained_network(files.load_weights(tmp_path / "w"))


@pytest.mark.parametrize("name", ["danet-s", "amsrdet-b"])
def test_a_network_without_weights_refuses_to_detect(name):
    with pytest.raises(InputError, match=f"{name} has no trained weights"):
        files.load_weights(name)
