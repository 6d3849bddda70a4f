"""The DANet paper's Eq. 1-2: I = J t + A (1 - t) + R + N, with t = exp(-beta d).

Severity scales beta, the particles and glare in R, and the noise N. Sizes are in pixels, so a
degraded crop looks like a piece of a degraded frame.
"""

import math

import cv2
import numpy as np

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.weather.conditions import CONDITIONS
from uav_vehicle_detect.weather.looks import LOOKS, Lamps, Look, Particles, Span
from uav_vehicle_detect.weather.noise import with_noise

# Light and depth vary slowly, so they are worked out for cells of this size.
CELL_PX = 8
GAIN_ONE = 128
BGR_LUMA = np.array([0.114, 0.587, 0.299])
MID_GREY = 110


def degrade(
    image: np.ndarray, condition: str, severity: float, random: np.random.Generator
) -> np.ndarray:
    """A copy of an 8-bit BGR image under `condition`, from severity 0 (unchanged) to 1."""
    look = look_of(condition, severity)
    if image.dtype != np.uint8 or image.shape[2:] != (3,) or image.size == 0:
        raise InputError(f"weather needs an 8-bit BGR image, not {image.dtype} {image.shape}")
    if severity == 0:
        return image.copy()
    image = graded(image, look, severity, random)
    image = blurred(image, severity * random.uniform(*look.blur_px))
    image = through_air(image, look, severity, random)
    for particles in look.particles:
        image = behind_particles(image, particles, severity, random)
    sigma = severity * random.uniform(*look.noise)
    return with_noise(image, sigma, random) if sigma > 0.5 else image


def degrade_thermal(
    frame: np.ndarray, condition: str, severity: float, random: np.random.Generator
) -> np.ndarray:
    """A copy of a single-channel frame, in its own type and units. Light does not matter to it."""
    look = look_of(condition, severity)
    if frame.ndim < 2 or frame.shape[2:] not in ((), (1,)) or frame.dtype.kind not in "uif":
        raise InputError(f"a thermal frame has one channel, not {frame.dtype} {frame.shape}")
    finite = np.isfinite(frame)
    known = frame[::4, ::4][finite[::4, ::4]]
    if severity == 0 or look.thermal_transmission == 1 or known.size == 0:
        return frame.copy()
    height, width = frame.shape[:2]
    air, spread = known.mean(dtype=np.float64), known.std(dtype=np.float64)
    scene = np.where(finite, frame - air, 0).reshape(height, width).astype(np.float32)
    transmission = look.thermal_transmission ** (severity * depths(height, width, random))
    scene = blurred(scene, severity * random.uniform(0, 1.5) * (1 - look.thermal_transmission))
    scene *= cv2.resize(transmission, (width, height))
    sigma = severity * look.thermal_noise * spread
    # A microbolometer's columns, and less so its rows, each have an offset of their own.
    for shape, most in (((height, width), 1.4), ((1, width), 1.0), ((height, 1), 0.4)):
        scene += sigma * most * random.uniform(0.3, 1) * random.standard_normal(shape, np.float32)
    result = np.where(finite, scene.reshape(frame.shape).astype(np.float64) + air, frame)
    if frame.dtype.kind != "f":
        result = result.round().clip(np.iinfo(frame.dtype).min, np.iinfo(frame.dtype).max)
    return result.astype(frame.dtype)


def look_of(condition: str, severity: float) -> Look:
    if condition not in LOOKS:
        raise InputError(f"the weather must be one of {', '.join(CONDITIONS)}, not {condition!r}")
    if not 0 <= severity <= 1:
        raise InputError(f"the weather's severity must be from 0 to 1, not {severity}")
    return LOOKS[condition]


def log_uniform(span: Span, random: np.random.Generator) -> float:
    return span[0] * (span[1] / span[0]) ** random.random()


def tint(warmth: float) -> np.ndarray:
    return np.array([1 - warmth, 1, 1 + warmth])


def blurred(image: np.ndarray, sigma_px: float) -> np.ndarray:
    side = 2 * math.ceil(1.4 * sigma_px) + 1
    return cv2.GaussianBlur(image, (side, side), sigma_px) if sigma_px > 0.35 else image


def graded(
    image: np.ndarray, look: Look, severity: float, random: np.random.Generator
) -> np.ndarray:
    """J: the scene in this condition's light."""
    exposure, contrast, saturation = (
        log_uniform(span, random) ** severity
        for span in (look.exposure, look.contrast, look.saturation)
    )
    gains = exposure * tint(severity * random.uniform(*look.warmth))
    mixing = contrast * (saturation * np.eye(3) + (1 - saturation) * BGR_LUMA)
    matrix = np.column_stack((mixing, np.full(3, MID_GREY * (1 - contrast))))
    return cv2.transform(image, gains[:, None] * matrix)


