"""The AMSRDet paper's Table 7: what each way of using two cameras scores, by day and by night.

    python benchmarks/fusion.py PAIRED_SET [--split val]
    python benchmarks/fusion.py VISIBLE_SET      # alone, and beside a washed-out thermal frame

Every row runs the weights of amsrdet-n. A paired set is scored on one class, any vehicle.
"""

import dataclasses
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
import typer

from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.cameras.thermal import stretch_thermal
from uav_vehicle_detect.data.formats import open_dataset
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.evaluation.datasets import Trial, scoring_detector
from uav_vehicle_detect.evaluation.scores import SCORED_DETECTIONS, score
from uav_vehicle_detect.inference.selection import Candidates, distinct, sized_boxes

DAY_GREY = 90


def merged(first: Detections, second: Detections) -> Detections:
    boxes, scores, kinds = (
        np.concatenate([getattr(one, name) for one in (first, second)])
        for name in ("boxes", "scores", "class_indices")
    )
    boxes[:, 2:] += boxes[:, :2]
    kept = distinct(Candidates(boxes, scores, kinds), SCORED_DETECTIONS)
    return Detections(sized_boxes(kept.corners), *kept[1:], first.classes)


def ways(trial: Trial, visible: np.ndarray, thermal: np.ndarray | None) -> dict[str, Detections]:
    seen = trial.detect(visible, None)
    if thermal is None:
        counts = np.random.default_rng(0).normal(7000, 8, visible.shape[:2]).astype(np.uint16)
        return {"visible": seen, "beside washed-out thermal": trial.detect(visible, counts)}
    felt = trial.detect(None, thermal)
    averaged = cv2.addWeighted(visible, 0.5, to_bgr8(stretch_thermal(thermal)), 0.5, 0)
    return {
        "visible": seen,
        "thermal": felt,
        "early fusion": trial.detect(averaged, None),
        "late fusion": merged(seen, felt),
        "fused": trial.detect(visible, thermal),
    }


def main(data: Path, split: str = "val", model: str = "amsrdet-n") -> None:
    dataset = open_dataset(data, split)
    dataset = dataclasses.replace(dataset, any_vehicle=len(dataset.cameras) > 1)
    trial = Trial(scoring_detector(model), dataset)
    results = defaultdict(list)
    for labelled in dataset.images:
        visible, thermal, truth = trial.load(labelled)
        light = "day" if visible.mean() > DAY_GREY else "night or dusk"
        for way, found in ways(trial, visible, thermal).items():
            results[way, light].append((truth, found))
            results[way, "all"].append((truth, found))
    for (way, light), frames in sorted(results.items(), key=lambda entry: entry[0][1]):
        scores = score(*zip(*frames, strict=True))
        figures = f"AP50 {100 * scores['ap50']:5.1f}  AP {100 * scores['ap']:5.1f}"
        print(f"{light:14}{len(frames):4} frames  {way:26}{figures}")


if __name__ == "__main__":
    typer.run(main)
