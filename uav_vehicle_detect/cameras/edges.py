"""What a visible and a thermal picture have in common: where edges lie, and how they run.

Brightness is no guide, since a white roof may be warm or cold. An edge field holds each pixel's
gradient as a complex number with its angle doubled, so that dark-to-light equals light-to-dark.
"""

from collections.abc import Iterable

import cv2
import numpy as np

from uav_vehicle_detect.cameras.rig import Size, resizing, size_of

NOISE_LEVELS = 2.0  # Gradients under this many grey levels a pixel fade out.
SURROUNDINGS = (9, 9)


def grey_of(image: np.ndarray) -> np.ndarray:
    return image if image.ndim == 2 else cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)


def fit_size(size: Size, longer_side: float) -> Size:
    width, height = (max(2, round(side * longer_side / max(size))) for side in size)
    return width, height


def shrink(grey: np.ndarray, size: Size) -> np.ndarray:
    # As smooth as INTER_AREA, which is slow for all but exact halves.
    while grey.shape[1] >= 2 * size[0] and grey.shape[0] >= 2 * size[1]:
        grey = cv2.resize(grey, (grey.shape[1] // 2, grey.shape[0] // 2))
    return cv2.resize(grey.astype(np.float32), size)


def transform(homography: np.ndarray, points: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(np.array(points, float)[None], homography)[0]


def magnification(homography: np.ndarray, size: Size) -> float:
    """How many pixels one becomes, at the centre of a frame of this size."""
    centre, *others = transform(homography, np.divide(size, 2) + np.eye(3, 2, -1))
    return float(np.sqrt(abs(np.linalg.det(others - centre))))


def resample(grey: np.ndarray, to_grey: np.ndarray, size: Size) -> tuple[np.ndarray, np.ndarray]:
    """`grey` seen through a homography without aliasing, and where it covers that view."""
    old = size_of(grey)
    small = shrink(grey, fit_size(old, max(old) / max(1, magnification(to_grey, size))))
    to_small, flags = resizing(old, size_of(small)) @ to_grey, cv2.WARP_INVERSE_MAP
    view = cv2.warpPerspective(
        small, to_small, size, flags=flags | cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
    )
    return view, cv2.warpPerspective(np.ones(small.shape, np.uint8), to_small, size, flags=flags)


def gradients(grey: np.ndarray) -> list[np.ndarray]:
    return [cv2.Sobel(grey, cv2.CV_32F, dx, 1 - dx, scale=1 / 8) for dx in (1, 0)]


def edge_field(grey: np.ndarray, covered: np.ndarray | int = 1) -> np.ndarray:
    """(H, W, 2), real and imaginary. Faint edges in the dark count nearly as much as lit ones."""
    x, y = gradients(grey)
    energy = x * x + y * y
    weight = covered / (energy + cv2.blur(energy, SURROUNDINGS) + NOISE_LEVELS**2)
    field = cv2.merge([(x * x - y * y) * weight, 2 * x * y * weight])
    # A direction that a whole region shares would match at any shift.
    return field - cv2.blur(field, SURROUNDINGS)


def spectrum(field: np.ndarray, canvas: Size) -> np.ndarray:
    """Of the field in the top-left corner of a canvas that is at least as large, and quick."""
    padded = np.zeros((*map(cv2.getOptimalDFTSize, canvas[::-1]), 2), np.float32)
    padded[: field.shape[0], : field.shape[1]] = field
    return cv2.dft(padded)


def agreement(spectra: Iterable[tuple[np.ndarray, np.ndarray]]) -> np.ndarray:
    """For each shift of the second fields, how well they match the first, in standard deviations.

    Chance alone reaches 4 or 5 somewhere. The shift (x, y) is at [y, x], and wraps around.
    """
    products = [cv2.mulSpectrums(fixed, moving, 0, conjB=True) for fixed, moving in spectra]
    surface = cv2.extractChannel(cv2.idft(sum(products[1:], products[0])), 0)
    return surface / (cv2.meanStdDev(surface)[1].item() + 1e-6)


def peak(surface: np.ndarray, around: np.ndarray | float = 0) -> tuple[float, np.ndarray]:
    """The best agreement and its shift, unwrapped to lie nearest to `around`."""
    _, best, _, where = cv2.minMaxLoc(surface)
    size = np.array(size_of(surface))
    return best, where - np.round(np.subtract(where, around) / size) * size


def unshifted(surface: np.ndarray, reach: int = 1) -> float:
    """The best agreement within `reach` of no shift."""
    near = np.arange(-reach, reach + 1)
    return float(surface[np.ix_(near, near)].max())


def translation(shift: np.ndarray) -> np.ndarray:
    return np.array([[1, 0, shift[0]], [0, 1, shift[1]], [0, 0, 1]], float)


def rms(offsets: np.ndarray, weights: np.ndarray | None = None) -> float:
    return float(np.sqrt(np.average((offsets**2).sum(1), weights=weights)))
