"""The `simulated_cameras` executable: a flight from day into night, over and over."""

import sys
from itertools import cycle
from typing import Any

from uav_vehicle_detect.ros.executables import run_node

NODE_NAME = "simulated_cameras"
SEED, FRAMES = 0, 150


def main() -> int:
    return run_node(NODE_NAME, _make_node)


def _make_node() -> Any:
    from rclpy.node import Node

    from uav_vehicle_detect.ros.demo.camera import Cameras
    from uav_vehicle_detect.ros.demo.footage import SIMULATED_RATE_HZ, simulated_flight

    node = Node(NODE_NAME)
    node.get_logger().info("drawing a simulated flight")
    footage = simulated_flight(SEED, FRAMES)
    cameras, shots = Cameras(node, footage.cameras), cycle(footage.shots())
    node.create_timer(1 / SIMULATED_RATE_HZ, lambda: cameras.publish(next(shots)))
    return node


if __name__ == "__main__":
    sys.exit(main())
