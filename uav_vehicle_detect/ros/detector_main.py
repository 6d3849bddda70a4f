"""The `detector_node` executable."""

import sys
from collections.abc import Sized

from uav_vehicle_detect.ros.executables import run_executable, spin_until


def main() -> int:
    return run_executable("detector_node", _run)


def _run(signals: Sized) -> int:
    from uav_vehicle_detect.ros.detector_node import DetectorNode

    node = DetectorNode()
    try:
        if not signals:
            node.autostart()
        spin_until(node, lambda: signals or node.failure or node.lifecycle_state == "finalized")
    finally:
        if node.lifecycle_state != "finalized":
            node.trigger_shutdown()
        node.report()
        node.destroy_node()
    return 1 if node.failure else 0


if __name__ == "__main__":
    sys.exit(main())
