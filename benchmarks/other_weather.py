"""Copies of a VisDrone folder under heavy fog, heavy rain and low light, by other generators.

They are for measuring only. This script uses none of the package, and runs in its own environment:

    python3 -m venv other-weather-venv
    other-weather-venv/bin/pip install albumentations==2.0.8 imgaug==0.4.0 "numpy<2"
    other-weather-venv/bin/python benchmarks/other_weather.py visdrone/val other-weather
"""

import argparse
import os
import shutil
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np

Generator = Callable[[np.ndarray], np.ndarray]
# The median share of the contrast that each must leave, and the most of the brightness.
HEAVY = {"fog": (0.2, 0.4, np.inf), "rain": (0.6, 0.7, np.inf), "low-light": (0, 0.25, 0.25)}


def generators(seed: int) -> dict[str, Generator]:
    """Each takes and gives RGB."""
    os.environ["NO_ALBUMENTATIONS_UPDATE"] = "1"
    vars(np)["complex"] = complex  # imgaug still uses this alias, which NumPy has dropped.
    import albumentations
    from imgaug import augmenters

    # The layer's opacity runs from alpha_min to alpha_min + alpha_multiplier: t is 0.4 to 0.2.
    fog = augmenters.CloudLayer(
        intensity_mean=(190, 240),
        intensity_freq_exponent=(-2.0, -1.5),
        intensity_coarse_scale=2,
        alpha_min=0.6,
        alpha_multiplier=0.2,
        alpha_size_px_max=(2, 8),
        alpha_freq_exponent=(-4.0, -2.0),
        sparsity=1.0,
        density_multiplier=1.0,
        seed=seed,
    )
    veil = augmenters.LinearContrast(2 / 3, seed=seed)
    dim = augmenters.Multiply((0.15, 0.24), seed=seed)
    streaks = albumentations.RandomRain(
        slant_range=(-15, 15), blur_value=3, brightness_coefficient=1, rain_type="torrential", p=1
    )
    noise = albumentations.GaussNoise(std_range=(3 / 255, 7 / 255), p=1)
    for transform in (streaks, noise):
        transform.set_random_seed(seed)
    return {
        "fog": lambda image: fog(image=image),
        "rain": lambda image: streaks(image=veil(image=image))["image"],
        "low-light": lambda image: noise(image=dim(image=image))["image"],
    }


def shares_left(clear: np.ndarray, degraded: np.ndarray) -> tuple[float, float]:
    """Of the contrast and of the brightness. A slope takes no streak or noise for contrast."""
    before, after = (
        cv2.resize(image, None, fx=1 / 8, fy=1 / 8, interpolation=cv2.INTER_AREA).mean(2).ravel()
        for image in (clear, degraded)
    )
    return np.polyfit(before, after, 1)[0], after.mean() / before.mean()


def write_copy(source: Path, output: Path, generator: Generator) -> np.ndarray:
    shutil.copytree(
        source / "annotations",
        output / "annotations",
        copy_function=shutil.copyfile,
        dirs_exist_ok=True,
    )
    (output / "images").mkdir(exist_ok=True)
    shares = []
    for path in sorted((source / "images").iterdir()):
        if (clear := cv2.imread(str(path))) is None:
            raise SystemExit(f"cannot read {path}")
        degraded = generator(clear[..., ::-1].copy())[..., ::-1]
        cv2.imwrite(str(output / "images" / f"{path.stem}.png"), degraded)
        shares.append(shares_left(clear, degraded))
    return np.array(shares)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("source", type=Path, help="A folder with images/ and annotations/.")
    parser.add_argument("output", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    if not any(arguments.source.glob("images/*")) or not any(arguments.source.glob("annot*/*")):
        parser.error(f"{arguments.source} needs images/ and annotations/")
    cv2.setNumThreads(1)
    for name, generator in generators(arguments.seed).items():
        shares = write_copy(arguments.source, arguments.output / name, generator)
        contrast, brightness = np.percentile(shares, (5, 50, 95), axis=0).T.round(2)
        print(f"{name}: left at 5, 50 and 95%: contrast {contrast}, brightness {brightness}")
        least, most, brightest = HEAVY[name]
        if not least <= contrast[1] <= most or brightness[1] > brightest:
            raise SystemExit(f"this {name} is not heavy as defined")


if __name__ == "__main__":
    main()
