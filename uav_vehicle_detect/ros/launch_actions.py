"""The launch files' actions. Only they import this, as it needs `launch`."""

from collections.abc import Sequence
from functools import partial

from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch.substitutions import PathJoinSubstitution
from launch_ros.actions import Node
from launch_ros.substitutions import FindPackageShare

from uav_vehicle_detect.ros.launch_arguments import (
    declared_arguments,
    locator_sources,
    parameter_sources,
    pose_remappings,
    remappings,
)

PACKAGE = "uav_vehicle_detect"


def detector_launch(cameras: Sequence[str], simulated: bool = False) -> LaunchDescription:
    """The detector on these cameras, and with `simulated` a node that plays them."""

    def nodes(context: LaunchContext) -> list[Node]:
        arguments = context.launch_configurations
        node = partial(
            Node,
            package=PACKAGE,
            namespace=arguments["namespace"] or None,
            remappings=remappings(arguments, cameras) + pose_remappings(arguments),
            output="screen",
            # One node must not stay up beside a dead one: a supervisor restarts the whole launch.
            on_exit=Shutdown(),
        )
        actions = [
            node(executable="detector_node", parameters=parameter_sources(arguments, cameras))
        ]
        if parameters := locator_sources(arguments, simulated):
            actions.append(node(executable="locator_node", parameters=parameters))
        if simulated:
            large_frames = {"FASTRTPS_DEFAULT_PROFILES_FILE": _config("fastdds.xml")}
            actions.append(node(executable="simulated_cameras", additional_env=large_frames))
        return actions

    arguments = declared_arguments(cameras) | {
        "params_file": (_config("detector.yaml"), "The detector's parameter file"),
        "locator_params_file": (_config("locator.yaml"), "The locator's parameter file"),
    }
    declarations = [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, (default, description) in arguments.items()
    ]
    return LaunchDescription([*declarations, OpaqueFunction(function=nodes)])


def _config(name: str) -> PathJoinSubstitution:
    return PathJoinSubstitution([FindPackageShare(PACKAGE), "config", name])
