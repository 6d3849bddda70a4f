"""The `overlay_node` executable."""

import sys
from typing import Any

from uav_vehicle_detect.ros.executables import require, run_node


def main() -> int:
    return run_node("overlay_node", _make_node)


def _make_node() -> Any:
    for package in ("message_filters", "cv_bridge"):
        require(package, "drawing overlays")
    from uav_vehicle_detect.ros.overlay_node import OverlayNode

    return OverlayNode()


if __name__ == "__main__":
    sys.exit(main())
