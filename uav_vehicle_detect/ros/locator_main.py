"""The `locator_node` executable."""

import sys
from typing import Any

from uav_vehicle_detect.ros.executables import run_node


def main() -> int:
    return run_node("locator_node", _make_node)


def _make_node() -> Any:
    from uav_vehicle_detect.ros.locator_node import LocatorNode

    return LocatorNode()


if __name__ == "__main__":
    sys.exit(main())
