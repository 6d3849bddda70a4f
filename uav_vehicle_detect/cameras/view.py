"""How much a picture shows, in five figures that take a fraction of a millisecond."""

import math
from typing import NamedTuple

import cv2
import numpy as np

THUMBNAIL_SIDE = 320
SATURATED = 250
TAIL_SHARE = 0.01
# What white noise adds to the coarse edges' peak and to the middle ones, per unit of fine ones.
NOISE_PEAK, NOISE_SHARE = 0.7, 0.21


class View(NamedTuple):
    brightness: float  # The mean grey level.
    glare: float  # The share of the picture that is saturated.
    contrast: float  # Grey levels from the 1st percentile to the 99th.
    detail: float  # The strongest vehicle-sized feature, in grey levels above the noise.
    sharpness: float  # Edges over those twice as wide: about 1 in focus, whatever the scene.


def measure_view(image: np.ndarray) -> View:
    """`image` is 8-bit, grey or BGR."""
    scale = min(1.0, THUMBNAIL_SIDE / max(image.shape[:2]))
    small = cv2.resize(image, [max(32, round(side * scale)) for side in image.shape[1::-1]])
    grey = small if small.ndim == 2 else cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
    half = cv2.pyrDown(grey.astype(np.float32))
    edges = [_edges(level) for level in (grey, half, cv2.pyrDown(half))]
    fine, middle, coarse = (cv2.norm(level) / math.sqrt(level.size) for level in edges)

    shares = np.cumsum(np.bincount(half.astype(np.uint8).ravel(), minlength=256)) / half.size
    low, high = np.searchsorted(shares, (TAIL_SHARE, 1 - TAIL_SHARE))
    return View(
        brightness=cv2.mean(grey)[0],
        glare=float(1 - shares[SATURATED - 1]),
        contrast=float(high - low),
        detail=max(0.0, cv2.norm(edges[2], cv2.NORM_INF) - NOISE_PEAK * fine),
        sharpness=math.sqrt(max(0.0, middle**2 - (NOISE_SHARE * fine) ** 2)) / max(coarse, 1e-6),
    )


def _edges(level: np.ndarray) -> np.ndarray:
    # The mirrored border would turn a plain gradient into an edge.
    return cv2.Laplacian(level, cv2.CV_32F, scale=0.25)[2:-2, 2:-2]
