import numpy as np
import pytest

from uav_vehicle_detect.data.dataset import IGNORED
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.evaluation.recall import Hits, best_threshold, count_hits
from uav_vehicle_detect.evaluation.scores import score

CLASSES = ("car", "bus", IGNORED)


def frame(*rows, classes=CLASSES):
    boxes = np.array([box for _, _, box in rows], float).reshape(-1, 4)
    kinds = np.array([classes.index(name) for name, _, _ in rows], int)
    return Detections(boxes, np.array([confidence for _, confidence, _ in rows]), kinds, classes)


TRUTH = frame(
    ("car", 1, (0, 0, 10, 10)), ("car", 1, (50, 0, 40, 40)), (IGNORED, 1, (0, 90, 99, 99))
)


def test_a_false_alarm_between_two_hits_costs_what_coco_says():
    found = frame(
        ("car", 0.9, (0, 0, 10, 10)), ("car", 0.8, (200, 0, 9, 9)), ("car", 0.7, (50, 0, 40, 26))
    )
    scores = score([TRUTH], [found])
    assert scores["ap50"] == pytest.approx((51 + 50 * 2 / 3) / 101)
    assert scores["ap75"] == pytest.approx(51 / 101)
    assert scores["by_size"]["tiny"]["labels"] == scores["by_size"]["medium"]["labels"] == 1
    assert scores["by_class"]["bus"]["ap50"] is None


def test_detections_in_an_ignored_region_do_not_count_and_classes_match_by_name():
    rows = [
        ("car", 0.9, (5, 95, 9, 9)),
        ("car", 0.5, (0, 0, 10, 10)),
        ("car", 0.4, (50, 0, 40, 40)),
    ]
    assert score([TRUTH], [frame(*rows, classes=("van", "car"))])["ap"] == pytest.approx(1)


def test_finding_nothing_scores_zero():
    assert score([TRUTH], [frame()])["ap50"] == 0


def test_all_of_300_vehicles_in_a_frame_are_scored():
    crowd = frame(*[("car", 0.5, (20 * index, 0, 10, 10)) for index in range(300)])
    assert score([crowd], [crowd])["ap"] == pytest.approx(1)


def test_a_vehicle_is_found_once_and_under_any_name():
    found = frame(
        ("bus", 0.9, (0, 0, 10, 10)), ("car", 0.8, (1, 0, 10, 10)), ("car", 0.7, (5, 95, 9, 9))
    )
    hits = count_hits([TRUTH], [found])
    assert (hits.found.tolist(), hits.false.tolist(), hits.recall(0.5)) == ([0.9], [0.8], 0.5)


def test_the_best_threshold_parts_hits_from_false_alarms():
    assert 0.305 < best_threshold([Hits(np.array([0.9, 0.4]), np.array([0.305, 0.1]), 2)]) <= 0.4
