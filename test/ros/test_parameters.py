from dataclasses import asdict
from pathlib import Path

import pytest
import yaml
from rclpy.node import Node

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.ros.demo.private_graph import private_node
from uav_vehicle_detect.ros.launch_arguments import parameter_sources
from uav_vehicle_detect.ros.parameters import Settings, declare_settings, read_settings

ROOT = Path(__file__).parents[2]
PARAMS_FILE = str(ROOT / "config" / "detector.yaml")
NO_ARGUMENTS = {"params_file": PARAMS_FILE, "model": "", "transport": "", "use_sim_time": ""}


@pytest.fixture(scope="module")
def settings_from():
    def read(*ros_args):
        node = Node("vehicle_detector", context=host.context, cli_args=["--ros-args", *ros_args])
        try:
            declare_settings(node)
            return read_settings(node)
        finally:
            node.destroy_node()

    with private_node("host") as host:
        yield read


def test_the_parameter_file_lists_every_parameter_at_its_default(settings_from):
    listed = yaml.safe_load(Path(PARAMS_FILE).read_text())["/**"]["ros__parameters"]
    assert listed == asdict(Settings())
    assert settings_from("--params-file", PARAMS_FILE) == Settings()


def test_the_manual_lists_every_parameter_with_its_default():
    manual = (ROOT / "docs" / "node.md").read_text()
    for name, default in asdict(Settings()).items():
        assert f"| `{name}` | `{str(default).lower()}` |" in manual


def test_a_whole_number_serves_where_a_fraction_is_expected(settings_from):
    settings = settings_from("-p", "threshold:=1", "-p", "frame_timeout:=3")
    assert (settings.detector_options()["threshold"], settings.frame_timeout) == (1.0, 3)


@pytest.mark.parametrize(
    ("assignment", "cause"),
    [
        ("threshold:=high", "threshold must be auto or a number from 0 to 1, not 'high'"),
        ("threshold:=true", "threshold must be"),
        ("threshold:=.nan", "threshold must be"),
        ("max_detections:=2.5", "max_detections must be a whole number"),
        ("tile:=1", "tile must be true or false"),
        ("transport:=theora", "transport must be one of raw, compressed"),
        ("treshold:=0.5", "unknown parameter treshold; did you mean threshold"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(settings_from, assignment, cause):
    with pytest.raises(InputError, match=cause):
        settings_from("-p", assignment)


def test_launch_arguments_override_the_file_only_when_given():
    assert parameter_sources(NO_ARGUMENTS) == [PARAMS_FILE]
    given = NO_ARGUMENTS | {"model": "danet-n", "use_sim_time": "True"}
    assert parameter_sources(given) == [PARAMS_FILE, {"model": "danet-n", "use_sim_time": True}]


@pytest.mark.parametrize("argument", ["params_file", "use_sim_time"])
def test_a_bad_launch_argument_is_refused_by_name(argument):
    with pytest.raises(InputError, match=f"{argument}.*nonsense"):
        parameter_sources(NO_ARGUMENTS | {argument: "nonsense"})
