"""Fitting a frame to the network: shrinking, padding and cutting into tiles."""

import math

import cv2
import numpy as np

SIDE_MULTIPLE = 32
PADDING = 114
TILE_OVERLAP = 0.2


def padded_side(side: int) -> int:
    return -(-side // SIDE_MULTIPLE) * SIDE_MULTIPLE


def shrunk_size(size: tuple[int, int], longest_side: int) -> tuple[int, int]:
    """No longer than `longest_side`, in its own aspect ratio, and never enlarged."""
    scale = min(1.0, longest_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def shrunk(image: np.ndarray, longest_side: int) -> np.ndarray:
    height, width = image.shape[:2]
    if (size := shrunk_size((width, height), longest_side)) == (width, height):
        return image
    # Bilinear sampling skips pixels past a factor of 2, and INTER_AREA is slow: so halve first.
    while width > 2 * size[0] and height > 2 * size[1]:
        width, height = -(-width // 2), -(-height // 2)
        image = cv2.resize(image, (width, height))
    return cv2.resize(image, size)


def padded(image: np.ndarray) -> np.ndarray:
    """Padded right and below, so that coordinates stay as they are."""
    below, right = (padded_side(side) - side for side in image.shape[:2])
    if not below and not right:
        return np.ascontiguousarray(image)
    return cv2.copyMakeBorder(image, 0, below, 0, right, cv2.BORDER_CONSTANT, value=(PADDING,) * 3)


def tiles(width: int, height: int, side: int) -> list[tuple[int, int, int, int]]:
    """Left, top, right and bottom of overlapping tiles, all of one size, that cover a frame."""
    return [
        (left, top, min(left + side, width), min(top + side, height))
        for top in tile_starts(height, side)
        for left in tile_starts(width, side)
    ]


def tile_starts(length: int, side: int) -> list[int]:
    if length <= side:
        return [0]
    gaps = math.ceil((length - side) / (side * (1 - TILE_OVERLAP)))
    return [round(index * (length - side) / gaps) for index in range(gaps + 1)]
