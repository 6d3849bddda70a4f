"""The tagger's examples. Labels are rule-derived, and name every tag that would be right."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from uav_vehicle_detect.training.tagger_sources import DARK_BELOW, DAY_ABOVE, USUAL_NIGHT, mean_grey
from uav_vehicle_detect.weather.conditions import CONDITIONS, FAIR, FOG, NIGHT, RAIN, UNKNOWN
from uav_vehicle_detect.weather.degradation import (
    MID_GREY,
    blurred,
    degrade,
    graded,
    log_uniform,
    tint,
)
from uav_vehicle_detect.weather.evidence import PATCH_PX, evidence
from uav_vehicle_detect.weather.looks import LOOKS, Look
from uav_vehicle_detect.weather.noise import with_noise

# Milder weather than this cannot be told from a fair day's variety.
LEAST_SEVERITY = 0.35
DRAWN = (*CONDITIONS, "heavy_rain", "heavy_rain", "heavy_rain", "dense_fog")
# Standard deviations of grey: diffuse light stays below the first, and sun passes the second.
SOFT_LIGHT, HARD_LIGHT = 44, 54
# Without these, a bright and pale day would be taken for snow.
OTHER_CAMERAS = Look(exposure=(0.9, 1.45), contrast=(0.85, 1.15), saturation=(0.5, 1.3))


class Example(NamedTuple):
    evidence: np.ndarray
    tags: tuple[str, ...]
    severity: float  # NaN where it is not known


def aerial_examples(frame: np.ndarray, random: np.random.Generator) -> Iterator[Example]:
    """A frame that has no weather but its light: as it is, degraded, and through a covered lens."""
    grey = mean_grey(frame)
    for _ in range(2):
        view = exposed(framed(frame, random), random)
        if grey > DAY_ABOVE and random.random() < 0.5:
            view = graded(view, OTHER_CAMERAS, 1, random)
        tags = light_tags(view, grey)
        severity = darkness(view) if grey < DARK_BELOW else 0 if grey > DAY_ABOVE else math.nan
        yield Example(evidence(recorded(view, random)), tags, severity)
        for condition in random.choice(DRAWN, 3).tolist():
            if grey > DAY_ABOVE or condition not in FAIR:
                yield degraded_example(view, condition, random)
    if grey < DARK_BELOW:  # There are too few night photographs to show how bright a night may be.
        yield from photo_examples(frame, USUAL_NIGHT, 4, random)
    if random.random() < 0.5:
        yield Example(evidence(covered(view, random)), (UNKNOWN,), math.nan)


def photo_examples(
    photo: np.ndarray, tags: tuple[str, ...], views: int, random: np.random.Generator
) -> Iterator[Example]:
    for _ in range(views):
        view = exposed(framed(photo, random), random)
        severity = 0 if tags[0] in FAIR else math.nan
        if tags[0] in NIGHT:
            view = under_sky_glow(view, random) if random.random() < 0.4 else view
            severity = darkness(view)
        yield Example(evidence(recorded(view, random)), tags, severity)


def light_tags(view: np.ndarray, frame_grey: float) -> tuple[str, ...]:
    if frame_grey < DARK_BELOW:
        return USUAL_NIGHT
    if frame_grey <= DAY_ABOVE:  # Twilight, a shaded street or a lit one.
        return USUAL_NIGHT + FAIR
    contrast = view[::8, ::8, 1].std()
    fitting = {"overcast_day": contrast < HARD_LIGHT, "harsh_sunlight": contrast > SOFT_LIGHT}
    return tuple(tag for tag, fits in fitting.items() if fits)


def darkness(view: np.ndarray) -> float:
    """The severity at which `clear_night` makes a usual day this dark."""
    exposure = math.sqrt(math.prod(LOOKS["clear_night"].exposure))
    return min(max(math.log((mean_grey(view) + 0.1) / MID_GREY, exposure), 0), 1)


def degraded_example(view: np.ndarray, condition: str, random: np.random.Generator) -> Example:
    severity = random.uniform(LEAST_SEVERITY, 1)
    image = degrade(view, condition, severity, random)
    tags: tuple[str, ...] = (condition,)
    was_dark = mean_grey(view) < DARK_BELOW
    if condition in NIGHT and was_dark:
        severity = min(1, severity + darkness(view))
    elif condition in RAIN + FOG:
        image = exposed(image, random)
        if condition in RAIN and random.random() < 0.4:
            # Rain under a dark sky adds little airlight.
            image = cv2.addWeighted(image, 1, image, 0, -random.random() * image[::8, ::8].min())
        tags += USUAL_NIGHT if was_dark and mean_grey(image) < DARK_BELOW else ()
    return Example(evidence(recorded(image, random)), tags, severity)


def framed(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A part of it, at another scale, perhaps mirrored."""
    height, width = (math.ceil(side * random.uniform(0.65, 1)) for side in image.shape[:2])
    top, left = random.integers(np.subtract(image.shape[:2], (height - 1, width - 1)))
    scale = min(log_uniform((0.55, 1.5), random) if random.random() < 0.6 else 1, 800 / width)
    size = [max(PATCH_PX, round(side * scale)) for side in (width, height)]
    view = cv2.resize(image[top : top + height, left : left + width], size)
    return cv2.flip(view, 1) if random.random() < 0.5 else view


def exposed(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """By another camera's exposure and white balance."""
    gains = log_uniform((0.8, 1.15), random) * random.normal(1, 0.02, 3)
    return cv2.transform(image, np.diag(gains))


def recorded(image: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """By another lens, sensor and codec, so that none of them is taken for weather."""
    if random.random() < 0.25:
        image = blurred(image, random.uniform(0.4, 1.5))
    if random.random() < 0.25:
        image = with_noise(image, log_uniform((1, 6), random), random)
    if random.random() < 0.3:
        quality = (cv2.IMWRITE_JPEG_QUALITY, int(random.integers(50, 96)))
        image = np.asarray(cv2.imdecode(cv2.imencode(".jpg", image, quality)[1], cv2.IMREAD_COLOR))
    return image


def under_sky_glow(night: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A long exposure of a town, whose lamps light the clouds."""
    colour = tint(random.uniform(0, 0.6))
    gains, glow = colour * random.uniform(1, 2.5), colour * random.uniform(0, 60)
    return cv2.transform(night, np.column_stack((np.diag(gains), glow)))


def covered(view: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """What is left behind a cap, a smear or a leaf: a level, perhaps a slope, and noise."""
    blobs = cv2.resize(view, random.integers(1, 6, 2).tolist())
    contrast = random.random() ** 2
    level = min(max(random.uniform(-10, random.choice((40, 280))), 0), 255)
    colour = level * random.normal(1, random.choice((0, 0.05, 0.3)), 3)
    contrast *= min(1, level / MID_GREY) * (random.random() < 0.6)
    blobs = (colour + contrast * (blobs - blobs.mean((0, 1)))).clip(0, 255).astype(np.uint8)
    image = cv2.resize(blobs, view.shape[1::-1], interpolation=cv2.INTER_CUBIC)
    sigma = log_uniform((0.5, 14), random) if random.random() < 0.7 else 0
    return with_noise(image, sigma, random)
