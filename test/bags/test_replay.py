import json
import tracemalloc

import numpy as np
import pytest

from uav_vehicle_detect import Detector
from uav_vehicle_detect.bags.types import header_at
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.evaluation.parameters import load_settings
from uav_vehicle_detect.pipeline.settings import Settings
from uav_vehicle_detect.simulation.bag import Script, write_bag

CAR, BUS, NOWHERE = (0, 0, 20, 20), (30, 0, 34, 40), (0, 40, 10, 10)


def boxes(evaluation):
    return [list(each.found) for each in evaluation.observations]


def test_a_lone_camera_gives_what_the_detector_gives(evaluate, recorder, small_flight, tmp_path):
    pictures = [small_flight.frame(time_s).visible for time_s in (0, 5)]
    labels = [recorder.boxes("/ground_truth", index, [("car", 1, CAR)]) for index in range(2)]
    path = recorder.write(tmp_path / "a", recorder.frames("/image", pictures) + labels)
    evaluation = evaluate(path, {"threshold": 0.1, "max_detections": 9})
    detector = Detector(threshold=0.1, max_detections=9, threads=1)
    assert boxes(evaluation) == [list(detector(picture)) for picture in pictures]
    assert all(len(each.faint) > len(each.found) > 0 for each in evaluation.observations)


def test_a_slow_aircraft_drops_frames_and_always_takes_the_newest(evaluate, recorder, tmp_path):
    path = recorder.write(tmp_path / "a", recorder.noise(count=11))
    evaluation = evaluate(path, timed=True, processing_ms=230)
    assert [each.time_s for each in evaluation.observations] == [0, 0.2, 0.4, 0.6, 0.9, 1.0]
    latencies = [each.latency_ms for each in evaluation.observations]
    assert latencies == pytest.approx([230, 260, 290, 320, 250, 380], abs=0.01)
    assert evaluation.metrics["cameras"]["visible"]["dropped"] == {"overload": 5}


def test_measured_timing_drops_frames_that_come_faster_than_any_machine(
    evaluate, recorder, tmp_path
):
    burst = [(topic, 10**9 + 1000 * i, each) for i, (topic, _, each) in enumerate(recorder.noise())]
    path = recorder.write(tmp_path / "a", burst)
    assert evaluate(path, timed=True).metrics["frames"] == 2


def test_big_endian_thermal_frames_give_the_same_vehicles(
    evaluate, recorder, small_flight, tmp_path
):
    results, counts = [], small_flight.frame(0).thermal
    for order in "<>":
        frames = recorder.frames("/cam/image", [counts.astype(f"{order}u2")])
        frames[0][2].is_bigendian = int(order == ">")
        path = recorder.write(tmp_path / str(ord(order)), frames)
        results.append(evaluate(path, {"threshold": 0.02}))
    assert results[1].observations[0].mode == "thermal"
    assert boxes(results[0]) == boxes(results[1]) != [[]]


def test_frames_with_stamps_out_of_order_all_run_and_keep_their_labels(
    evaluate, recorder, tmp_path
):
    order, frames = [0, 2, 1, 3, 0, 1], recorder.noise(count=6)
    for (_, _, message), index in zip(frames, order, strict=True):
        message.header = header_at(recorder.time(index), "camera")
    labels = [
        recorder.boxes("/ground_truth", index, [("car", 1, CAR)] * place, (place - index) * 10**8)
        for place, index in enumerate(order)
    ]
    evaluation = evaluate(recorder.write(tmp_path / "a", frames + labels))
    assert [len(each.verdict.truth) for each in evaluation.observations] == list(range(6))
    assert evaluation.metrics["cameras"]["visible"]["stamps_out_of_order"] == 2


def test_a_clock_that_leaps_by_decades_is_one_gap(evaluate, recorder, tmp_path):
    frames = recorder.noise(count=6)
    frames[:3] = [(topic, time - recorder.time(0), message) for topic, time, message in frames[:3]]
    metrics = evaluate(recorder.write(tmp_path / "a", frames)).metrics
    assert (metrics["frames"], len(metrics["cameras"]["visible"]["gaps"])) == (6, 1)


def test_simulated_faults_show_in_the_health_and_every_frame_is_counted(
    evaluate, small_flight, tmp_path
):
    faults = ["thermal_silent", "visible_corrupt", "thermal_frozen"]
    script = Script(4.9, weather=["clear", "clear_night"], severity=1, faults=faults)
    write_bag(tmp_path / "a", small_flight, script)
    metrics = evaluate(tmp_path / "a").metrics
    states = {(span["part"], span["state"]) for span in metrics["health"]}
    assert states >= {("thermal", "silent"), ("visible", "bad_frames"), ("thermal", "frozen")}
    assert metrics["cameras"]["thermal"]["gaps"] == [{"start_s": 0.607, "end_s": 1.407}]
    for camera in metrics["cameras"].values():
        assert camera["received"] == camera["processed"] + sum(camera["dropped"].values())
    assert metrics["by_mode"].keys() == {"fused", "thermal", "visible"}
    assert metrics["by_light"].keys() == {"day", "night", "unknown"}
    for key in ("by_mode", "by_light", "by_weather"):
        assert sum(group["labels"] for group in metrics[key].values()) == metrics["labels"]


