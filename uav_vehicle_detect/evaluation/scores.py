"""COCO's average precision on upright boxes, by class and by size."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from faster_coco_eval import COCO, COCOeval_faster

from uav_vehicle_detect.data.dataset import IGNORED
from uav_vehicle_detect.detections import Detections

SCORED_DETECTIONS = 300
SCORED_THRESHOLD = 0.001
# The square root of a box's area, in source pixels. `tiny` is the lower part of COCO's `small`.
SIZES = {"tiny": (0, 16), "small": (0, 32), "medium": (32, 96), "large": (96, 1e5)}
IOU_75 = 5


def score(truths: Sequence[Detections], found: Sequence[Detections]) -> dict[str, Any]:
    """Fractions, or None where there is no label. Classes are matched by name.

    A true box of the class IGNORED is a region where detections count neither way.
    """
    classes = [name for name in truths[0].classes if name != IGNORED]
    labels = [
        annotation(frame, classes.index(kind), box, iscrowd=int(name == IGNORED))
        for frame, truth in enumerate(truths)
        for name, _, box in truth
        for kind in (classes if name == IGNORED else [name])
    ]
    guesses = [
        annotation(frame, classes.index(name), box, iscrowd=0, score=confidence)
        for frame, detections in enumerate(found)
        for name, confidence, box in detections
        if name in classes
    ]
    evaluator = COCOeval_faster(
        *(coco(entries, len(truths), classes) for entries in (labels, guesses)),
        iouType="bbox",
        print_function=lambda *_: None,
    )
    evaluator.params.maxDets = [SCORED_DETECTIONS]
    evaluator.params.areaRng = [[low**2, high**2] for low, high in [(0, 1e5), *SIZES.values()]]
    evaluator.params.areaRngLbl = ["all", *SIZES]
    evaluator.evaluate()
    evaluator.accumulate()
    precision = evaluator.eval["precision"][..., 0]  # (IoUs, recalls, classes, sizes)
    counted = [label for label in labels if not label["iscrowd"]]
    kinds = np.array([label["category_id"] for label in counted])
    sides = np.sqrt([label["area"] for label in counted])
    return {
        **averages(precision[..., 0], len(counted)),
        "by_class": {
            name: averages(precision[:, :, index, 0], np.count_nonzero(kinds == index + 1))
            for index, name in enumerate(classes)
        },
        # The precision at IoU 0.5, for recalls of 0, 0.01 and so on to 1.
        "curves": {
            name: precision[0, :, index, 0].round(4).tolist()
            for index, name in enumerate(classes)
            if index + 1 in kinds
        },
        "by_size": {
            name: averages(
                precision[..., index], np.count_nonzero((low <= sides) & (sides <= high))
            )
            for index, (name, (low, high)) in enumerate(SIZES.items(), 1)
        },
    }


def annotation(frame: int, kind: int, box: Sequence[float], **more: float) -> dict[str, Any]:
    place = {"image_id": frame + 1, "category_id": kind + 1}
    return place | {"bbox": list(box), "area": box[2] * box[3], **more}


def coco(annotations: list[dict[str, Any]], frames: int, classes: Sequence[str]) -> COCO:
    return COCO(
        {
            "images": [{"id": frame + 1} for frame in range(frames)],
            "categories": [{"id": index, "name": name} for index, name in enumerate(classes, 1)],
            "annotations": [entry | {"id": index} for index, entry in enumerate(annotations, 1)],
        }
    )


def averages(precision: np.ndarray, labels: int | np.integer) -> dict[str, float | None]:
    parts = {"ap": precision, "ap50": precision[0], "ap75": precision[IOU_75]}
    # The library marks a class that has no label with -1.
    means = {
        name: float(part[part >= 0].mean()) if labels else None for name, part in parts.items()
    }
    return {**means, "labels": int(labels)}
