from pathlib import Path

import numpy as np
import pytest

from uav_vehicle_detect.cameras.edges import transform
from uav_vehicle_detect.cameras.rig import (
    Intrinsics,
    Mount,
    Registration,
    Rig,
    load_rig,
    rig_from_camera_infos,
    save_rig,
)
from uav_vehicle_detect.errors import InputError

RIG = Rig(Registration((1920, 1080), (640, 512), [[2, 0, 320], [0, 2, 28], [1e-5, 0, 1]]), -0.04)
TEXT = """version: 1
time_offset_s: -0.04
registration:
  visible_size: [1920, 1080]
  thermal_size: [640, 512]
  thermal_to_visible: [[2, 0, 320], [0, 2, 28], [1e-5, 0, 1]]
"""
K = [800, 0, 320, 0, 800, 256, 0, 0, 1]


def load_text(folder, text):
    (folder / "my rig.yaml").write_bytes(text.encode())
    return load_rig(folder / "my rig.yaml")


MOUNTED = Rig(
    mount=Mount("fixed", pitch_deg=-45, offset_m=[0.2, 0, 0.1]),
    thermal_intrinsics=Intrinsics(np.reshape(K, (3, 3)), [640, 512], [-0.3, 0.1], frame_id="ir"),
)


@pytest.mark.parametrize("rig", [RIG, MOUNTED, Rig(time_offset_s=0.1)])
def test_a_saved_rig_loads_equal(tmp_path, rig):
    save_rig(tmp_path / "rig.yaml", rig)
    assert load_rig(tmp_path / "rig.yaml") == rig


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TEXT.replace("\n", "\r\n\r\n"),
        TEXT.upper(),
        TEXT.replace("], [", ", ").replace("[[", "[").replace("]]", ",]"),
        TEXT.replace("1920", "1920.0").replace("-0.04", "'-4e-2'"),
        TEXT.replace("version: 1\n", ""),
    ],
)
def test_files_as_people_save_them(tmp_path, text):
    assert load_text(tmp_path, text) == RIG


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (TEXT, "", "must hold the keys"),
        ("version: 1", "version: 2", "version 2"),
        ("time_offset_s", "time_offset", "unknown key 'time_offset'"),
        ("version: 1", "time_offset_s: 1", "time_offset_s twice"),
        ("-0.04", "40 ms", "number of seconds"),
        ("-0.04", ".nan", "number of seconds"),
        ("  thermal_size: [640, 512]\n", "", "lacks thermal_size"),
        ("[640, 512]", "[640, 0]", "above 0"),
        ("[640, 512]", "[640, 512", "line"),
        (", [1e-5, 0, 1]", "", "3x3"),
        ("[0, 2, 28]", "[2, 0, 320]", "collapses"),
        ("1e-5", "-0.01", "folds"),
        ("version: 1", "mount: {kind: down}", "nadir or fixed or gimbal"),
        ("version: 1", "mount: {pitch_deg: -45}", "mount lacks kind"),
        ("version: 1", "mount: {kind: nadir, pitch_deg: -45}", "takes no angles"),
        ("version: 1", "mount: {kind: fixed, offset_m: 1}", "forward, right, down"),
        ("version: 1", f"visible_intrinsics: {{k: {[0] * 9}, size: [9, 9]}}", "focal lengths"),
    ],
)
def test_a_bad_file_is_refused_by_name_and_cause(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=f"(?s)my rig.yaml.*{cause}"):
        load_text(tmp_path, TEXT.replace(old, new))


def test_a_time_offset_alone_registers_nothing(tmp_path):
    rig = load_text(tmp_path, "time_offset_s: 1")
    assert (rig.time_offset_s, rig.is_registered) == (1.0, False)
    with pytest.raises(InputError, match="no registration"):
        rig.homography((640, 512), (640, 512))


def test_the_example_file_is_a_rig():
    assert load_rig(Path(__file__).parents[2] / "config" / "rig.example.yaml").is_registered


def test_resized_streams_keep_their_frame_edges():
    homography = RIG.homography((960, 540), (160, 128))
    # The corner (-0.5, -0.5) lands on (319, 27) of the full-size frame.
    assert np.allclose(transform(homography, [[-0.5, -0.5]]), [[159.25, 13.25]], atol=0.01)


def test_another_aspect_ratio_is_refused_but_rounding_is_not():
    assert RIG.homography((854, 480), (640, 512))[1, 1] == pytest.approx(2 * 480 / 1080)
    with pytest.raises(InputError, match=r"visible.*640x480"):
        RIG.homography((640, 480), (640, 512))


def test_camera_infos_send_one_ray_to_both_pixels():
    sizes = (1920, 1080), (640, 512)
    rig = rig_from_camera_infos([1000, 0, 960, 0, 1000, 540, 0, 0, 1], sizes[0], K, sizes[1])
    assert np.allclose(transform(rig.homography(*sizes), [[400, 216]]), [[1060, 490]])


@pytest.mark.parametrize(("k", "size"), [([0] * 9, (9, 9)), ([np.nan] * 9, (9, 9)), (K, (0, 0))])
def test_an_uncalibrated_camera_gives_no_rig(k, size):
    assert rig_from_camera_infos(K, (640, 512), k, size) is None
