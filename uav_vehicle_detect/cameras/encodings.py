"""The bytes of a ROS image message as an array: grey, BGR or BGRA, at the camera's own depth.

Where no conversion is needed, the array is a view of the message's buffer.
"""

import re
from typing import Any, NamedTuple

import cv2
import numpy as np

from uav_vehicle_detect.errors import InputError


class _Layout(NamedTuple):
    dtype: str
    channels: int
    conversion: int | None = None  # The OpenCV code that gives BGR or BGRA.
    half_chroma_rows: bool = False  # A chroma plane of half the height follows the luma plane.
    even_width: bool = False  # Two neighbours share their colour.


# ROS names a Bayer pattern by its first row, and OpenCV by its second.
_BAYER = {
    "rggb": cv2.COLOR_BayerBG2BGR,
    "bggr": cv2.COLOR_BayerRG2BGR,
    "gbrg": cv2.COLOR_BayerGR2BGR,
    "grbg": cv2.COLOR_BayerGB2BGR,
}
_UYVY = _Layout("u1", 2, cv2.COLOR_YUV2BGR_UYVY, even_width=True)
_YUYV = _Layout("u1", 2, cv2.COLOR_YUV2BGR_YUY2, even_width=True)
_LAYOUTS = {
    "mono8": _Layout("u1", 1),
    "mono16": _Layout("u2", 1),
    "bgr8": _Layout("u1", 3),
    "bgr16": _Layout("u2", 3),
    "bgra8": _Layout("u1", 4),
    "bgra16": _Layout("u2", 4),
    "rgb8": _Layout("u1", 3, cv2.COLOR_RGB2BGR),
    "rgb16": _Layout("u2", 3, cv2.COLOR_RGB2BGR),
    "rgba8": _Layout("u1", 4, cv2.COLOR_RGBA2BGR),
    "rgba16": _Layout("u2", 4, cv2.COLOR_RGBA2BGR),
    "8UC1": _Layout("u1", 1),
    "8UC3": _Layout("u1", 3),
    "8UC4": _Layout("u1", 4),
    "16UC1": _Layout("u2", 1),
    "16SC1": _Layout("i2", 1),
    "32FC1": _Layout("f4", 1),
    "yuv422": _UYVY,
    "uyvy": _UYVY,
    "yuv422_yuy2": _YUYV,
    "yuyv": _YUYV,
    "nv12": _Layout("u1", 1, cv2.COLOR_YUV2BGR_NV12, half_chroma_rows=True, even_width=True),
    "nv21": _Layout("u1", 1, cv2.COLOR_YUV2BGR_NV21, half_chroma_rows=True, even_width=True),
    **{f"bayer_{name}8": _Layout("u1", 1, code) for name, code in _BAYER.items()},
    **{f"bayer_{name}16": _Layout("u2", 1, code) for name, code in _BAYER.items()},
}
_JPEG_START, _JPEG_SCAN, _JPEG_END = b"\xff\xd8", b"\xff\xda", b"\xff\xd9"


def decode_raw(
    data: Any, encoding: str, width: int, height: int, step: int, is_bigendian: bool = False
) -> np.ndarray:
    """Decode the fields of a sensor_msgs/Image. `data` is any object that exposes its bytes."""
    layout = _LAYOUTS.get(encoding)
    if layout is None:
        raise InputError(f"unknown encoding {encoding!r}; known: {', '.join(_LAYOUTS)}")
    name = f"a {width}x{height} {encoding} image"
    if min(width, height) < 2:
        raise InputError(f"{name} is too small to be a picture")
    if (layout.even_width and width % 2) or (layout.half_chroma_rows and height % 2):
        raise InputError(f"{name} has an odd side, which that encoding cannot have")

    dtype = np.dtype(layout.dtype).newbyteorder(">" if is_bigendian else "<")
    row_bytes = width * layout.channels * dtype.itemsize
    if step < row_bytes:
        raise InputError(f"{name} needs a step of at least {row_bytes} bytes, but says {step}")
    rows = height * 3 // 2 if layout.half_chroma_rows else height
    buffer = np.frombuffer(data, np.uint8)
    # Too many bytes are refused too: the stated size would cut a scrambled picture out of them.
    if buffer.size != rows * step:
        raise InputError(f"{name} with step {step} needs {rows * step} bytes, not {buffer.size}")

    shape = (rows, width, layout.channels)
    strides = (step, layout.channels * dtype.itemsize, dtype.itemsize)
    image: np.ndarray = np.ndarray(shape, dtype, buffer, strides=strides)
    # OpenCV reads only native, aligned numbers; this copies only when they are not.
    image = np.require(image[..., 0] if layout.channels == 1 else image, layout.dtype, ["ALIGNED"])
    return image if layout.conversion is None else cv2.cvtColor(image, layout.conversion)


def decode_compressed(data: Any, image_format: str) -> np.ndarray:
    """Decode the fields of a sensor_msgs/CompressedImage, whose bytes say which codec they are."""
    name = f"a compressed image of format {image_format!r}"
    buffer = np.frombuffer(data, np.uint8)
    if buffer.size == 0:
        raise InputError(f"{name} is empty")
    if _is_truncated_jpeg(buffer.tobytes()):
        raise InputError(f"{name} is cut short after {buffer.size} bytes")
    try:
        image = cv2.imdecode(buffer, cv2.IMREAD_UNCHANGED)
    except cv2.error as error:
        raise InputError(f"{name} cannot be decoded: {error.err}") from error
    if image is None:
        raise InputError(f"{name} is damaged, or is not JPEG, PNG, TIFF or another still image")

    # The format reads "ORIGINAL; CODEC compressed STORED". The original's colour order is gone,
    # but a Bayer mosaic is stored as it came.
    original = image_format.partition(";")[0].strip()
    bayer = re.fullmatch(f"bayer_({'|'.join(_BAYER)})(8|16)", original)
    if bayer and image.ndim == 2 and image.dtype in (np.uint8, np.uint16):
        return cv2.cvtColor(image, _BAYER[bayer[1]])
    if image.ndim == 3 and "compressed rgb" in image_format:
        return np.ascontiguousarray(image[..., 2::-1])
    return image


def _is_truncated_jpeg(data: bytes) -> bool:
    """Some OpenCV versions fill the missing rows with grey, which would hide their vehicles."""
    return data.startswith(_JPEG_START) and data.rfind(_JPEG_END) <= data.rfind(_JPEG_SCAN)
