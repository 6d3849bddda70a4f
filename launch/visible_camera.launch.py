"""Detect vehicles in one visible camera's frames."""

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from launch import LaunchContext, LaunchDescription
from uav_vehicle_detect.ros.launch_arguments import parameter_sources

PACKAGE = "uav_vehicle_detect"
DEFAULT_PARAMS = PathJoinSubstitution([FindPackageShare(PACKAGE), "config", "detector.yaml"])
ARGUMENTS = [
    ("visible_topic", "visible/image_raw", "The camera's image topic, without /compressed"),
    ("transport", "", "raw or compressed; empty takes the parameter file's, which is raw"),
    ("params_file", DEFAULT_PARAMS, "The node's parameter file"),
    ("model", "", "A model's name or a weights file; empty takes the parameter file's"),
    ("namespace", "", "The namespace of the node and its topics"),
    ("use_sim_time", "", "true to follow /clock; empty takes the parameter file's"),
]


def detector(context: LaunchContext) -> list[Node]:
    arguments = context.launch_configurations
    return [
        Node(
            package=PACKAGE,
            executable="detector_node",
            namespace=arguments["namespace"] or None,
            parameters=parameter_sources(arguments),
            remappings=[("visible/image_raw", arguments["visible_topic"])],
            output="screen",
        )
    ]


def generate_launch_description() -> LaunchDescription:
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in ARGUMENTS
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=detector)])
