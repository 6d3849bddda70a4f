"""Thermal frames of any depth to the 8-bit, white-hot picture that the networks see.

The stretch is one straight line over the scene's range. Where a few pixels lie far from the bulk,
as warm vehicles on cool ground do, their end of the line is flattened instead of clipped.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from uav_vehicle_detect.cameras.images import MAX_PIXELS
from uav_vehicle_detect.errors import InputError

LEAST_SPAN_DEGREES = 2.0
LEAST_SPAN_COUNTS = 200.0  # Radiometric cameras count hundredths of a kelvin.
LEAST_SPAN_8_BIT = 64.0  # The camera's own gain has removed the unit, so ours stops at 4.
RANGE_SAMPLES = 9_000
# Further than this many core spans from the median lies a fire, the sun or a fault.
OUTLIER_SPANS = 16
SMOOTHING_S = 0.7
# A core that moves by this share of its span in one frame is a change of gain or offset.
JUMP_SHARE = 0.25
GREY_CHROMA = 20 / 255
OVERLAY_SHARE = 0.15


class _Range(NamedTuple):
    """Quantiles of a frame, in its own unit."""

    bottom: float
    bulk_low: float
    core_low: float
    core_high: float
    bulk_high: float
    top: float


_QUANTILES = _Range(0.0002, 0.02, 0.1, 0.9, 0.98, 0.9999)


def stretch_thermal(frame: np.ndarray, *, black_hot: bool = False) -> np.ndarray:
    """One independent frame as white-hot uint8 (H, W). Floats are taken as degrees."""
    return ThermalScaler(black_hot)(frame, 0.0)


class ThermalScaler:
    """`stretch_thermal` for a stream: the range drifts with the scene, and does not flicker."""

    def __init__(self, black_hot: bool = False) -> None:
        self.black_hot = black_hot
        self.reset()

    def reset(self) -> None:
        self._format: tuple[object, ...] = ()
        self._range = _Range(*[0.0] * 6)
        self._time_s = math.inf

    def __call__(self, frame: np.ndarray, time_s: float) -> np.ndarray:
        grey = _grey(frame)
        least_span = _least_span(grey.dtype)
        scene = _measure(grey, least_span)
        elapsed_s = time_s - self._time_s
        # Stamps that stand still would freeze the range, so they count as a restart too.
        continues = elapsed_s > 0 and self._format == (grey.shape, grey.dtype)
        if continues and not _has_jumped(self._range, scene, least_span):
            memory = math.exp(-elapsed_s / SMOOTHING_S)
            scene = _Range(*(scene + memory * np.subtract(self._range, scene)))
        self._format, self._range, self._time_s = (grey.shape, grey.dtype), scene, time_s
        if grey.dtype == np.uint8:
            picture = cv2.LUT(grey, _levels(np.arange(256)[None], scene, least_span))
        else:
            picture = _levels(grey, scene, least_span)
        return cv2.bitwise_not(picture) if self.black_hot else picture


def _grey(frame: np.ndarray) -> np.ndarray:
    if not isinstance(frame, np.ndarray) or frame.dtype.kind not in "uif":
        kind = frame.dtype if isinstance(frame, np.ndarray) else type(frame).__name__
        raise InputError(f"a thermal frame must be a NumPy array of numbers, not {kind}")
    if frame.ndim < 2 or frame.shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(f"a thermal frame needs rows of 1, 3 or 4 channels, not {frame.shape}")
    if not 0 < frame.shape[0] * frame.shape[1] <= MAX_PIXELS:
        raise InputError(f"a thermal frame needs 1 to {MAX_PIXELS} pixels, not {frame.shape[:2]}")
    if frame.shape[2:] in ((), (1,)):
        return frame.reshape(frame.shape[:2])
    step = 2 * _sample_step(frame)
    colours = np.nan_to_num(frame[::step, ::step].T[:3].astype(np.float32, "C"), posinf=0, neginf=0)
    white = 255 if frame.dtype == np.uint8 else np.ptp(colours)
    if np.mean(np.ptp(colours, axis=0) > GREY_CHROMA * white) > OVERLAY_SHARE:
        raise InputError(
            "the thermal frame is in colour: a false-colour palette (such as ironbow or rainbow), "
            "or the visible camera's picture. Set the thermal camera to white-hot or to raw counts"
        )
    return cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY) if frame.dtype == np.uint8 else frame[..., 1]


def _least_span(dtype: np.dtype) -> float:
    if dtype.kind == "f":
        return LEAST_SPAN_DEGREES
    return LEAST_SPAN_8_BIT if dtype.itemsize == 1 else LEAST_SPAN_COUNTS


def _sample_step(frame: np.ndarray) -> int:
    return max(1, int(math.sqrt(frame.shape[0] * frame.shape[1] / RANGE_SAMPLES)))


def _measure(grey: np.ndarray, least_span: float) -> _Range:
    step, gap = _sample_step(grey), min(1, min(grey.shape) // 3)
    rows, columns = np.subtract(grey.shape, 2 * gap)
    a, b, c = (
        grey[i : rows + i : step, i : columns + i : step].astype(np.float32)
        for i in (0, gap, 2 * gap)
    )
    # The median of three diagonal neighbours drops dead pixels, rows and columns.
    sample = np.fmax(np.fmin(a, b), np.fmin(np.fmax(a, b), c))
    sample = np.sort(sample[np.isfinite(sample)])
    if sample.size == 0:
        raise InputError("the thermal frame holds only NaN or infinite pixels")
    rough, median = _quantiles(sample), float(sample[sample.size // 2])
    reach = OUTLIER_SPANS * max(rough.core_high - rough.core_low, least_span)
    return _quantiles(sample[(sample >= median - reach) & (sample <= median + reach)])


def _quantiles(ordered: np.ndarray) -> _Range:
    return _Range(*(float(ordered[round(share * (ordered.size - 1))]) for share in _QUANTILES))


def _has_jumped(old: _Range, new: _Range, least_span: float) -> bool:
    span = min(old.core_high - old.core_low, new.core_high - new.core_low)
    moved = max(abs(new.core_low - old.core_low), abs(new.core_high - old.core_high))
    return moved > JUMP_SHARE * max(span, least_span / 2)


def _levels(values: np.ndarray, scene: _Range, least_span: float) -> np.ndarray:
    padding = max(0.0, least_span - (scene.top - scene.bottom)) / 2
    knots = np.array([scene.bottom - padding, scene.bulk_low, scene.bulk_high, scene.top + padding])
    widths = np.diff(knots)
    # Neither tail gets more grey levels than the bulk.
    shares = np.minimum(widths, max(widths[1], least_span))
    if np.array_equal(shares, widths):
        knots, shares = knots[[0, -1]], np.ones(1)
    values = values.astype(np.float32)
    if not cv2.checkRange(values, minVal=-1e6, maxVal=1e6)[0]:  # OpenCV would wrap these to 0.
        values = np.nan_to_num(values, nan=scene.core_low).clip(knots[0], knots[-1])
    picture: np.ndarray = np.zeros(values.shape, np.uint8)
    for low, high, share in zip(knots, knots[1:], shares / shares.sum(), strict=False):
        gain = 255 / max(high - low, least_span / 255)
        ramp = cv2.addWeighted(values, gain, values, 0, -low * gain, dtype=cv2.CV_8U)
        picture = cv2.addWeighted(picture, 1, ramp, share, 0)
    return picture