def depths(height: int, width: int, random: np.random.Generator) -> np.ndarray:
    """d for each cell, about 1: level, or with banks of thicker air."""
    bank_px = log_uniform((70, 600), random)
    banks = random.uniform(-1, 1, (int(height / bank_px) + 2, int(width / bank_px) + 2))
    cells = (math.ceil(width / CELL_PX), math.ceil(height / CELL_PX))
    relief = cv2.resize(banks.astype(np.float32), cells, interpolation=cv2.INTER_CUBIC)
    return 1 + random.uniform(0, 0.35) * relief


def through_air(
    image: np.ndarray, look: Look, severity: float, random: np.random.Generator
) -> np.ndarray:
    """J t + A (1 - t), and the lamps' glare."""
    height, width = image.shape[:2]
    beta = -severity * math.log(log_uniform(look.transmission, random))
    if beta == 0 and look.lamps is None:
        return image
    gain = np.exp(-beta * depths(height, width, random))[..., None].repeat(3, axis=2)
    airlight = random.uniform(*look.airlight) * tint(random.uniform(*look.air_warmth))
    added = (1 - gain) * airlight.astype(np.float32)
    if look.lamps:
        glare = severity * lamp_glare(gain.shape[:2], look.lamps, random)
        gain, added = gain * (1 + glare / 100), added + glare
    gain, added = (
        cv2.resize(cv2.convertScaleAbs(cells), (width, height))
        for cells in (gain * GAIN_ONE, added)
    )
    return cv2.add(cv2.multiply(image, gain, scale=1 / GAIN_ONE), added)


def lamp_glare(cells: tuple[int, ...], lamps: Lamps, random: np.random.Generator) -> np.ndarray:
    """(rows, columns, 3) grey levels: a core and a faint, wide halo for each lamp."""
    count = random.poisson(math.prod(cells) * (CELL_PX / lamps.spacing_px) ** 2)
    radii = random.uniform(*lamps.radius_px, count) / CELL_PX
    colours = np.array(lamps.colours)[random.integers(len(lamps.colours), size=count)]
    peaks = colours * random.uniform(*lamps.glare, (count, 1))
    down, across = (
        ((np.arange(side)[:, None] - random.uniform(0, side, count)) / radii) ** 2 for side in cells
    )
    down, across = (np.exp(-np.hstack((squares, squares / 7))) for squares in (down, across))
    peaks = np.vstack((0.85 * peaks, 0.15 * peaks))
    return (across @ (down[:, :, None] * peaks)).astype(np.float32)


def behind_particles(
    image: np.ndarray, particles: Particles, severity: float, random: np.random.Generator
) -> np.ndarray:
    """R: drops or flakes, smeared along the wind, in a near layer and a fainter far one."""
    height, width = image.shape[:2]
    length, thickness, cover = (
        log_uniform(span, random)
        for span in (particles.length_px, particles.width_px, particles.cover)
    )
    count = random.poisson(severity * cover * height * width / ((length + thickness) * thickness))
    # Seen from above they may run any way; a tilted camera sees them fall.
    wind = random.normal(0, 0.3) if random.random() < 0.7 else random.uniform(0, math.pi)
    angles = wind + random.normal(0, random.uniform(0, 0.1), count)
    reach = length / 2 * (1 + random.uniform(0, 0.6) * random.uniform(-1, 1, (count, 1)))
    reach = reach * np.column_stack((np.sin(angles), np.cos(angles)))
    centres = random.random((count, 2)) * (width, height)
    lines = np.stack((centres - reach, centres + reach), axis=1).round().astype(np.int32)
    clear: np.ndarray = np.full((height, width), 255, np.uint8)
    opacity = random.uniform(0.35, 1) * min(1, thickness)
    for layer, strength in zip(np.array_split(lines, 2), (random.uniform(0.4, 1), 1), strict=True):
        level = 255 * (1 - opacity * strength)
        cv2.polylines(clear, list(layer), False, level, max(1, int(thickness * strength)))
    clear = cv2.cvtColor(blurred(clear, log_uniform((0.25, 1.8), random)), cv2.COLOR_GRAY2BGR)
    grey = random.uniform(170, 255)
    return cv2.addWeighted(cv2.multiply(image, clear, scale=1 / 255), 1, clear, -grey / 255, grey)
