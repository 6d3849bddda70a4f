"""uav-detect train"""

import dataclasses
import functools
from pathlib import Path
from typing import Annotated, Any

import typer

from uav_vehicle_detect.cli import options
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.models.catalogue import CONFIGS, FAMILIES
from uav_vehicle_detect.training.recipes import RECIPES

SWITCHES = "; or ".join(", ".join(family.SWITCHES) for family in FAMILIES.values())


def recipe_option(meaning: str, least: float) -> Any:
    return typer.Option(help=meaning, min=least, show_default="the recipe's")


def train(
    data: Annotated[
        list[Path], typer.Argument(help="Each a data.yaml, a COCO JSON file, or a set's folder.")
    ],
    output: Annotated[Path, typer.Option(help="The run's folder. The same command resumes it.")],
    model: Annotated[
        str | None,
        typer.Option(help=", ".join(CONFIGS) + ".", show_default="that of --weights, or danet-n"),
    ] = None,
    weights: Annotated[
        str | None, typer.Option(help="Go on from a shipped model or a weights file.")
    ] = None,
    recipe: Annotated[
        str | None, typer.Option(help="fast or paper.", show_default="fast for the onboard sizes")
    ] = None,
    minutes: Annotated[
        float | None, typer.Option(help="Fit the whole schedule into this time.", min=0.01)
    ] = None,
    epochs: Annotated[int | None, recipe_option("Views of each image.", 1)] = None,
    batch: Annotated[int | None, recipe_option("Views in a step, over all processes.", 2)] = None,
    rate: Annotated[float | None, recipe_option("The peak learning rate.", 1e-8)] = None,
    input_size: Annotated[int | None, recipe_option("Longer images are shrunk to it.", 64)] = None,
    share: Annotated[
        list[float] | None,
        typer.Option(help="How often to draw each set; one for each.", min=1e-6),
    ] = None,
    classes: Annotated[
        list[str] | None, typer.Option("--class", help="Train only this class; may be repeated.")
    ] = None,
    without: Annotated[
        list[str] | None, typer.Option(help=f"Switch off a part: {SWITCHES}.")
    ] = None,
    val: Annotated[Path | None, typer.Option(help="A set to score for the curves.")] = None,
    hold_out: Annotated[
        str | None,
        typer.Option(help="Keep out, and score, the images whose names match this expression."),
    ] = None,
    pretrained: Annotated[bool, typer.Option(help="Start the backbone from ImageNet.")] = True,
    device: options.Device = "auto",
    seed: Annotated[int, typer.Option(min=0)] = 0,
) -> None:
    """Train a model on one or more labelled data sets."""
    from uav_vehicle_detect.data.dataset import class_name
    from uav_vehicle_detect.data.formats import open_dataset
    from uav_vehicle_detect.inference.model import INPUT_SIZES
    from uav_vehicle_detect.models.weights import load_weights
    from uav_vehicle_detect.training.hardware import training_hardware
    from uav_vehicle_detect.training.monitor import progress_report
    from uav_vehicle_detect.training.plan import Plan
    from uav_vehicle_detect.training.trainer import Trainer

    if share and len(share) != len(data):
        raise InputError(f"give --share once for each of the {len(data)} data sets")
    if minutes and epochs:
        raise InputError("give --minutes or --epochs, not both")
    if input_size and input_size > INPUT_SIZES[1]:
        raise InputError(f"--input-size must be at most {INPUT_SIZES[1]}, as for detecting")
    if weights and not model:
        earlier = load_weights(weights).description
        model, config = earlier.architecture, earlier.config
    else:
        model = options.one_of("--model", model or "danet-n", CONFIGS)
        config = CONFIGS[model]
    off: dict[str, Any] = {
        options.one_of("--without", part, config.SWITCHES): False for part in without or ()
    }
    recipes = RECIPES[config.FAMILY]
    usual = "paper" if config.body == "paper" else "fast"
    given = {"epochs": epochs, "batch": batch, "learning_rate": rate, "input_size": input_size}
    changes: dict[str, Any] = {name: value for name, value in given.items() if value is not None}
    plan = Plan(
        model,
        dataclasses.replace(config, **off),
        dataclasses.replace(
            recipes[options.one_of("--recipe", recipe or usual, recipes)], **changes
        ),
        tuple(str(path.resolve()) for path in data),
        shares=tuple(share or ()),
        classes=tuple(map(class_name, classes or ())),
        hold_out=hold_out,
        start=weights,
        pretrained=pretrained,
        minutes=minutes,
        seed=seed,
    )
    with training_hardware(device) as hardware:
        say = functools.partial(typer.echo, err=True) if hardware.rank == 0 else lambda _: None
        trainer = Trainer(plan, output, hardware, open_dataset(val, "val") if val else None)
        say(f"Training {model} on {hardware} for {', '.join(trainer.classes)}.")
        declared = {name for dataset in trainer.datasets for name in dataset.classes}
        if left_out := sorted(set(plan.classes or declared) - set(trainer.classes)):
            say(f"Left out, because they have no example: {', '.join(left_out)}.")
        if trainer.position.steps:
            say(f"Resuming from step {trainer.position.steps}.")
        with progress_report(hardware) as report:
            say(f"Wrote {trainer.run(report)}.")
