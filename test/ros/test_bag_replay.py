"""A bag played into the live node, beside the same bag in the evaluator."""

import json
from contextlib import ExitStack
from copy import deepcopy
from itertools import count

from rclpy.serialization import deserialize_message
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray

from uav_vehicle_detect.bags.reading import Bag
from uav_vehicle_detect.bags.types import DETECTIONS, IMAGE
from uav_vehicle_detect.simulation.bag import Script, write_bag
from uav_vehicle_detect.simulation.flight import Flight

# The long timeout keeps a loaded machine from splitting a pair.
PARAMETERS = {"threshold": 0.05, "threads": 1, "pair_timeout": 60.0, "use_sim_time": True}


def recorded(path, kind, ros_type, name=""):
    with Bag(path) as bag:
        topics = [topic for topic in bag.counts if topic.type == kind and name in topic.name]
        return [deserialize_message(bytes(data), ros_type) for _, _, data in bag.records(topics)]


def vehicles(message):
    """Without the ids, which go on counting when the bag loops."""
    return message.header, [(each.bbox, each.results) for each in message.detections]


def test_the_node_and_the_evaluator_agree_on_each_loop_of_a_bag(start_node, uav_detect, tmp_path):
    write_bag(tmp_path / "a", Flight(0, (320, 256)), Script(seconds=0.4))
    params = tmp_path / "params.yaml"
    params.write_text(json.dumps({"/**": {"ros__parameters": PARAMETERS}}))
    options = "--params", params, "--output-bag", tmp_path / "b"
    assert uav_detect("evaluate", tmp_path / "a", *options)[0] == 0
    expected = recorded(tmp_path / "b", DETECTIONS, Detection2DArray, "/detections")
    assert [bool(message.detections) for message in expected] == [True] * 4
    names = ("visible/image_raw", "thermal/image_raw")
    frames = [recorded(tmp_path / "a", IMAGE, Image, name) for name in names]

    with start_node("--params-file", str(params)) as probe, ExitStack() as stack:
        cameras = [stack.enter_context(probe.camera(name)) for name in names]

        def lead_in(seconds):
            """Publishes the thermal frame of a pair from outside the bag, and returns the other."""
            visible, thermal = (deepcopy(each[0]) for each in frames)
            for image in (visible, thermal):
                image.header.stamp.sec += seconds
                image.data[0] = seconds % 251
            cameras[1].publish(thermal)
            return visible

        later = count(10)
        probe.insist(cameras[0], lambda: lead_in(next(later)))  # Until DDS has connected.
        for _ in range(2):
            for visible, thermal, result in zip(*frames, expected, strict=True):
                probe.results.clear()
                cameras[1].publish(thermal)
                assert vehicles(probe.detect(cameras[0], visible)) == vehicles(result)
