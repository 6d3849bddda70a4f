"""The cameras' calibrations, whether a driver repeats them or latches them once."""

from collections.abc import Callable, Sequence
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo

from uav_vehicle_detect.cameras.rig import Intrinsics
from uav_vehicle_detect.messages.images import read_intrinsics
from uav_vehicle_detect.ros.camera_input import MATCH_PERIOD_S


class CameraInfos:
    def __init__(
        self, node: Node, cameras: Sequence[str], calibrate: Callable[[str, Intrinsics], None]
    ) -> None:
        self._node, self._calibrate = node, calibrate
        # Best-effort connects to every publisher, and these messages are too small to be lost.
        self._repeated = {name: self._subscribe(name, qos_profile_sensor_data) for name in cameras}
        self._latched: dict[str, Any] = {}
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = node.create_timer(MATCH_PERIOD_S, self._fetch_latched, clock=steady)

    def close(self) -> None:
        self._node.destroy_timer(self._timer)
        for subscription in (*self._repeated.values(), *self._latched.values()):
            self._node.destroy_subscription(subscription)

    def _fetch_latched(self) -> None:
        """Only where one is offered: any other driver would warn of an incompatible QoS."""
        for camera, repeated in self._repeated.items():
            for publisher in self._node.get_publishers_info_by_topic(repeated.topic_name):
                offer = publisher.qos_profile
                is_latched = offer.durability == DurabilityPolicy.TRANSIENT_LOCAL
                if is_latched and camera not in self._latched:
                    qos = QoSProfile(
                        depth=1, durability=offer.durability, reliability=offer.reliability
                    )
                    self._latched[camera] = self._subscribe(camera, qos)

    def _subscribe(self, camera: str, qos: QoSProfile) -> Any:
        def hear(message: CameraInfo) -> None:
            self._calibrate(camera, read_intrinsics(message))

        return self._node.create_subscription(CameraInfo, f"{camera}/camera_info", hear, qos)
