import numpy as np
import pytest

from uav_vehicle_detect.cameras.rig import Registration, Rig, save_rig

BOXES = np.array([(40, 50, 20, 10), (200, 120, 20, 10)], float)


@pytest.mark.parametrize("thermal_clock_s", [0, 500])
def test_ids_survive_losing_and_regaining_the_visible_camera(new_bench, tmp_path, thermal_clock_s):
    doubled = Registration((320, 256), (320, 256), [[2, 0, -99.5], [0, 2, -79.5], [0, 0, 1]])
    save_rig(tmp_path / "rig.yaml", Rig(doubled, -thermal_clock_s))
    bench = new_bench(rig_file=str(tmp_path / "rig.yaml"), check_alignment=False)
    bench.stamps = {"visible": lambda t: 9 + t, "thermal": lambda t: 9 + t + thermal_clock_s}
    bench.detector.boxes = {"visible": BOXES, "thermal": (BOXES + np.array([100, 80, 0, 0])) / 2}
    for visible_hz in (10, 0, 10):
        bench.rates_hz["visible"] = visible_hz
        bench.fly(1.5)
    assert {result.mode for result in bench.results} == {"fused", "thermal"}
    assert {tuple(result.detections.ids) for result in bench.results} == {("1", "2")}


@pytest.mark.parametrize(("least", "ids"), [("auto", ["1", ""]), (0.1, ["1", "2"])])
def test_detections_under_the_models_own_threshold_get_no_id(new_bench, least, ids):
    bench = new_bench(cameras="visible", track_threshold=least)
    bench.detector.boxes, bench.detector.scores = {"visible": BOXES}, [0.9, 0.2]
    assert bench.fly(0.5)[-1].detections.ids == ids


@pytest.mark.parametrize("stamps_s", [(0, 0.1, 0.2, 0.3), (7, 7.1, 7.1, 7.3)], ids=str)
def test_a_stamp_that_is_zero_or_repeated_ends_no_track(single, stamps_s):
    single.now_s, stamps = 500, iter(stamps_s)
    single.stamps["visible"] = lambda _: next(stamps)
    single.detector.boxes = {"visible": [100, 100, 30, 20]}
    assert [each.detections.ids for each in single.fly(0.35)] == [["1"]] * 4
