"""A frame's weather as a vision_msgs/Classification."""

from typing import Any

from uav_vehicle_detect.messages.detections import MessageTypes
from uav_vehicle_detect.weather.conditions import UNKNOWN
from uav_vehicle_detect.weather.tagger import Weather


def classification(types: MessageTypes, header: Any, weather: Weather) -> Any:
    """The conditions by falling score. The first is the tag, so `unknown` leads when it is that."""
    scores = weather.scores
    if weather.condition == UNKNOWN:
        scores = {UNKNOWN: 1 - max(scores.values()), **scores}
    hypothesis = types["vision_msgs/msg/ObjectHypothesis"]
    results = [hypothesis(class_id=name, score=float(score)) for name, score in scores.items()]
    return types["vision_msgs/msg/Classification"](header=header, results=results)
