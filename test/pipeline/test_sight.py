"""What the diagnostics make of the pictures and the weather."""

import cv2
import numpy as np
import pytest

from uav_vehicle_detect.cameras.files import list_images, read_image
from uav_vehicle_detect.cameras.thermal import stretch_thermal
from uav_vehicle_detect.cameras.view import measure_view
from uav_vehicle_detect.pipeline.figures import detector_figures
from uav_vehicle_detect.pipeline.settings import Settings
from uav_vehicle_detect.pipeline.sight import judge_view

# Each spoils a float picture, and gives the fault and whether it blinds.
SPOILERS = {
    "dusk": (lambda day: day * 0.2, "dark", False),
    "lens cap": (lambda day: day * 0 + 12, "dark", True),
    "black night": (lambda day: day * 0.02, "dark", True),
    "low sun": (lambda day: day + 250 - np.percentile(day, 45), "glaring", False),
    "sun in the lens": (lambda day: day + 240, "glaring", True),
    "fog": (lambda day: day * 0.2 + 160, "low_contrast", False),
    "out of focus": (
        lambda day: cv2.GaussianBlur(day, (0, 0), day.shape[1] / 130),
        "blurred",
        False,
    ),
    "tape": (lambda day: day * 0 + np.linspace(70, 170, len(day))[:, None, None], "covered", True),
}


def spoilt(picture, spoiler):
    noise = np.random.default_rng(0).normal(0, 2, picture.shape)
    return np.clip(SPOILERS[spoiler][0](picture.astype(np.float32)) + noise, 0, 255).astype("u1")


def sight(camera, picture):
    return judge_view(camera, measure_view(picture), Settings())


@pytest.mark.parametrize("spoiler", SPOILERS)
def test_a_spoilt_picture_is_named_at_once_and_forgotten_when_it_clears(single, spoiler):
    _, fault, is_blind = SPOILERS[spoiler]
    single.fly(1)
    single.pictures["visible"] = spoilt(single.pictures["visible"], spoiler)
    assert len(single.fly(0.1)) == 1
    assert single.verdict("visible") == ("ERROR" if is_blind else "WARN", fault)
    assert single.verdict() == (("ERROR", "blind") if is_blind else ("WARN", fault))
    assert (
        detector_figures(single.status(), single.health())["expected_recall"] == "0.00"
    ) == is_blind
    single.show()
    single.fly(0.3)
    assert single.verdict()[0] != "OK"
    single.fly(0.5)
    assert single.verdict() == ("OK", "detecting")


def test_the_limits_are_settable(new_bench):
    bench = new_bench(cameras="visible", dark_below=250, black_below=250)
    bench.fly(1)
    assert bench.verdict("visible") == ("ERROR", "dark")


def test_a_black_night_is_blind_only_without_the_thermal_camera(pair):
    pair.pictures["visible"] = spoilt(pair.pictures["visible"], "black night")
    assert {result.mode for result in pair.fly(1)} == {"fused"}
    assert pair.verdict() == pair.verdict("visible") == ("WARN", "dark")
    pair.rates_hz["thermal"] = 0
    pair.fly(0.5)
    assert pair.verdict() == ("ERROR", "blind")


def test_one_car_on_a_snowfield_is_not_a_covered_lens():
    field = np.random.default_rng(0).normal(220, 2, (512, 640)).astype(np.uint8)
    assert sight("visible", field).is_blind
    field[200:210, 300:322] = 150
    assert not sight("visible", field).is_blind


@pytest.mark.parametrize(
    ("condition", "recall", "verdict"),
    [
        ("haze", None, ("OK", "detecting")),
        ("dense_fog", 0.7, ("WARN", "severe_weather")),
        ("haze", 0.3, ("WARN", "low_recall")),
        ("haze", 0.05, ("ERROR", "low_recall")),
    ],
)
def test_the_level_follows_the_weather_and_the_expected_recall(single, condition, recall, verdict):
    single.detector.condition, single.detector.recall = condition, recall
    single.fly(1)
    assert single.verdict() == verdict


def test_the_tag_ignores_a_flicker_follows_a_change_and_is_unknown_to_a_thermal_camera(pair):
    def tags(condition, seconds):
        pair.detector.condition = condition
        return [result.weather.condition for result in pair.fly(seconds)]

    assert set(tags("haze", 2) + tags("snow", 0.2) + tags("haze", 1)) == {"haze"}
    assert tags("snow", 2)[-1] == "snow"
    pair.rates_hz["visible"] = 0
    assert tags("snow", 1)[-1] == "unknown"


@pytest.mark.parametrize(("camera", "folder"), [("visible", "visdrone"), ("thermal", "hit-uav")])
def test_real_days_and_nights_are_never_blind_and_seldom_faulty(shared_data, camera, folder):
    pictures = map(read_image, list_images(shared_data / folder / "train/images")[::8])
    sights = [
        sight(camera, each if camera == "visible" else stretch_thermal(each)) for each in pictures
    ]
    assert len(sights) > 100
    assert not any(each.is_blind for each in sights)
    assert np.mean([each.fault not in ("", "dark") for each in sights]) < 0.02


@pytest.mark.parametrize("spoiler", SPOILERS)
def test_no_spoilt_real_picture_passes_as_good(shared_data, spoiler):
    for path in list_images(shared_data / "visdrone/train/images")[::200]:
        assert sight("visible", spoilt(read_image(path), spoiler)).fault, path.name
