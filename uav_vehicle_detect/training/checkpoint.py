"""A run's state on disk, from which it resumes."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.models.weights import read_tensor_file, write_tensor_file
from uav_vehicle_detect.training.learner import Learner

FORMAT_VERSION = 1


@dataclass
class Position:
    """How far a run has come."""

    steps: int = 0
    views: int = 0
    seconds: float = 0.0
    progress: float = 0.0
    curves: list[dict[str, float]] = field(default_factory=list)


def save_checkpoint(path: Path, learner: Learner, position: Position, run: dict[str, Any]) -> None:
    header = {"run": run, "position": asdict(position)}
    write_tensor_file(path, "checkpoint", FORMAT_VERSION, learner.state(), header)


def resume(path: Path, learner: Learner, run: dict[str, Any]) -> Position:
    arrays, header = read_tensor_file(path, "checkpoint", FORMAT_VERSION)
    wanted = json.loads(json.dumps(run))
    if changed := [name for name, value in header["run"].items() if wanted.get(name) != value]:
        raise InputError(
            f"{path.parent} holds a run that differs in {', '.join(changed)}. Repeat its command "
            "to resume it, or choose another --output, with --weights to go on from its weights."
        )
    learner.restore(arrays)
    return Position(**header["position"])
