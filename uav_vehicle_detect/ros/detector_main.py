"""The `detector_node` executable: 0 after a signal or a shutdown, 1 when it cannot go on."""

import signal
import sys
from collections.abc import Sized

from uav_vehicle_detect.errors import InputError

_STOP_CHECK_S = 0.1


def main() -> int:
    # Before the imports, which take seconds. rclpy's own handlers would shut DDS down under a
    # worker that is still publishing.
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda received, _: signals.append(received))

    import rclpy
    from rclpy.impl.implementation_singleton import rclpy_implementation
    from rclpy.signals import SignalHandlerOptions

    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
        return _run(signals)
    except rclpy_implementation.UnknownROSArgsError as error:
        print(f"detector_node: unknown ROS arguments {error}", file=sys.stderr)
        return 1
    except (InputError, rclpy_implementation.RCLError) as error:
        print(f"detector_node: {error}", file=sys.stderr)
        return 1
    finally:
        rclpy.try_shutdown()
        # `ros2 launch` repeats a Ctrl-C, which must not kill an interpreter that is finishing.
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)


def _run(signals: Sized) -> int:
    from rclpy.executors import SingleThreadedExecutor

    from uav_vehicle_detect.ros.detector_node import DetectorNode

    node = DetectorNode()
    executor = SingleThreadedExecutor()
    executor.add_node(node)
    try:
        if not signals:
            node.autostart()
        while not (signals or node.failure or node.lifecycle_state == "finalized"):
            executor.spin_once(_STOP_CHECK_S)
    finally:
        if node.lifecycle_state != "finalized":
            node.trigger_shutdown()
        node.report()
        executor.shutdown()
        node.destroy_node()
    return 1 if node.failure else 0


if __name__ == "__main__":
    sys.exit(main())
