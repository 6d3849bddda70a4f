"""The result of one check."""

from typing import NamedTuple

from uav_vehicle_detect.pipeline.health import Level


class Finding(NamedTuple):
    subject: str
    text: str
    level: Level = Level.OK
    fix: str = ""
