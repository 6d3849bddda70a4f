"""One node, and the frames that cameras really send it."""

from array import array

import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CompressedImage, Image
from vision_msgs.msg import LabelInfo

from uav_vehicle_detect import Detector
from uav_vehicle_detect.messages.detections import read_detections
from uav_vehicle_detect.ros.outputs import LATCHED

SETTINGS = {"backend": "torch", "device": "cpu", "threshold": 0.05, "max_detections": 3}
ROWS, COLUMNS = np.mgrid[:256, :320]
# Each channel has a pattern of its own, so that a swap or a shear shows.
COLOURS = np.dstack([40 + COLUMNS / 2, 40 + ROWS / 1.5, 130 + 80 * np.sin(COLUMNS / 20)])
COLOURS = COLOURS.astype(np.uint8)
GREY = COLOURS[..., 2]


def yuyv(bgr):
    y, u, v = cv2.split(cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV))
    return np.dstack([y, np.where(COLUMNS % 2, v, u)])


def nv12(bgr):
    yuv = cv2.cvtColor(bgr, cv2.COLOR_BGR2YUV)
    return np.vstack([yuv[..., 0], yuv[::2, ::2, 1:].reshape(len(yuv) // 2, -1)])


def rggb(bgr):
    return bgr[ROWS, COLUMNS, 2 - ROWS % 2 - COLUMNS % 2]


ENCODED = {
    "bgr8": (COLOURS, COLOURS),
    "rgb8": (COLOURS[..., ::-1], COLOURS),
    "bgra8": (cv2.cvtColor(COLOURS, cv2.COLOR_BGR2BGRA), COLOURS),
    "yuv422_yuy2": (yuyv(COLOURS), COLOURS),
    "uyvy": (yuyv(COLOURS)[..., ::-1], COLOURS),
    "nv12": (nv12(COLOURS), COLOURS),
    "bayer_rggb8": (rggb(COLOURS), COLOURS),
    "mono8": (GREY, GREY),
    "mono16": ((29000 + 3.0 * GREY).astype("<u2"), GREY),
    "16UC1": ((29000 + 3.0 * GREY).astype(">u2"), GREY),
    "16SC1": ((3.0 * GREY - 400).astype("<i2"), GREY),
    "32FC1": ((18 + GREY / 40).astype("<f4"), GREY),
}


def raw(header, encoding, pixels, size, padding):
    rows = np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)))
    return Image(
        header=header,
        height=size[0],
        width=size[1],
        encoding=encoding,
        is_bigendian=int(pixels.dtype.byteorder == ">"),
        step=rows.shape[1],
        data=array("B", rows.tobytes()),
    )


@pytest.fixture(scope="module")
def probe(start_node):
    with start_node(cameras="visible", **SETTINGS) as probe:
        yield probe


@pytest.fixture(scope="module")
def camera(probe):
    with probe.camera() as camera:
        probe.insist(camera, lambda: probe.frame(COLOURS))
        probe.detect(camera, probe.frame(COLOURS))
        yield camera


@pytest.fixture(scope="module")
def pictures(probe, camera):
    pictures = probe.listen(CompressedImage, "debug_image/compressed")
    probe.insist(camera, lambda: probe.frame(COLOURS), among=pictures)
    return pictures


@pytest.fixture(scope="module")
def detector():
    return Detector(**SETTINGS)


def settled(probe, camera):
    """The diagnostics once every frame sent so far has been dealt with."""
    probe.detect(camera, probe.frame(COLOURS))
    probe.status()  # This one may have been on its way already.
    return probe.status(lambda status: status["pending"] == "0")


def growth(before, after, key):
    return int(after[key]) - int(before[key])


@pytest.mark.parametrize("size", [(640, 512), (1280, 720)])
def test_the_node_finds_what_the_library_finds(probe, camera, detector, street, size):
    image = cv2.resize(street, size)
    expected = detector(visible=image)
    found = read_detections(probe.detect(camera, probe.frame(image)), detector.classes)
    assert len(expected) > 0
    np.testing.assert_allclose(found.boxes, expected.boxes, atol=0.05)
    np.testing.assert_array_equal(found.class_indices, expected.class_indices)


@pytest.mark.parametrize("padding", [0, 13])
@pytest.mark.parametrize("encoding", ENCODED)
def test_each_encoding_reaches_the_network_as_the_same_picture(
    probe, camera, pictures, encoding, padding
):
    pixels, expected = ENCODED[encoding]
    message = raw(probe.header(), encoding, pixels, GREY.shape, padding)
    probe.detect(camera, message)
    jpeg = probe.wait(lambda: probe.answer(message, pictures)).data
    seen = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
    for ours, theirs in zip(cv2.split(seen), cv2.split(expected), strict=False):
        assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.7


def test_a_truncated_frame_is_counted_reported_and_skipped(probe, camera):
    truncated = probe.frame(COLOURS)
    truncated.data = truncated.data[:1000]
    camera.publish(truncated)
    status = probe.status(lambda status: status["dropped_bad"] == "1")
    assert "needs 245760 bytes, not 1000" in status["last_bad_frame"]
    assert status["level"] != "OK"
    probe.detect(camera, probe.frame(COLOURS))
    assert probe.answer(truncated) is None


def test_under_overload_the_newest_frame_wins_and_every_frame_is_counted(probe, camera):
    before = settled(probe, camera)
    first_result, sent = len(probe.results), 0

    def burst_until_one_is_dropped():
        nonlocal sent
        burst = [probe.frame(COLOURS) for _ in range(8)]
        sent += len(burst)
        for message in burst[:-1]:
            camera.publish(message)
        probe.detect(camera, burst[-1])
        return not all(map(probe.answer, burst))

    probe.wait(burst_until_one_is_dropped)
    after = settled(probe, camera)
    stamps = [result.header.stamp.sec for result in probe.results[first_result:]]
    assert stamps == sorted(set(stamps))
    assert growth(before, after, "received") == sent + 1
    assert growth(before, after, "processed") == len(stamps)
    assert growth(before, after, "dropped_overload") == sent + 1 - len(stamps) > 0


def test_a_late_subscriber_gets_the_labels(probe, camera, detector):
    labels = probe.listen(LabelInfo, "label_info", LATCHED)
    info = probe.wait(lambda: labels)[0]
    assert tuple(entry.class_name for entry in info.class_map) == detector.classes
    assert info.threshold == pytest.approx(SETTINGS["threshold"])


def test_diagnostics_name_the_model_the_device_and_each_stage(probe, camera):
    probe.detect(camera, probe.frame(COLOURS))
    status = probe.wait(lambda: [s for s in probe.reports if "latency_total_ms" in s])[0]
    assert status["name"].endswith("vehicle_detector: detector")
    assert (status["model"], status["backend"], status["device"]) == ("danet-n", "torch", "cpu")
    for stage in ("wait", "decode", "preprocess", "network", "postprocess", "publish"):
        assert 0 <= float(status[f"latency_{stage}_ms"]) <= float(status["latency_total_max_ms"])
