"""Our matcher beside message_filters, and our decoding beside cv_bridge."""

from array import array

import numpy as np
import pytest
from sensor_msgs.msg import Image

from uav_vehicle_detect.cameras.matching import NearestMatcher
from uav_vehicle_detect.messages.images import read_image

BYTES_A_PIXEL = {
    **dict.fromkeys(["mono8", "bayer_rggb8", "bayer_bggr8", "bayer_gbrg8", "bayer_grbg8"], 1),
    "yuv422": 2,
    "bgr8": 3,
    "rgb8": 3,
    "rgba8": 4,
}
BYTES_A_PIXEL_KEPT = {"mono8": 1, "bgra8": 4, "8UC3": 3, "mono16": 2, "16SC1": 2, "32FC1": 4}


@pytest.mark.parametrize("tolerance_ms", [5, 20, 60, 500])
@pytest.mark.parametrize("rates_hz", [(30, 9), (9, 60), (30, 30), (60, 1)], ids=str)
def test_both_matchers_give_the_same_pairs(rates_hz, tolerance_ms):
    pytest.importorskip("message_filters")
    from uav_vehicle_detect.ros.filter_matcher import FilterMatcher

    random = np.random.default_rng(tolerance_ms)
    # Whole milliseconds make ties; late, lost and overtaken frames come from the delays.
    arrivals = sorted(
        (stamp_ms + random.exponential(40), side, stamp_ms * 10**6)
        for side, rate_hz in enumerate(rates_hz)
        for stamp_ms in {
            round(1e3 * (1 + index / rate_hz) + random.normal(0, 3))
            for index in range(30 * rate_hz)
        }
        if random.random() > 0.1
    )
    ours, theirs = (
        [matcher.add(side, stamp_ns, tolerance_ms * 10**6) for _, side, stamp_ns in arrivals]
        for matcher in (NearestMatcher(), FilterMatcher())
    )
    assert any(ours)
    assert ours == theirs


def random_image(encoding, pixel_bytes, padding):
    step = (16 + padding) * pixel_bytes
    data = array("B", np.random.default_rng(0).bytes(12 * step))
    return Image(height=12, width=16, encoding=encoding, step=step, data=data)


@pytest.fixture(scope="module")
def bridge():
    return pytest.importorskip("cv_bridge").CvBridge()


@pytest.mark.parametrize("padding", [0, 4])
@pytest.mark.parametrize("encoding", BYTES_A_PIXEL)
def test_colour_conversions_agree_with_cv_bridge(bridge, encoding, padding):
    message = random_image(encoding, BYTES_A_PIXEL[encoding], padding)
    theirs = bridge.imgmsg_to_cv2(message, "bgr8")
    ours = np.broadcast_to(np.atleast_3d(read_image(message)), theirs.shape)
    np.testing.assert_allclose(ours.astype(int), theirs, atol=1)


@pytest.mark.parametrize("padding", [0, 4])
@pytest.mark.parametrize("encoding", BYTES_A_PIXEL_KEPT)
def test_unconverted_pixels_agree_with_cv_bridge(bridge, encoding, padding):
    message = random_image(encoding, BYTES_A_PIXEL_KEPT[encoding], padding)
    np.testing.assert_array_equal(read_image(message), bridge.imgmsg_to_cv2(message))


@pytest.mark.parametrize("codec", ["jpg", "png"])
def test_compressed_frames_agree_with_cv_bridge(bridge, street, codec):
    message = bridge.cv2_to_compressed_imgmsg(street, codec)
    np.testing.assert_array_equal(read_image(message), bridge.compressed_imgmsg_to_cv2(message))
