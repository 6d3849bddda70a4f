import json
import os
import re
import shutil
import subprocess
import sys

import cv2
import pytest
from rosbags.highlevel import AnyReader

from uav_vehicle_detect.bags.reading import Bag
from uav_vehicle_detect.bags.writing import new_bag
from uav_vehicle_detect.data.formats import open_dataset
from uav_vehicle_detect.evaluation import exports
from uav_vehicle_detect.models.weights import load_weights

MARKUP = "<img src=x onerror=alert(1)> $^$"
WITHOUT_ROS = """
import sys
sys.modules.update(dict.fromkeys(["rclpy", "sensor_msgs", "std_msgs", "vision_msgs"]))
from uav_vehicle_detect.cli.main import main
main()
"""
QUIET_BROWSER = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)
# The page allows no script, so one around it looks in.
INSPECTOR = """<iframe src="report.html" onload="
const page = this.contentDocument, all = (what) => [...page.querySelectorAll(what)];
document.body.textContent = JSON.stringify({
    headings: all('h2').map((each) => each.textContent),
    widths: all('img').map((each) => each.naturalWidth),
    cells: all('td').map((each) => each.textContent),
})"></iframe>"""


@pytest.fixture(scope="module")
def result(flight_bag, tmp_path_factory):
    """Every output, from a process that cannot import ROS."""
    folder = tmp_path_factory.mktemp("result")
    outputs = ["--output-video", "a.mp4", "--output-bag", "bag", "--output-dataset", "set"]
    command = ["evaluate", flight_bag, "--output", ".", "--threshold", "0.05", *outputs]
    command += ["--mount", "nadir"]
    subprocess.run([sys.executable, "-c", WITHOUT_ROS, *command], cwd=folder, check=True)
    return folder, json.loads((folder / "metrics.json").read_text())


def test_the_metrics_say_what_ran_and_a_second_run_repeats_them(result, evaluate, flight_bag):
    _, metrics = result
    assert (metrics["format_version"], metrics["frames"], metrics["model"]) == (1, 6, "amsrdet-n")
    assert metrics["weights_sha256"] == load_weights("amsrdet-n").sha256
    assert metrics["settings"]["threshold"] == 0.05
    again = evaluate(flight_bag, {"threshold": 0.05}).metrics
    for key in ("ap", "ap50", "ap75", "f1", "confusion", "confidence", "cameras", "health"):
        assert again[key] == metrics[key]


def test_a_replayed_flight_has_a_map(result):
    folder, metrics = result
    assert (metrics["map"]["located_frames"], metrics["map"]["withheld"]) == (6, {})
    features = json.loads((folder / "map.geojson").read_text())["features"]
    vehicles = [each for each in features if each["properties"]["kind"] == "vehicle"]
    assert len(vehicles) == sum(metrics["tracks"].values()) > 0
    assert "marked where last seen" in (folder / "report.html").read_text()


def test_the_written_bag_holds_the_flight_and_its_detections(result, evaluate):
    folder, metrics = result
    with AnyReader([folder / "bag"]) as reader:
        assert [topic.msgcount for topic in reader.topics.values()] == [6] * 9
        for connection, _, data in reader.messages():
            reader.deserialize(data, connection.msgtype)  # By the definitions in the bag alone.
    recorded = evaluate(folder / "bag", recorded=True).metrics
    assert (recorded["counts"], recorded["f1"]) == (metrics["counts"], metrics["f1"])


def test_a_ros1_bag_is_written_back_for_ros2(evaluate, recorder, tmp_path):
    frames = recorder.noise(count=2) + recorder.noise("/weather/debug", 1)
    path = recorder.write(tmp_path / "a.bag", frames, "ROS1")
    with Bag(path) as bag:
        exports.write_bag(tmp_path / "b", bag, evaluate(path), lambda items, _: items)
    with AnyReader([tmp_path / "b"]) as reader:
        stamps = [
            reader.deserialize(data, connection.msgtype).header.stamp.nanosec
            for connection, _, data in reader.messages()
        ]
    assert sorted(stamps) == [0] * 4 + [10**8] * 3


def test_the_video_and_the_training_set_hold_every_frame(result):
    folder, metrics = result
    video = cv2.VideoCapture(str(folder / "a.mp4"))
    assert (video.get(cv2.CAP_PROP_FRAME_COUNT), video.get(cv2.CAP_PROP_FPS)) == (6, 10)
    dataset = open_dataset(folder / "set", "train")
    assert (len(dataset.images), dataset.cameras) == (6, ("visible", "thermal"))
    assert sum(len(image.load().boxes) for image in dataset.images) == metrics["detections"] > 0
    assert "model-labelled" in dataset.terms


