from dataclasses import asdict
from pathlib import Path

import pytest
import yaml
from rclpy.node import Node

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.pipeline.settings import Settings
from uav_vehicle_detect.px4.settings import NodeSettings
from uav_vehicle_detect.ros.demo.private_graph import private_node
from uav_vehicle_detect.ros.parameters import declare_settings, read_settings

ROOT = Path(__file__).parents[2]
PARAMS_FILE = str(ROOT / "config" / "detector.yaml")


@pytest.fixture(scope="module")
def settings_from():
    def read(*ros_args):
        node = Node("vehicle_detector", context=host.context, cli_args=["--ros-args", *ros_args])
        try:
            declare_settings(node, Settings)
            return read_settings(node, Settings)
        finally:
            node.destroy_node()

    with private_node("host") as host:
        yield read


def test_the_parameter_file_lists_every_parameter_at_its_default(settings_from):
    listed = yaml.safe_load(Path(PARAMS_FILE).read_text())["/**"]["ros__parameters"]
    assert listed == asdict(Settings())
    assert settings_from("--params-file", PARAMS_FILE) == Settings()


@pytest.mark.parametrize(("page", "kind"), [("node.md", Settings), ("px4.md", NodeSettings)])
def test_the_manual_lists_every_parameter_with_its_default(page, kind):
    manual = (ROOT / "docs" / page).read_text()
    for name, default in asdict(kind()).items():
        shown = str(default).lower() or '""'
        assert f"| `{name}` | `{shown}` |" in manual


def test_the_locators_file_lists_every_parameter_at_its_default():
    listed = yaml.safe_load((ROOT / "config" / "locator.yaml").read_text())
    assert listed["/**"]["ros__parameters"] == asdict(NodeSettings())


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
        ("severe_weather:=fog", "severe_weather must be any of heavy_rain"),
        ("treshold:=0.5", "unknown parameter treshold; did you mean threshold"),
    ],
)
def test_a_bad_parameter_is_refused_by_name(settings_from, assignment, cause):
    with pytest.raises(InputError, match=cause):
        settings_from("-p", assignment)
