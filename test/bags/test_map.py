"""The simulator's labels stand in for detections, so that no model's accuracy matters."""

import json
from dataclasses import replace

import numpy as np
import pymap3d
import pytest
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from uav_vehicle_detect.bags.types import Record, Topic, header_at
from uav_vehicle_detect.bags.writing import new_bag
from uav_vehicle_detect.cameras.rig import Intrinsics
from uav_vehicle_detect.detections import cut_by_frame
from uav_vehicle_detect.evaluation.tracks import Place, Trail
from uav_vehicle_detect.messages.px4_definitions import PX4_MSGS
from uav_vehicle_detect.px4.settings import NodeSettings
from uav_vehicle_detect.simulation.bag import camera_info_message, odometry_message
from uav_vehicle_detect.simulation.telemetry import ORIGIN
from uav_vehicle_detect.tracking.frames import from_angles
from uav_vehicle_detect.tracking.samples import Pose

NADIR = {"recorded": True, "locator": NodeSettings(mount="nadir")}
LENS = Intrinsics((1000.0, 0, 319.5, 0, 1000, 255.5, 0, 0, 1), (640, 512), (0.0,) * 5)


@pytest.fixture
def hover(recorder):
    """At 100 m, heading east. A car 200 px right and 100 px up is 10 m east and 20 m south."""
    messages = {"found": [], "info": [], "pose": []}
    for index in range(3):
        time_ns, pose = recorder.time(index), Pose(0, np.array([0, 0, 100.0]), from_angles(0, 0, 0))
        messages["found"].append(recorder.boxes("/found", index, [("car", 1, (510, 146, 20, 20))]))
        messages["found"][-1][2].detections[0].id = "<b>"
        info = camera_info_message(header_at(time_ns, "camera"), LENS)
        messages["info"].append(("/cam/camera_info", time_ns + 10**6, info))
        messages["pose"].append(("/ekf/odom", time_ns, odometry_message(time_ns, pose)))
    return messages


def last_place(evaluation):
    return evaluation.survey.tracks["<b>"].trail.places[-1].east_north


def everything(messages):
    return [message for topic in messages.values() for message in topic]


def test_vehicles_and_flight_are_where_the_simulator_put_them(evaluate, flight_bag, small_flight):
    evaluation = evaluate(flight_bag, detections_topic="/ground_truth", **NADIR)
    features = json.loads(json.dumps(evaluation.survey.geojson(), allow_nan=False))["features"]

    def local(coordinates):
        return pymap3d.geodetic2enu(*coordinates[::-1], ORIGIN[2], *ORIGIN)[:2]

    path = [small_flight.path.camera(index / 10, (1, 1)).position[:2] for index in range(6)]
    flown = list(map(local, features[0]["geometry"]["coordinates"]))
    np.testing.assert_allclose(flown, path, atol=0.02)
    last = [each for each in features if each["properties"].get("last_s") == 0.5]
    places = [local(e["geometry"]["coordinates"]) for e in last if e["geometry"]["type"] == "Point"]
    truth = np.array([each.position for each in small_flight.vehicles(0.5)])
    errors = np.linalg.norm(truth - np.array(places)[:, None], axis=2).min(axis=1)
    whole = ~cut_by_frame(small_flight.frame(0.5).truth.boxes, small_flight.size).any(axis=1)
    assert np.sum(errors < 0.5) >= whole.sum() > 5


@pytest.mark.parametrize("storage", ["MCAP", "SQLITE3"])
def test_a_case_worked_by_hand_needs_no_images_or_fix(evaluate, recorder, hover, tmp_path, storage):
    evaluation = evaluate(recorder.write(tmp_path / "a", everything(hover), storage), **NADIR)
    assert last_place(evaluation) == pytest.approx([10, -20], abs=1e-3)
    assert (evaluation.survey.located_frames, evaluation.survey.geojson()) == (3, None)


