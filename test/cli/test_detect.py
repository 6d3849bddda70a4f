import json
import subprocess
import sys

import cv2
import numpy as np
import pytest

from uav_vehicle_detect import Detector
from uav_vehicle_detect.cameras.files import VideoFile, open_frames
from uav_vehicle_detect.weather.conditions import CONDITIONS


def lines_of(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def folder(tmp_path, scene):
    images = tmp_path / "vol à été"
    images.mkdir()
    (images / "a.PNG").write_bytes(cv2.imencode(".png", scene.visible)[1].tobytes())
    (images / "b.jpg").write_bytes(cv2.imencode(".jpg", scene.visible[::-1])[1].tobytes())
    (images / "Thumbs.db").write_bytes(b"stray")
    (images / "._a.PNG").write_bytes(b"stray")
    return images


def test_a_folder_gives_a_line_and_a_picture_for_each_image(uav_detect, folder, scene, tmp_path):
    output, drawn = tmp_path / "new/out.jsonl", tmp_path / "drawn"
    assert (
        uav_detect("detect", "--visible", folder, "--output", output, "--annotated", drawn)[0] == 0
    )
    first, second = lines_of(output)
    assert (first["frame"], second["frame"]) == ("a.PNG", "b.jpg")
    assert first["weather"]["condition"] in CONDITIONS
    expected = Detector()(visible=scene.visible)
    assert [one["class"] for one in first["detections"]] == [one.class_name for one in expected]
    np.testing.assert_allclose(
        [one["box"] for one in first["detections"]], expected.boxes, atol=0.01
    )
    assert (cv2.imread(str(drawn / "a.PNG")) != scene.visible).any()


def test_a_cut_off_image_is_named_and_the_others_are_kept(uav_detect, folder, tmp_path):
    whole = (folder / "b.jpg").read_bytes()
    (folder / "0.jpg").write_bytes(whole[: len(whole) // 2])
    code, printed = uav_detect("detect", "--visible", folder, "--output", tmp_path / "out")
    assert code == 1
    assert "0.jpg" in printed
    assert [line["frame"] for line in lines_of(tmp_path / "out")] == ["a.PNG", "b.jpg"]


def test_a_video_is_numbered_from_zero_and_drawn(uav_detect, scene, tmp_path):
    with VideoFile(tmp_path / "in.mp4", 10) as video:
        for _ in range(3):
            video.write(scene.visible)
    outputs = "--output", tmp_path / "out", "--annotated", tmp_path / "drawn.mp4"
    assert uav_detect("detect", "--visible", tmp_path / "in.mp4", *outputs)[0] == 0
    assert [line["frame"] for line in lines_of(tmp_path / "out")] == [0, 1, 2]
    assert open_frames(tmp_path / "drawn.mp4").count == 3


def test_a_video_is_tracked_and_a_folder_is_not(uav_detect, folder, scene, tmp_path):
    with VideoFile(tmp_path / "in.mp4", 10) as video:
        for step in range(3):
            video.write(scene.visible[:480, 32 * step : 32 * step + 544])
    options = "--output", tmp_path / "out", "--threshold", 0, "--max-detections", 20
    assert uav_detect("detect", "--visible", tmp_path / "in.mp4", *options)[0] == 0
    ids = [{each["id"] for each in line["detections"]} for line in lines_of(tmp_path / "out")]
    assert [len(each) for each in ids] == [20] * 3 and ids[0] & ids[1] & ids[2]
    assert uav_detect("detect", "--visible", folder, *options)[0] == 0
    assert all("id" not in line["detections"][0] for line in lines_of(tmp_path / "out"))


def test_folders_are_paired_by_stem(uav_detect, folder, scene, tmp_path):
    cv2.imwrite(str(tmp_path / "a.tiff"), scene.thermal)
    arguments = "detect", "--visible", folder, "--thermal", tmp_path, "--output", tmp_path / "out"
    code, printed = uav_detect(*arguments)
    assert (code, "b.jpg has no partner" in printed) == (1, True)
    cv2.imwrite(str(tmp_path / "b.png"), scene.thermal[::-1])
    assert uav_detect(*arguments)[0] == 0
    assert [line["mode"] for line in lines_of(tmp_path / "out")] == ["fused", "fused"]


@pytest.mark.parametrize("content", [None, b"", b"not a picture"])
@pytest.mark.parametrize("name", ["bad.jpg", "bad.mp4"])
def test_unreadable_input_is_named_and_spares_an_old_result(uav_detect, tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    (tmp_path / "out").write_text("old")
    code, printed = uav_detect("detect", "--visible", tmp_path / name, "--output", tmp_path / "out")
    assert (code, name in printed, (tmp_path / "out").read_text()) == (1, True, "old")


def test_drawing_never_overwrites_the_input(uav_detect, folder, tmp_path):
    outputs = "--output", tmp_path / "out", "--annotated", folder
    code, printed = uav_detect("detect", "--visible", folder, *outputs)
    assert (code, "would overwrite an input" in printed) == (1, True)


def test_the_lines_and_the_drawing_cannot_share_a_file(uav_detect, folder, tmp_path):
    outputs = "--output", tmp_path / "out.png", "--annotated", tmp_path / "out.png"
    code, printed = uav_detect("detect", "--visible", folder / "b.jpg", *outputs)
    assert (code, "both name" in printed) == (1, True)


def test_the_command_loads_no_heavy_library_until_it_needs_one():
    program = (
        "import sys, uav_vehicle_detect.cli.main;"
        "print([name for name in ('torch', 'cv2', 'numpy', 'rclpy') if name in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[]"


@pytest.mark.parametrize("name", ["a.pgm", "a.jfif"])
def test_a_format_that_cannot_hold_a_drawing_is_drawn_as_png(uav_detect, scene, tmp_path, name):
    (tmp_path / name).write_bytes(cv2.imencode(".pgm", scene.visible[..., 1])[1].tobytes())
    arguments = "detect", "--visible", tmp_path / name, "--output", tmp_path / "out", "--annotated"
    assert uav_detect(*arguments, tmp_path / "drawn")[0] == 0
    assert cv2.imread(str(tmp_path / f"drawn/{name}.png")).shape == scene.visible.shape
    code, printed = uav_detect(*arguments, tmp_path / "drawn.pgm")
    assert (code, "such as drawn.jpg" in printed) == (1, True)


@pytest.mark.skipif(not hasattr(cv2, "VIDEOWRITER_PROP_DEPTH"), reason="no 16-bit video in OpenCV")
def test_a_16_bit_video_keeps_its_counts(scene, tmp_path):
    settings = [cv2.VIDEOWRITER_PROP_DEPTH, cv2.CV_16U, cv2.VIDEOWRITER_PROP_IS_COLOR, 0]
    path, codec = tmp_path / "thermal.mkv", cv2.VideoWriter.fourcc(*"FFV1")
    writer = cv2.VideoWriter(str(path), cv2.CAP_FFMPEG, codec, 9, (640, 512), settings)
    writer.write(scene.thermal)
    writer.release()
    np.testing.assert_equal(list(open_frames(path)), [(0, scene.thermal)])


def test_a_video_that_turns_bad_keeps_the_lines_before(uav_detect, scene, tmp_path):
    grey = cv2.cvtColor(scene.visible[..., 1], cv2.COLOR_GRAY2BGR)
    with VideoFile(tmp_path / "in.mp4", 10) as video:
        for frame in (grey, grey, cv2.applyColorMap(grey, cv2.COLORMAP_JET), grey):
            video.write(frame)
    output = tmp_path / "out"
    code, printed = uav_detect("detect", "--thermal", tmp_path / "in.mp4", "--output", output)
    assert (code, "in.mp4, frame 2: the thermal frame is in colour" in printed) == (1, True)
    assert [line["frame"] for line in lines_of(output)] == [0, 1]
