"""A training run: its schedule, its checkpoints and its result."""

import dataclasses
import itertools
import math
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import torch

from uav_vehicle_detect.data.dataset import Dataset
from uav_vehicle_detect.data.formats import open_dataset
from uav_vehicle_detect.data.holding import hold_out
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.inference.framing import padded_side
from uav_vehicle_detect.inference.quantisation import measure_ranges
from uav_vehicle_detect.models.networks import build_network, state_arrays
from uav_vehicle_detect.models.weights import Description, load_weights, save_weights
from uav_vehicle_detect.training.batches import Batch, Batches
from uav_vehicle_detect.training.checkpoint import Position, resume, save_checkpoint
from uav_vehicle_detect.training.cropping import Cropper
from uav_vehicle_detect.training.curves import write_curves
from uav_vehicle_detect.training.hardware import Hardware
from uav_vehicle_detect.training.learner import Learner
from uav_vehicle_detect.training.monitor import check_scorable, validate
from uav_vehicle_detect.training.optimisers import learning_rate
from uav_vehicle_detect.training.plan import Plan
from uav_vehicle_detect.training.pool import Source, trained_classes
from uav_vehicle_detect.training.start import load_backbone, warm_start

CHECKPOINT_SECONDS = 60.0
# A run writes its weights, and scores them, this many times.
STAGES = 5
CALIBRATION_FRAMES = 32
WHOLE_FRAME_ZOOM = (0.7, 1.25)


