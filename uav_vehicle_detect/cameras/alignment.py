"""Whether two frames line up, and which camera to trust when they do not."""

from dataclasses import dataclass
from enum import Enum
from typing import Literal

import cv2
import numpy as np

from uav_vehicle_detect.cameras import edges
from uav_vehicle_detect.cameras.overlap import Overlap
from uav_vehicle_detect.cameras.rig import size_of
from uav_vehicle_detect.cameras.tiles import SIMILARITY, TILE_SIDE

WORKING_SIDE = 240
# Errors as shares of the thermal frame's longer side.
ALIGNED_WITHIN, MISALIGNED_BEYOND = 7 / 640, 9.5 / 640
CHANCE_AGREEMENT, CLEAR_AGREEMENT = 5.0, 6.5
# Rows of parked cars match themselves a bay further on, so a tie goes to no shift.
TIE_SHARE, TIE_REACH = 0.8, 3
DETAIL_SIDE = 120
EDGE_LEVELS = 2.5  # Grey levels a pixel, at DETAIL_SIDE, which sensor noise does not reach.
STRUCTURED_SHARE = 0.1
NIGHT_LEVEL = 70
# What a visible edge is worth beside a thermal one. At night, most are lamps and their glare.
DAY_WORTH, NIGHT_WORTH = 2.0, 0.5
BLANK_SHARE = 0.002  # Between two blank frames, the time of day decides.


class Verdict(Enum):
    ALIGNED = "aligned"
    MISALIGNED = "misaligned"
    UNSURE = "unsure"


@dataclass(frozen=True)
class Alignment:
    verdict: Verdict
    error_px: float | None = None  # In visible pixels, over the frame. None where nothing matches.


def check_alignment(
    visible: np.ndarray, thermal: np.ndarray, homography: np.ndarray | None = None
) -> Alignment:
    """For 8-bit frames. Without a homography, each pixel should show the same spot in both."""
    if homography is None and size_of(visible) != size_of(thermal):
        return Alignment(Verdict.MISALIGNED)
    size = edges.fit_size(size_of(thermal), WORKING_SIDE)
    if min(size) < TILE_SIDE:
        return Alignment(Verdict.UNSURE)
    homography = np.eye(3) if homography is None else homography
    overlap = Overlap([(edges.grey_of(visible), edges.grey_of(thermal))], homography, size)
    if not overlap.covered.any():
        return Alignment(Verdict.MISALIGNED)

    surface = overlap.agreement()
    best, shift = edges.peak(surface)
    if best < CHANCE_AGREEMENT or edges.unshifted(surface, TIE_REACH) > TIE_SHARE * best:
        shift = np.zeros(2)
    # A zoom or a turn leaves part of the frame in place, so only the tiles can show it.
    warp = edges.translation(shift)
    warp = overlap.tiles(warp).fit(SIMILARITY) @ warp
    if edges.unshifted(overlap.agreement(warp)) < CLEAR_AGREEMENT:
        should_match = _shared_structure(*overlap.greys[0], overlap.covered) > STRUCTURED_SHARE
        return Alignment(Verdict.MISALIGNED if should_match else Verdict.UNSURE)

    error = overlap.distance(warp)
    verdict = Verdict.ALIGNED if error <= ALIGNED_WITHIN * WORKING_SIDE else Verdict.UNSURE
    if error > MISALIGNED_BEYOND * WORKING_SIDE:
        verdict = Verdict.MISALIGNED
    return Alignment(verdict, error * edges.magnification(overlap.to_visible, size))


def sees_better(visible: np.ndarray, thermal: np.ndarray) -> Literal["visible", "thermal"]:
    """By day the visible camera, unless fog hides the scene. At night the thermal one."""
    light, heat = (_thumbnail(edges.grey_of(image)) for image in (visible, thermal))
    worth = NIGHT_WORTH if np.median(light) < NIGHT_LEVEL else DAY_WORTH
    seen, felt = (edge_share(grey) + BLANK_SHARE for grey in (light, heat))
    return "visible" if worth * seen > felt else "thermal"


def edge_share(image: np.ndarray) -> float:
    """How much of an 8-bit frame shows structure, from 0 to 1."""
    return float(_edge_map(edges.grey_of(image)).mean())


def _shared_structure(first: np.ndarray, second: np.ndarray, covered: np.ndarray) -> float:
    """The share of the overlap where both grey pictures are rich in edges."""
    a, b = (cv2.blur(_edge_map(grey), (15, 15)) for grey in (first, second))
    return float(np.average(np.minimum(a, b), weights=_thumbnail(covered) + 1e-6))


def _thumbnail(grey: np.ndarray) -> np.ndarray:
    return edges.shrink(grey, edges.fit_size(size_of(grey), DETAIL_SIDE))


def _edge_map(grey: np.ndarray) -> np.ndarray:
    steepness = np.hypot(*edges.gradients(cv2.GaussianBlur(_thumbnail(grey), (5, 5), 1)))
    return (steepness > EDGE_LEVELS).astype(np.float32)
