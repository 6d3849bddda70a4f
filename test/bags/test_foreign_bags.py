"""Bags as a script writes them: its own names, one camera, no CameraInfo and times from 0."""

import json

import pytest

from uav_vehicle_detect.bags.reading import Bag

CAR = [("car", 1, (8, 8, 20, 20))]


@pytest.fixture
def script(recorder):
    class FromZero(type(recorder)):
        def time(self, index):
            return super().time(index) - super().time(0)

    return FromZero()


@pytest.mark.parametrize(("storage", "deep"), [("SQLITE3", False), ("MCAP", True)])
def test_every_frame_is_scored_and_shown(uav_detect, script, tmp_path, storage, deep):
    messages = script.noise("/cam0/frames", 3, deep, frame_id="cam0")
    messages += [script.boxes("/ground_truth", index, CAR, frame_id="map") for index in range(3)]
    path = script.write(tmp_path / "a", messages, storage)
    assert uav_detect("evaluate", path, "--output", tmp_path)[0] == 0
    metrics = json.loads((tmp_path / "metrics.json").read_text())
    assert (metrics["frames"], metrics["labelled_frames"], metrics["warnings"]) == (3, 3, [])
    assert "Worst frames" in (tmp_path / "report.html").read_text()


def test_a_time_or_latency_of_0_is_not_taken_for_none(evaluate, script, tmp_path):
    messages = script.noise(count=3) + [script.boxes("/found", index, CAR) for index in (1, 2)]
    evaluation = evaluate(script.write(tmp_path / "a", messages), recorded=True)
    assert [each.time_s for each in evaluation.observations] == [0.1, 0.2]
    assert evaluation.metrics["latency_ms"]["max"] == 0


def test_what_was_saved_of_a_cut_file_is_timed_from_0(script, tmp_path):
    (file,) = script.write(tmp_path / "a", script.noise(count=3)).glob("*.mcap")
    file.write_bytes(file.read_bytes()[: 3 * 64 * 64 * 3 - 1000])
    with Bag(file) as bag:
        assert "2 messages over 0.1 s" in bag.warnings[0]
