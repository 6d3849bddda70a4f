"""`uav-detect demo`, as a user runs it."""

import os
import re
import subprocess
import sys
from pathlib import Path

import cv2
from nav_msgs.msg import Odometry
from sensor_msgs.msg import Image

from uav_vehicle_detect.cameras.files import open_frames
from uav_vehicle_detect.messages.images import stamp_ns
from uav_vehicle_detect.ros.demo.private_graph import isolate_process


def run_demo(folder, *options):
    command = [Path(sys.executable).with_name("uav-detect"), "demo", *options]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_the_simulated_flight_is_scored_and_drawn(tmp_path):
    run = run_demo(tmp_path, "--frames", "15")
    assert run.returncode == 0, run.stdout + run.stderr
    assert float(re.search(r"AP50 +([\d.]+) on a simulated scene", run.stdout)[1]) >= 50
    processed = int(re.search(r"(\d+) of 15 processed", run.stdout)[1])
    assert "fused (paired)" in run.stdout
    assert float(re.search(r"night ([\d.]+)", run.stdout)[1]) >= 50
    assert cv2.imread(str(tmp_path / "output/demo/detections.jpg")).shape[1] == 2 * 640
    assert len(list(open_frames(tmp_path / "output/demo/detections.mp4"))) == processed


def test_a_folder_of_pictures_in_several_sizes_is_played_without_drops(tmp_path, street):
    for index, size in enumerate([(640, 512), (320, 180), (200, 400)]):
        cv2.imwrite(str(tmp_path / f"{index}.jpg"), cv2.resize(street, size))
    run = run_demo(tmp_path, "--visible", ".")
    assert "3 of 3 processed" in run.stdout, run.stderr
    assert "AP50" not in run.stdout
    assert len(list(open_frames(tmp_path / "output/demo/detections.mp4"))) == 3


def test_a_16_bit_thermal_picture_plays_alone(tmp_path, scene):
    cv2.imwrite(str(tmp_path / "heat.png"), scene.thermal)
    run = run_demo(tmp_path, "--thermal", "heat.png")
    assert "Mode      thermal" in run.stdout, run.stderr
    assert cv2.imread(str(tmp_path / "output/demo/detections.jpg")).std() > 20


def test_a_node_that_cannot_start_fails_the_demo_with_its_reason(tmp_path):
    run = run_demo(tmp_path, "--frames", "1", "--rig", "missing.yaml")
    assert run.returncode != 0
    assert "missing.yaml" in run.stderr
    assert "Traceback" not in run.stderr


def test_the_demo_leaves_the_users_domain_and_discovery_server(monkeypatch):
    monkeypatch.setenv("ROS_DOMAIN_ID", "220")
    monkeypatch.setenv("ROS_DISCOVERY_SERVER", "127.0.0.1:11811")
    monkeypatch.setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "OFF")
    isolate_process()
    assert os.environ["ROS_DOMAIN_ID"] != "220"
    assert "ROS_DISCOVERY_SERVER" not in os.environ
    assert os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] == "LOCALHOST"


def test_the_simulated_cameras_publish_both_images_and_the_pose_under_one_stamp(start_node):
    with start_node(executable="demo.cameras") as probe:
        seen, felt = (probe.listen(Image, f"{name}/image_raw") for name in ("visible", "thermal"))
        poses = probe.listen(Odometry, "odometry")
        probe.wait(
            lambda: set.intersection(
                *({stamp_ns(m.header) for m in each} for each in (seen, felt, poses))
            )
        )
    assert (seen[0].encoding, felt[0].encoding) == ("bgr8", "mono16")
    assert probe.exit_status() == 0