class Trainer:
    """`validation` is scored for the curves; nothing is chosen by its scores."""

    def __init__(
        self,
        plan: Plan,
        output: Path,
        hardware: Hardware,
        validation: Dataset | None = None,
    ) -> None:
        self.plan, self.output, self.hardware = plan, output, hardware
        self.weights_path = output / "weights.safetensors"
        self.checkpoint_path = output / "checkpoint.safetensors"
        resuming = self.checkpoint_path.exists()
        if self.weights_path.exists() and not resuming:
            raise InputError(f"{self.weights_path} would be overwritten: choose another --output")
        output.mkdir(parents=True, exist_ok=True)
        self.datasets = [open_dataset(Path(path), "train") for path in plan.data]
        if plan.hold_out:
            self.datasets, held = hold_out(self.datasets, plan.hold_out)
            validation = validation or held[0]
        self.validation = validation
        self.classes = trained_classes(self.datasets, plan.classes)
        if validation:
            check_scorable(validation, plan.architecture, self.classes)
        sizes = [len(dataset.images) for dataset in self.datasets]
        self.epoch = sum(sizes)
        self.shares = (np.array(plan.shares or sizes) / sum(plan.shares or sizes)).tolist()
        self.identity = dataclasses.asdict(plan) | {"classes": self.classes, "images": sizes}

        torch.manual_seed(plan.seed)
        network = build_network(plan.config, len(self.classes))
        self.origin, self.earlier_runs = "random", []
        if plan.start:
            start = load_weights(plan.start)
            self.origin = warm_start(network, self.classes, start)
            self.earlier_runs = list(start.description.training)
        elif plan.pretrained:
            self.origin = load_backbone(network)
        self.learner = Learner(network, plan.recipe, hardware)
        self.position = (
            resume(self.checkpoint_path, self.learner, self.identity) if resuming else Position()
        )
        memory = hardware.image_memory_bytes / self.epoch
        self.sources = [
            Source(
                dataset,
                self.classes,
                plan.recipe.input_size,
                plan.config.CAMERAS,
                memory * len(dataset.images),
            )
            for dataset in self.datasets
        ]

    def crops(self) -> Batches:
        recipe, hardware = self.plan.recipe, self.hardware
        side = padded_side(recipe.crop or recipe.input_size)
        cropper = Cropper((side, side), recipe.zoom, recipe.mosaic, recipe.aimed, recipe.turned)
        seed, views = (self.plan.seed, hardware.rank), math.ceil(recipe.batch / hardware.processes)
        return Batches(
            self.sources, self.shares, seed, views, cropper, recipe.weather, recipe.mix_modes
        )

    def whole_frames(self) -> Batches:
        """Eq. 8, GroupNorm and pooling all depend on the input's size, so a run ends on these."""
        crops = self.crops()
        main = self.sources[int(np.argmax(self.shares))]
        sizes = [main.scene(index).size for index in range(len(main.dataset.images))[:64]]
        width, height = (padded_side(int(side)) for side in np.median(sizes, axis=0))
        views = max(1, round(crops.views * math.prod(crops.cropper.size) / (width * height)))
        cropper = Cropper((width, height), WHOLE_FRAME_ZOOM, 0.0, crops.cropper.aimed, 0.0)
        return dataclasses.replace(crops, views=min(views, crops.views), cropper=cropper)

    def batches(self) -> Iterator[tuple[Batch, int]]:
        """Each batch, with its number of views."""
        crops = self.crops()
        for phase, until in ((crops, 1 - self.plan.recipe.whole_frames), (self.whole_frames(), 1)):
            if phase.views < crops.views:
                self.learner.freeze_statistics()
            loader = torch.utils.data.DataLoader(
                phase,
                batch_size=None,
                sampler=itertools.count(self.position.steps),
                num_workers=self.hardware.loader_workers,
                pin_memory=self.hardware.device.type == "cuda",
            )
            batches = iter(loader)
            while self.position.progress < until:
                yield next(batches), phase.views

    def run(self, report: Callable[[Position, float], None]) -> Path:
        """Train to the end, calling `report` with each step's loss. Returns the weights' path."""
        position, plan = self.position, self.plan
        began, saved_at = time.monotonic() - position.seconds, position.seconds
        recent: list[dict[str, float]] = []
        for batch, views in self.batches():
            stage = int(position.progress * STAGES)
            rate = learning_rate(plan.recipe, position.progress)
            losses = self.learner.step(batch, rate, position.steps)
            clock = torch.tensor(time.monotonic() - began, device=self.hardware.device)
            position.seconds, *means = self.hardware.average(torch.stack([clock, *losses.values()]))
            if not math.isfinite(sum(means)):
                raise InputError(f"the loss diverged at step {position.steps}: lower --rate")
            position.steps += 1
            position.views += views * self.hardware.processes
            position.progress = self.progress()
            if self.hardware.rank > 0:
                continue
            report(position, sum(means))
            recent.append({f"{name}_loss": mean for name, mean in zip(losses, means, strict=True)})
            stage_ended = int(position.progress * STAGES) > stage
            if stage_ended or position.seconds - saved_at >= CHECKPOINT_SECONDS:
                self.record(recent, with_weights=stage_ended)
                recent, saved_at = [], position.seconds
        # A finished run whose weights were moved away takes no step, but still has them.
        if self.hardware.rank == 0 and not self.weights_path.exists():
            self.write_weights()
        return self.weights_path

    def progress(self) -> float:
        if self.plan.minutes:
            return min(1.0, self.position.seconds / (60 * self.plan.minutes))
        recipe = self.plan.recipe
        return min(1.0, self.position.steps / math.ceil(recipe.epochs * self.epoch / recipe.batch))

    def record(self, recent: list[dict[str, float]], *, with_weights: bool) -> None:
        position = self.position
        row = {"step": position.steps, "minutes": position.seconds / 60}
        row |= {name: float(np.mean([step[name] for step in recent])) for name in recent[0]}
        # The first checkpoint precedes the weights, which alone would look like someone else's.
        if not self.checkpoint_path.exists() and position.progress < 1:
            save_checkpoint(self.checkpoint_path, self.learner, position, self.identity)
        if with_weights:
            self.write_weights()
            if self.validation:
                row |= validate(self.weights_path, self.validation, self.hardware)
        position.curves.append(row)
        save_checkpoint(self.checkpoint_path, self.learner, position, self.identity)
        write_curves(self.output, position.curves)

    def write_weights(self) -> None:
        save_weights(self.weights_path, self.description(), state_arrays(self.learner.average))

    def description(self) -> Description:
        plan, hardware = self.plan, self.hardware
        frames = dataclasses.replace(self.whole_frames(), views=1)
        inputs = (frames[index].to(hardware.device).inputs for index in range(CALIBRATION_FRAMES))
        run = {
            "start": self.origin,
            "data": [
                {"name": data.name, "images": len(data.images), "share": share, "terms": data.terms}
                for data, share in zip(self.datasets, self.shares, strict=True)
            ],
            "recipe": dataclasses.asdict(plan.recipe),
            "hold_out": plan.hold_out,
            "seed": plan.seed,
            "steps": self.position.steps,
            "views": self.position.views,
            "minutes": round(self.position.seconds / 60, 1),
            "hardware": str(hardware),
        }
        return Description(
            plan.architecture,
            plan.config,
            self.classes,
            plan.recipe.input_size,
            int8_ranges=measure_ranges(self.learner.average, inputs),
            training=(*self.earlier_runs, run),
        )
