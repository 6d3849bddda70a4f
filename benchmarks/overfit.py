"""Show that a paper-size network can learn: from random weights, fit eight small crops.

python benchmarks/overfit.py danet-s path/to/dataset
"""

import dataclasses
from pathlib import Path

import numpy as np
import torch
import typer

from uav_vehicle_detect.data.dataset import IGNORED
from uav_vehicle_detect.data.formats import open_dataset
from uav_vehicle_detect.detections import Detections
from uav_vehicle_detect.evaluation.scores import SCORED_DETECTIONS, SCORED_THRESHOLD, score
from uav_vehicle_detect.inference.selection import confident, distinct, sized_boxes
from uav_vehicle_detect.models.catalogue import CONFIGS
from uav_vehicle_detect.models.networks import Network, build_network
from uav_vehicle_detect.training.batches import Batch, Batches
from uav_vehicle_detect.training.cropping import Cropper
from uav_vehicle_detect.training.hardware import training_hardware
from uav_vehicle_detect.training.learner import Learner
from uav_vehicle_detect.training.optimisers import learning_rate
from uav_vehicle_detect.training.pool import Source
from uav_vehicle_detect.training.recipes import FAST, RECIPES

CROPS, SIDE, IMAGES = 8, 96, 40


@torch.no_grad()
def ap50(network: Network, batch: Batch, classes: tuple[str, ...]) -> float:
    truths, found = [], []
    for view, outputs in enumerate(zip(*network.eval()(**batch.inputs), strict=True)):
        corners, kinds = (part[batch.owners == view].cpu().numpy() for part in batch[1:3])
        indices = np.where(kinds.any(1), kinds.argmax(1), len(classes))
        names = (*classes, IGNORED)
        truths.append(Detections(sized_boxes(corners), np.ones(len(kinds)), indices, names))
        boxes, scores = (part.cpu().numpy() for part in outputs)
        kept = distinct(confident(boxes, scores, SCORED_THRESHOLD, (SIDE, SIDE)), SCORED_DETECTIONS)
        found.append(Detections(sized_boxes(kept.corners), *kept[1:], classes))
    network.train()
    return score(truths, found)["ap50"]


def main(model: str, data: Path, steps: int = 150, rate: float = 1e-3) -> None:
    config, dataset = CONFIGS[model], open_dataset(data, "train")
    dataset = dataclasses.replace(
        dataset, images=dataset.images[:: 1 + len(dataset.images) // IMAGES]
    )
    # The paper's loss, with AdamW: its SGD needs far more steps than a demonstration has.
    recipe = RECIPES[config.FAMILY]["paper"]
    recipe = dataclasses.replace(recipe, optimiser="adamw", learning_rate=rate, warm_up=0.1)
    source = Source(dataset, dataset.classes, FAST.input_size, config.CAMERAS, memory_bytes=0)
    cropper = Cropper((SIDE, SIDE), zoom=(1, 1), mosaic=0, aimed=1, turned=0)
    torch.manual_seed(0)
    with training_hardware("auto") as hardware:
        batch = Batches([source], [1], (0,), CROPS, cropper, 0, False)[0].to(hardware.device)
        print(f"{int(batch.kinds.any(1).sum())} vehicles in {CROPS} crops of {list(batch.inputs)}")
        learner = Learner(build_network(config, len(dataset.classes)), recipe, hardware)
        for layer in learner.network.modules():
            if isinstance(layer, torch.nn.BatchNorm2d):
                layer.momentum = 1.0  # There is only one batch to average over.
        for step in range(1, steps + 1):
            loss = sum(learner.step(batch, learning_rate(recipe, step / steps), step).values())
            if step % 25 == 0:
                fit = ap50(learner.network, batch, dataset.classes)
                print(f"step {step}: loss {loss:.2f}, AP50 {100 * fit:.1f}", flush=True)


if __name__ == "__main__":
    typer.run(main)