def test_recorded_detections_are_scored_as_worked_by_hand(evaluate, recorder, tmp_path):
    truth = [("car", 1, CAR), ("Bus", 1, BUS)]
    guesses = [
        [("car", 0.6, NOWHERE), ("car", 0.9, CAR), ("car", 0.5, BUS)],
        [("bus", 0.8, BUS)],
    ]
    messages = [recorder.boxes("/ground_truth", index, truth) for index in range(3)]
    messages += [recorder.boxes("/detections", *each, 40_000_000) for each in enumerate(guesses)]
    for name, frames in (("bare", []), ("whole", recorder.noise(count=3))):
        metrics = evaluate(
            recorder.write(tmp_path / name, messages + frames), recorded=True
        ).metrics
        assert (metrics["precision"], metrics["recall"], metrics["f1"]) == (0.5, 0.5, 0.5)
        assert metrics["confusion"] == [[1, 0, 1], [1, 1, 0], [1, 0, 0]]
        assert metrics["by_class"]["car"]["precision"] == pytest.approx(1 / 3)
        assert metrics["by_size"]["medium"]["recall"] == 0.5
        assert metrics["ap50"] == pytest.approx(51 / 101)
        assert metrics["latency_ms"]["median"] == 40
        assert "1 of the 3 labelled frames" in metrics["warnings"][0]
    assert metrics["cameras"]["visible"]["dropped"] == {"unanswered": 1}


def test_the_other_cameras_labels_are_not_used_without_a_rig(evaluate, recorder, tmp_path):
    messages = recorder.noise(count=2, side=128)
    messages += recorder.noise("/ir/image", 2, deep=True, frame_id="ir")
    messages += [recorder.boxes("/ground_truth", 0, [("car", 1, CAR), ("car", 1, (200, 0, 9, 9))])]
    path = recorder.write(tmp_path / "a", messages)
    metrics = evaluate(path, {"cameras": "thermal"}).metrics
    assert "ap" not in metrics
    assert "need a rig file" in metrics["warnings"][0]
    registration = {
        "thermal_to_visible": [[2, 0, 0], [0, 2, 0], [0, 0, 1]],
        "visible_size": [128, 128],
        "thermal_size": [64, 64],
    }
    (tmp_path / "rig.yaml").write_text(json.dumps({"version": 1, "registration": registration}))
    evaluation = evaluate(path, {"cameras": "thermal", "rig_file": str(tmp_path / "rig.yaml")})
    np.testing.assert_allclose(evaluation.observations[0].verdict.truth.boxes, [[0, 0, 10, 10]])


def test_a_coco_file_labels_frames_by_stamp_or_by_number(evaluate, recorder, tmp_path):
    names = ["frame_0001.jpg", f"{recorder.time(3)}.png", "frame_0099.jpg"]
    document = {
        "categories": [{"id": 1, "name": "Car"}, {"id": 2, "name": "boat"}],
        "images": [{"id": index, "file_name": name} for index, name in enumerate(names)],
        "annotations": [{"image_id": 1, "category_id": kind, "bbox": CAR} for kind in (1, 2)],
    }
    (tmp_path / "labels.json").write_text(json.dumps(document))
    path = recorder.write(tmp_path / "a", recorder.noise(count=4))
    evaluation = evaluate(path, labels=str(tmp_path / "labels.json"))
    counts = [each.verdict and len(each.verdict.truth) for each in evaluation.observations]
    assert counts == [None, 0, None, 1]
    assert evaluation.metrics["unscored_classes"] == ["boat"]
    assert "1 of the 3" in evaluation.metrics["warnings"][0]


def test_labels_with_foreign_classes_are_refused_unless_merged(evaluate, recorder, tmp_path):
    labels = [recorder.boxes("/ground_truth", 0, [("7", 1, CAR)])]
    path = recorder.write(tmp_path / "a", recorder.noise(count=1) + labels)
    with pytest.raises(InputError, match="--any-vehicle"):
        evaluate(path)
    assert evaluate(path, any_vehicle=True).metrics["by_class"]["vehicle"]["labels"] == 1


def test_a_bag_without_images_says_what_it_has(evaluate, recorder, tmp_path):
    path = recorder.write(tmp_path / "a", [recorder.boxes("/boxes", 0, [])])
    with pytest.raises(InputError, match=r"(?s)no images.*/boxes"):
        evaluate(path)


def test_a_bag_of_undecodable_frames_names_the_cause(evaluate, recorder, tmp_path):
    frames = recorder.noise(count=1)
    frames[0][2].encoding = "h264"
    with pytest.raises(InputError, match="unknown encoding 'h264'"):
        evaluate(recorder.write(tmp_path / "a", frames))


def test_the_images_are_never_all_in_memory(evaluate, recorder, tmp_path):
    peaks = []
    for count in (1, 20, 100):
        path = recorder.write(tmp_path / str(count), recorder.noise(count=count, side=256))
        tracemalloc.start()
        evaluate(path, {"input_size": 64, "threshold": 1})
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] - peaks[1] < 0.25 * 80 * 256 * 256 * 3


def test_the_nodes_parameter_file_is_read_and_options_come_first(request, tmp_path):
    assert load_settings(request.config.rootpath / "config/detector.yaml", {}) == Settings()
    path = tmp_path / "params.yaml"
    mine = {"ros__parameters": {"threshold": 0.3, "tile": True, "use_sim_time": True}}
    other = {"ros__parameters": {"mount": "nadir"}}
    path.write_text(json.dumps({"uav1": {"vehicle_detector": mine, "vehicle_locator": other}}))
    assert load_settings(path, {"threshold": 0.5, "tile": None}) == Settings(
        threshold=0.5, tile=True
    )
    path.write_text("/**: {ros__parameters: {treshold: 1}}")
    with pytest.raises(InputError, match="did you mean threshold"):
        load_settings(path, {})