@pytest.mark.parametrize("is_defined", [True, False])
def test_px4_is_read_by_the_bags_own_definition(evaluate, recorder, hover, tmp_path, is_defined):
    kind, store = "px4_msgs/msg/VehicleOdometry", get_typestore(Stores.EMPTY)
    definition = "\n".join(["uint64 added_later", *PX4_MSGS["VehicleOdometry"]])
    store.register(get_types_from_msg(definition, kind))
    topic = Topic("/fmu/out/vehicle_odometry_v2", kind, definition * is_defined)
    down, east = np.float32([0, 0, -100]), np.float32([1, 0, 0, 1]) / 2**0.5
    with new_bag(tmp_path / "a") as bag:
        for found, info in zip(hover["found"], hover["info"], strict=True):
            time_us, zeros = found[1] // 1000, np.zeros((5, 3), np.float32)
            pose = store.types[kind](7, time_us, time_us, 1, down, east, 1, *zeros, 0, 0)
            for each in (topic, replace(topic, name="/fmu/in/vehicle_visual_odometry")):
                bag.copy(Record(each, found[1], store.serialize_cdr(pose, kind)))
            bag.write(*found)
            bag.write(*info)
    evaluation = evaluate(tmp_path / "a", **NADIR)
    if is_defined:
        assert last_place(evaluation) == pytest.approx([10, -20], abs=1e-3)
    else:
        assert "does not define px4_msgs" in evaluation.metrics["warnings"][0]


@pytest.mark.parametrize(
    ("missing", "words"), [("mount", "no mount"), ("pose", "no pose"), ("info", "no camera_info")]
)
def test_the_report_says_why_there_is_no_map(uav_detect, recorder, hover, tmp_path, missing, words):
    mount = ["--mount", "nadir"] if hover.pop(missing, None) else []
    (tmp_path / "map.geojson").write_text("of an earlier result")
    path = recorder.write(tmp_path / "a", everything(hover))
    assert uav_detect("evaluate", path, "--recorded", "--output", tmp_path, *mount)[0] == 1
    uav_detect("evaluate", path, "--recorded", "--output", tmp_path, "--overwrite", *mount)
    page = (tmp_path / "report.html").read_text()
    assert words in page.partition("There is no map: ")[2].partition("</p>")[0]
    assert "<td>&lt;b&gt;<td>car<td>3" in page
    assert not (tmp_path / "map.geojson").exists()


@pytest.mark.parametrize(
    ("option", "text"),
    [
        ("--rig", "mount: {kind: nadir}"),
        (
            "--locator-params",
            "vehicle_locator: {ros__parameters: {mount: fixed, mount_pitch: -90}}",
        ),
    ],
)
def test_a_file_may_declare_the_mount(uav_detect, recorder, hover, tmp_path, option, text):
    (tmp_path / "a.yaml").write_text(text)
    path = recorder.write(tmp_path / "a", everything(hover))
    uav_detect("evaluate", path, "--recorded", "--output", tmp_path, option, tmp_path / "a.yaml")
    assert json.loads((tmp_path / "metrics.json").read_text())["map"]["located_frames"] == 3


def test_of_two_poses_neither_is_guessed(evaluate, recorder, hover, tmp_path):
    hover["other"] = [("/vio/odom", *rest) for _, *rest in hover["pose"]]
    path = recorder.write(tmp_path / "a", everything(hover))
    (warning,) = evaluate(path, **NADIR).metrics["warnings"]
    assert all(words in warning for words in ("/ekf/odom", "/vio/odom", "--pose-topic"))
    chosen = evaluate(path, pose_topics=["vio/odom"], **NADIR).metrics["map"]
    assert (chosen["topics"], chosen["located_frames"]) == (["/vio/odom"], 3)


def test_a_long_trail_stays_short_even_and_keeps_its_ends():
    trail = Trail(8)
    for index in range(1000):
        trail.add(Place([index, 0], None))
        kept = [place.east_north[0] for place in trail.places]
        assert (kept[0], kept[-1], len(kept) <= 8) == (0, index, True)
        assert len(set(np.diff(kept[:-1]))) <= 1
    assert len(kept) > 4
