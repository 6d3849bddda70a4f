import subprocess
import sys

import cv2
import numpy as np
import pytest
from numpy.random import default_rng

from uav_vehicle_detect.cameras.files import list_images
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.models.weights import read_tensor_file, write_tensor_file
from uav_vehicle_detect.training.tagger_sources import DARK_BELOW, DAY_ABOVE, load, mean_grey
from uav_vehicle_detect.weather.conditions import CONDITIONS, FAIR, FOG, NIGHT, RAIN, UNKNOWN
from uav_vehicle_detect.weather.degradation import degrade
from uav_vehicle_detect.weather.tagger import (
    FILE_KIND,
    FORMAT_VERSION,
    NO_EVIDENCE,
    SHIPPED_TAGGER,
    WeatherTagger,
)


@pytest.fixture(scope="module")
def tagger():
    return WeatherTagger()


@pytest.mark.parametrize("size", [(320, 256), (640, 512), (1920, 1080), (3840, 2160)])
def test_a_clear_frame_is_fair_at_any_size(tagger, clear_frame, size):
    weather = tagger(cv2.resize(clear_frame, size))
    assert weather.condition in FAIR
    assert sorted(weather.scores) == sorted(CONDITIONS)
    assert list(weather.scores.values()) == sorted(weather.scores.values(), reverse=True)
    assert next(iter(weather.scores.items())) == (weather.condition, weather.score)


@pytest.mark.parametrize("family", [FOG, RAIN, NIGHT])
@pytest.mark.parametrize("severity", [0.55, 0.85])
def test_weather_and_its_severity_are_recognised(tagger, clear_frame, family, severity):
    seen = [tagger(degrade(clear_frame, family[0], severity, default_rng(i))) for i in range(15)]
    assert sum(weather.condition in family for weather in seen) >= 11
    assert np.median([weather.severity for weather in seen]) == pytest.approx(severity, abs=0.14)


@pytest.mark.parametrize("level", [0, 8, 60, 128, 200, 255])
@pytest.mark.parametrize("noise", [0, 3])
def test_a_blank_frame_or_a_covered_lens_is_unknown(tagger, level, noise):
    frame = default_rng(0).normal(level, noise, (512, 640, 3)).clip(0, 255).astype(np.uint8)
    assert tagger(frame).condition == UNKNOWN


def test_odd_frames_are_answered(tagger, clear_frame):
    assert tagger(clear_frame[:31]) == NO_EVIDENCE
    for frame in (clear_frame[:32, :32], np.tile(clear_frame[:33], (1, 9, 1)), clear_frame[..., 1]):
        assert 0 < sum(tagger(frame).scores.values()) < 1.001
    mirrored = clear_frame[::-1, ::-1]
    assert tagger(mirrored) == tagger(mirrored.copy())
    with pytest.raises(InputError, match="height, width"):
        tagger(clear_frame[..., :2])


def test_real_aerial_days_and_nights(tagger, shared_data):
    frames = [load(path) for path in list_images(shared_data / "visdrone/val/images")[::2]]
    dark = [tagger(frame).condition in NIGHT for frame in frames if mean_grey(frame) < DARK_BELOW]
    days = [tagger(frame).condition in FAIR for frame in frames if mean_grey(frame) > DAY_ABOVE]
    assert min(np.mean(dark), np.mean(days)) >= 0.85


def test_other_and_damaged_files_are_refused(tmp_path):
    tensors, header = read_tensor_file(SHIPPED_TAGGER, FILE_KIND, FORMAT_VERSION)
    path = tmp_path / "tagger.safetensors"
    for version, changed, message in [
        (FORMAT_VERSION + 1, {}, "this release reads"),
        (FORMAT_VERSION, {"mean": tensors["mean"][1:]}, "damaged"),
        (FORMAT_VERSION, {"2.bias": tensors["2.bias"] * np.nan}, "damaged"),
    ]:
        write_tensor_file(path, FILE_KIND, version, tensors | changed, header)
        with pytest.raises(InputError, match=message):
            WeatherTagger(path)


def test_tagging_needs_no_torch():
    code = "import sys, uav_vehicle_detect.weather.tagger as t; t.WeatherTagger()"
    subprocess.run([sys.executable, "-c", f"{code}; assert 'torch' not in sys.modules"], check=True)
