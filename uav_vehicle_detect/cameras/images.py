"""Any camera image to the 8-bit BGR that the networks see."""

import cv2
import numpy as np

from uav_vehicle_detect.errors import InputError

MAX_PIXELS = 200_000_000
# The share at each end that a deep image's stretch gives up, so that glints do not darken it.
CLIPPED_PERCENT = 0.1
RANGE_SAMPLES = 50_000
# Ordinary frames span more grey levels than this. Fog and darkness are stretched back towards it.
USUAL_SPAN = 170
USUAL_MIDDLE = 115
LARGEST_GAIN = 5.0
CONTRAST_SAMPLES = (48, 32)


def to_bgr8(image: np.ndarray) -> np.ndarray:
    """Grey, BGR or BGRA. A 16-bit or float image is stretched by the scene's own range."""
    if not isinstance(image, np.ndarray):
        raise InputError(f"an image must be a NumPy array, not {type(image).__name__}")
    channels = 1 if image.ndim == 2 else image.shape[2] if image.ndim == 3 else 0
    if channels not in (1, 3, 4) or image.size == 0:
        raise InputError(
            f"an image must be (height, width) or (height, width, 1, 3 or 4), not {image.shape}"
        )
    if image.dtype.kind not in "uif":
        raise InputError(f"an image must hold integers or floats, not {image.dtype}")
    if image.shape[0] * image.shape[1] > MAX_PIXELS:
        raise InputError(f"an image of {image.shape[:2]} is past the limit of {MAX_PIXELS} pixels")
    if image.dtype != np.uint8:
        image = stretched(image[..., :3] if channels == 4 else image)
    elif channels == 4:
        return cv2.cvtColor(image, cv2.COLOR_BGRA2BGR)
    return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if channels == 1 else image


def contrast_restored(image: np.ndarray) -> np.ndarray:
    """An 8-bit image in fog or darkness, stretched. Any other comes back as it is."""
    sample = cv2.resize(image, CONTRAST_SAMPLES, interpolation=cv2.INTER_NEAREST)
    darker = np.bincount(sample.ravel(), minlength=256).cumsum()
    low, high = np.searchsorted(darker, (0.005 * sample.size, 0.995 * sample.size)).tolist()
    if high - low >= USUAL_SPAN:
        return image
    gain = min(LARGEST_GAIN, USUAL_SPAN / max(1, high - low))
    middle = (low + high) / 2
    lift = USUAL_MIDDLE + (middle - USUAL_MIDDLE) / gain - middle * gain
    return cv2.addWeighted(image, gain, image, 0, lift)


def stretched(image: np.ndarray) -> np.ndarray:
    step = max(1, int((image.size / RANGE_SAMPLES) ** 0.5))
    sample = image[::step, ::step]
    sample = sample[np.isfinite(sample)].astype(np.float64)
    if sample.size == 0:
        raise InputError("the image holds only NaN or infinite pixels")
    low, high = np.percentile(sample, (CLIPPED_PERCENT, 100 - CLIPPED_PERCENT)).tolist()
    levels = (image.astype(np.float32) - low) * (255 / (high - low) if high > low else 0.0)
    # Unlike clip, fmax turns NaN into black.
    return np.fmin(np.fmax(levels + 0.5, 0), 255).astype(np.uint8)
