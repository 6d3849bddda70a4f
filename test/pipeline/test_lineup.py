"""Frames are fused only when they can be trusted to line up."""

import cv2
import numpy as np
import pytest

from uav_vehicle_detect.cameras.rig import Intrinsics, Registration, Rig, resizing, save_rig
from uav_vehicle_detect.pipeline.ledger import Drop

SIZE, HALF = (320, 256), (160, 128)
OFFSET_PX = (18, -12)


def outcomes(results):
    return {(result.mode, result.cause and result.cause.word) for result in results}


def rig_file(folder, thermal_size, homography):
    save_rig(path := folder / "rig.yaml", Rig(Registration(SIZE, thermal_size, homography)))
    return str(path)


def halve_thermal(bench):
    bench.pictures["thermal"] = cv2.resize(bench.pictures["thermal"], HALF)


def calibrate(bench, thermal_focal_px=200):
    for camera, focal_px, size in (("visible", 400, SIZE), ("thermal", thermal_focal_px, HALF)):
        k = (focal_px, 0, (size[0] - 1) / 2, 0, focal_px, (size[1] - 1) / 2, 0, 0, 1)
        bench.pipeline.calibrate(camera, Intrinsics(k, size))


def test_frames_of_one_size_are_checked_and_fused(pair):
    assert outcomes(pair.fly(1)) == {("fused", None)}
    assert (pair.status().registration, pair.status().alignment) == ("same_size", "aligned")


def test_shifted_frames_are_never_fused_and_the_thermal_camera_takes_the_night(pair):
    pair.show(offset_px=OFFSET_PX)
    assert outcomes(pair.fly(2)) == {("visible", "misaligned")}
    assert pair.verdict() == ("WARN", "one_camera")
    assert "uav-detect register" in pair.health().message
    assert pair.account("thermal").dropped[Drop.UNUSED] == 20
    pair.show(offset_px=OFFSET_PX, night=1.0)
    assert outcomes(pair.fly(4)) == {("visible", "misaligned"), ("thermal", "misaligned")}
    assert outcomes(pair.fly(1)) == {("thermal", "misaligned")}


def test_the_check_can_be_switched_off(new_bench):
    bench = new_bench(check_alignment=False)
    bench.show(offset_px=OFFSET_PX)
    assert outcomes(bench.fly(1)) == {("fused", None)}


def test_a_rig_file_is_used_until_a_camera_is_knocked(new_bench, tmp_path):
    shift = [[1, 0, -OFFSET_PX[0]], [0, 1, -OFFSET_PX[1]], [0, 0, 1]]
    bench = new_bench(rig_file=rig_file(tmp_path, SIZE, shift))
    bench.show(offset_px=OFFSET_PX)
    assert outcomes(bench.fly(1)) == {("fused", None)}
    np.testing.assert_allclose(bench.detector.inputs[-1].homography, shift)
    bench.show()
    assert outcomes(bench.fly(0.9)) == {("fused", None)}  # One check may be wrong.
    bench.fly(1.5)
    assert outcomes(bench.fly(1)) == {("visible", "misaligned")}


def test_two_sizes_wait_for_both_camera_infos(pair):
    halve_thermal(pair)
    calibrate(pair, thermal_focal_px=0)  # As an uncalibrated driver sends it.
    assert outcomes(pair.fly(1)) == {("visible", "unregistered")}
    assert "320x256 and 160x128" in pair.health().message
    calibrate(pair)
    assert outcomes(pair.fly(1)) == {("fused", None)}
    assert pair.status().registration == "camera_info"
    np.testing.assert_allclose(pair.detector.inputs[-1].homography, resizing(HALF, SIZE))


def test_a_rig_file_comes_before_the_camera_infos(new_bench, tmp_path):
    bench = new_bench(rig_file=rig_file(tmp_path, HALF, resizing(HALF, SIZE)))
    halve_thermal(bench)
    calibrate(bench, thermal_focal_px=320)
    assert outcomes(bench.fly(1)) == {("fused", None)}
    assert bench.status().registration == "rig_file"


def test_a_rig_for_another_aspect_ratio_is_not_used(new_bench, tmp_path):
    bench = new_bench(rig_file=rig_file(tmp_path, (320, 180), np.eye(3)))
    assert outcomes(bench.fly(1)) == {("visible", "unregistered")}
    assert "aspect ratio" in bench.health().message


@pytest.mark.parametrize("black_hot", [False, True])
def test_the_network_gets_a_stretched_white_hot_picture(new_bench, black_hot):
    bench = new_bench(cameras="thermal", black_hot=black_hot)
    counts = bench.pictures["thermal"]
    bench.pictures["thermal"] = ~counts if black_hot else counts
    bench.fly(0.1)
    seen = bench.detector.inputs[-1].thermal
    assert np.ptp(seen) > 200
    assert np.corrcoef(seen.ravel(), counts.ravel())[0, 1] > 0.9


def test_a_false_colour_palette_is_refused_by_name_while_the_visible_camera_goes_on(pair):
    pair.pictures["thermal"] = cv2.applyColorMap(pair.pictures["visible"], cv2.COLORMAP_INFERNO)
    assert outcomes(pair.fly(1)) == {("visible", "thermal_bad_frames")}
    assert "false-colour palette" in pair.health().message
