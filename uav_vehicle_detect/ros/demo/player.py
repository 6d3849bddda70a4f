"""Sends footage to a `detector_node` process over DDS, and collects what comes back."""

import subprocess
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.node import Node
from rclpy.time import Time
from vision_msgs.msg import Detection2DArray, LabelInfo

from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.messages.detections import read_detections
from uav_vehicle_detect.ros.demo.camera import Camera
from uav_vehicle_detect.ros.demo.footage import Footage
from uav_vehicle_detect.ros.demo.private_graph import detector_process, private_node
from uav_vehicle_detect.ros.outputs import LATCHED

_PATIENCE_S = 180.0  # A first run converts the model, perhaps on a small, busy computer.
_WARM_UP_PERIOD_S = 0.5
_SPIN_S = 0.1


@dataclass(frozen=True)
class Playback:
    sent: int
    found: Mapping[int, Detections]  # By frame index. A dropped frame has no entry.
    latencies_ms: list[float]  # From publishing an image to receiving its detections.
    duration_s: float  # From the first image to the last detections.
    diagnostics: Mapping[str, str]


def play(
    footage: Footage,
    parameters: Mapping[str, object],
    log_path: Path,
    progress: Callable[[Iterable[np.ndarray]], Iterable[np.ndarray]],
) -> Playback:
    with (
        log_path.open("w") as log,
        private_node("demo") as node,
        detector_process(node.get_namespace(), parameters, log) as process,
    ):
        player = _Player(node, process, log_path)
        player.warm_up(next(iter(footage.images())))
        return player.play(progress(footage.images()), footage.rate_hz)


class _Player:
    def __init__(self, node: Node, process: subprocess.Popen[bytes], log_path: Path) -> None:
        self._node, self._process, self._log_path = node, process, log_path
        self._camera = Camera(node, "visible")
        self._classes: list[str] = []
        self._diagnostics: dict[str, str] = {}
        self._answers: dict[int, tuple[Detections, int]] = {}  # By stamp, with the arrival time.
        node.create_subscription(LabelInfo, "label_info", self._on_labels, LATCHED)
        node.create_subscription(DiagnosticArray, "diagnostics", self._on_diagnostics, 10)

    def warm_up(self, image: np.ndarray) -> None:
        """Wait until the model is loaded and compiled and every topic is connected."""
        self._wait_for("model", lambda: bool(self._classes) and "model" in self._diagnostics)
        self._node.create_subscription(Detection2DArray, "detections", self._on_detections, 100)

        def answered() -> bool:
            self._camera.publish(image)
            self._spin_until(time.monotonic() + _WARM_UP_PERIOD_S)
            return bool(self._answers)

        self._wait_for("detections", answered)
        self._wait_for_answer(self._camera.publish(image))

    def play(self, images: Iterable[np.ndarray], rate_hz: float | None) -> Playback:
        stamps: list[int] = []
        started_s = time.monotonic()
        for image in images:
            if rate_hz:
                self._spin_until(started_s + len(stamps) / rate_hz)
            stamps.append(self._camera.publish(image))
            if not rate_hz:
                self._wait_for_answer(stamps[-1])
        self._wait_for_answer(stamps[-1])  # Nothing newer can displace the last frame.

        answered = {index: stamp for index, stamp in enumerate(stamps) if stamp in self._answers}
        return Playback(
            sent=len(stamps),
            found={index: self._answers[stamp][0] for index, stamp in answered.items()},
            latencies_ms=[(self._answers[stamp][1] - stamp) / 1e6 for stamp in answered.values()],
            duration_s=(self._answers[stamps[-1]][1] - stamps[0]) / 1e9,
            diagnostics=self._diagnostics,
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
        self._diagnostics = {pair.key: pair.value for pair in message.status[0].values}

    def _on_detections(self, message: Detection2DArray) -> None:
        arrived = self._node.get_clock().now().nanoseconds
        stamp = Time.from_msg(message.header.stamp).nanoseconds
        self._answers[stamp] = (read_detections(message, self._classes), arrived)
