"""The `simulated_cameras` executable: a flight and its pose, from day into night, over and over."""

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
    from uav_vehicle_detect.ros.demo.telemetry import Telemetry
    from uav_vehicle_detect.simulation.flight import Flight

    node = Node(NODE_NAME)
    cameras, telemetry, flight = Cameras(node, CAMERAS), Telemetry(node, CAMERAS), Flight(SEED)
    # Drawn as they are first needed, and kept by `cycle`.
    shots = cycle(enumerate(shot for shot, _, _ in simulated_shots(SEED, FRAMES, CAMERAS)))

    def publish() -> None:
        index, shot = next(shots)
        camera = flight.path.camera(index / SIMULATED_RATE_HZ, flight.size)
        telemetry.publish(camera, cameras.publish(shot))

    node.create_timer(1 / SIMULATED_RATE_HZ, publish)
    return node


if __name__ == "__main__":
    sys.exit(main())
