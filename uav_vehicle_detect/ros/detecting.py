"""What exists only while the detector is active: its subscriptions and its threads."""

from functools import partial
from typing import Any

from rclpy.node import Node
from rclpy.qos import qos_profile_sensor_data
from sensor_msgs.msg import CameraInfo

from uav_vehicle_detect.messages.images import read_frame, read_intrinsics
from uav_vehicle_detect.pipeline.pipeline import Pipeline
from uav_vehicle_detect.ros.camera_input import CameraInput
from uav_vehicle_detect.ros.worker import Worker


class Detecting:
    def __init__(self, node: Node, pipeline: Pipeline) -> None:
        self._node, self._pipeline = node, pipeline
        pipeline.start()
        self.inputs = {
            camera: CameraInput(
                node,
                f"{camera}/image_raw",
                pipeline.settings.transport,
                pipeline.settings.reliability,
                on_message=partial(self._on_image, camera),
                on_lost=partial(pipeline.count_lost, camera),
            )
            for camera in pipeline.cameras
        }
        # Best-effort connects to every publisher, and these messages are too small to be lost.
        self._infos = [
            node.create_subscription(
                CameraInfo,
                f"{camera}/camera_info",
                partial(self._on_info, camera),
                qos_profile_sensor_data,
            )
            for camera in pipeline.cameras
        ]
        self._workers = [
            Worker("detection", pipeline.process_next),
            Worker("warming up", pipeline.warm_up_next),
        ]

    @property
    def failure(self) -> str:
        return "; ".join(worker.failure for worker in self._workers if worker.failure)

    def stop(self) -> None:
        """Drop the waiting frames and finish those in hand."""
        for camera in self.inputs.values():
            camera.close()
        for subscription in self._infos:
            self._node.destroy_subscription(subscription)
        self._pipeline.stop()
        for worker in self._workers:
            worker.stop()

    def _on_image(self, camera: str, message: Any) -> None:
        self._pipeline.submit(camera, read_frame(message))

    def _on_info(self, camera: str, message: CameraInfo) -> None:
        self._pipeline.calibrate(camera, read_intrinsics(message))
