"""The detector's publishers."""

from array import array
from collections.abc import Sequence

import cv2
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile
from rclpy.qos_overriding_options import QoSOverridingOptions
from sensor_msgs.msg import CompressedImage
from std_msgs.msg import Header
from vision_msgs.msg import Classification, Detection2DArray, LabelInfo

from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.drawing import draw_detections
from uav_vehicle_detect.messages.detections import detection_array, label_info
from uav_vehicle_detect.messages.weather import classification
from uav_vehicle_detect.pipeline.frames import Result
from uav_vehicle_detect.ros.message_types import MESSAGE_TYPES

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
_JPEG_OPTIONS = [cv2.IMWRITE_JPEG_QUALITY, 80]


class Outputs:
    def __init__(self, node: Node) -> None:
        self._clock = node.get_clock()
        overridable = QoSOverridingOptions.with_default_policies()
        self._detections = node.create_publisher(
            Detection2DArray, "detections", 10, qos_overriding_options=overridable
        )
        self._weather = node.create_publisher(
            Classification, "weather", 10, qos_overriding_options=overridable
        )
        self._debug_image = node.create_publisher(
            CompressedImage, "debug_image/compressed", 1, qos_overriding_options=overridable
        )
        self._labels = node.create_publisher(LabelInfo, "label_info", LATCHED)

    def publish_labels(self, classes: Sequence[str], threshold: float) -> None:
        header = Header(stamp=self._clock.now().to_msg())
        self._labels.publish(label_info(MESSAGE_TYPES, header, classes, threshold))

    def publish_result(self, result: Result) -> None:
        self._detections.publish(detection_array(MESSAGE_TYPES, result.header, result.detections))
        self._weather.publish(classification(MESSAGE_TYPES, result.header, result.weather))
        if self._debug_image.get_subscription_count():
            picture = draw_detections(to_bgr8(result.image), result.detections)
            jpeg = array("B", cv2.imencode(".jpg", picture, _JPEG_OPTIONS)[1].tobytes())
            self._debug_image.publish(
                CompressedImage(
                    header=result.header, format="bgr8; jpeg compressed bgr8", data=jpeg
                )
            )
