import pytest

from uav_vehicle_detect.simulation.flight import Flight


@pytest.fixture(scope="session")
def clear_frame():
    frame = Flight(3).frame(0).visible
    frame.flags.writeable = False
    return frame
