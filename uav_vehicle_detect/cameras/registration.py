"""A rig from the user's own pairs of frames, with no calibration target."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from uav_vehicle_detect.cameras import edges
from uav_vehicle_detect.cameras.alignment import (
    STRUCTURED_SHARE,
    Verdict,
    check_alignment,
    edge_share,
)
from uav_vehicle_detect.cameras.images import to_bgr8
from uav_vehicle_detect.cameras.overlap import Overlap, Pair
from uav_vehicle_detect.cameras.registration_search import rough_homographies
from uav_vehicle_detect.cameras.rig import Registration, Rig, size_of
from uav_vehicle_detect.cameras.thermal import stretch_thermal
from uav_vehicle_detect.cameras.tiles import AFFINE, PERSPECTIVE, SIMILARITY, TILE_SIDE, Tiles
from uav_vehicle_detect.errors import InputError

MAX_PAIRS, SEARCH_PAIRS = 12, 2
CANDIDATES = 20
MOUNTINGS_DEGREES = (0, 180)
# The longer side of the narrower view, while candidates are compared and while one is finished.
ROUGH_SIDE, FINE_SIDE = 180, 320
LEAST_AGREEMENT = 9.0  # With every freedom to fit, unrelated pictures reach about 6.
RIVAL_SHARE, RIVAL_DISTANCE = 0.8, 8
RICHER_WARP_GAIN = 1.12
MAX_ERROR_SHARE = 7 / 640  # Of the narrower view's longer side.
ADVICE = (
    "Use pairs taken at the same moment while hovering at working height, in good light, "
    "over a scene with edges that both cameras see, such as roads, roofs and parked cars"
)


@dataclass(frozen=True)
class Estimate:
    rig: Rig
    error_px: float  # In visible pixels: how far the matching parts lie from where the rig says.
    pairs: list[Pair]  # Those that were used, in 8 bits, the richest in edges first.
    verdicts: Counter[Verdict]  # On each of them, with the rig.


def estimate_rig(pairs: Iterable[Pair]) -> Estimate:
    """From (visible, thermal) frames of any depth. Raises InputError where it cannot tell."""
    frames = _usable(_spread(pairs))
    greys = [(edges.grey_of(visible), thermal) for visible, thermal in frames]
    homography = _search(greys)
    for _ in range(2):
        overlap = _overlap(greys, homography, FINE_SIDE)
        homography = overlap.homography(overlap.tiles().fit(SIMILARITY))
    overlap = _overlap(greys, homography, FINE_SIDE)
    tiles = overlap.tiles()
    warp = tiles.fit(_supported_freedoms(tiles))
    strength, offsets = tiles.pull(warp, window=2)
    error = edges.rms(offsets, strength)
    error_px = error * edges.magnification(overlap.to_visible, overlap.size)
    if error > MAX_ERROR_SHARE * FINE_SIDE:
        raise InputError(f"the best fit is still {error_px:.0f} px off. {ADVICE}")
    visible_size, thermal_size = map(size_of, frames[0])
    homography = overlap.homography(warp)
    verdicts = Counter(check_alignment(*pair, homography).verdict for pair in frames)
    if verdicts[Verdict.MISALIGNED] > verdicts[Verdict.ALIGNED]:
        raise InputError(
            f"the best fit leaves {verdicts[Verdict.MISALIGNED]} of {len(frames)} pairs out of "
            f"line. {ADVICE}"
        )
    registration = Registration(visible_size, thermal_size, homography / homography[2, 2])
    return Estimate(Rig(registration), error_px, frames, verdicts)


def _spread(pairs: Iterable[Pair]) -> list[Pair]:
    """Evenly from a stream of any length, without holding it all."""
    kept: list[Pair] = []
    stride = 1
    for index, pair in enumerate(pairs):
        if index % stride == 0:
            kept.append(pair)
        if len(kept) > MAX_PAIRS:
            kept, stride = kept[::2], stride * 2
    return kept


def _usable(pairs: list[Pair]) -> list[Pair]:
    frames = [(to_bgr8(visible), stretch_thermal(thermal)) for visible, thermal in pairs]
    if not frames:
        raise InputError("there are no pairs of frames to register")
    for index, camera in enumerate(("visible", "thermal")):
        sizes = sorted({size_of(pair[index]) for pair in frames})
        named = " and ".join(f"{width}x{height}" for width, height in sizes)
        if len(sizes) > 1:
            raise InputError(f"the {camera} frames come in {named}: a rig is for one size")
        if min(edges.fit_size(sizes[0], min(ROUGH_SIDE, max(sizes[0])))) < TILE_SIDE:
            raise InputError(f"{camera} frames of {named} are too small or narrow to register")
    richness = np.array([min(map(edge_share, pair)) for pair in frames])
    if richness.max() < STRUCTURED_SHARE / 2:
        raise InputError(f"in every pair, a frame is too dark or too flat to register. {ADVICE}")
    return [frames[i] for i in np.argsort(-richness) if richness[i] > richness.max() / 4]


def _search(pairs: Sequence[Pair]) -> np.ndarray:
    for mounting in MOUNTINGS_DEGREES:
        guesses = rough_homographies(pairs[:SEARCH_PAIRS], mounting)[:CANDIDATES]
        fits = sorted((_settle(pairs, guess) for guess in guesses), key=lambda fit: -fit[0])
        best, homography = fits[0]
        if best < LEAST_AGREEMENT:
            continue
        overlap = _overlap(pairs[:1], homography, ROUGH_SIDE)
        for score, rival in fits[1:]:
            apart = overlap.distance(overlap.warp_to(rival))
            if score > RIVAL_SHARE * best and apart > RIVAL_DISTANCE:
                raise InputError(
                    "the frames fit in more than one way: the scene repeats itself, or the pairs "
                    f"come from different rigs. {ADVICE}"
                )
        return homography
    raise InputError(
        "the visible and thermal frames do not match at any zoom, turn or shift. Check that "
        f"neither is mirrored or on its side. {ADVICE}"
    )


def _settle(pairs: Sequence[Pair], guess: np.ndarray) -> tuple[float, np.ndarray]:
    overlap = _overlap(pairs[: 2 * SEARCH_PAIRS], guess, ROUGH_SIDE)
    warp = overlap.tiles().fit(SIMILARITY)
    return edges.unshifted(overlap.agreement(warp)), overlap.homography(warp)


def _overlap(pairs: Sequence[Pair], homography: np.ndarray, narrow_side: int) -> Overlap:
    visible, thermal = map(size_of, pairs[0])
    view_ratio = edges.magnification(homography, thermal) * max(thermal) / max(visible)
    return Overlap(pairs, homography, edges.fit_size(thermal, narrow_side * max(view_ratio, 1)))


def _supported_freedoms(tiles: Tiles) -> np.ndarray:
    """The simplest kind of warp, unless a richer one better predicts tiles that it has not seen."""
    folds = np.arange(len(tiles.centres)) % 3

    def held_out_match(freedoms: np.ndarray) -> float:
        fits = ((tiles[folds != fold].fit(freedoms), tiles[folds == fold]) for fold in range(3))
        return sum(np.sqrt(unseen.pull(warp, window=0.7)[0]).sum() for warp, unseen in fits)

    kinds = (SIMILARITY, AFFINE, PERSPECTIVE)
    merits = [held_out_match(kind) / RICHER_WARP_GAIN**rank for rank, kind in enumerate(kinds)]
    return kinds[np.argmax(merits)]
