import pytest
from std_msgs.msg import Header

from uav_vehicle_detect.messages.weather import classification
from uav_vehicle_detect.ros.message_types import MESSAGE_TYPES
from uav_vehicle_detect.weather.tagger import NO_EVIDENCE, Weather


@pytest.mark.parametrize(
    "weather",
    [
        Weather("haze", 0.6, {"haze": 0.6, "mist": 0.3}, 0.5),
        Weather("unknown", 0.0, {"haze": 0.2, "mist": 0.1}, 0.0),
        NO_EVIDENCE,
    ],
)
def test_the_tag_leads_the_conditions_by_falling_score(weather):
    results = classification(MESSAGE_TYPES, Header(), weather).results
    scores = [result.score for result in results]
    assert results[0].class_id == weather.condition
    assert scores == sorted(scores, reverse=True)
    assert {result.class_id for result in results} == {weather.condition, *weather.scores}
