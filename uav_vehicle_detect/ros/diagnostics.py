"""Health and figures, on /diagnostics and in the log."""

import socket
import time
from collections.abc import Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node
from std_msgs.msg import Header

from uav_vehicle_detect.health import Health, Level
from uav_vehicle_detect.ledger import Account

_REPEAT_LOG_S = 10.0


def account_values(account: Account) -> dict[str, object]:
    return {
        "input_hz": f"{account.input_hz:.1f}",
        "output_hz": f"{account.output_hz:.1f}",
        "received": account.received,
        "processed": account.processed,
        "pending": account.pending,
        "dropped": sum(account.dropped.values()),
        **{f"dropped_{reason.value}": count for reason, count in account.dropped.items()},
        "lost_in_transport": account.lost,
        "last_bad_frame": account.last_fault,
        **{f"latency_{stage}_ms": f"{ms:.1f}" for stage, ms in account.median_ms.items()},
        **{f"latency_{stage}_max_ms": f"{ms:.1f}" for stage, ms in account.worst_ms.items()},
    }


class Reporter:
    def __init__(self, node: Node, part: str) -> None:
        self._node = node
        self._name = f"{node.get_fully_qualified_name().lstrip('/')}: {part}"
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10)
        self._logged: tuple[Level, str] | None = None
        self._logged_s = 0.0

    def report(self, health: Health, values: Mapping[str, object]) -> None:
        status = DiagnosticStatus(
            level=bytes([health.level]),
            name=self._name,
            message=health.message,
            hardware_id=socket.gethostname(),
            values=[
                KeyValue(key=key, value=str(value))
                for key, value in {"state": health.state, **values}.items()
            ],
        )
        header = Header(stamp=self._node.get_clock().now().to_msg())
        self._publisher.publish(DiagnosticArray(header=header, status=[status]))
        self._log(health)

    def _log(self, health: Health) -> None:
        """Log each change, and an error again now and then for as long as it lasts."""
        now_s = time.monotonic()
        overdue = health.level is Level.ERROR and now_s - self._logged_s > _REPEAT_LOG_S
        if (health.level, health.state) == self._logged and not overdue:
            return
        self._logged, self._logged_s = (health.level, health.state), now_s
        # rclpy ties a severity to each calling line, so one shared call would raise.
        logger = self._node.get_logger()
        if health.level is Level.ERROR:
            logger.error(health.message)
        elif health.level is Level.WARN:
            logger.warning(health.message)
        else:
            logger.info(health.message)
