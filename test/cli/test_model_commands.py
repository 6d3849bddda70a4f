import json
import shutil
import sys

import numpy as np
import onnx
import pytest

from uav_vehicle_detect.inference import export
from uav_vehicle_detect.models.weights import load_weights
from uav_vehicle_detect.weather.conditions import CONDITIONS


def test_models_are_counted_from_the_networks(uav_detect):
    listed = {entry["name"]: entry for entry in json.loads(uav_detect("models", "--json")[1])}
    assert [name for name, entry in listed.items() if entry["weights"]] == ["danet-n", "amsrdet-n"]
    assert listed["danet-n"]["gflops"] < listed["amsrdet-n"]["gflops"] < listed["danet-s"]["gflops"]


def test_an_onnx_export_carries_its_classes_and_size(uav_detect, tmp_path):
    path = tmp_path / "model.onnx"
    assert (
        uav_detect("export", "--model", "amsrdet-n", "--size", "320x256", "--output", path)[0] == 0
    )
    model = onnx.load(path)
    shape = [axis.dim_value for axis in model.graph.input[1].type.tensor_type.shape.dim]
    assert (model.graph.input[1].name, shape) == ("thermal", [1, 256, 320, 1])
    assert {entry.key: entry.value for entry in model.metadata_props}["classes"].startswith(
        '["car"'
    )


@pytest.mark.parametrize(("name", "files"), [("m.xml", ["m.bin", "m.xml"]), ("m.onnx", ["m.onnx"])])
def test_int8_exports_pass_their_comparison(uav_detect, tmp_path, name, files):
    assert uav_detect("export", "--precision", "int8", "--output", tmp_path / name)[0] == 0
    assert sorted(path.name for path in tmp_path.iterdir()) == files


def test_an_export_that_differs_is_not_written(uav_detect, tmp_path, monkeypatch):
    monkeypatch.setitem(export.TOLERANCES, "int8", export.TOLERANCES["f32"])
    code, printed = uav_detect("export", "--precision", "int8", "--output", tmp_path / "m.onnx")
    assert (code, "differs from torch" in printed, list(tmp_path.iterdir())) == (1, True, [])


def test_an_openvino_export_without_openvino_says_what_to_install(
    uav_detect, tmp_path, monkeypatch
):
    monkeypatch.setitem(sys.modules, "openvino", None)
    code, printed = uav_detect("export", "--output", tmp_path / "m.xml")
    assert (code, "pip install openvino" in printed) == (1, True)


def test_evaluation_scores_each_weather_and_keeps_names_as_text(uav_detect, small_pairs, tmp_path):
    data = shutil.copytree(small_pairs, tmp_path / "<i>[bold]set")
    options = "--split", "train", "--only", "^0*2", "--mode", "visible", "--weather"
    code, printed = uav_detect("evaluate", data, *options, "--output", tmp_path / "out")
    assert code == 0, printed
    metrics = json.loads((tmp_path / "out/metrics.json").read_text())
    assert (metrics["frames"], metrics["model"]) == (2, "danet-n")
    assert metrics["ap50"] > 0.5
    assert [row["condition"] for row in metrics["weather"][::3]] == list(CONDITIONS)
    assert min(row["ap"] for row in metrics["weather"]) < metrics["ap"]
    page = (tmp_path / "out/report.html").read_text()
    assert "&lt;i&gt;[bold]set" in page
    assert "data:image/png" in page


def test_calibration_stores_measurements_and_leaves_the_tensors(uav_detect, small_pairs, tmp_path):
    options = "--split", "train", "--only", "^0*2", "--model", "amsrdet-n"
    assert uav_detect("calibrate", small_pairs, *options, "--output", tmp_path / "w")[0] == 0
    calibrated = load_weights(tmp_path / "w")
    np.testing.assert_equal(calibrated.tensors, load_weights("amsrdet-n").tensors)
    assert calibrated.description.recall["fused"]["dense_fog"][0] > 0.8


@pytest.mark.parametrize(
    ("name", "model", "least"),
    [("visdrone/val", "danet-n", 0.2), ("hit-uav/val", "amsrdet-n", 0.78)],
)
def test_real_vehicles_are_found(uav_detect, shared_data, tmp_path, name, model, least):
    assert (
        uav_detect("evaluate", shared_data / name, "--model", model, "--output", tmp_path)[0] == 0
    )
    assert json.loads((tmp_path / "metrics.json").read_text())["ap50"] > least
