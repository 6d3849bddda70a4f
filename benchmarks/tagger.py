"""How often the weather tagger is right on images that it never saw, and what it costs.

python benchmarks/tagger.py visdrone/val weather-photos --other other-weather
"""

import argparse
import collections
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from uav_vehicle_detect.cameras.files import list_images
from uav_vehicle_detect.simulation.flight import Flight
from uav_vehicle_detect.training.tagger_sources import (
    DARK_BELOW,
    DAY_ABOVE,
    PHOTO_FOLDERS,
    load,
    mean_grey,
    split_photos,
)
from uav_vehicle_detect.weather.conditions import CONDITIONS, FAIR, FOG, NIGHT, RAIN
from uav_vehicle_detect.weather.degradation import degrade
from uav_vehicle_detect.weather.tagger import SHIPPED_TAGGER, WeatherTagger

Case = tuple[str, tuple[str, ...], np.ndarray]  # a table's row, its right answers, and an image
FAMILIES = {"fair": FAIR, "fog": FOG, "night": NIGHT, "rain": RAIN, "snow": ("snow",)}
OTHER_FOLDERS = {"fog": FOG, "rain": RAIN, "low-light": NIGHT}
SEVERITY = 0.7


def photo_cases(photos: Path) -> Iterator[Case]:
    for path in split_photos(photos)[1]:
        tag = PHOTO_FOLDERS[path.parent.name][0]
        name = next(name for name, family in FAMILIES.items() if tag in family)
        yield f"real: {name} photographs", FAMILIES[name], load(path)


def aerial_cases(aerial: Path, other: Path | None) -> Iterator[Case]:
    random = np.random.default_rng(0)
    for path in list_images(aerial / "images"):
        frame = load(path)
        if mean_grey(frame) < DARK_BELOW:
            yield "real: dark aerial frames", NIGHT, frame
        elif mean_grey(frame) > DAY_ABOVE:
            yield "real: aerial days, no false alarm", (*FAIR, "haze", "mist"), frame
            yield "real: aerial days, fair", FAIR, frame
            for condition in CONDITIONS:
                degraded = degrade(frame, condition, SEVERITY, random)
                yield f"synthetic, ours at {SEVERITY}: {condition}", (condition,), degraded
            for name, family in OTHER_FOLDERS.items() if other else ():
                copy = load(other / name / "images" / f"{path.stem}.png")
                yield f"synthetic, other generator: {name}", family, copy


def print_accuracy(tagger: WeatherTagger, cases: Iterator[Case]) -> None:
    rows = collections.defaultdict(list)
    for name, right, image in cases:
        rows[name, right].append(tagger(image))
    for (name, right), results in sorted(rows.items()):
        wrong = collections.Counter(one.condition for one in results if one.condition not in right)
        hits, severity = len(results) - wrong.total(), np.median([one.severity for one in results])
        share = f"{hits}/{len(results)} = {hits / len(results):.0%}"
        print(f"{name:44}{share:>16}  median severity {severity:.2f}  {dict(wrong.most_common(3))}")


def print_cost(tagger: WeatherTagger, repeats: int = 1000) -> None:
    frame = Flight(0).frame(0).visible
    for size in ((640, 512), (1920, 1080), (3840, 2160)):
        image = cv2.resize(frame, size)
        start = time.process_time()
        for _ in range(repeats):
            tagger(image)
        print(f"{size}: {(time.process_time() - start) / repeats * 1000:.2f} ms of CPU time")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("aerial", type=Path, help="A VisDrone folder that was not trained on.")
    parser.add_argument("photos", type=Path, help="Only the held-out fifth is read.")
    parser.add_argument("--other", type=Path, help="What other_weather.py made of `aerial`.")
    parser.add_argument("--weights", type=Path, default=SHIPPED_TAGGER)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    tagger = WeatherTagger(arguments.weights)
    print_accuracy(tagger, photo_cases(arguments.photos))
    print_accuracy(tagger, aerial_cases(arguments.aerial, arguments.other))
    print_cost(tagger)


if __name__ == "__main__":
    main()
