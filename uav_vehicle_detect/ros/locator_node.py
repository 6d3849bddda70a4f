"""The `vehicle_locator` node: detections, a pose source and the locator, wired up."""

import json
import time
from functools import partial

from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos_overriding_options import QoSOverridingOptions
from std_msgs.msg import String
from vision_msgs.msg import Detection2DArray, Detection3DArray
from visualization_msgs.msg import MarkerArray

from uav_vehicle_detect.cameras.rig import load_optional_rig
from uav_vehicle_detect.messages.vehicles import read_sighting, vehicle_array
from uav_vehicle_detect.pipeline.frames import CAMERAS
from uav_vehicle_detect.px4.locator_health import LocatorHealth
from uav_vehicle_detect.px4.settings import NodeSettings
from uav_vehicle_detect.ros.camera_infos import CameraInfos
from uav_vehicle_detect.ros.diagnostics import Reporter
from uav_vehicle_detect.ros.markers import vehicle_markers
from uav_vehicle_detect.ros.mavlink_bridge import MavlinkBridge
from uav_vehicle_detect.ros.message_types import MESSAGE_TYPES
from uav_vehicle_detect.ros.parameters import declare_settings, read_settings
from uav_vehicle_detect.ros.pose_topics import SMALL_MESSAGES, PoseTopics
from uav_vehicle_detect.tracking.geojson import feature_collection
from uav_vehicle_detect.tracking.locator import Located, Locator
from uav_vehicle_detect.tracking.samples import Sample

NODE_NAME, PART = "vehicle_locator", "locator"
_REPORT_PERIOD_S, _TICK_PERIOD_S = 1.0, 0.1


class LocatorNode(Node):
    def __init__(self) -> None:
        super().__init__(NODE_NAME)
        publisher = partial(
            self.create_publisher,
            qos_profile=10,
            qos_overriding_options=QoSOverridingOptions.with_default_policies(),
        )
        self._vehicles = publisher(Detection3DArray, "vehicles")
        self._geojson = publisher(String, "vehicles/geojson")
        self._markers = publisher(MarkerArray, "vehicles/markers")
        self._reporter = Reporter(self)
        declare_settings(self, NodeSettings, read_only=True)
        self._settings = settings = read_settings(self, NodeSettings)
        rig = load_optional_rig(settings.rig_file)
        self._locator = Locator(settings, rig, lambda: self.get_clock().now().nanoseconds / 1e9)
        self._health = LocatorHealth(has_mount=bool(self._locator.aircraft.mount))

        self._bridge = MavlinkBridge(self, settings, self._add) if settings.mavlink_url else None
        over_mavlink = settings.pose_source == "mavlink"
        self._topics = None if over_mavlink else PoseTopics(self, settings, self._add)
        CameraInfos(self, CAMERAS, self._locator.calibrate)
        self._detections = self.create_subscription(
            Detection2DArray, "detections", self._on_detections, SMALL_MESSAGES
        )
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(_REPORT_PERIOD_S, self._report, clock=steady)
        self.create_timer(_TICK_PERIOD_S, self._answer, clock=steady)

    def _add(self, sample: Sample) -> None:
        self._locator.add(sample, time.monotonic())
        self._answer()

    def _on_detections(self, message: Detection2DArray) -> None:
        self._locator.submit(read_sighting(message), time.monotonic())
        if self._bridge:
            self._bridge.status.vehicles = len(message.detections)
        self._answer()

    def _answer(self) -> None:
        for answer in self._locator.collect(now_s := time.monotonic()):
            self._health.note(answer, now_s)
            if isinstance(answer, Located):
                self._publish(answer)

    def _publish(self, located: Located) -> None:
        self._vehicles.publish(vehicles := vehicle_array(MESSAGE_TYPES, located))
        if self._geojson.get_subscription_count() and (features := feature_collection(located)):
            self._geojson.publish(String(data=json.dumps(features)))
        if self._markers.get_subscription_count():
            self._markers.publish(vehicle_markers(vehicles.header, located))

    def _report(self) -> None:
        now_s = time.monotonic()
        poses = self._topics.describe() if self._topics else self._settings.mavlink_url
        healths = {PART: self._health.health(now_s, self._detections.topic_name, poses)}
        if self._bridge:
            self._bridge.status.locator = healths[PART]
            healths["mavlink"] = self._bridge.link.health(now_s)
        self._reporter.report(healths, {PART: self._health.figures(), "mavlink": {}})
