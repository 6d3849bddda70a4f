"""Sensor noise, cut from sheets that are drawn once: drawing it anew would cost most of a frame."""

import functools

import cv2
import numpy as np

SHEET_PX = 384
SHEET_SIGMA = 32
# Demosaicing and compression smear noise over neighbouring pixels and over the channels.
GRAIN_PX = (0.0, 0.0, 0.5, 0.9)
SHARED_BY_CHANNELS = (0.0, 0.0, 0.6, 1.0)


@functools.cache
def noise_sheet(grain_px: float, shared: float) -> np.ndarray:
    white = np.random.default_rng(0).standard_normal((SHEET_PX, SHEET_PX, 4), np.float32)
    sheet = (1 - shared) * white[..., :3] + shared * white[..., 3:]
    if grain_px:
        sheet = cv2.GaussianBlur(sheet, (0, 0), grain_px)
    sheet = (sheet * (SHEET_SIGMA / sheet.std())).round().clip(-127, 127)
    return np.tile(sheet.astype(np.int8), (2, 2, 1))


def with_noise(image: np.ndarray, sigma: float, random: np.random.Generator) -> np.ndarray:
    """Read noise and shot noise in a random mix, of about `sigma` grey levels."""
    height, width = image.shape[:2]
    grain, shared, x, y = random.integers((4, 4, SHEET_PX, SHEET_PX)).tolist()
    sheet = noise_sheet(GRAIN_PX[grain], SHARED_BY_CHANNELS[shared])
    noise = sheet[y : y + min(height, SHEET_PX), x : x + min(width, SHEET_PX)]
    if max(height, width) > SHEET_PX:
        below, right = height - noise.shape[0], width - noise.shape[1]
        noise = cv2.copyMakeBorder(noise, 0, below, 0, right, cv2.BORDER_WRAP)
    shot = random.random()
    gain = np.sqrt(1 - shot + shot * np.arange(256) / (image[::8, ::8].mean() + 1))
    eighths = (8 * sigma * gain).clip(0, 127).round().astype(np.int8)
    noise = cv2.multiply(noise, cv2.LUT(image, eighths), scale=1 / (8 * SHEET_SIGMA))
    # Flipping the top bit centres the levels on 0, where one signed sum saturates at both ends.
    return cv2.add((image ^ 128).view(np.int8), noise).view(np.uint8) ^ 128
