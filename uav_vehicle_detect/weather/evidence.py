"""What the tagger sees of a frame: statistics of a thumbnail and of some sharp patches.

Both have a fixed size, so the cost hardly depends on the frame's.
"""

import cv2
import numpy as np

THUMBNAIL = (48, 32)
BANDS = 4
PATCH_PX = 32
PATCH_GRID = (4, 5)
# Patches of a frame over twice this long skip pixels, to show detail on the scale of training.
SHARP_SIDE_PX = 1300
QUANTILES = np.array([0.005, 0.05, 0.25, 0.5, 0.75, 0.95, 0.995])
THUMBNAIL_RANKS = (QUANTILES * THUMBNAIL[0] * THUMBNAIL[1]).astype(int)
PATCHES = PATCH_GRID[0] * PATCH_GRID[1]
PATCH_RANKS = (np.array([0.1, 0.3, 0.5, 0.7, 0.9]) * PATCHES).astype(int)
LOG_LEVEL = np.log1p(np.arange(256, dtype=np.float32))
NEIGHBOURS = np.ones((3, 3), np.uint8)
DIRECTIONS = 12
LINE_PX = 10
# For each direction, two (down, across) steps whose sums lie on a line of LINE_PX.
LINE_STEPS = [
    [(round(px * np.sin(angle)), round(px * np.cos(angle))) for px in (3, 6)]
    for angle in np.arange(DIRECTIONS) * np.pi / DIRECTIONS
]


def evidence(image: np.ndarray) -> np.ndarray:
    """For an 8-bit BGR image of at least PATCH_PX a side."""
    return np.concatenate((*light(image), *texture(patches(image))), axis=None, dtype=np.float32)


def light(image: np.ndarray) -> tuple[np.ndarray, ...]:
    """Quantiles of brightness, colour, coarse contrast and the dark channel, which fog lifts."""
    thumbnail = cv2.resize(image, THUMBNAIL, interpolation=cv2.INTER_NEAREST)
    blue, green, red = cv2.split(thumbnail)
    grey = cv2.cvtColor(thumbnail, cv2.COLOR_BGR2GRAY)
    least, most = np.minimum(np.minimum(blue, green), red), np.maximum(np.maximum(blue, green), red)
    maps = (
        grey,
        cv2.erode(least, NEIGHBOURS),
        most - least,
        cv2.absdiff(grey, cv2.blur(grey, (3, 3))),
        cv2.addWeighted(red, 0.5, blue, -0.5, 128),
        cv2.addWeighted(green, 0.5, grey, -0.5, 128),
    )
    levels = np.array(maps).reshape(len(maps), -1)
    ranked = np.sort(levels, kind="stable")[:, THUMBNAIL_RANKS]
    # Fog thickens toward the top of a tilted view, where a clear sky would be blue or bright.
    bands = levels[:4].reshape(4, BANDS, -1).sum(2, dtype=np.float32) * (BANDS / grey.size)
    tones = ranked[:2] / 64, LOG_LEVEL[ranked[:4]], np.arcsinh(ranked[4:] / 2 - 64)
    return *tones, bands[:2] / 64, np.log1p(bands[2:])


def patches(image: np.ndarray) -> np.ndarray:
    """(PATCH_PX, PATCH_PX, PATCHES) green levels. As channels, all are filtered in one call."""
    step = max(1, min(max(image.shape) // SHARP_SIDE_PX, min(image.shape[:2]) // PATCH_PX))
    green = image[::step, ::step, 1]
    gaps = [(side - PATCH_PX) // count for side, count in zip(green.shape, PATCH_GRID, strict=True)]
    down, across = green.strides
    grid = np.lib.stride_tricks.as_strided(
        green[gaps[0] // 2 :, gaps[1] // 2 :],
        (PATCH_PX, PATCH_PX, *PATCH_GRID),
        (down, across, gaps[0] * down, gaps[1] * across),
    )
    return grid.copy().reshape(PATCH_PX, PATCH_PX, PATCHES)


def texture(sharp: np.ndarray) -> tuple[np.ndarray, ...]:
    """Quantiles over the patches. Rain and snow mark all of them, and only with bright marks."""
    smooth = cv2.GaussianBlur(sharp, (3, 3), 0)
    both = np.concatenate((smooth, cv2.bitwise_not(smooth)))
    marks = cv2.morphologyEx(both, cv2.MORPH_TOPHAT, np.ones((7, 7), np.uint8))
    lines = LOG_LEVEL[strongest_lines(marks)]  # (DIRECTIONS, bright and dark, PATCHES)
    usual = lines.sum(0) / DIRECTIONS
    excess = lines - usual
    by_direction = excess.sum(2) / PATCHES
    wind = int((by_direction[:, 0] - by_direction[:, 1] / 2).argmax())
    along, beside = excess[wind], excess[wind - DIRECTIONS // 2]
    maps = np.concatenate((marks, cv2.absdiff(sharp, smooth))).reshape(3, PATCH_PX, -1, PATCHES)
    peaks = LOG_LEVEL[maps.max(1).max(1)]
    means = np.log1p(maps.sum(1, dtype=np.uint16).sum(1, dtype=np.float32) / 256)
    bright = np.array((lines[wind, 0], usual[0], peaks[0], means[0]))
    dark = np.array((lines[wind, 1], usual[1], peaks[1], means[1]))
    fine = (peaks[2], means[2], means[2] - means[0], peaks[0] - means[0], peaks[0] - usual[0])
    rows = np.concatenate((bright, bright - dark, along, beside, fine))
    return np.sort(rows)[:, PATCH_RANKS], np.sort(by_direction.T)[:, (0, -3, -2, -1)]


def strongest_lines(marks: np.ndarray) -> np.ndarray:
    """In each direction and patch, the highest level that four points on a line all reach."""
    row = PATCH_PX * PATCHES
    flat = marks.ravel()
    lines = np.empty((DIRECTIONS, 2 * PATCH_PX * row), np.uint8)
    size = (2 * PATCH_PX - LINE_PX) * row
    for line, steps in zip(lines, LINE_STEPS, strict=True):
        # In the flat array a step is one offset. A few lines wrap round an edge, and lose by it.
        near, far = (down * row + across * PATCHES for down, across in steps)
        pairs = np.minimum(flat[: size + far], flat[near : size + far + near])
        np.minimum(pairs[:size], pairs[far:], out=line[:size])
    inside = lines.reshape(DIRECTIONS, 2, PATCH_PX, row)[:, :, : PATCH_PX - LINE_PX].max(2)
    return (
        inside.reshape(-1, PATCH_PX, PATCHES).swapaxes(0, 1).copy().max(0).reshape(-1, 2, PATCHES)
    )
