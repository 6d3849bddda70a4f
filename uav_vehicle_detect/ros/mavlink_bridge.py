"""The locator's MAVLink link: status out and, if it is the pose source, poses in."""

import time

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from uav_vehicle_detect.pipeline.health import DETECTOR
from uav_vehicle_detect.px4.link import Link
from uav_vehicle_detect.px4.mavlink_poses import MavlinkPoses
from uav_vehicle_detect.px4.operator_status import OperatorStatus
from uav_vehicle_detect.px4.settings import NodeSettings
from uav_vehicle_detect.ros.diagnostics import read_status
from uav_vehicle_detect.tracking.samples import Sink

_POLL_PERIOD_S = 0.01


class MavlinkBridge:
    def __init__(self, node: Node, settings: NodeSettings, sink: Sink) -> None:
        self._node, self._sink = node, sink
        self.link, self.status = Link(settings), OperatorStatus(time.monotonic())
        self._poses = MavlinkPoses() if settings.pose_source == "mavlink" else None
        node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 50)
        node.create_timer(_POLL_PERIOD_S, self._poll, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _poll(self) -> None:
        now_s = time.monotonic()
        messages = self.link.receive(now_s)
        if self._poses:
            stamp_s = self._node.get_clock().now().nanoseconds / 1e9
            for message in messages:
                for sample in self._poses.read(message, stamp_s):
                    self._sink(sample)
        for message in self.status.messages(now_s, self.link.is_up(now_s)):
            self.link.send(message)

    def _on_diagnostics(self, report: DiagnosticArray) -> None:
        """Only this namespace's detector counts: another may be another aircraft's."""
        for status in report.status:
            name, _, part = status.name.rpartition(": ")
            if part == DETECTOR and f"/{name.rpartition('/')[0]}" == self._node.get_namespace():
                self.status.hear_detector(*read_status(status), time.monotonic())
