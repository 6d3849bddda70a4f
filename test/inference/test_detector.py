"""The shipped models on simulated frames, whose truth is exact."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from uav_vehicle_detect import Detector
from uav_vehicle_detect.cameras.rig import Registration, Rig, resizing
from uav_vehicle_detect.detections import Detections, Mode
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.evaluation.recall import count_hits
from uav_vehicle_detect.inference.recall import look_up_recall
from uav_vehicle_detect.inference.selection import confident
from uav_vehicle_detect.simulation.flight import Flight
from uav_vehicle_detect.weather.degradation import degrade
from uav_vehicle_detect.weather.tagger import NO_EVIDENCE, Weather


@pytest.fixture(scope="module")
def detector():
    return Detector()


def f1(truth, found, scale=1.0, shift=(0, 0)):
    boxes = truth.boxes * scale + (*shift, 0, 0)
    moved = Detections(boxes, truth.scores, truth.class_indices, truth.classes)
    return count_hits([moved], [found]).f1(0)


def test_vehicles_come_by_falling_score_with_one_box_each(detector, scene):
    found = detector(visible=scene.visible)
    assert f1(scene.truth, found) > 0.85
    assert found.scores.tolist() == sorted(found.scores.tolist(), reverse=True)
    assert found[0] == next(iter(found))
    assert found.mode == Mode.VISIBLE


@pytest.mark.parametrize(("width", "height", "scale"), [(1921, 1083, 2), (701, 1001, 1)])
def test_boxes_are_in_source_pixels_at_any_aspect_ratio(detector, scene, width, height, scale):
    image = np.full((height, width, 3), 110, np.uint8)
    image[-512 * scale :, -640 * scale :] = cv2.resize(scene.visible, None, fx=scale, fy=scale)
    shift = width - 640 * scale, height - 512 * scale
    assert f1(scene.truth, detector(visible=image), scale, shift) > 0.85


def test_tiles_find_each_small_vehicle_of_a_large_frame_once(scene):
    image = np.full((1400, 4000, 3), 110, np.uint8)
    image[500:1012, 600:1240] = scene.visible  # Across the corners of four tiles.
    whole, tiled = (Detector(tile=tile)(visible=image) for tile in (False, True))
    assert (
        f1(scene.truth, tiled, shift=(600, 500)) > 0.85 > f1(scene.truth, whole, shift=(600, 500))
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2GRAY),
        lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2BGRA),
        lambda image: image.astype(np.uint16) * 16,
        lambda image: image / 255,
        lambda image: image[::-1].copy()[::-1],
    ],
    ids=["grey", "alpha", "12-bit", "float", "strided"],
)
def test_other_forms_of_an_image_show_the_same_vehicles(detector, scene, change):
    assert f1(scene.truth, detector(visible=change(scene.visible))) > 0.8


@pytest.mark.parametrize("shape", [(1, 1), (3, 2000), (512, 640)])
@pytest.mark.parametrize("grey", [0, 128, 255])
def test_a_blank_frame_shows_no_vehicle(detector, shape, grey):
    assert len(detector(visible=np.full(shape, grey, np.uint8))) == 0


def test_fog_is_seen_through_and_named(detector, scene):
    clear = detector(visible=scene.visible)
    foggy = detector(visible=degrade(scene.visible, "dense_fog", 0.9, np.random.default_rng(0)))
    assert f1(scene.truth, foggy) > 0.75
    assert foggy.weather.condition in ("dense_fog", "haze", "mist")
    assert 0 < foggy.expected_recall < clear.expected_recall


def test_fusion_finds_the_vehicles_of_a_black_night(detector):
    night = Flight(0, night=1.0).frame(4.0)
    fused = detector(visible=night.visible, thermal=night.thermal)
    assert fused.mode == Mode.FUSED
    assert f1(night.truth, fused) > 0.8 > f1(night.truth, detector(visible=night.visible))


def test_one_thermal_scene_gives_the_same_vehicles_in_any_unit(detector, scene):
    counts = detector(thermal=scene.thermal)
    assert counts.weather == NO_EVIDENCE
    assert f1(scene.truth, counts) > 0.8
    assert f1(counts, detector(thermal=np.float32(scene.thermal) / 100 - 273)) > 0.97
    assert f1(counts, Detector(black_hot=True)(thermal=~scene.thermal)) > 0.93


@pytest.mark.parametrize("tile", [False, True])
def test_a_rig_fuses_a_narrow_thermal_camera_and_keeps_what_lies_outside_it(scene, tile):
    visible = cv2.resize(scene.visible, (1280, 1024))
    visible[:, 640:] = 0  # Only the thermal camera shows this half, and only the visible the other.
    thermal = scene.thermal[:, 320:]
    homography = resizing((640, 512), (1280, 1024)) @ [[1, 0, 320], [0, 1, 0], [0, 0, 1]]
    rig = Rig(Registration((1280, 1024), (320, 512), homography))
    found = Detector(rig=rig, tile=tile)(visible=visible, thermal=thermal)
    assert f1(scene.truth, found, scale=2) > 0.75


def test_threads_may_share_a_detector(detector, scene):
    images = [scene.visible, scene.visible[::-1]] * 4
    expected = [detector(visible=image).boxes for image in images]
    with ThreadPoolExecutor(4) as pool:
        np.testing.assert_equal([found.boxes for found in pool.map(detector, images)], expected)


@pytest.mark.parametrize(
    ("images", "cause"),
    [
        ({}, "no image"),
        ({"visible": "a.jpg"}, "NumPy array, not str"),
        ({"visible": np.zeros((3, 64, 64))}, r"not \(3, 64, 64\)"),
        ({"visible": np.full((64, 64), np.nan)}, "NaN"),
        ({"visible": np.zeros((64, 96)), "thermal": np.zeros((32, 48))}, "96x64.*48x32.*rig file"),
    ],
)
def test_bad_images_are_refused_with_the_cause(detector, images, cause):
    with pytest.raises(InputError, match=cause):
        detector(**images)


def test_a_visible_model_refuses_a_thermal_image(scene):
    with pytest.raises(InputError, match="danet-n takes no thermal image"):
        Detector("danet-n")(visible=scene.visible, thermal=scene.thermal)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"model": "yolo"}, "neither a weights file nor"),
        ({"threshold": 30}, "threshold must be"),
        ({"input_size": 640.5}, "input_size must be a whole number"),
        ({"backend": "tensorflow"}, "backend must be"),
        ({"device": "cuda:99"}, "cuda:99 is not available"),
        ({"backend": "torch", "precision": "int8"}, "not int8"),
    ],
)
def test_bad_settings_are_refused_with_the_cause(settings, cause):
    with pytest.raises(InputError, match=cause):
        Detector(**settings)


def test_a_broken_network_output_is_an_error_and_not_an_empty_road():
    with pytest.raises(FloatingPointError):
        confident(np.zeros((2, 4)), np.full((2, 3), np.nan), 0.3, (64, 64))


def test_expected_recall_follows_severity_and_the_better_camera():
    table = {"visible": {"haze": [0.8, 0.6, 0.2]}, "thermal": {"haze": [0.5, 0.5, 0.5]}}
    thick = Weather("haze", 0.9, {}, severity=0.75)
    assert look_up_recall(table, Mode.VISIBLE, thick) == pytest.approx(0.4)
    assert look_up_recall(table, Mode.FUSED, thick) == pytest.approx(0.5)
    assert look_up_recall({}, Mode.FUSED, thick) is None


def test_a_converted_model_starts_without_torch_or_telemetry(detector):
    if detector.model_for(Mode.VISIBLE).backend != "openvino":
        pytest.skip("OpenVINO is not this machine's back end")
    detector.warm_up()
    program = (
        "import sys, numpy, uav_vehicle_detect as package;"
        "package.Detector(device='cpu')(numpy.zeros((64, 64)));"
        "print([name for name in ('torch', 'openvino_telemetry') if sys.modules.get(name)])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"
