"""Health and figures, on /diagnostics and in the log."""

import math
import socket
import time
from collections.abc import Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import Header

from uav_vehicle_detect.pipeline.figures import Figures
from uav_vehicle_detect.pipeline.health import Health, Level

_REPEAT_LOG_S = 10.0


class Reporter:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._logged: object = None
        self._logged_s = -math.inf

    def report(self, healths: Mapping[str, Health], figures: Mapping[str, Figures]) -> None:
        """One status for each part of the node, named `node: part` as REP 107 asks.

        The first part's is logged too.
        """
        name = self._node.get_fully_qualified_name().lstrip("/")
        statuses = [
            DiagnosticStatus(
                level=bytes([health.level]),
                name=f"{name}: {part}",
                message=health.message,
                hardware_id=socket.gethostname(),
                values=[
                    KeyValue(key=key, value=str(value))
                    for key, value in {"state": health.state, **figures[part]}.items()
                ],
            )
            for part, health in healths.items()
        ]
        header = Header(stamp=self._node.get_clock().now().to_msg())
        self._publisher.publish(DiagnosticArray(header=header, status=statuses))
        main = next(iter(healths))
        self._log(healths[main], figures[main].get("mode_reason"))

    def _log(self, health: Health, mode_reason: object) -> None:
        """Log each change, and an error again now and then for as long as it lasts."""
        now_s, gist = time.monotonic(), (health.level, health.state, mode_reason)
        overdue = health.level is Level.ERROR and now_s - self._logged_s > _REPEAT_LOG_S
        if gist == self._logged and not overdue:
            return
        self._logged, self._logged_s = gist, now_s
        # rclpy ties a severity to each calling line, so one shared call would raise.
        logger = self._node.get_logger()
        if health.level is Level.ERROR:
            logger.error(health.message)
        elif health.level is Level.WARN:
            logger.warning(health.message)
        else:
            logger.info(health.message)


def read_status(status: DiagnosticStatus) -> tuple[Health, dict[str, str]]:
    figures = {pair.key: pair.value for pair in status.values}
    level = Level(min(status.level[0], Level.ERROR))
    return Health(level, figures.get("state", ""), status.message), figures
