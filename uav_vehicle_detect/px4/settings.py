"""The parameters of the locator's node: the locator's own, its pose source and its link."""

from dataclasses import dataclass

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.parameters import AUTO, PATH, auto_or, matching, one_of, parameter, whole
from uav_vehicle_detect.tracking.samples import GimbalFrame
from uav_vehicle_detect.tracking.settings import LocatorSettings

_URL = matching(
    "udpin:HOST:PORT, udpout:HOST:PORT, a serial port under /dev, or empty",
    r"udp(in|out):[\w.-]+:([1-5]?\d{1,4}|6[0-4]\d{3}|65[0-4]\d\d)|/dev/[^:]+|",
)
_NAMESPACE = matching(
    "a namespace such as / or /px4_1, or empty", r"/?([A-Za-z]\w*(/[A-Za-z]\w*)*)?"
)


@dataclass(frozen=True)
class NodeSettings(LocatorSettings):
    rig_file: str = parameter("", PATH, "The mount, the registration and any intrinsics")
    pose_source: str = parameter(
        "odometry", one_of("odometry", "px4", "mavlink"), "Where the aircraft's pose comes from"
    )
    gimbal_frame: GimbalFrame = parameter(  # noqa: RUF009
        "heading", one_of("heading", "earth", "body"), "What the topic `gimbal` is relative to"
    )
    px4_namespace: str = parameter(
        "", _NAMESPACE, "What comes before fmu/out; empty is this node's namespace"
    )
    mavlink_url: str = parameter("", _URL, "The link for status, and for poses; empty is off")
    mavlink_baud: int = parameter(921600, whole(1200, 6_000_000), "For a serial port")
    mavlink_system: int | str = parameter(
        AUTO, auto_or(whole(1, 255)), "The aircraft's id; auto is the first autopilot heard"
    )
    mavlink_component: int = parameter(192, whole(25, 255), "This node's id; MAVROS has 191")

    def __post_init__(self) -> None:
        if self.pose_source == "mavlink" and not self.mavlink_url:
            raise InputError("pose_source is mavlink, so set mavlink_url")
