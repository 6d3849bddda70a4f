import cv2
import numpy as np
import pytest

from uav_vehicle_detect.cameras.alignment import Verdict, check_alignment, sees_better
from uav_vehicle_detect.cameras.thermal import stretch_thermal

FAULTS = [
    *({"shift": shift} for shift in ((15, 0), (-15, 0), (0, 15), (0, -15), (90, -60))),
    *({"zoom": zoom} for zoom in (0.9, 1.08, 1.4)),
    {"degrees": 5},
]


@pytest.fixture(scope="module")
def pair(drawn_pair):
    return drawn_pair()


def noise(level, deviation, shape):
    return np.random.default_rng(0).normal(level, deviation, shape).clip(0, 255).astype(np.uint8)


BLACK = noise(6, 6, (512, 640, 3))
WASHED_OUT = stretch_thermal(noise(128, 2, (512, 640)))


@pytest.mark.parametrize(("shift", "verdict"), [(0, "aligned"), (8, "unsure"), (40, "misaligned")])
def test_a_shift_is_measured(pair, moved, shift, verdict):
    alignment = check_alignment(pair[0], moved(pair[1], shift=(shift, 0))[0], None)
    assert alignment.verdict is Verdict(verdict)
    assert alignment.error_px == pytest.approx(shift, abs=1)


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_a_fault_is_found_until_the_homography_mends_it(pair, moved, fault):
    thermal, homography = moved(pair[1], **fault)
    assert check_alignment(pair[0], thermal, None).verdict is Verdict.MISALIGNED
    assert check_alignment(pair[0], thermal, homography).verdict is Verdict.ALIGNED


def test_the_error_is_in_visible_pixels(pair, moved):
    thermal, homography = moved(pair[1], zoom=1.5, size=(160, 128))
    homography[0, 2] += 20
    assert check_alignment(pair[0], thermal, homography).error_px == pytest.approx(20, abs=1.5)


def test_two_sizes_or_no_overlap_cannot_line_up(pair):
    far_off = np.array([[1.0, 0, 5000], [0, 1, 0], [0, 0, 1]])
    assert check_alignment(pair[0][:500], pair[1], None).verdict is Verdict.MISALIGNED
    assert check_alignment(*pair, far_off).verdict is Verdict.MISALIGNED


def test_a_blank_frame_proves_nothing(pair):
    visible, thermal = pair
    lamps = BLACK.copy()
    for x in range(50, 640, 130):
        cv2.circle(lamps, (x, x // 2), 5, (255, 255, 255), -1)
    blanks = [(BLACK, thermal), (lamps, thermal), (visible, WASHED_OUT), (0 * visible, 0 * thermal)]
    for frames in (*blanks, (visible[:3], thermal[:3])):
        assert check_alignment(*frames, None).verdict is Verdict.UNSURE


def test_a_repeating_pattern_in_line_is_aligned(pair):
    frames = (np.concatenate([image[:, :80]] * 8, axis=1) for image in pair)
    assert check_alignment(*frames, None).verdict is Verdict.ALIGNED


def test_the_camera_that_sees_better(pair):
    visible, thermal = pair
    night, fog = visible // 5, visible // 10 + 180
    assert [sees_better(v, thermal) for v in (BLACK, night, fog)] == ["thermal"] * 3
    assert [sees_better(v, WASHED_OUT) for v in (visible, night)] == ["visible"] * 2
    assert sees_better(visible, thermal) == "visible"


def test_real_night_pairs_are_aligned_and_thermal_sees_better(night_pairs):
    for frames in night_pairs:
        assert check_alignment(*frames, None).verdict is Verdict.ALIGNED
        assert sees_better(*frames) == "thermal"


@pytest.mark.parametrize("fault", FAULTS, ids=str)
def test_real_night_pairs_out_of_line_are_misaligned(night_pairs, moved, fault):
    for visible, thermal in night_pairs:
        alignment = check_alignment(visible, moved(thermal, **fault)[0], None)
        assert alignment.verdict is Verdict.MISALIGNED


def test_resizing_does_not_align_two_fields_of_view(unaligned_pair):
    visible, thermal = unaligned_pair
    alignment = check_alignment(cv2.resize(visible, (640, 512)), thermal, None)
    assert alignment.verdict is Verdict.MISALIGNED
