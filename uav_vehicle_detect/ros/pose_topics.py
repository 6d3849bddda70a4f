"""The two pose sources that are ROS topics."""

from functools import partial
from importlib import import_module
from importlib.util import find_spec
from typing import Any

from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.messages.poses import (
    ODOMETRY_TOPICS,
    PX4_TOPICS,
    Reader,
    px4_topic,
    read_gimbal,
)
from uav_vehicle_detect.px4.settings import NodeSettings
from uav_vehicle_detect.tracking.samples import Sink

# Best-effort connects to every publisher, and PX4's and MAVROS's offer nothing else.
SMALL_MESSAGES = QoSProfile(depth=100, reliability=ReliabilityPolicy.BEST_EFFORT)


class PoseTopics:
    def __init__(self, node: Node, settings: NodeSettings, sink: Sink) -> None:
        self._node, self._sink = node, sink
        is_px4 = settings.pose_source == "px4"
        if is_px4 and not find_spec("px4_msgs"):
            raise InputError("pose_source px4 needs px4_msgs: build the branch of your firmware")
        topics = []
        for name, (type_name, read) in (PX4_TOPICS if is_px4 else ODOMETRY_TOPICS).items():
            package, _, kind = type_name.rpartition("/")
            message_type = getattr(import_module(package.replace("/", ".")), kind)
            topic = px4_topic(settings.px4_namespace, name, message_type) if is_px4 else name
            if read is read_gimbal:
                read = partial(read, relative_to=settings.gimbal_frame)
            deliver = partial(self._deliver, read)
            topics.append(node.create_subscription(message_type, topic, deliver, SMALL_MESSAGES))
        self._topic = topics[0].topic_name

    def describe(self) -> str:
        """The pose's topic, and what to try if nothing publishes it."""
        if self._node.count_publishers(self._topic):
            return self._topic
        others = [
            name
            for name, types in self._node.get_topic_names_and_types()
            if types[0].endswith("Odometry") and self._node.count_publishers(name)
        ]
        return (
            f"{self._topic}, which nothing publishes; odometry is on: {', '.join(others) or 'none'}"
        )

    def _deliver(self, read: Reader, message: Any) -> None:
        for sample in read(message):
            self._sink(sample)
