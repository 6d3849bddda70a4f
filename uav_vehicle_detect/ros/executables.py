"""What the executables share: 0 after a signal or a shutdown, 1 when they cannot go on."""

import signal
import sys
from collections.abc import Callable, Sized
from importlib.util import find_spec
from typing import Any

from uav_vehicle_detect.errors import InputError

_STOP_CHECK_S = 0.1


def require(package: str, purpose: str) -> None:
    if find_spec(package) is None:
        remedy = f"run `sudo apt install ros-$ROS_DISTRO-{package.replace('_', '-')}`"
        raise InputError(f"{purpose} needs the ROS package {package}: {remedy}")


def run_executable(name: str, body: Callable[[Sized], int]) -> int:
    """`body` gets the signals so far. It does its own imports, which take seconds."""
    # rclpy's own handlers would shut DDS down under a worker that is still publishing.
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))

    import rclpy
    from rclpy.impl.implementation_singleton import rclpy_implementation
    from rclpy.signals import SignalHandlerOptions

    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        return body(signals)
    except rclpy_implementation.UnknownROSArgsError as error:
        print(f"{name}: unknown ROS arguments {error}", file=sys.stderr)
        return 1
    except (InputError, rclpy_implementation.RCLError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 1
    finally:
        rclpy.try_shutdown()
        # `ros2 launch` repeats a Ctrl-C, which must not kill an interpreter that is finishing.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)


def spin_until(node: Any, done: Callable[[], object]) -> None:
    from rclpy.executors import SingleThreadedExecutor

    executor = SingleThreadedExecutor()
    executor.add_node(node)
    while not done():
        executor.spin_once(_STOP_CHECK_S)
    executor.shutdown()


def run_node(name: str, make_node: Callable[[], Any]) -> int:
    """For a node that has nothing to finish."""

    def body(signals: Sized) -> int:
        node = make_node()
        spin_until(node, lambda: signals)
        node.destroy_node()
        return 0

    return run_executable(name, body)
