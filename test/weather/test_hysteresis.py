import itertools

import numpy as np
import pytest

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.weather.conditions import FOG
from uav_vehicle_detect.weather.hysteresis import SteadyWeather
from uav_vehicle_detect.weather.tagger import NO_EVIDENCE, Weather


def weather(severity=0.5, **scores):
    condition = next(iter(scores))
    return Weather(condition, scores[condition], scores, severity)


CLEAR, FOGGY = weather(overcast_day=0.9), weather(dense_fog=0.9)


def tags(frames, rate_hz=10):
    steady = SteadyWeather()
    return [steady(frame, index / rate_hz).condition for index, frame in enumerate(frames)]


@pytest.mark.parametrize("rate_hz", [2, 10, 60])
@pytest.mark.parametrize("changed", [FOGGY, NO_EVIDENCE])
def test_a_real_change_is_followed_in_about_a_second(rate_hz, changed):
    seen = tags([CLEAR] * 5 * rate_hz + [changed] * 2 * rate_hz, rate_hz)
    assert 0.5 <= seen.index(changed.condition) / rate_hz - 5 <= 1.2
    assert seen[-1] == changed.condition


def test_a_change_is_followed_while_its_kind_is_in_doubt():
    kinds = itertools.cycle(weather(**dict.fromkeys(o, 0.33)) for o in itertools.permutations(FOG))
    assert tags([CLEAR] * 50 + list(itertools.islice(kinds, 15)))[-1] in FOG


def test_stray_frames_do_not_change_the_tag():
    assert set(tags(([CLEAR] * 7 + [FOGGY, FOGGY, NO_EVIDENCE]) * 10)) == {"overcast_day"}


def test_a_near_tie_does_not_flicker():
    either = weather(haze=0.5, mist=0.45), weather(mist=0.5, haze=0.45)
    assert len(set(tags(either[i] for i in np.random.default_rng(0).integers(2, size=600)))) == 1


def test_severity_is_averaged_and_follows():
    steady = SteadyWeather()
    steady(weather(0.2, haze=1), 0)
    assert 0.2 < steady(weather(0.8, haze=1), 0.1).severity < 0.4
    assert steady(weather(0.8, haze=1), 3).severity == pytest.approx(0.8, abs=0.01)


def test_a_reset_or_a_restarted_clock_forgets():
    steady = SteadyWeather()
    steady(CLEAR, 100)
    assert steady(FOGGY, 0) == FOGGY
    steady.reset()
    assert steady(CLEAR, 0.1) == CLEAR


def test_stamps_that_stand_still_do_not_freeze_the_tag():
    assert tags([CLEAR] + [FOGGY] * 200, rate_hz=np.inf)[-1] == "dense_fog"


def test_a_time_must_be_finite():
    with pytest.raises(InputError, match="finite"):
        SteadyWeather()(CLEAR, np.nan)
