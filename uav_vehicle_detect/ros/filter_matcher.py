"""Stamps matched by message_filters."""

from types import SimpleNamespace
from typing import Any

from message_filters import ApproximateTimeSynchronizer, SimpleFilter
from rclpy.duration import Duration
from rclpy.time import Time

from uav_vehicle_detect.cameras.matching import DEPTH, Stamps


class FilterMatcher:
    """It gets only stamps, so that no frame can vanish inside it uncounted."""

    def __init__(self) -> None:
        self._inputs = [SimpleFilter(), SimpleFilter()]
        self._synchronizer = ApproximateTimeSynchronizer(self._inputs, DEPTH, slop=0.0)
        self._synchronizer.registerCallback(self._keep)
        self._pair: Stamps | None = None

    def add(self, side: int, stamp_ns: int, tolerance_ns: int) -> Stamps | None:
        self._synchronizer.slop, self._pair = Duration(nanoseconds=tolerance_ns), None
        header = SimpleNamespace(stamp=Time(nanoseconds=stamp_ns))
        self._inputs[side].signalMessage(SimpleNamespace(header=header))
        return self._pair

    def _keep(self, visible: Any, thermal: Any) -> None:
        self._pair = visible.header.stamp.nanoseconds, thermal.header.stamp.nanoseconds
