"""Starting, managing and stopping the node."""

import signal

import numpy as np
import pytest
from lifecycle_msgs.msg import Transition
from lifecycle_msgs.srv import ChangeState
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

BLANK = np.full((64, 96, 3), 128, np.uint8)


def change(probe, label):
    return probe.call(ChangeState, "change_state", transition=Transition(label=label)).success


def set_parameter(probe, name, value):
    parameters = [Parameter(name, value=value).to_parameter_msg()]
    return probe.call(SetParameters, "set_parameters", parameters=parameters).results[0]


@pytest.fixture(scope="module")
def managed(start_node):
    with start_node(autostart=False, backend="torch") as probe:
        yield probe


def test_it_detects_again_after_each_lifecycle_cycle(managed):
    assert managed.status()["state"] == "unconfigured"
    with managed.camera() as camera:
        for _ in range(2):
            assert change(managed, "configure")
            for _ in range(2):
                assert change(managed, "activate")
                managed.insist(camera, lambda: managed.frame(BLANK))
                camera.publish(managed.frame(BLANK))
                assert change(managed, "deactivate")
                managed.wait(lambda: camera.get_subscription_count() == 0)
            status = managed.status(lambda status: status["state"] == "inactive")
            assert (status["level"], status["pending"]) == ("WARN", "0")
            assert int(status["received"]) == int(status["processed"]) + int(status["dropped"])
            assert change(managed, "cleanup")


def test_a_transition_that_its_state_lacks_is_refused(managed):
    request = Transition(id=Transition.TRANSITION_DEACTIVATE)
    assert not managed.call(ChangeState, "change_state", transition=request).success
    assert managed.status()["state"] == "unconfigured"


def test_a_failed_configure_is_reported_and_can_be_put_right(managed):
    assert set_parameter(managed, "model", "missing.safetensors").successful
    assert not change(managed, "configure")
    assert "missing.safetensors" in managed.status(lambda s: s["level"] == "ERROR")["message"]

    assert set_parameter(managed, "model", "auto").successful
    assert "from 0 to 1" in set_parameter(managed, "threshold", 50).reason
    assert change(managed, "configure")
    assert "clean up" in set_parameter(managed, "threshold", 0.5).reason
    assert change(managed, "cleanup")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM], ids=lambda number: number.name)
def test_a_signal_in_the_middle_of_a_frame_ends_it_cleanly(start_node, street, number):
    with start_node(cameras="visible", backend="torch") as probe, probe.camera() as camera:
        probe.insist(camera, lambda: probe.frame(street))
        camera.publish(probe.frame(street))
        probe.process.send_signal(number)
        assert probe.exit_status() == 0
    assert "Traceback" not in probe.log_path.read_text()


def refusal(start_node, *ros_args, **parameters):
    with start_node(*ros_args, **parameters) as probe:
        assert probe.exit_status() == 1
    log = probe.log_path.read_text()
    assert "Traceback" not in log
    return log


def test_a_damaged_weights_file_stops_it_at_start_up(start_node, tmp_path):
    weights = tmp_path / "half copied.safetensors"
    weights.write_bytes(b"not weights")
    assert str(weights) in refusal(start_node, model=str(weights))


def test_a_bad_parameter_stops_it_at_start_up(start_node):
    assert "threshold must be auto or a number from 0 to 1" in refusal(start_node, threshold=25)


def test_a_missing_parameter_file_stops_it_at_start_up(start_node):
    assert "missing.yaml" in refusal(start_node, "--params-file", "missing.yaml")
