"""Whether the detector is seeing, judged from its account of frames."""

from enum import IntEnum
from typing import NamedTuple

from uav_vehicle_detect.ledger import Account


class Level(IntEnum):
    """The levels of diagnostic_msgs/DiagnosticStatus."""

    OK = 0
    WARN = 1
    ERROR = 2


class Health(NamedTuple):
    level: Level
    state: str  # A fixed word for programs, so that a change can be noticed.
    message: str


def judge(account: Account, timeout_s: float, active_s: float, source: str) -> Health:
    """OK only while results come. `active_s` is how long the detector has listened to `source`."""

    def since_activation(silence_s: float | None) -> float | None:
        return silence_s if silence_s is not None and silence_s <= active_s else None

    input_s = since_activation(account.since_input_s)
    output_s = since_activation(account.since_output_s)
    if input_s is None:
        level = Level.WARN if active_s <= timeout_s else Level.ERROR
        return Health(level, "waiting", f"waiting for frames on {source}")
    if input_s > timeout_s:
        return Health(Level.ERROR, "silent", f"no frame for {input_s:.1f} s on {source}")

    blind = output_s is None or output_s > timeout_s
    if account.recently_bad:
        level = Level.ERROR if blind else Level.WARN
        return Health(level, "bad_frames", f"skipping bad frames: {account.last_fault}")
    if account.unanswered_s > timeout_s:
        message = f"frames arrive, but no result for {account.unanswered_s:.1f} s"
        return Health(Level.ERROR, "stalled", message)
    if blind:
        return Health(Level.WARN, "starting", "frames arrive; the first result is not ready yet")
    if account.recently_lost:
        advice = "for large frames, give the camera's driver config/fastdds.xml"
        return Health(Level.WARN, "losing_frames", f"DDS is losing frames; {advice}")
    return Health(Level.OK, "detecting", f"detecting at {account.output_hz:.1f} Hz")
