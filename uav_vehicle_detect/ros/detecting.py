"""What exists only while the detector is active: its subscriptions and its threads."""

from functools import partial
from typing import Any

from rclpy.node import Node

from uav_vehicle_detect.messages.images import read_frame
from uav_vehicle_detect.pipeline.pipeline import Pipeline
from uav_vehicle_detect.ros.camera_infos import CameraInfos
from uav_vehicle_detect.ros.camera_input import CameraInput
from uav_vehicle_detect.ros.worker import Worker


class Detecting:
    def __init__(self, node: Node, pipeline: Pipeline) -> None:
        self._pipeline = pipeline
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
        self._infos = CameraInfos(node, pipeline.cameras, pipeline.calibrate)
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
        self._infos.close()
        self._pipeline.stop()
        for worker in self._workers:
            worker.stop()

    def _on_image(self, camera: str, message: Any) -> None:
        self._pipeline.submit(camera, read_frame(message))
