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

    from uav_vehicle_detect.pipeline.frames import CAMERAS
    from uav_vehicle_detect.ros.demo.camera import Cameras
    from uav_vehicle_detect.ros.demo.footage import SIMULATED_RATE_HZ, simulated_shots

    node = Node(NODE_NAME)
    cameras = Cameras(node, CAMERAS)
    # Drawn as they are first needed, and kept by `cycle`.
    shots = cycle(shot for shot, _, _ in simulated_shots(SEED, FRAMES, CAMERAS))
    node.create_timer(1 / SIMULATED_RATE_HZ, lambda: cameras.publish(next(shots)))
    return node


if __name__ == "__main__":
    sys.exit(main())
