"""How to train: the paper's way, and a fast way for the onboard size."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Recipe:
    optimiser: Literal["sgd", "muon"]
    learning_rate: float
    weight_decay: float
    # Shares of the whole run.
    warm_up: float
    whole_frames: float
    epochs: int
    batch: int
    input_size: int
    # The side of a training crop, or None for the input size.
    crop: int | None
    zoom: tuple[float, float]
    mosaic: float
    # The share of views that are aimed at a vehicle, drawn by class across the whole set.
    aimed: float
    turned: float
    class_loss_weight: float


RECIPES = {
    "paper": Recipe(
        optimiser="sgd",
        learning_rate=0.001,
        weight_decay=0.0005,
        warm_up=3 / 200,
        whole_frames=10 / 200,
        epochs=200,
        batch=16,
        input_size=640,
        crop=None,
        zoom=(0.5, 1.5),
        mosaic=1.0,
        aimed=0.0,
        turned=0.0,
        class_loss_weight=0.5,
    ),
    "fast": Recipe(
        optimiser="muon",
        learning_rate=0.002,
        weight_decay=0.05,
        warm_up=0.02,
        whole_frames=0.1,
        epochs=300,
        batch=32,
        input_size=960,
        crop=256,
        zoom=(0.6, 1.5),
        mosaic=0.8,
        aimed=0.8,
        turned=0.1,
        class_loss_weight=1.0,
    ),
}
