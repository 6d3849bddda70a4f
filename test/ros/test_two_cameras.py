"""Pairing and registration over DDS. test/pipeline holds the same cases with their timing."""

import cv2
import numpy as np
import pytest
from sensor_msgs.msg import CameraInfo

from uav_vehicle_detect import Detector
from uav_vehicle_detect.messages.detections import read_detections
from uav_vehicle_detect.pipeline.frames import OTHER

SETTINGS = {"backend": "torch", "device": "cpu", "threshold": 0, "max_detections": 3}
SHUTTER = np.random.default_rng(0).normal(29000, 5, (256, 320)).astype(np.uint16)


@pytest.fixture(scope="module", params=["builtin", "message_filters"])
def streaming(request, start_node, start_drivers):
    if request.param == "message_filters":
        pytest.importorskip("message_filters")
    # The long timeout keeps a busy computer from passing for a silent camera.
    settings = SETTINGS | {"cameras": "both", "pair_timeout": 1, "threads": 1}
    with start_node(pairing=request.param, **settings) as probe:
        yield start_drivers(probe)


@pytest.fixture
def drivers(streaming):
    """Each test starts from fusion, so each but the last shows that it returns by itself."""
    streaming.restore()
    reaches(streaming, "fused", "paired")
    return streaming


def reaches(drivers, mode, reason):
    return drivers.probe.status(lambda s: (s.get("mode"), s.get("mode_reason")) == (mode, reason))


def next_results(drivers, count):
    """Results of frames that are sent from now on."""
    probe, first = drivers.probe, len(drivers.sent)
    probe.results.clear()

    def fresh():
        return [result for result in probe.results if result.header in drivers.sent[first:]]

    probe.wait(lambda: len(fresh()) >= count)
    return fresh()


def images_of(results):
    return {result.header.frame_id for result in results}


@pytest.mark.parametrize("rates_hz", [(30, 9), (9, 30)], ids=str)
def test_cameras_of_two_rates_give_boxes_in_the_visible_image_only(drivers, rates_hz):
    drivers.rates_hz = dict(zip(drivers.rates_hz, rates_hz, strict=True))
    assert images_of(next_results(drivers, 8)) == {"visible"}
    status = reaches(drivers, "fused", "paired")
    assert min(float(status[key]) for key in ("visible_hz", "thermal_hz", "unmatched")) > 0
    assert abs(float(status["skew_ms"])) <= 60
    for counts in (status, status["visible"], status["thermal"]):
        fates = sum(int(counts[key]) for key in ("processed", "dropped", "pending"))
        assert int(counts["received"]) == fates


def test_the_node_fuses_as_the_library_does(drivers):
    detector = Detector(**SETTINGS)
    expected = detector(**drivers.pictures)
    found = read_detections(next_results(drivers, 1)[0], detector.classes)
    assert len(expected) > 0
    np.testing.assert_allclose(found.scores, expected.scores, rtol=0.05)


@pytest.mark.parametrize("camera", ["visible", "thermal"])
@pytest.mark.parametrize("failure", ["silent", "frozen"])
def test_it_goes_on_with_the_other_camera_and_says_so(drivers, camera, failure):
    if failure == "silent":
        drivers.rates_hz[camera] = 0
    else:
        drivers.frozen.add(camera)
    status = reaches(drivers, OTHER[camera], f"{camera}_{failure}")
    assert status["level"] != "OK"
    assert f"the {camera} camera is {failure}" in status["message"]
    assert images_of(next_results(drivers, 2)) == {OTHER[camera]}


def test_a_closed_thermal_shutter_leaves_the_visible_camera(drivers):
    drivers.pictures["thermal"] = SHUTTER
    status = reaches(drivers, "visible", "thermal_covered")
    assert (status["level"], status["thermal"]["state"]) == ("WARN", "covered")


def test_zero_stamps_are_reported_and_not_fused(drivers):
    drivers.stamps = dict.fromkeys(drivers.stamps, lambda time_ns: 0)
    assert "stamps are zero" in reaches(drivers, "visible", "no_stamps")["message"]


def test_two_clocks_are_reported_and_leave_the_thermal_camera_at_night(drivers):
    drivers.show(night=1.0)
    drivers.stamps["visible"] = lambda time_ns: time_ns + 1000 * 10**9
    status = reaches(drivers, "thermal", "two_clocks")
    assert float(status["skew_ms"]) == pytest.approx(1e6, rel=0.05)
    assert images_of(next_results(drivers, 2)) == {"thermal"}


def test_time_that_jumps_back_is_counted_and_pairing_goes_on(drivers):
    jumps = int(drivers.probe.status()["time_jumps"])
    drivers.stamps = dict.fromkeys(drivers.stamps, lambda time_ns: time_ns - 20 * 10**9)
    drivers.probe.status(lambda status: int(status["time_jumps"]) == jumps + 2)
    next_results(drivers, 5)
    reaches(drivers, "fused", "paired")


def test_frames_that_do_not_line_up_are_not_fused(drivers):
    drivers.show(offset_px=(18, -12))
    assert "uav-detect register" in reaches(drivers, "visible", "misaligned")["message"]


def test_two_sizes_are_fused_once_both_camera_infos_come(drivers):
    drivers.pictures["thermal"] = cv2.resize(drivers.pictures["thermal"], (160, 128))
    reaches(drivers, "visible", "unregistered")
    node = drivers.probe.node
    for camera, width, height in (("visible", 320, 256), ("thermal", 160, 128)):
        k = np.array([width, 0, (width - 1) / 2, 0, width, (height - 1) / 2, 0, 0, 1])
        info = CameraInfo(width=width, height=height, k=k)
        publisher = node.create_publisher(CameraInfo, f"{camera}/camera_info", 1)
        node.create_timer(0.1, lambda publisher=publisher, info=info: publisher.publish(info))
    assert reaches(drivers, "fused", "paired")["registration"] == "camera_info"
