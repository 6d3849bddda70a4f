"""What a camera publishes, as arrays and as the pipeline's values."""

from functools import partial
from typing import Any

import numpy as np

from uav_vehicle_detect.cameras.encodings import decode_compressed, decode_raw
from uav_vehicle_detect.pipeline.frames import Frame
from uav_vehicle_detect.pipeline.lineup import Intrinsics


def stamp_ns(header: Any) -> int:
    return header.stamp.sec * 1_000_000_000 + header.stamp.nanosec


def read_frame(message: Any) -> Frame:
    """An Image or CompressedImage for the pipeline, which decodes it only if it runs."""
    return Frame(
        message.header, stamp_ns(message.header), message.data, partial(read_image, message)
    )


def read_intrinsics(camera_info: Any) -> Intrinsics:
    return Intrinsics(tuple(map(float, camera_info.k)), (camera_info.width, camera_info.height))


def read_image(message: Any) -> np.ndarray:
    """The pixels of a sensor_msgs/Image or CompressedImage: grey, BGR or BGRA, at their depth."""
    if hasattr(message, "format"):
        return decode_compressed(message.data, message.format)
    return decode_raw(
        message.data,
        message.encoding,
        message.width,
        message.height,
        message.step,
        bool(message.is_bigendian),
    )
