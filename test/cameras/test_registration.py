import cv2
import numpy as np
import pytest

from uav_vehicle_detect.cameras.alignment import Verdict, check_alignment
from uav_vehicle_detect.cameras.edges import transform
from uav_vehicle_detect.cameras.registration import estimate_rig
from uav_vehicle_detect.cameras.rig import Rig, frame_corners, load_rig, save_rig, size_of
from uav_vehicle_detect.cli.register import register
from uav_vehicle_detect.errors import InputError


def corner_error(rig, pair, truth):
    corners = frame_corners(size_of(pair[1]))
    found = transform(rig.homography(*map(size_of, pair)), corners)
    return np.linalg.norm(found - transform(truth, corners), axis=1).max()


def test_a_small_upside_down_16_bit_camera_after_many_blank_frames(drawn_pair, moved):
    visible, thermal = drawn_pair()
    thermal, truth = moved(thermal, zoom=2.2, degrees=186, shift=(70, -40), size=(160, 128))
    pair = visible, 29_000 + 3 * thermal.astype(np.uint16)
    estimate = estimate_rig([(0 * visible, pair[1])] * 32 + [pair])
    assert corner_error(estimate.rig, pair, truth) < 1
    assert len(estimate.pairs) == 1


def test_a_narrower_visible_camera_that_looks_askew(drawn_pair):
    visible, thermal = drawn_pair()
    truth = np.array([[1.3, 0.05, -100], [-0.02, 1.28, -70], [5e-5, 3e-5, 1]])
    visible = cv2.warpPerspective(visible, truth, (640, 480))
    estimate = estimate_rig([(visible, thermal)])
    assert corner_error(estimate.rig, (visible, thermal), truth) < 1.5
    assert estimate.error_px < 1


def test_unrelated_frames_are_refused(drawn_pair):
    with pytest.raises(InputError, match="do not match"):
        estimate_rig([(drawn_pair(0)[0], drawn_pair(1)[1])])


def test_a_fit_that_most_pairs_contradict_is_refused(drawn_pair):
    visible, thermal = drawn_pair(0)
    # Fainter, so that the search starts from the true pair.
    strays = [(drawn_pair(seed)[0] // 2, thermal) for seed in (1, 2)]
    with pytest.raises(InputError, match="2 of 3 pairs"):
        estimate_rig([*strays, (visible, thermal)])


def test_a_repeating_scene_is_refused(drawn_pair):
    visible, thermal = (np.concatenate([image[:, :80]] * 8, axis=1) for image in drawn_pair())
    with pytest.raises(InputError, match="more than one way"):
        estimate_rig([(visible, thermal[100:356, 160:480])])


def test_unusable_pairs_are_refused_by_cause(drawn_pair):
    visible, thermal = drawn_pair()
    for pairs, cause in (
        ([], "no pairs"),
        ([(0 * visible, thermal)], "too dark or too flat"),
        ([(visible, thermal), (visible, thermal[:256])], "640x256 and 640x512"),
        ([(visible, thermal[:20, :20])], "too small"),
    ):
        with pytest.raises(InputError, match=cause):
            estimate_rig(pairs)


def test_a_known_warp_of_the_real_night_pairs_is_recovered(night_pairs, moved):
    views = [moved(thermal, 1.4, -7, (25, -30), (320, 256)) for _, thermal in night_pairs]
    pairs = [(pair[0], view[0]) for pair, view in zip(night_pairs, views, strict=True)]
    assert corner_error(estimate_rig(pairs).rig, pairs[0], views[0][1]) < 3


def test_the_real_pair_with_two_fields_of_view_is_lined_up(unaligned_pair):
    homography = estimate_rig([unaligned_pair]).rig.homography(*map(size_of, unaligned_pair))
    assert check_alignment(*unaligned_pair, homography).verdict is Verdict.ALIGNED


def write_pair(folder, pair):
    paths = folder / "visible.png", folder / "thermal.png"
    for path, image in zip(paths, pair, strict=True):
        cv2.imwrite(str(path), image)
    return paths


def test_the_command_writes_a_rig_and_a_picture(tmp_path, capsys, drawn_pair, moved):
    visible, thermal = drawn_pair()
    thermal, truth = moved(thermal, zoom=1.5, degrees=3)
    output = tmp_path / "rig.yaml"
    save_rig(output, Rig(time_offset_s=0.05))
    register(*write_pair(tmp_path, (visible, thermal)), output)
    assert corner_error(load_rig(output), (visible, thermal), truth) < 1.5
    assert load_rig(output).time_offset_s == 0.05
    assert "1 line up" in capsys.readouterr().out
    green = cv2.inRange(cv2.imread(str(tmp_path / "rig.check.png")), (0, 200, 0), (50, 255, 50))
    assert green[200:600, 250:750].mean() > green[:100, :1000].mean() + 2


def test_the_command_writes_nothing_when_it_refuses(tmp_path, drawn_pair):
    paths = write_pair(tmp_path, [0 * image for image in drawn_pair()])
    with pytest.raises(InputError, match=r"thermal.png.*too dark"):
        register(*paths, tmp_path / "rig.yaml")
    with pytest.raises(InputError, match="overwrite an input"):
        register(*paths, tmp_path / "rig.yaml", picture=paths[0])
    assert set(tmp_path.iterdir()) == set(paths)
