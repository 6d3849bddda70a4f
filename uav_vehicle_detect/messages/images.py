"""Image and CompressedImage messages as arrays."""

from typing import Any

import numpy as np

from uav_vehicle_detect.cameras.encodings import decode_compressed, decode_raw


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
