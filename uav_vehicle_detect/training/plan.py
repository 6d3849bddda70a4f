"""What a training run is asked to do. A run resumes only under the same plan."""

from dataclasses import dataclass

from uav_vehicle_detect.models.danet.config import DANetConfig
from uav_vehicle_detect.training.recipes import Recipe


@dataclass(frozen=True)
class Plan:
    architecture: str
    config: DANetConfig
    recipe: Recipe
    data: tuple[str, ...]
    # How often each set is drawn. Empty means by their numbers of images.
    shares: tuple[float, ...] = ()
    # Empty means every class that has examples.
    classes: tuple[str, ...] = ()
    # A weights file or a shipped model to go on from.
    start: str | None = None
    pretrained: bool = True
    # With a time budget, the schedule follows the clock instead of the recipe's epochs.
    minutes: float | None = None
    seed: int = 0
