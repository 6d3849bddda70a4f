"""Finding the camera, and saying why not."""

from array import array

import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CompressedImage

from uav_vehicle_detect.ros.demo.private_graph import private_node

BLANK = np.full((64, 96, 3), 128, np.uint8)


@pytest.fixture(scope="module")
def probe(start_node):
    # No one publishes /clock, so the node's own clock stands still throughout.
    with start_node(use_sim_time=True, threshold=1, frame_timeout=1, frozen_after=0) as probe:
        probe.status(lambda status: "visible" in status)
        yield probe


def saying(words):
    return lambda status: words in status["message"]


def test_while_waiting_it_names_its_topic_and_the_image_topics_that_exist(probe):
    with probe.camera("gimbal/image") as other:
        status = probe.status(saying(f"{other.topic_name} (raw)"))
    assert status["level"] != "OK"
    assert f"{probe.node.get_namespace()}/visible/image_raw" in status["message"]
    assert f"{probe.node.get_namespace()}/debug_image" not in status["message"]


@pytest.mark.parametrize("reliability", ["BEST_EFFORT", "RELIABLE"])
def test_it_matches_the_publishers_reliability(probe, reliability):
    with probe.camera(reliability=reliability) as camera:
        probe.status(lambda status: status["visible"]["reliability"] == reliability.lower())
        result = probe.insist(camera, lambda: probe.frame(BLANK))
    assert result.detections == []  # A frame without vehicles has its message too.


def test_a_camera_that_stops_is_an_error_until_it_returns(probe, street):
    def healthy():
        probe.insist(camera, lambda: probe.frame(street))
        return probe.reports[-1]["level"] == "OK"

    with probe.camera() as camera:
        probe.status(lambda status: "visible" in status)
        probe.wait(healthy)
        status = probe.status(lambda status: status["level"] == "ERROR")
        assert status["state"] == "silent"
        assert "advertises it, but nothing arrives" in status["message"]
        probe.wait(healthy)
    on_cpu = status["device"] == "cpu"
    assert ("on the CPU" in probe.reports[-1]["message"]) == on_cpu
    assert ("running on the CPU" in probe.log_path.read_text()) == on_cpu


def test_compressed_frames_follow_the_remapped_topic(start_node, street):
    def jpeg(length=None):
        data = array("B", cv2.imencode(".jpg", street)[1].tobytes()[:length])
        return CompressedImage(
            header=probe.header(), format="rgb8; jpeg compressed bgr8", data=data
        )

    remapping = ("-r", "visible/image_raw:=gimbal/image")
    with (
        start_node(*remapping, cameras="visible", transport="compressed", threshold=0.05) as probe,
        probe.camera("gimbal/image/compressed", CompressedImage) as camera,
    ):
        assert probe.insist(camera, jpeg).detections
        camera.publish(jpeg(length=5000))
        probe.status(lambda status: "cut short" in status.get("last_bad_frame", ""))


def test_it_explains_a_forced_reliability_that_cannot_connect(start_node):
    with (
        start_node(cameras="visible", reliability="reliable") as probe,
        probe.camera(reliability="BEST_EFFORT"),
    ):
        assert probe.status(saying("publisher is best-effort"))["level"] != "OK"


def test_it_explains_compressed_frames_on_the_raw_topic(probe):
    with private_node("driver") as driver:
        topic = f"{probe.node.get_namespace()}/visible/image_raw"
        driver.create_publisher(CompressedImage, topic, 1)
        assert probe.status(saying("set transport to compressed"))["level"] != "OK"
