"""What reaches the ground station, over a real socket or serial line, on the test's own clock."""

import os
import select
from contextlib import closing

import numpy as np
import pytest
from pymavlink.dialects.v20 import common as mavlink

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.parameters import rules_of
from uav_vehicle_detect.pipeline.health import Health, Level
from uav_vehicle_detect.px4.link import MAY_SEND, Link
from uav_vehicle_detect.px4.operator_status import OperatorStatus
from uav_vehicle_detect.px4.settings import NodeSettings

FIGURES = {"weather": "dense_fog", "output_hz": "14.5", "expected_recall": "0.25"}
FOGGY = Health(Level.WARN, "severe_weather", "")


class Companion:
    def __init__(self, autopilot):
        self.autopilot, self.now_s = autopilot, 0.0
        self.link, self.status = Link(NodeSettings(mavlink_url=autopilot.url)), OperatorStatus(0)

    def run(self, seconds, figures=lambda now_s: FIGURES, is_linked=True):
        """Returns the texts of these seconds. Loopback delivers a datagram as it is sent."""
        self.autopilot.heard.clear()
        for now_s in self.now_s + np.arange(1, seconds * 10 + 1) / 10:
            self.now_s = now_s
            if figures:
                self.status.hear_detector(FOGGY, figures(self.now_s), self.now_s)
            self.link.receive(self.now_s)
            for message in self.status.messages(self.now_s, self.link.is_up(self.now_s)):
                self.link.send(message)
            if is_linked:
                self.autopilot.beat()
        return [(each.severity, each.text) for each in self.autopilot.of_type("STATUSTEXT")]

    def values(self):
        return {each.name: each.value for each in self.autopilot.of_type("NAMED_VALUE_FLOAT")}


@pytest.fixture
def companion(autopilot):
    with closing((companion := Companion(autopilot)).link):
        yield companion


def test_a_steady_flight_is_told_once(companion, autopilot):
    companion.status.vehicles = 12
    assert companion.run(60) == [(4, "Vision degraded: severe weather"), (6, "Weather: dense fog")]
    assert companion.values() == {"vehicles": 12, "det_hz": 14.5, "recall": 0.25}
    beats = autopilot.of_type("HEARTBEAT")
    assert 54 <= len(beats) <= 61
    beat = beats[-1]
    assert (beat.get_srcSystem(), beat.get_srcComponent()) == (7, 192)
    assert (beat.type, beat.autopilot) == (18, 8)


def test_restless_weather_floods_nobody_and_hides_nothing(companion):
    companion.status.locator = Health(Level.ERROR, "x" * 80, "")
    texts = companion.run(60, lambda now_s: FIGURES | {"weather": f"haze {now_s}"})
    assert len(texts) == 12
    assert [text[:7] for _, text in texts[:3]] == ["Vision ", "Vehicle", "Weather"]


def test_a_dead_detector_is_not_mistaken_for_an_empty_road(companion):
    companion.run(20)
    assert companion.run(20, figures=None) == [(3, "Vision BLIND: no detector")]
    assert set(companion.values().values()) == {-1}


def test_all_is_told_again_when_the_link_returns(companion, autopilot):
    told = companion.run(20)
    autopilot.close()
    companion.run(20, is_linked=False)
    assert companion.link.health(companion.now_s).state == "silent"
    autopilot.open(autopilot.port)
    assert companion.run(20) == told
    assert companion.link.health(companion.now_s).state == "connected"


def test_only_three_types_may_leave_and_none_commands(companion, autopilot):
    companion.run(20)
    allowed = {"HEARTBEAT", "STATUSTEXT", "NAMED_VALUE_FLOAT"}
    assert {message.get_type() for message in autopilot.heard} == MAY_SEND == allowed
    with pytest.raises(ValueError, match="COMMAND_LONG may not leave"):
        companion.link.send(mavlink.MAVLink_command_long_message(*[0] * 11))


def test_a_second_aircraft_on_the_link_is_ignored(companion, autopilot):
    companion.run(1)
    companion.link.receive(1)
    autopilot.mav.srcSystem = 8
    autopilot.beat()
    assert (companion.link.receive(1), companion.link.system) == ([], 7)


def test_a_serial_port_that_is_plugged_in_late_pulled_and_plugged_in_again(tmp_path):
    link = Link(NodeSettings(mavlink_url=str(tmp_path / "tty")))
    beat = mavlink.MAVLink_heartbeat_message(2, 12, 0, 0, 4, 3).pack(mavlink.MAVLink(None, 1, 1))
    for now_s in (10, 20):
        assert link.receive(now_s) == []
        assert link.health(now_s).state == "failed"
        far, near = os.openpty()
        (tmp_path / "tty").symlink_to(os.ttyname(near))
        link.receive(now_s + 2)
        os.write(far, beat)
        select.select([near], [], [], 30)
        assert [each.get_type() for each in link.receive(now_s + 2)] == ["HEARTBEAT"]
        (tmp_path / "tty").unlink()
        os.close(far)
        os.close(near)
    link.close()


@pytest.mark.parametrize("url", ["14540", "udpin:127.0.0.1", "udpin:127.0.0.1:99999", "a.tlog"])
def test_a_bad_address_is_refused(url):
    with pytest.raises(InputError, match="udpin:HOST:PORT"):
        rules_of(NodeSettings)["mavlink_url"].check("mavlink_url", url)
