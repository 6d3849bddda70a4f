"""Watching a run: its progress, and its scores on a held-out set."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from uav_vehicle_detect.data.dataset import Dataset
from uav_vehicle_detect.evaluation.datasets import Trial, scoring_detector
from uav_vehicle_detect.evaluation.vocabulary import Vocabulary
from uav_vehicle_detect.training.checkpoint import Position
from uav_vehicle_detect.training.hardware import Hardware

STEPS_PER_LOG_LINE = 200


@contextmanager
def progress_report(hardware: Hardware) -> Iterator[Callable[[Position, float], None]]:
    """A bar on a terminal, and a line now and then in a log."""
    console = Console(stderr=True)
    with Progress(console=console, disable=hardware.rank > 0 or not console.is_terminal) as bar:
        task = bar.add_task("Starting", total=1.0)

        def report(position: Position, loss: float) -> None:
            rate = position.views / position.seconds
            text = f"step {position.steps}, loss {loss:.2f}, {rate:.0f} views/s"
            bar.update(task, completed=position.progress, description=text)
            if not console.is_terminal and position.steps % STEPS_PER_LOG_LINE == 1:
                console.print(f"{position.progress:.0%}: {text}")

        yield report


def check_scorable(dataset: Dataset, model: str, classes: Sequence[str]) -> None:
    """Raise now what `validate` would raise after a fifth of the run."""
    Vocabulary(dataset.name, dataset.classes, model, tuple(classes), dataset.any_vehicle)
    for image in dataset.images:
        image.load()


def validate(weights: Path, dataset: Dataset, hardware: Hardware) -> dict[str, float]:
    detector = scoring_detector(weights, device=str(hardware.device))
    metrics = Trial(detector, dataset).metrics()
    return {f"val_{name}": metrics[name] for name in ("ap50", "ap") if metrics[name] is not None}