def test_nothing_is_overwritten_unasked(uav_detect, result, flight_bag):
    folder, _ = result
    places = {
        "": folder,
        "-video": folder / "a.mp4",
        "-bag": flight_bag,
        "-dataset": folder / "set",
    }
    for kind, place in places.items():
        code, printed = uav_detect("evaluate", flight_bag, f"--output{kind}", place)
        assert (code, "exists already" in printed) == (1, True)
    assert uav_detect("evaluate", flight_bag, "--output-bag", flight_bag, "--overwrite")[0] == 1


def test_an_interrupted_bag_leaves_nothing(recorder, tmp_path):
    with pytest.raises(KeyboardInterrupt), new_bag(tmp_path / "a") as bag:
        bag.write(*recorder.noise(count=1)[0])
        raise KeyboardInterrupt
    assert not list(tmp_path.iterdir())


def test_the_gate_fails_under_a_limit_and_without_labels(uav_detect, recorder, tmp_path):
    cars = [("car", 1, (0, 0, 20, 20)), ("car", 1, (30, 0, 20, 20))]
    messages = [recorder.boxes("/ground_truth", 0, cars), recorder.boxes("/found", 0, cars[:1])]
    gate = "evaluate", recorder.write(tmp_path / "a", messages), "--recorded", "--fail-under"
    assert uav_detect(*gate, "0.5", "--fail-under", "precision=1")[0] == 0
    code, printed = uav_detect(*gate, "recall=0.6")
    assert (code, "recall 0.5000 is under 0.6" in printed) == (3, True)
    assert "fraction" in uav_detect(*gate, "50")[1]
    unlabelled = recorder.write(tmp_path / "b", recorder.noise(count=1))
    assert "needs labels" in uav_detect("evaluate", unlabelled, "--fail-under", "0")[1]


def test_two_results_are_compared(uav_detect, result, tmp_path):
    folder, metrics = result
    better = metrics | {"ap50": metrics["ap50"] + 0.125, "source": "another", "model": "new"}
    (tmp_path / "metrics.json").write_text(json.dumps(better))
    code, printed = uav_detect("compare", folder, tmp_path, "--output", tmp_path / "page.html")
    assert code == 0
    assert re.search(r"AP50 .*\+12\.5", printed)
    assert "differ in their source" in printed
    assert "<td>model<td>amsrdet-n<td>new" in (tmp_path / "page.html").read_text()
    assert "is not JSON" in uav_detect("compare", folder, folder / "report.html")[1]


def test_a_simulated_bag_without_its_labels_still_gets_a_report(uav_detect, tmp_path):
    assert "none of" in uav_detect("simulate", "--output", tmp_path / "a", "--fault", "x")[1]
    flight = "--seconds", 0.2, "--compressed", "--weather", "snow"
    assert uav_detect("simulate", "--output", tmp_path / "a", *flight)[0] == 0
    with Bag(tmp_path / "a") as bag, new_bag(tmp_path / "b") as copy:
        for record in bag.records(topic for topic in bag.counts if "truth" not in topic.name):
            copy.copy(record)
    assert uav_detect("evaluate", tmp_path / "b", "--output", tmp_path)[0] == 0
    metrics, page = (tmp_path / "metrics.json").read_text(), (tmp_path / "report.html").read_text()
    assert (json.loads(metrics)["frames"], "ap" in json.loads(metrics)) == (2, False)
    for words in ("Timeline", "Confidence", "Latency", "Skew", "Gaps", "weather: "):
        assert words in page


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_the_report_opens_offline_and_the_bags_text_stays_text(uav_detect, recorder, tmp_path):
    messages = recorder.noise(f"/{MARKUP}", 2)
    messages += [recorder.boxes("/ground_truth", 0, [(MARKUP, 1, (0, 0, 20, 20))])]
    messages += [recorder.boxes("/found", 0, [(MARKUP, 0.5, (30, 0, 20, 20))])]
    path = recorder.write(tmp_path / "a", messages)
    assert uav_detect("evaluate", path, "--recorded", "--output", tmp_path)[0] == 0
    (tmp_path / "inspector.html").write_text(INSPECTOR)
    command = ["chromium", *QUIET_BROWSER.split(), f"--user-data-dir={tmp_path / 'profile'}"]
    command += ["--no-sandbox"] * (os.geteuid() == 0)
    command += ["--allow-file-access-from-files", "--dump-dom", tmp_path / "inspector.html"]
    dom = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout
    page = json.loads(re.search("{.*}", dom)[0].replace("&lt;", "<").replace("&gt;", ">"))
    assert {"Summary", "Timeline", "Scores", "Worst frames"} <= set(page["headings"])
    assert len(page["widths"]) == (tmp_path / "report.html").read_text().count('src="data:') >= 5
    assert all(page["widths"])
    assert f"class: {MARKUP}" in page["cells"]
