"""A MAVLink connection that never blocks, comes back after a fault, and cannot command."""

import math
from typing import Any

from pymavlink import mavutil
from pymavlink.dialects.v20 import common as mavlink

from uav_vehicle_detect.parameters import AUTO
from uav_vehicle_detect.pipeline.health import Health, Level
from uav_vehicle_detect.px4.settings import NodeSettings

MAY_SEND = frozenset({"HEARTBEAT", "STATUSTEXT", "NAMED_VALUE_FLOAT"})
SILENT_S, RETRY_S = 3.0, 1.0
USUAL_SYSTEM = 1  # A router that waits to be spoken to needs some heartbeat.
MOST_READS, READ_BYTES = 200, 4096


class Link:
    def __init__(self, settings: NodeSettings) -> None:
        self._settings = settings
        self.system = None if settings.mavlink_system == AUTO else int(settings.mavlink_system)
        # mavutil only carries the bytes, as it chooses its protocol version for the whole process.
        self._codec = mavlink.MAVLink(None, srcComponent=settings.mavlink_component)
        self._codec.robust_parsing = True
        self._port: Any = None
        self._error = ""
        self._tried_s = self._heard_s = -math.inf

    def is_up(self, now_s: float) -> bool:
        return self._port is not None and now_s - self._heard_s < SILENT_S

    def health(self, now_s: float) -> Health:
        url = self._settings.mavlink_url
        if self._error:
            return Health(Level.WARN, "failed", f"cannot use {url}: {self._error}")
        if not self.is_up(now_s):
            return Health(Level.WARN, "silent", f"no autopilot is heard on {url}")
        return Health(Level.OK, "connected", f"system {self.system} is on {url}")

    def receive(self, now_s: float) -> list[Any]:
        """What has come from the aircraft's autopilot and its other components."""
        heard: list[Any] = []
        try:
            self._open(now_s)
            for _ in range(MOST_READS):
                if not (data := self._port and self._port.recv(READ_BYTES)):
                    break
                heard += self._codec.parse_buffer(data) or []
        except OSError as error:
            self._error = str(error)
            self.close()
        for message in filter(_is_autopilots_heartbeat, heard):
            self.system = self.system or message.get_srcSystem()
            if message.get_srcSystem() == self.system:
                self._heard_s = now_s
        return [message for message in heard if message.get_srcSystem() == self.system]

    def send(self, message: Any) -> None:
        """What cannot be sent is lost: mavutil swallows write errors, and reading finds them."""
        if message.get_type() not in MAY_SEND:
            raise ValueError(f"{message.get_type()} may not leave: this product only informs")
        if self._port:
            self._codec.file, self._codec.srcSystem = self._port, self.system or USUAL_SYSTEM
            self._codec.send(message)

    def close(self) -> None:
        if self._port:
            self._port.close()
        self._port = None

    def _open(self, now_s: float) -> None:
        if not self._port and now_s - self._tried_s >= RETRY_S:
            self._tried_s = now_s
            url, baud = self._settings.mavlink_url, self._settings.mavlink_baud
            self._port, self._error = (
                mavutil.mavlink_connection(url, baud, udp_timeout=SILENT_S),
                "",
            )


def _is_autopilots_heartbeat(message: Any) -> bool:
    return message.get_type() == "HEARTBEAT" and message.autopilot != mavlink.MAV_AUTOPILOT_INVALID
