"""The weather tag and the levels, as a flight stack sees them over DDS."""

import numpy as np
from vision_msgs.msg import Classification

from uav_vehicle_detect.weather.conditions import CONDITIONS, FAIR, FOG
from uav_vehicle_detect.weather.degradation import degrade


def test_the_tag_and_the_level_follow_a_flight_into_fog_and_a_covered_lens(
    start_node, start_drivers, street
):
    random = np.random.default_rng(0)
    with start_node(cameras="visible") as probe:
        tags = probe.listen(Classification, "weather")
        drivers = start_drivers(probe)
        drivers.rates_hz = {"visible": 10}

        drivers.pictures["visible"] = clear = street[128:384, 160:480]
        assert probe.status(lambda status: status["level"] == "OK")["weather"] in FAIR

        drivers.pictures["visible"] = degrade(clear, "dense_fog", 0.7, random)
        probe.status(lambda status: status["weather"] in FOG and status["level"] == "WARN")
        probe.wait(lambda: tags[-1].results[0].class_id in FOG)
        assert tags[-1].header in drivers.sent
        assert {result.class_id for result in tags[-1].results} == set(CONDITIONS)

        drivers.pictures["visible"] = random.normal(90, 2, clear.shape).astype(np.uint8)
        status = probe.status(lambda status: status["visible"]["state"] == "covered")
        assert (status["level"], status["visible"]["level"]) == ("ERROR", "ERROR")
        assert (status["state"], status["expected_recall"]) == ("blind", "0.00")

        drivers.pictures["visible"] = clear
        probe.status(lambda status: status["level"] == "OK")
