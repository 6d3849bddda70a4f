"""All that the pipeline knows of itself at one moment."""

from collections.abc import Mapping
from dataclasses import dataclass

from uav_vehicle_detect.pipeline.frames import Result
from uav_vehicle_detect.pipeline.ledger import Account
from uav_vehicle_detect.pipeline.sight import Sight


@dataclass(frozen=True)
class CameraStatus:
    account: Account
    is_missing: bool  # The other camera has stopped waiting for it.
    is_overdue: bool  # Late by its own pace, though not yet by the frame timeout.
    is_frozen: bool
    sight: Sight | None  # None until a frame has been looked at.


@dataclass(frozen=True)
class Status:
    cameras: Mapping[str, CameraStatus]
    active_s: float  # Since `Pipeline.start`.
    is_warm: bool  # Every mode that the cameras so far allow is compiled.
    results: int
    latest: Result | None  # None unless it is within the frame timeout.
    expected_recall: float | None
    output_hz: float
    unanswered_s: float  # How long jobs have waited without one of them being dealt with.
    stage_ms: Mapping[str, list[float]]  # Each recent result's.
    skew_s: float | None
    time_jumps: int
    recently_jumped: bool
    registration: str
    alignment: str
