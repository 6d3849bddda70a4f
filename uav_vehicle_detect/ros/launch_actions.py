"""The launch files' actions. Only they import this, as it needs `launch`."""

from collections.abc import Sequence

from launch.actions import DeclareLaunchArgument, OpaqueFunction
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from uav_vehicle_detect.ros.launch_arguments import (
    declared_arguments,
    parameter_sources,
    remappings,
)

PACKAGE = "uav_vehicle_detect"


def detector_launch(cameras: Sequence[str], companions: Sequence[str] = ()) -> LaunchDescription:
    """The detector on these cameras. Companion executables share its namespace and topics."""

    def nodes(context: LaunchContext) -> list[Node]:
        arguments = context.launch_configurations
        parameters = {"detector_node": parameter_sources(arguments, cameras)}
        return [
            Node(
                package=PACKAGE,
                executable=executable,
                namespace=arguments["namespace"] or None,
                parameters=parameters.get(executable),
                remappings=remappings(arguments, cameras),
                output="screen",
            )
            for executable in ("detector_node", *companions)
        ]

    params_file = PathJoinSubstitution([FindPackageShare(PACKAGE), "config", "detector.yaml"])
    arguments = declared_arguments(cameras) | {"params_file": (params_file, "The parameter file")}
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=nodes)])
