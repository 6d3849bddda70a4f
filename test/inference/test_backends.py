import importlib.util

import numpy as np
import pytest
import torch

from uav_vehicle_detect.cameras.thermal import stretch_thermal
from uav_vehicle_detect.detections import Mode
from uav_vehicle_detect.inference import cache, openvino_backend
from uav_vehicle_detect.inference.backends import open_backend
from uav_vehicle_detect.inference.export import difference
from uav_vehicle_detect.inference.view import View
from uav_vehicle_detect.models.weights import load_weights

needs_openvino = pytest.mark.skipif(not importlib.util.find_spec("openvino"), reason="no OpenVINO")
needs_cuda = pytest.mark.skipif(not torch.cuda.is_available(), reason="no CUDA")
MODES = [("danet-n", Mode.VISIBLE), *[("amsrdet-n", mode) for mode in Mode]]


def inputs_of(scene, mode, width=416, height=288):
    view = View(
        None if mode == Mode.THERMAL else scene.visible,
        None if mode == Mode.VISIBLE else stretch_thermal(scene.thermal),
    )
    return view.cropped(0, 0, width, height).inputs()


@pytest.mark.parametrize(("model", "mode"), MODES)
@pytest.mark.parametrize(
    ("settings", "pixels", "score"),
    [
        pytest.param(("openvino", "cpu", "f32"), 0.01, 0.001, marks=needs_openvino),
        pytest.param(("openvino", "cpu", "int8"), 1.0, 0.05, marks=needs_openvino),
        pytest.param(("torch", "cpu", "f16"), 0.2, 0.01),
        pytest.param(("torch", "cuda", "f32"), 0.1, 0.005, marks=needs_cuda),
        pytest.param(("torch", "cuda", "f16"), 0.2, 0.01, marks=needs_cuda),
    ],
    ids=lambda value: "-".join(value) if isinstance(value, tuple) else "",
)
def test_every_back_end_agrees_with_torch(model, mode, settings, pixels, score, scene):
    weights, inputs = load_weights(model), inputs_of(scene, mode)
    reference = open_backend(weights, "torch", "cpu", "f32", 0)(inputs)
    found = difference(reference, open_backend(weights, *settings, 0)(inputs))
    assert found.pixels < pixels
    assert found.score < score


@needs_openvino
@pytest.mark.parametrize(("model", "mode"), MODES)
def test_sizes_past_the_compiled_ones_give_the_same_result(model, mode, scene, monkeypatch):
    weights = load_weights(model)
    fixed = open_backend(weights, "openvino", "cpu", "int8", 0)(inputs_of(scene, mode))
    monkeypatch.setattr(openvino_backend, "FIXED_SIZES", 0)
    backend = open_backend(weights, "openvino", "cpu", "int8", 0)
    backend(inputs_of(scene, mode, 96, 160))
    free = backend(inputs_of(scene, mode))
    assert difference(fixed, free).pixels < 0.5
    assert difference(fixed, free).score < 0.03
    assert free[1].max() == pytest.approx(fixed[1].max(), abs=0.05)


def test_the_comparison_notices_moved_boxes():
    corners, scores = np.random.default_rng(0).random((2, 50, 4))
    assert difference((500 * corners, scores), (500 * corners + 2, scores)) == pytest.approx((2, 0))


def test_a_corrupt_cache_is_rebuilt_and_a_read_only_one_is_survived(tmp_path, monkeypatch, caplog):
    key = load_weights("danet-n"), Mode.VISIBLE, "f32"
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    graph, path = cache.cached_onnx(*key), cache.cache_path(*key)
    path.write_bytes(path.read_bytes()[:-1000] + bytes(1000))
    assert cache.cached_onnx(*key) == graph
    monkeypatch.setenv("XDG_CACHE_HOME", str(path))  # A file, under which nothing can be written.
    assert cache.cached_onnx(*key) == graph
    assert "converted again at each start" in caplog.text
