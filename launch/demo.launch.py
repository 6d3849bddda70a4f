"""The two-camera detector, fed by a simulated flight from day into night."""

from launch import LaunchDescription
from uav_vehicle_detect.ros.launch_actions import detector_launch


def generate_launch_description() -> LaunchDescription:
    return detector_launch(["visible", "thermal"], simulated=True)
