"""Publishes arrays as a camera's driver would."""

from array import array

import numpy as np
from rclpy.node import Node
from sensor_msgs.msg import Image
from std_msgs.msg import Header


def image_message(header: Header, bgr: np.ndarray) -> Image:
    height, width = bgr.shape[:2]
    # Humble checks `bytes` element by element, for 380 ms at 1080p, but takes an array as it is.
    data = array("B", bgr.tobytes())
    return Image(
        header=header, height=height, width=width, encoding="bgr8", step=3 * width, data=data
    )


class Camera:
    def __init__(self, node: Node, name: str) -> None:
        self._clock = node.get_clock()
        self._frame_id = f"{name}_optical_frame"
        self._publisher = node.create_publisher(Image, f"{name}/image_raw", 5)

    def publish(self, bgr: np.ndarray) -> int:
        """Stamp the image with the present time, and return that stamp in nanoseconds."""
        now = self._clock.now()
        header = Header(stamp=now.to_msg(), frame_id=self._frame_id)
        self._publisher.publish(image_message(header, bgr))
        return now.nanoseconds
