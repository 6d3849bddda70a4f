"""A real `detector_node` process, and a probe that talks to it over DDS."""

import os
import time
from contextlib import contextmanager
from functools import cache
from itertools import count
from unittest import mock

import pytest
from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import Image
from std_msgs.msg import Header
from vision_msgs.msg import Detection2DArray

from uav_vehicle_detect.pipeline.frames import CAMERAS
from uav_vehicle_detect.ros.demo.camera import image_message
from uav_vehicle_detect.ros.demo.private_graph import (
    isolate_process,
    node_process,
    private_node,
)
from uav_vehicle_detect.simulation.flight import Flight

PATIENCE_S = 120  # Only a failing test waits this long.
LEVELS = {b"\x00": "OK", b"\x01": "WARN", b"\x02": "ERROR"}


@cache
def small_frame(night=0.0, offset_px=(0, 0)):
    return Flight(0, (320, 256), night=night, thermal_offset_px=offset_px).frame(0.0)


class Probe:
    def __init__(self, node, process, log_path):
        self.node, self.process, self.log_path = node, process, log_path
        self.results = self.listen(Detection2DArray, "detections")
        self.reports = []  # The detector's status, with each camera's under its name.
        node.create_subscription(DiagnosticArray, "diagnostics", self._on_report, 100)
        self._stamps = count(1)
        self._clients = {}

    def listen(self, message_type, topic, qos=100):
        messages = []
        self.node.create_subscription(message_type, topic, messages.append, qos)
        return messages

    def wait(self, condition):
        deadline = time.monotonic() + PATIENCE_S
        while not (outcome := condition()):
            assert self.process.poll() is None, self.log_path.read_text()
            assert time.monotonic() < deadline, self.log_path.read_text()
            self.node.executor.spin_once(0.01)
        return outcome

    def _on_report(self, report):
        detector, *cameras = (
            {"level": LEVELS[status.level], "message": status.message, "name": status.name}
            | {pair.key: pair.value for pair in status.values}
            for status in report.status
        )
        self.reports.append(detector | {each["name"].split()[-1]: each for each in cameras})

    def status(self, condition=lambda status: True):
        """The first report from now on that meets the condition."""
        seen = len(self.reports)
        return self.wait(lambda: next(filter(condition, self.reports[seen:]), None))

    def header(self):
        return Header(stamp=Time(sec=next(self._stamps), nanosec=123456789), frame_id="optical")

    def frame(self, bgr):
        return image_message(self.header(), bgr)

    def answer(self, message, among=None):
        messages = self.results if among is None else among
        return next((each for each in messages if each.header == message.header), None)

    def detect(self, camera, message):
        camera.publish(message)
        return self.wait(lambda: self.answer(message))

    def insist(self, camera, make_message, among=None):
        """Publish until an answer comes: a frame sent while DDS is still connecting is lost."""
        sent, due = [], 0.0

        def answered():
            nonlocal due
            if time.monotonic() > due:
                sent.append(make_message())
                camera.publish(sent[-1])
                due = time.monotonic() + 0.3
            return next(filter(None, (self.answer(message, among) for message in sent)), None)

        return self.wait(answered)

    @contextmanager
    def camera(self, topic="visible/image_raw", message_type=Image, reliability="RELIABLE"):
        qos = QoSProfile(depth=10, reliability=ReliabilityPolicy[reliability])
        publisher = self.node.create_publisher(message_type, topic, qos)
        try:
            yield publisher
        finally:
            self.node.destroy_publisher(publisher)

    def call(self, service_type, name, **fields):
        if name not in self._clients:
            self._clients[name] = self.node.create_client(service_type, f"vehicle_detector/{name}")
            self.wait(self._clients[name].service_is_ready)
            # Fast DDS drops the reply if the node has not yet discovered this client in turn.
            settled_s = time.monotonic() + 1.5
            self.wait(lambda: time.monotonic() > settled_s)
        future = self._clients[name].call_async(service_type.Request(**fields))
        self.wait(future.done)
        return future.result()

    def exit_status(self):
        return self.process.wait(PATIENCE_S)


class Drivers:
    """Two cameras that stream for as long as the probe waits. Change their attributes at will."""

    def __init__(self, probe):
        self.probe, self.sent = probe, []
        self._publishers = {
            name: probe.node.create_publisher(Image, f"{name}/image_raw", 10) for name in CAMERAS
        }
        self._due_s = dict.fromkeys(CAMERAS, 0.0)
        self.restore()
        probe.node.create_timer(0.01, self._publish)

    def restore(self):
        self.show()
        self.rates_hz = {"visible": 30, "thermal": 9}
        self.stamps = dict.fromkeys(CAMERAS, lambda time_ns: time_ns)
        self.frozen = set()

    def show(self, **options):
        self.pictures = {name: getattr(small_frame(**options), name) for name in CAMERAS}

    def _publish(self):
        for name, rate_hz in self.rates_hz.items():
            if not rate_hz or time.monotonic() < self._due_s[name]:
                continue
            self._due_s[name] = max(self._due_s[name] + 1 / rate_hz, time.monotonic())
            sec, nanosec = divmod(self.stamps[name](time.monotonic_ns()), 10**9)
            header = Header(stamp=Time(sec=sec, nanosec=nanosec), frame_id=name)
            message = image_message(header, self.pictures[name])
            if name not in self.frozen:
                message.data[0] = time.monotonic_ns() // 10**6 % 251
            self._publishers[name].publish(message)
            self.sent.append(header)


@pytest.fixture(scope="session")
def start_drivers():
    return Drivers


@pytest.fixture(scope="module", autouse=True)
def private_graph():
    with mock.patch.dict(os.environ, ROS_PYTHON_CHECK_FIELDS="1"):
        isolate_process()
        # As most drivers do, the probe publishes on Fast DDS's default settings.
        del os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"]
        yield


@pytest.fixture(scope="session")
def start_node(tmp_path_factory):
    @contextmanager
    def start(*ros_args, executable="detector", **parameters):
        if executable == "detector":  # Compiling for a size that no test sends only takes time.
            parameters.setdefault("frame_size", "none")
        log_path = tmp_path_factory.mktemp("node") / "node.log"
        with (
            log_path.open("w") as log,
            private_node("probe") as node,
            node_process(node.get_namespace(), parameters, log, ros_args, executable) as process,
        ):
            yield Probe(node, process, log_path)

    return start


@pytest.fixture(scope="session")
def street():
    return Flight(seed=0).frame(0.0).visible
