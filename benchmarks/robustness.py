"""How much of its clear score a model keeps, and whether `expected_recall` tells the truth.

python benchmarks/robustness.py CLEAR_SET DEGRADED_SET...   # such as other_weather.py writes
"""

from pathlib import Path

import numpy as np
import typer

from uav_vehicle_detect.data.formats import open_dataset
from uav_vehicle_detect.evaluation.datasets import Trial, scoring_detector
from uav_vehicle_detect.evaluation.recall import count_hits
from uav_vehicle_detect.evaluation.scores import score


def main(data: list[Path], model: str = "danet-n") -> None:
    detector, scores = scoring_detector(model), []
    for path in data:
        trial = Trial(detector, open_dataset(path, "val"))
        frames = map(trial.load, trial.dataset.images)
        truths, found = zip(*((truth, detector(*images)) for *images, truth in frames), strict=True)
        scores.append(score(truths, found)["ap50"])
        recall = count_hits(truths, found).recall(trial.model.weights.description.threshold)
        expected = np.mean([detections.expected_recall or np.nan for detections in found])
        print(
            f"{path.name:12} AP50 {100 * scores[-1]:5.1f} ({scores[-1] / scores[0]:.0%} of clear)"
            f"  recall {recall:.2f}  expected {expected:.2f}"
        )
    if len(scores) > 1:
        print(f"Kept on average: {np.mean(scores[1:]) / scores[0]:.1%}")


if __name__ == "__main__":
    typer.run(main)
