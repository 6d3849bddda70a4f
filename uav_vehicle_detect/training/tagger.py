"""Training the weather tagger."""

import collections
import itertools
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import torch

from uav_vehicle_detect.data.formats import open_dataset
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.models.weights import write_tensor_file
from uav_vehicle_detect.simulation.flight import Flight
from uav_vehicle_detect.training.tagger_examples import Example, aerial_examples, photo_examples
from uav_vehicle_detect.training.tagger_sources import (
    PHOTO_FOLDERS,
    load,
    split_flights,
    split_photos,
)
from uav_vehicle_detect.weather.conditions import CONDITIONS, FAIR
from uav_vehicle_detect.weather.tagger import FILE_KIND, FORMAT_VERSION, LAYERS, TAGS

WIDTH = 96
BATCH = 256
# Of each folder of photographs. Those of fair weather show mostly sky, which a drone seldom sees.
FAIR_VIEWS, ADVERSE_VIEWS, MOST_VIEWS = 400, 900, 24
# Past the seeds that the demo, the tests and the benchmarks fly.
FIRST_FLIGHT = 1000
INPUT_NOISE = 0.15  # standard deviations
SEVERITY_WEIGHT = 3


def train_tagger(
    aerial: Path, photos: Path, photo_terms: str, output: Path, flights: int, steps: int, seed: int
) -> None:
    dataset = open_dataset(aerial, "train")
    frames = split_flights([image.visible for image in dataset.images if image.visible])[0]
    if not frames:
        raise InputError(f"{aerial} has no visible images")
    pictures = split_photos(photos)[0]
    examples = list(all_examples(frames, pictures, flights, np.random.default_rng(seed)))
    data = [
        {"name": dataset.name, "images": len(frames), "terms": dataset.terms},
        {"name": photos.resolve().name, "images": len(pictures), "terms": photo_terms},
        {"name": "simulator", "flights": flights, "terms": "Apache-2.0"},
    ]
    training = {"data": data, "examples": len(examples), "steps": steps, "seed": seed}
    header = {"tags": TAGS, "labels": "rule-derived", "training": training}
    write_tensor_file(output, FILE_KIND, FORMAT_VERSION, fit(examples, steps, seed), header)


def all_examples(
    frames: list[Path], photos: list[Path], flights: int, random: np.random.Generator
) -> Iterator[Example]:
    for path in frames:
        yield from aerial_examples(load(path), random)
    counts = collections.Counter(path.parent for path in photos)
    for path in photos:
        tags = PHOTO_FOLDERS[path.parent.name]
        views = (FAIR_VIEWS if tags[0] in FAIR else ADVERSE_VIEWS) // counts[path.parent]
        yield from photo_examples(load(path), tags, min(max(views, 1), MOST_VIEWS), random)
    for seed in range(FIRST_FLIGHT, FIRST_FLIGHT + flights):
        flight = Flight(seed)
        for time_s in range(0, 60, 6):
            yield from aerial_examples(flight.frame(time_s).visible, random)


def fit(examples: list[Example], steps: int, seed: int) -> dict[str, np.ndarray]:
    """The tensors of a tagger's file."""
    torch.manual_seed(seed)
    evidence = np.array([example.evidence for example in examples])
    mean, spread = evidence.mean(0).astype(np.float16), (evidence.std(0) + 0.01).astype(np.float16)
    inputs = torch.from_numpy((evidence - mean) / spread)
    right = torch.tensor([[tag in example.tags for tag in TAGS] for example in examples])
    severities = torch.tensor([example.severity for example in examples], dtype=torch.float32)
    widths = (len(mean), *[WIDTH] * (LAYERS - 1), len(TAGS) + len(CONDITIONS))
    layers = torch.nn.ModuleList(itertools.starmap(torch.nn.Linear, itertools.pairwise(widths)))
    optimiser = torch.optim.AdamW(layers.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, total_steps=steps)
    for batch in torch.randint(len(examples), (steps, BATCH)):
        values = inputs[batch] + INPUT_NOISE * torch.randn(BATCH, len(mean))
        for index, layer in enumerate(layers):
            values = layer(values.relu() if index else values)
        optimiser.zero_grad()
        loss(values, right[batch], severities[batch]).backward()
        optimiser.step()
        schedule.step()
    tensors = {name: tensor.half().numpy() for name, tensor in layers.state_dict().items()}
    return {"mean": mean, "spread": spread, **tensors}


def loss(outputs: torch.Tensor, right: torch.Tensor, severities: torch.Tensor) -> torch.Tensor:
    """Rewards the sum of the right tags' scores, and the severity under each of them."""
    logs = outputs[:, : len(TAGS)].log_softmax(1)
    naming = -logs.masked_fill(~right, -torch.inf).logsumexp(1).mean()
    known = right[:, : len(CONDITIONS)] & severities.isfinite()[:, None]
    errors = (outputs[:, len(TAGS) :] - severities.nan_to_num()[:, None]).abs()
    return naming + SEVERITY_WEIGHT * (errors * known).sum() / len(outputs)
