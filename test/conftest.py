import socket
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest
from pymavlink.dialects.v20 import common as mavlink

from uav_vehicle_detect.cli.main import main
from uav_vehicle_detect.simulation.dataset import write_dataset
from uav_vehicle_detect.simulation.flight import Flight

SHARED_DATA = Path(__file__).parents[2] / "shared" / "data"


class Autopilot:
    """Send with `mav`. It answers to whoever last spoke, so `listen` first."""

    def __init__(self):
        self.mav, self.heard, self.peer = mavlink.MAVLink(self, 7, 1), [], None
        self.open(port=0)
        self.url = f"udpout:127.0.0.1:{self.port}"

    def open(self, port):
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", port))
        self._socket.setblocking(False)
        self.port = self._socket.getsockname()[1]

    def close(self):
        self._socket.close()

    def write(self, data):
        if self.peer:
            self._socket.sendto(data, self.peer)

    def listen(self):
        with suppress(BlockingIOError):
            while True:
                data, self.peer = self._socket.recvfrom(4096)
                self.heard += self.mav.parse_buffer(data)

    def beat(self):
        self.listen()
        self.mav.heartbeat_send(mavlink.MAV_TYPE_QUADROTOR, mavlink.MAV_AUTOPILOT_PX4, 0, 0, 4)

    def of_type(self, kind):
        return [message for message in self.heard if message.get_type() == kind]


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip(f"the real data is not at {SHARED_DATA}")
    return SHARED_DATA


@pytest.fixture(scope="session")
def scene():
    """A simulated daytime frame that no training run has seen."""
    return Flight(0).frame(4.0)


@pytest.fixture(scope="session")
def small_pairs(tmp_path_factory):
    """A labelled set of four simulated pairs, half of them at night."""
    folder = tmp_path_factory.mktemp("pairs")
    return write_dataset(folder, flights=2, frames_per_flight=2, first_seed=2).parent


@pytest.fixture
def uav_detect(monkeypatch, capsys):
    """Runs the command in this process, and returns its exit code and all that it printed."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["uav-detect", *map(str, arguments)])
        with pytest.raises(SystemExit) as stopped:
            main()
        code, printed = stopped.value.code, "".join(capsys.readouterr())
        return (1, printed + code) if isinstance(code, str) else (code or 0, printed)

    return run


@pytest.fixture
def autopilot():
    """A flight controller's end of a UDP link on loopback."""
    with closing(Autopilot()) as end:
        yield end
