"""What a camera publishes, as arrays and as the pipeline's values."""

from functools import partial
from typing import Any

import numpy as np

from uav_vehicle_detect.cameras.encodings import decode_compressed, decode_raw
from uav_vehicle_detect.cameras.rig import Intrinsics, resizing
from uav_vehicle_detect.pipeline.frames import Frame


def stamp_ns(header: Any) -> int:
    return header.stamp.sec * 1_000_000_000 + header.stamp.nanosec


def read_frame(message: Any) -> Frame:
    """An Image or CompressedImage for the pipeline, which decodes it only if it runs."""
    return Frame(
        message.header, stamp_ns(message.header), message.data, partial(read_image, message)
    )


def read_intrinsics(info: Any) -> Intrinsics:
    """For the frames as they come. A CameraInfo's own are for the whole, unbinned sensor."""
    k, roi = np.array(info.k, float).reshape(3, 3), info.roi
    k[:2, 2] -= roi.x_offset, roi.y_offset
    bins = max(info.binning_x, 1), max(info.binning_y, 1)
    size = (roi.width or info.width) // bins[0], (roi.height or info.height) // bins[1]
    numbers = tuple((resizing(bins, (1, 1)) @ k).ravel().tolist())
    distortion = tuple(map(float, info.d))
    return Intrinsics(numbers, size, distortion, info.distortion_model, info.header.frame_id)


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
