"""Detect vehicles in a visible and a thermal camera's frames, fused."""

from launch import LaunchDescription
from uav_vehicle_detect.ros.launch_actions import detector_launch


def generate_launch_description() -> LaunchDescription:
    return detector_launch(["visible", "thermal"])
