import sys

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from uav_vehicle_detect.cameras.rig import Intrinsics, Rig
from uav_vehicle_detect.doctor import machine
from uav_vehicle_detect.doctor.survey import Survey
from uav_vehicle_detect.pipeline.frames import Frame
from uav_vehicle_detect.pipeline.health import Level
from uav_vehicle_detect.tracking.samples import Pose


def surveyed(scene, thermal=None, thermal_clock_s=0.004, pose_clock_s=0.0, pose_every=1, rig=None):
    survey, thermal = Survey(rig or Rig()), scene.thermal if thermal is None else thermal
    for step in range(30):
        now_s = step / 10
        for camera, image, clock_s in (
            ("visible", scene.visible, 0),
            ("thermal", thermal, thermal_clock_s),
        ):
            stamp_ns = round((100 + now_s + clock_s) * 1e9)
            survey.add_frame(camera, Frame(None, stamp_ns, bytes([step]), image.copy), now_s)
        if step % pose_every == 0:
            pose = Pose(100 + now_s + pose_clock_s, np.zeros(3), Rotation.identity())
            survey.add_sample(pose, now_s)
    return [
        *survey.camera_findings("thermal", "silent", expected=True),
        *survey.pair_findings(),
        *survey.pose_findings("odometry"),
    ]


def test_a_sound_aircraft_shows_its_rates_and_skew(scene):
    findings = surveyed(scene)
    assert [one.text for one in findings if one.level is Level.OK] == [
        "640x512 at 10.0 Hz",
        "the latest pair is -4.0 ms apart",
        "by same_size; on the frames: aligned",
        "10.0 Hz from odometry",
    ]
    assert max(one.level for one in findings) is Level.WARN


@pytest.mark.parametrize(
    ("fault", "text", "fix"),
    [
        ({"thermal_clock_s": 37}, "clocks differ by -37.000 s", "time_offset"),
        ({"thermal": np.zeros((120, 160), np.uint16)}, "640x512 and 160x120", "register"),
        ({"thermal": np.full((512, 640), np.nan)}, "NaN", "format"),
        ({"pose_clock_s": -90}, "clock is -90.0 s", "UXRCE_DDS_SYNCT"),
        ({"pose_every": 10}, "1.0 Hz", "2 Hz"),
    ],
)
def test_each_fault_is_an_error_with_its_fix(scene, fault, text, fix):
    first = next(one for one in surveyed(scene, **fault) if one.level is Level.ERROR)
    assert text in first.text
    assert fix in first.fix


def test_a_pose_clock_that_the_locator_might_take_for_latency_is_a_warning(scene):
    findings = surveyed(scene, pose_clock_s=-0.8)
    assert [one.level for one in findings if "clock is -0.8 s" in one.text] == [Level.WARN] * 2


def test_what_the_rig_file_puts_right_is_no_finding(scene):
    lens = Intrinsics([500, 0, 320, 0, 500, 256, 0, 0, 1], (640, 512))
    findings = surveyed(scene, thermal_clock_s=37, rig=Rig(None, -37, thermal_intrinsics=lens))
    assert [one.text for one in findings if one.level] == ["no global fix"]


@pytest.mark.parametrize(("python", "errors"), [("/usr/nowhere/python3", 1), (sys.executable, 0)])
def test_a_node_built_for_another_interpreter_is_noticed(python, errors, tmp_path, monkeypatch):
    script = tmp_path / "lib/uav_vehicle_detect/detector_node"
    script.parent.mkdir(parents=True)
    script.write_text(f"#!{python}\n")
    monkeypatch.setenv("AMENT_PREFIX_PATH", str(tmp_path))
    assert [one.level for one in machine.check_interpreter()].count(Level.ERROR) == errors


def test_a_gpu_that_torch_cannot_use_is_an_error(monkeypatch):
    monkeypatch.setattr(machine, "has_nvidia_driver", lambda: True)
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    (finding,) = machine.check_torch()
    assert (finding.level, "NVIDIA's torch" in finding.fix) == (Level.ERROR, True)


def test_missing_weights_are_a_finding_and_not_a_crash():
    (finding,) = machine.check_models("danet-s")
    assert (finding.level, "no trained weights" in finding.text) == (Level.ERROR, True)
