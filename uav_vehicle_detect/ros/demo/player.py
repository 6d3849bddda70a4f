"""Sends footage to a `detector_node` process over DDS, and collects what comes back."""

import subprocess
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from vision_msgs.msg import Detection2DArray, LabelInfo

from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.messages.detections import read_detections
from uav_vehicle_detect.messages.images import stamp_ns
from uav_vehicle_detect.ros.demo.camera import Cameras, frame_id
from uav_vehicle_detect.ros.demo.footage import Footage, Shot
from uav_vehicle_detect.ros.demo.private_graph import node_process, private_node
from uav_vehicle_detect.ros.outputs import LATCHED

_PATIENCE_S = 180.0  # A first run converts the model, perhaps on a small, busy computer.
_WARM_UP_PERIOD_S = 0.5
_SPIN_S = 0.1


class Answer(NamedTuple):
    detections: Detections
    camera: str  # Whose pixels the boxes are in.
    latency_ms: float  # From publishing the images to receiving their detections.


@dataclass(frozen=True)
class Playback:
    sent: int
    answers: Mapping[int, Answer]  # By frame index. A dropped frame has no entry.
    duration_s: float  # From the first image to the last detections.
    reports: list[dict[str, str]]  # The detector's diagnostics while it played.


def play(
    footage: Footage,
    parameters: Mapping[str, object],
    log_path: Path,
    progress: Callable[[Iterable[Shot]], Iterable[Shot]],
) -> Playback:
    with (
        log_path.open("w") as log,
        private_node("demo") as node,
        node_process(node.get_namespace(), parameters, log) as process,
    ):
        player = _Player(node, footage.cameras, process, log_path)
        player.warm_up(next(iter(footage.shots())))
        return player.play(progress(footage.shots()), footage.rate_hz)


class _Player:
    def __init__(
        self, node: Node, cameras: tuple[str, ...], process: subprocess.Popen[bytes], log_path: Path
    ) -> None:
        self._node, self._process, self._log_path = node, process, log_path
        self._cameras = Cameras(node, cameras)
        self._camera_names = {frame_id(camera): camera for camera in cameras}
        self._classes: list[str] = []
        self._reports: list[dict[str, str]] = []
        self._answers: dict[int, Answer] = {}  # By stamp.
        node.create_subscription(LabelInfo, "label_info", self._on_labels, LATCHED)
        node.create_subscription(DiagnosticArray, "diagnostics", self._on_diagnostics, 10)

    def warm_up(self, shot: Shot) -> None:
        """Wait until the model is loaded and compiled and every topic is connected."""
        self._wait_for("model", lambda: bool(self._classes and self._reports))
        self._node.create_subscription(Detection2DArray, "detections", self._on_detections, 100)

        def answered() -> bool:
            self._cameras.publish(shot)
            self._spin_until(time.monotonic() + _WARM_UP_PERIOD_S)
            cameras = [f"{camera}_hz" for camera in shot]
            return bool(self._answers) and all(float(self._reports[-1][key]) for key in cameras)

        self._wait_for("detections", answered)
        self._wait_for("compiled model", lambda: answered() and self._reports[-1]["warm"] == "True")
        self._wait_for_answer(self._cameras.publish(shot))

    def play(self, shots: Iterable[Shot], rate_hz: float | None) -> Playback:
        stamps: list[int] = []
        started_s, self._reports = time.monotonic(), []
        for shot in shots:
            if rate_hz:
                self._spin_until(started_s + len(stamps) / rate_hz)
            stamps.append(self._cameras.publish(shot))
            if not rate_hz:
                self._wait_for_answer(stamps[-1])
        self._wait_for_answer(stamps[-1])  # Nothing newer can displace the last frame.
        self._wait_for("diagnostics", lambda: bool(self._reports))

        answered = {index: stamp for index, stamp in enumerate(stamps) if stamp in self._answers}
        return Playback(
            sent=len(stamps),
            answers={index: self._answers[stamp] for index, stamp in answered.items()},
            duration_s=(stamps[-1] - stamps[0]) / 1e9 + self._answers[stamps[-1]].latency_ms / 1e3,
            reports=self._reports,
        )

    def _wait_for_answer(self, stamp: int) -> None:
        self._wait_for("detections", lambda: stamp in self._answers)

    def _wait_for(self, what: str, done: Callable[[], bool]) -> None:
        deadline_s = time.monotonic() + _PATIENCE_S
        while not done():
            if time.monotonic() > deadline_s:
                raise self._error(f"no {what} came from detector_node within {_PATIENCE_S:g} s")
            self._spin_once(_SPIN_S)

    def _spin_until(self, deadline_s: float) -> None:
        self._spin_once(0.0)  # Even when running late, so that answers do not pile up unread.
        while (left_s := deadline_s - time.monotonic()) > 0:
            self._spin_once(left_s)

    def _spin_once(self, timeout_s: float) -> None:
        if self._process.poll() is not None:
            raise self._error(f"detector_node exited with status {self._process.returncode}")
        assert self._node.executor
        self._node.executor.spin_once(timeout_s)

    def _error(self, problem: str) -> InputError:
        last_lines = "\n".join(self._log_path.read_text().splitlines()[-5:])
        return InputError(f"{problem}. The end of {self._log_path}:\n{last_lines}")

    def _on_labels(self, message: LabelInfo) -> None:
        self._classes = [entry.class_name for entry in message.class_map]

    def _on_diagnostics(self, message: DiagnosticArray) -> None:
        status = message.status[0]
        report = {pair.key: pair.value for pair in status.values} | {"message": status.message}
        if "model" in report:
            self._reports.append(report)

    def _on_detections(self, message: Detection2DArray) -> None:
        arrived = self._node.get_clock().now().nanoseconds
        stamp, camera = stamp_ns(message.header), self._camera_names[message.header.frame_id]
        found = read_detections(message, self._classes)
        self._answers[stamp] = Answer(found, camera, (arrived - stamp) / 1e6)
