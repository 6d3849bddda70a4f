"""Filling the doctor's survey from the live graph. It publishes and sends nothing."""

import time
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node

from uav_vehicle_detect.doctor.finding import Finding
from uav_vehicle_detect.doctor.survey import Survey
from uav_vehicle_detect.messages.images import read_frame
from uav_vehicle_detect.pipeline.frames import CAMERAS
from uav_vehicle_detect.px4.link import Link
from uav_vehicle_detect.px4.mavlink_poses import MavlinkPoses
from uav_vehicle_detect.px4.settings import NodeSettings
from uav_vehicle_detect.ros.camera_infos import CameraInfos
from uav_vehicle_detect.ros.camera_input import MATCH_PERIOD_S, CameraInput
from uav_vehicle_detect.ros.launch_arguments import pose_remappings, remappings
from uav_vehicle_detect.ros.pose_topics import PoseTopics

POLL_PERIOD_S = 0.01


class Listener(Node):
    """`arguments` are the launch files' topics and transport."""

    def __init__(
        self, survey: Survey, arguments: Mapping[str, str], settings: NodeSettings, context: Any
    ) -> None:
        rules = remappings(arguments, CAMERAS) + pose_remappings(arguments)
        options = ["--ros-args", *(word for rule in rules for word in ("-r", ":=".join(rule)))]
        super().__init__("vehicle_doctor", context=context, cli_args=options)
        self._survey = survey
        self.cameras = {}
        for camera in CAMERAS:
            self.cameras[camera] = CameraInput(
                self,
                f"{camera}/image_raw",
                arguments["transport"],
                "auto",
                on_message=partial(self._on_image, camera),
                on_lost=partial(survey.count_lost, camera),
            )
            self.create_timer(MATCH_PERIOD_S, self.cameras[camera].match_publishers)
        CameraInfos(self, CAMERAS, survey.calibrate)
        if settings.pose_source == "mavlink":
            self._link, self._poses = Link(settings), MavlinkPoses()
            self.create_timer(POLL_PERIOD_S, self._poll)
            self.describe_poses = lambda: f"MAVLink ({self._link.health(time.monotonic()).message})"
        else:
            self.describe_poses = PoseTopics(self, settings, self._on_sample).describe

    def _on_image(self, camera: str, message: Any) -> None:
        self._survey.add_frame(camera, read_frame(message), time.monotonic())

    def _on_sample(self, sample: Any) -> None:
        self._survey.add_sample(sample, time.monotonic())

    def _poll(self) -> None:
        for message in self._link.receive(time.monotonic()):
            for sample in self._poses.read(message, time.time()):
                self._on_sample(sample)


def listen(
    survey: Survey, arguments: Mapping[str, str], settings: NodeSettings, seconds: float
) -> Iterator[Finding]:
    context = rclpy.Context()
    context.init(args=[])
    try:
        node = Listener(survey, arguments, settings, context)
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(node)
        until_s = time.monotonic() + seconds
        while time.monotonic() < until_s:
            executor.spin_once(POLL_PERIOD_S)
        for name, camera in node.cameras.items():
            silence = f"no frame on {camera.topic}: {camera.explain_silence()}"
            was_named = arguments[f"{name}_topic"] != f"{name}/image_raw"
            yield from survey.camera_findings(name, silence, expected=was_named)
        yield from survey.pair_findings()
        yield from survey.pose_findings(node.describe_poses())
        node.destroy_node()
    finally:
        context.shutdown()
