"""A ROS graph of one's own, on loopback, and a node's process inside it."""

import json
import os
import secrets
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

import rclpy
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

# Valid on Linux, and far from the domains 0 to 101 that the ROS documentation recommends.
_UNUSUAL_DOMAINS = range(215, 233)
_LINKS_TO_OTHER_MACHINES = (
    "CYCLONEDDS_URI",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "ROS_DISCOVERY_SERVER",
    "ROS_LOCALHOST_ONLY",
    "ROS_STATIC_PEERS",
)
_EXIT_TIMEOUT_S = 30.0


def isolate_process() -> None:
    """Keep this process and its children on loopback, and out of the user's own domain."""
    for name in _LINKS_TO_OTHER_MACHINES:
        os.environ.pop(name, None)
    own_domain = os.environ.get("ROS_DOMAIN_ID")
    domains = [str(domain) for domain in _UNUSUAL_DOMAINS if str(domain) != own_domain]
    os.environ["ROS_DOMAIN_ID"] = secrets.choice(domains)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    if os.environ.get("ROS_DISTRO") == "humble":  # It has no discovery range.
        os.environ["ROS_LOCALHOST_ONLY"] = "1"
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(Path(__file__).with_name("fastdds.xml"))


@contextmanager
def private_node(name: str) -> Iterator[Node]:
    """A node with its own executor, in a namespace that nothing else uses."""
    context = Context()
    rclpy.init(args=[], context=context, signal_handler_options=SignalHandlerOptions.NO)
    node = Node(name, namespace=f"/run_{secrets.token_hex(4)}", context=context)
    executor = SingleThreadedExecutor(context=context)
    executor.add_node(node)
    try:
        yield node
    finally:
        executor.shutdown()
        node.destroy_node()
        context.try_shutdown()


@contextmanager
def node_process(
    namespace: str,
    parameters: Mapping[str, object],
    log: IO[str],
    ros_args: Sequence[str] = (),
    executable: str = "detector",
) -> Iterator[subprocess.Popen[bytes]]:
    """Run an executable in `namespace`, with its diagnostics there too."""
    command = [sys.executable, "-m", f"uav_vehicle_detect.ros.{executable}_main", "--ros-args"]
    command += ["-r", f"__ns:={namespace}", "-r", "/diagnostics:=diagnostics", *ros_args]
    for name, value in parameters.items():
        # ROS reads each value as YAML, and JSON is YAML that quotes every string.
        command += ["-p", f"{name}:={json.dumps(value, ensure_ascii=False)}"]
    with subprocess.Popen(command, stdout=log, stderr=subprocess.STDOUT) as process:
        try:
            yield process
        finally:
            process.send_signal(signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(_EXIT_TIMEOUT_S)
            process.kill()
