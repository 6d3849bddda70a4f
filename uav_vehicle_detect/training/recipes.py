"""How to train: each paper's way, and a fast way for the onboard sizes."""

from dataclasses import dataclass, replace
from typing import Literal


@dataclass(frozen=True)
class Recipe:
    """The defaults are the DANet paper's."""

    optimiser: Literal["sgd", "adamw", "muon"] = "sgd"
    learning_rate: float = 0.001
    weight_decay: float = 0.0005
    decay: Literal["linear", "cosine"] = "linear"
    epochs: int = 200
    batch: int = 16
    # Shares of the whole run.
    warm_up: float = 0.015
    whole_frames: float = 0.05
    input_size: int = 640
    # The side of a training crop, or None for the input size.
    crop: int | None = None
    zoom: tuple[float, float] = (0.5, 1.5)
    # Shares of the views. An aimed one is centred near a vehicle, drawn by class across the set.
    mosaic: float = 1.0
    aimed: float = 0.0
    turned: float = 0.0
    weather: float = 0.0
    # Show AMSRDet each camera alone, and beside a useless partner.
    mix_modes: bool = False
    class_weight: float = 0.5
    query_weight: float = 1.0
    focal: bool = True


DANET_PAPER = Recipe()
AMSRDET_PAPER = replace(
    DANET_PAPER,
    optimiser="adamw",
    learning_rate=1e-4,
    weight_decay=1e-4,
    decay="cosine",
    epochs=300,
)
FAST = Recipe(
    optimiser="muon",
    learning_rate=0.002,
    weight_decay=0.05,
    epochs=300,
    batch=32,
    whole_frames=0.08,
    input_size=960,
    crop=256,
    zoom=(0.6, 1.5),
    mosaic=0.8,
    aimed=0.8,
    turned=0.1,
    weather=0.45,
    mix_modes=True,
    class_weight=1.0,
    query_weight=0.25,
    focal=False,
)
RECIPES = {
    "danet": {"paper": DANET_PAPER, "fast": FAST},
    "amsrdet": {"paper": AMSRDET_PAPER, "fast": FAST},
}
