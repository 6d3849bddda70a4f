from pathlib import Path

import pytest

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.pipeline.frames import CAMERAS
from uav_vehicle_detect.ros.launch_arguments import (
    declared_arguments,
    locator_sources,
    parameter_sources,
    remappings,
)

PARAMS_FILE = str(Path(__file__).parents[2] / "config" / "detector.yaml")
LOCATOR_FILE = PARAMS_FILE.replace("detector.yaml", "locator.yaml")


def arguments(cameras=CAMERAS, **given):
    defaults = {name: default for name, (default, _) in declared_arguments(cameras).items()}
    return defaults | {"params_file": PARAMS_FILE, "locator_params_file": LOCATOR_FILE} | given


def test_each_launch_file_chooses_its_cameras_and_overrides_nothing_unasked():
    visible, dual = (parameter_sources(arguments(each), each) for each in (["visible"], CAMERAS))
    assert visible == [PARAMS_FILE, {"cameras": "visible"}]
    assert dual == [PARAMS_FILE, {"cameras": "both", "pairing": "message_filters"}]


def test_given_arguments_override_the_file():
    given = arguments(model="amsrdet-n", rig_file="rig.yaml", use_sim_time="True")
    expected = {"model": "amsrdet-n", "rig_file": "rig.yaml", "use_sim_time": True}
    assert parameter_sources(given, CAMERAS)[1].items() >= expected.items()


@pytest.mark.parametrize("name", ["params_file", "use_sim_time", "locate", "locator_params_file"])
def test_a_bad_argument_is_refused_by_name(name):
    with pytest.raises(InputError, match=f"{name}.*nonsense"):
        given = arguments(**{"locate": "true", name: "nonsense"})
        parameter_sources(given, CAMERAS)
        locator_sources(given)


def test_the_locator_runs_only_when_asked_and_only_the_demo_assumes_a_mount():
    assert locator_sources(arguments()) is None
    asked = arguments(["visible"], locate="true", rig_file="rig.yaml")
    assert locator_sources(asked) == [LOCATOR_FILE, {"rig_file": "rig.yaml"}]
    assert locator_sources(asked, simulated=True)[1]["mount"] == "nadir"


def test_each_camera_info_is_sought_beside_its_images():
    given = arguments(visible_topic="/gimbal/eo/image/compressed", thermal_topic="image_raw")
    assert dict(remappings(given, CAMERAS)) == {
        "visible/image_raw": "/gimbal/eo/image",
        "visible/camera_info": "/gimbal/eo/camera_info",
        "thermal/image_raw": "image_raw",
        "thermal/camera_info": "camera_info",
    }


def test_two_cameras_never_share_a_topic():
    given = arguments(visible_topic="/gimbal/eo", thermal_topic="/gimbal/ir")
    assert [topic for _, topic in remappings(given, CAMERAS)] == ["/gimbal/eo", "/gimbal/ir"]
    with pytest.raises(InputError, match="both /gimbal/eo"):
        remappings(given | {"thermal_topic": "/gimbal/eo"}, CAMERAS)
