"""The `vehicle_overlay` node: detections drawn on their images, away from the aircraft."""

from functools import partial
from typing import Any

import cv2
import numpy as np
from cv_bridge import CvBridge, CvBridgeError
from message_filters import SimpleFilter, TimeSynchronizer
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import Image
from vision_msgs.msg import Detection2DArray, LabelInfo

from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.cameras.thermal import ThermalScaler
from uav_vehicle_detect.drawing import draw_detections
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.messages.detections import read_detections
from uav_vehicle_detect.messages.images import stamp_ns
from uav_vehicle_detect.pipeline.frames import CAMERAS, THERMAL
from uav_vehicle_detect.pipeline.settings import RULES
from uav_vehicle_detect.ros.camera_input import MATCH_PERIOD_S, CameraInput
from uav_vehicle_detect.ros.outputs import LATCHED

NODE_NAME = "vehicle_overlay"
_DEPTH = 30  # Images that wait for their detections.
# cv_bridge would scale these over their type's whole range, or refuses them.
_KEPT_AS_THEY_ARE = ("mono16", "16UC1", "16SC1", "32FC1", "8UC1", "8UC3", "8UC4")


class OverlayNode(Node):
    def __init__(self) -> None:
        super().__init__(NODE_NAME)
        transport = self.declare_parameter("transport", "raw").value
        RULES["transport"].check("transport", transport)
        self._bridge, self._scaler = _working_bridge(), ThermalScaler()
        self._classes: list[str] = []
        self._latest_ns = 0
        self._publisher = self.create_publisher(Image, "overlay/image_raw", 5)
        self._start_joining()
        self._inputs = [
            CameraInput(
                self,
                f"{camera}/image_raw",
                transport,
                "auto",
                on_message=partial(self._on_image, camera),
                on_lost=lambda count: None,
            )
            for camera in CAMERAS
        ]
        self.create_subscription(
            Detection2DArray, "detections", self._on_detections, qos_profile_sensor_data
        )
        self.create_subscription(LabelInfo, "label_info", self._on_labels, LATCHED)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(MATCH_PERIOD_S, self._match_publishers, clock=steady)

    def _start_joining(self) -> None:
        self._images = {camera: SimpleFilter() for camera in CAMERAS}
        self._detections = SimpleFilter()
        for camera, images in self._images.items():
            join = TimeSynchronizer([images, self._detections], _DEPTH)
            join.registerCallback(partial(self._draw, camera))

    def _on_image(self, camera: str, message: Any) -> None:
        self._images[camera].signalMessage(message)

    def _on_detections(self, message: Detection2DArray) -> None:
        # After a bag loops, a full synchronizer would throw out each new message as its oldest.
        if stamp_ns(message.header) < self._latest_ns:
            self._start_joining()
        self._latest_ns = stamp_ns(message.header)
        self._detections.signalMessage(message)

    def _on_labels(self, message: LabelInfo) -> None:
        self._classes = [entry.class_name for entry in message.class_map]

    def _match_publishers(self) -> None:
        for camera in self._inputs:
            camera.match_publishers()

    def _draw(self, camera: str, image: Any, detections: Detection2DArray) -> None:
        if image.header != detections.header:  # Triggered cameras share their stamps.
            return
        # A bag may hold no label_info.
        names = [entry.results[0].hypothesis.class_id for entry in detections.detections]
        self._classes = list(dict.fromkeys(self._classes + names))
        try:
            pixels = self._pixels(image)
            if camera == THERMAL:
                pixels = self._scaler(pixels, stamp_ns(image.header) / 1e9)
            picture = draw_detections(to_bgr8(pixels), read_detections(detections, self._classes))
        except (CvBridgeError, InputError, TypeError, ValueError, cv2.error) as error:
            self.get_logger().warning(
                f"skipping a {camera} frame: {error}", throttle_duration_sec=5
            )
            return
        overlay = self._bridge.cv2_to_imgmsg(picture, "bgr8")
        overlay.header = image.header
        self._publisher.publish(overlay)

    def _pixels(self, image: Any) -> np.ndarray:
        if not isinstance(image, Image):
            return self._bridge.compressed_imgmsg_to_cv2(image)
        kept = image.encoding in _KEPT_AS_THEY_ARE
        return self._bridge.imgmsg_to_cv2(image, "passthrough" if kept else "bgr8")


def _working_bridge() -> CvBridge:
    """cv_bridge imports under a NumPy or OpenCV that it was not built for, and fails later."""
    try:
        bridge = CvBridge()
        bridge.cv2_to_imgmsg(np.zeros((2, 2, 3), np.uint8), "bgr8")
    except (ImportError, AttributeError, KeyError, SystemError, CvBridgeError) as error:
        raise InputError(
            f"cv_bridge does not work with NumPy {np.__version__} and OpenCV {cv2.__version__} "
            f"({error!r}): use the platform's own, or view debug_image/compressed instead"
        ) from error
    return bridge
