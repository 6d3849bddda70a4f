"""The message types of a bag, and what is stored of a topic."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from rosbags.interfaces import Qos
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from uav_vehicle_detect.messages.definitions import VISION_MSGS

IMAGE, COMPRESSED_IMAGE = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
CAMERA_INFO, HEADER = "sensor_msgs/msg/CameraInfo", "std_msgs/msg/Header"
RANGE = "sensor_msgs/msg/Range"
DETECTIONS = "vision_msgs/msg/Detection2DArray"

STORE = get_typestore(Stores.ROS2_HUMBLE)
for _name, _lines in VISION_MSGS.items():
    STORE.register(get_types_from_msg("\n".join(_lines), f"vision_msgs/msg/{_name}"))
MESSAGE_TYPES: dict[str, Any] = STORE.types


@dataclass(frozen=True)
class Topic:
    name: str
    type: str
    definition: str = field(default="", compare=False)  # Humble's SQLite bags hold none.
    qos: Sequence[Qos] = field(default=(), compare=False)


class Record(NamedTuple):
    topic: Topic
    logged_ns: int  # When the recorder received it.
    data: bytes | memoryview


def header_at(stamp_ns: int, frame_id: str) -> Any:
    stamp = MESSAGE_TYPES["builtin_interfaces/msg/Time"](*divmod(stamp_ns, 10**9))
    return MESSAGE_TYPES[HEADER](stamp=stamp, frame_id=frame_id)
