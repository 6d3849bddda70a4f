import numpy as np
import pytest
from numpy.random import default_rng

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.weather.conditions import CONDITIONS, NIGHT
from uav_vehicle_detect.weather.degradation import degrade, degrade_thermal
from uav_vehicle_detect.weather.noise import with_noise


def contrast_left(clear, degraded):
    return np.polyfit(clear[::5, ::5].ravel(), degraded[::5, ::5].ravel().astype(float), 1)[0]


@pytest.mark.parametrize("condition", CONDITIONS)
def test_weather_is_seeded_varied_and_grows_with_severity(clear_frame, condition):
    def drawn(severity, seed):
        return degrade(clear_frame, condition, severity, default_rng(seed))

    assert np.array_equal(drawn(0.6, 1), drawn(0.6, 1))
    assert not np.array_equal(drawn(0.6, 1), drawn(0.6, 2))
    none, mild, heavy = (np.abs(drawn(s, 1) - clear_frame.astype(int)).mean() for s in (0, 0.3, 1))
    assert none == 0 < mild < heavy


@pytest.mark.parametrize("condition", CONDITIONS)
@pytest.mark.parametrize("size", [(1, 1), (3, 500), (37, 21)])
def test_any_size_and_layout_is_kept(clear_frame, condition, size):
    crop = clear_frame[: size[0], : size[1], ::-1]
    result = degrade(crop, condition, 1, default_rng(0))
    assert (result.shape, result.dtype) == (crop.shape, np.uint8)
    assert degrade_thermal(crop[..., :1], condition, 1, default_rng(0)).shape == (*size, 1)


@pytest.mark.parametrize(
    ("condition", "least", "most"),
    [("dense_fog", 0.1, 0.2), ("heavy_rain", 0.3, 0.6), ("clear_night", 0.05, 0.2)],
)
def test_full_severity_is_past_heavy(clear_frame, condition, least, most):
    draws = [degrade(clear_frame, condition, 1, default_rng(seed)) for seed in range(7)]
    assert least < np.median([contrast_left(clear_frame, draw) for draw in draws]) < most


def test_streaks_are_as_dense_in_a_crop_as_in_a_frame():
    def streaked(side):
        black = np.zeros((side, side, 3), np.uint8)
        draws = (degrade(black, "heavy_rain", 1, default_rng(seed))[..., 1] for seed in range(40))
        return np.mean([(draw > np.median(draw) + 20).mean() for draw in draws])

    assert streaked(128) == pytest.approx(streaked(384), rel=0.35)


def test_noise_has_its_strength_and_does_not_wrap_round():
    grey = np.full((500, 500, 3), 100, np.uint8)
    assert with_noise(grey, 6, default_rng(0)).std() == pytest.approx(6, rel=0.1)
    assert with_noise(grey * 0, 6, default_rng(0)).max() < 40
    assert with_noise(grey * 0 + 255, 6, default_rng(0)).min() > 215


@pytest.mark.parametrize(
    ("dtype", "scale", "offset"), [(np.uint8, 1, 0), (np.uint16, 4, 29000), (np.float32, 0.1, -20)]
)
def test_thermal_fog_takes_contrast_and_keeps_the_units(clear_frame, dtype, scale, offset):
    frame = (clear_frame[..., 1].astype(float) * scale + offset).astype(dtype)
    foggy = degrade_thermal(frame, "dense_fog", 1, default_rng(0))
    assert foggy.dtype == dtype
    assert foggy.mean() == pytest.approx(frame.mean(), abs=0.1 * float(frame.std()))
    assert 0.2 < contrast_left(frame, foggy) < 0.5


def test_thermal_rain_adds_noise_and_stripes():
    frame = np.zeros((200, 200), np.float32)
    frame[100:] = 100
    flat = degrade_thermal(frame, "heavy_rain", 1, default_rng(0))[:90]
    noise = np.diff(flat, axis=0).std()
    assert noise > 1
    assert np.diff(flat.mean(0)).std() > 2 * noise / np.sqrt(len(flat))


@pytest.mark.parametrize("condition", NIGHT)
def test_night_does_thermal_no_harm(clear_frame, condition):
    frame = clear_frame[..., 1]
    assert np.array_equal(degrade_thermal(frame, condition, 1, default_rng(0)), frame)


def test_a_dead_thermal_pixel_does_not_spread(clear_frame):
    frame = clear_frame[..., 1].astype(np.float32)
    frame[8, 8] = np.nan
    for seed in range(3):
        assert np.isnan(degrade_thermal(frame, "dense_fog", 1, default_rng(seed))).sum() == 1


@pytest.mark.parametrize(
    ("function", "shape", "condition", "severity", "message"),
    [
        (degrade, (8, 8, 3), "hail", 0.5, "one of heavy_rain"),
        (degrade, (8, 8, 3), "snow", 1.5, "from 0 to 1"),
        (degrade, (8, 8, 3), "snow", np.nan, "from 0 to 1"),
        (degrade, (8, 8), "snow", 0.5, "8-bit BGR"),
        (degrade_thermal, (8, 8, 3), "snow", 0.5, "one channel"),
    ],
)
def test_bad_input_is_named(function, shape, condition, severity, message):
    with pytest.raises(InputError, match=message):
        function(np.zeros(shape, np.uint8), condition, severity, default_rng(0))
