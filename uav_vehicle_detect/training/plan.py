"""What a training run is asked to do. A run resumes only under the same plan."""

from dataclasses import dataclass

from uav_vehicle_detect.models.catalogue import Config
from uav_vehicle_detect.training.recipes import Recipe


@dataclass(frozen=True)
class Plan:
    architecture: str
    config: Config
    recipe: Recipe
    data: tuple[str, ...]
    # How often each set is drawn. Empty means by their numbers of images.
    shares: tuple[float, ...] = ()
    # Empty means every class that has examples.
    classes: tuple[str, ...] = ()
    # Images whose names match this regular expression are kept out, and scored instead.
    hold_out: str | None = None
    # A weights file or a shipped model to go on from.
    start: str | None = None
    pretrained: bool = True
    # With a time budget, the schedule follows the clock instead of the recipe's epochs.
    minutes: float | None = None
    seed: int = 0
