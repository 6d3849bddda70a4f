"""Rough homographies from nothing: every zoom, turn and shift is tried on thumbnails."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np

from uav_vehicle_detect.cameras import edges
from uav_vehicle_detect.cameras.overlap import Pair
from uav_vehicle_detect.cameras.rig import Size, resizing, size_of

NARROW_SIDE = 144  # The thumbnail of the narrower view; the other is at the same ground scale.
# A step moves a thumbnail's rim by about two pixels, which its edges still bridge.
VIEW_RATIOS = np.geomspace(0.2, 2.5, 86)  # The thermal camera's view over the visible camera's.
TURNS_DEGREES = np.linspace(-15, 15, 15)


def rough_homographies(pairs: Sequence[Pair], mounting_degrees: float) -> list[np.ndarray]:
    """From thermal to visible pixels of these grey pairs, the likeliest first."""
    guesses = [guess for ratio in VIEW_RATIOS for guess in _guesses(pairs, ratio, mounting_degrees)]
    return [homography for _, homography in sorted(guesses, key=lambda guess: -guess[0])]


def _guesses(
    pairs: Sequence[Pair], ratio: float, mounting_degrees: float
) -> Iterator[tuple[float, np.ndarray]]:
    visible_size, thermal_size = map(size_of, pairs[0])
    visible_small = edges.fit_size(visible_size, NARROW_SIDE / min(ratio, 1))
    thermal_small = edges.fit_size(thermal_size, NARROW_SIDE * max(ratio, 1))
    canvas = max(visible_small[0], thermal_small[0]), max(visible_small[1], thermal_small[1])
    fixed = [edges.spectrum(_field(visible, visible_small), canvas) for visible, _ in pairs]
    moving = [_field(thermal, thermal_small) for _, thermal in pairs]
    centred = np.subtract(visible_small, thermal_small) / 2
    from_small, to_small = (
        resizing(visible_small, visible_size),
        resizing(thermal_size, thermal_small),
    )
    for degrees in mounting_degrees + TURNS_DEGREES:
        turn = cv2.getRotationMatrix2D(tuple(np.subtract(thermal_small, 1) / 2), degrees, 1)
        # Turning a picture also turns its edges, whose angles a field doubles.
        doubled = turn[:, :2] @ turn[:, :2]
        turned = (cv2.transform(cv2.warpAffine(f, turn, thermal_small), doubled) for f in moving)
        spectra = zip(fixed, (edges.spectrum(field, canvas) for field in turned), strict=True)
        score, shift = edges.peak(edges.agreement(spectra), centred)
        yield score, from_small @ edges.translation(shift) @ np.r_[turn, [[0, 0, 1]]] @ to_small


def _field(grey: np.ndarray, size: Size) -> np.ndarray:
    return edges.edge_field(edges.shrink(grey, size))
