"""Publishes arrays as the cameras' drivers would."""

from array import array
from collections.abc import Iterable, Mapping

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header

GREY_ENCODINGS = {"uint8": "mono8", "uint16": "mono16", "float32": "32FC1"}


def image_message(header: Header, pixels: np.ndarray) -> Image:
    """`pixels` is 8-bit BGR, or grey in one of GREY_ENCODINGS."""
    height, width = pixels.shape[:2]
    encoding = GREY_ENCODINGS[pixels.dtype.name] if pixels.ndim == 2 else "bgr8"
    # Humble checks `bytes` element by element, for 380 ms at 1080p, but takes an array as it is.
    data = array("B", pixels.tobytes())
    step = len(data) // height
    return Image(header=header, height=height, width=width, encoding=encoding, step=step, data=data)


def frame_id(camera: str) -> str:
    return f"{camera}_optical_frame"


class Cameras:
    """Triggered together."""

    def __init__(self, node: Node, names: Iterable[str]) -> None:
        self._clock = node.get_clock()
        self._publishers = {
            name: node.create_publisher(Image, f"{name}/image_raw", 5) for name in names
        }

    def publish(self, images: Mapping[str, np.ndarray]) -> int:
        """Stamp the images with the present time, and return that stamp in nanoseconds."""
        now = self._clock.now()
        for name, pixels in images.items():
            header = Header(stamp=now.to_msg(), frame_id=frame_id(name))
            self._publishers[name].publish(image_message(header, pixels))
        return now.nanoseconds
