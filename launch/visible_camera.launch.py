"""Detect vehicles in one visible camera's frames."""

from launch import LaunchDescription
from uav_vehicle_detect.ros.launch_actions import detector_launch


def generate_launch_description() -> LaunchDescription:
    return detector_launch(["visible"])
