"""Buildings: a roof and four walls, each a picture on a rectangle in space."""

from dataclasses import dataclass

import cv2
import numpy as np

from uav_vehicle_detect.simulation.canvas import Box, Canvas, pick
from uav_vehicle_detect.simulation.daylight import Daylight
from uav_vehicle_detect.simulation.materials import Material

_TILES = [(80, 96, 146), (72, 80, 108), (88, 84, 84), (100, 122, 160), (118, 116, 116)]
_SHEETS = [(160, 122, 84), (188, 186, 180), (150, 146, 140), (78, 82, 146), (116, 124, 106)]
_FLATS = [(150, 154, 156), (98, 100, 104), (184, 190, 192), (124, 138, 150), (112, 124, 116)]
_WALLS = [(196, 204, 208), (150, 180, 200), (92, 108, 156), (168, 168, 166)]
_UNITS = [(214, 214, 210), (170, 168, 164), (92, 62, 44), (150, 124, 100), (104, 106, 110)]


@dataclass(frozen=True, eq=False)
class Face:
    picture: np.ndarray  # BGRA, already lit
    corners: np.ndarray  # (4, 3), anticlockwise from outside, from the picture's first pixel
    materials: np.ndarray


@dataclass(frozen=True)
class Building:
    box: Box
    height_m: float
    faces: list[Face]


def build(
    rng: np.random.Generator, box: Box, height_m: float, daylight: Daylight, pixels_per_m: float
) -> Building:
    roof = Canvas(box, pixels_per_m, (0, 0, 0, 255))
    if min(box.size) < 11 or rng.random() < 0.35:
        _pitched_roof(roof, rng, daylight)
    else:
        _flat_roof(roof, rng, daylight)
    roof.mottle(rng, {5: 0.05, 1.2: 0.035, 0.2: 0.035})
    roof.image[..., :3] *= daylight.sunlit
    colour, faces = pick(rng, _WALLS), []
    for start, end in zip(box.corners, np.roll(box.corners, -1, axis=0), strict=True):
        length = float(np.linalg.norm(end - start))
        wall = Canvas(Box(0, 0, length, height_m), pixels_per_m / 2, (*colour, 255))
        windows = (wall.x % 2.6 > 1.2) & (abs(wall.y[:, None] % 3 - 1.7) < 0.7)
        wall.image[windows, :3] = (70, 60, 52)
        wall.materials[:] = np.where(windows, Material.WINDOW, Material.WALL)
        outward = np.array([end[1] - start[1], start[0] - end[0]]) / length
        sun = float(np.clip(-outward @ daylight.shadow, 0, 1))
        wall.image[..., :3] *= 0.85 * daylight.shaded * (1 - sun) + daylight.sunlit * sun
        corners = np.column_stack([[start, end, end, start], [0, 0, height_m, height_m]])
        faces.append(Face(wall.to_bytes(), corners, wall.materials))
    corners = np.column_stack([box.corners, [height_m] * 4])
    faces.append(Face(roof.to_bytes(), corners, roof.materials))
    return Building(box, height_m, faces)


def paint_units(canvas: Canvas, rng: np.random.Generator, area: Box, daylight: Daylight) -> None:
    """Coolers, skylights, tanks and sheds: as large as vehicles, and not vehicles."""
    cells = np.maximum(area.size // 4.8, 1).astype(int)
    pitch, share = area.size / cells, rng.uniform(0.25, 0.7)
    for cell in np.argwhere(rng.random(cells) < share):
        size = rng.permutation([rng.uniform(1, 4.6), rng.uniform(0.9, 2.2)])
        room = Box.around(area[:2] + (cell + 0.5) * pitch, *(pitch - size))
        _paint_unit(canvas, rng, Box.around(room.random_point(rng), *size), daylight)


def _paint_unit(canvas: Canvas, rng: np.random.Generator, unit: Box, daylight: Daylight) -> None:
    size = unit.size
    colour = np.array(pick(rng, _UNITS))
    for up in (0.4, 0.8, 1.2):
        shadow = Box.around(unit.centre + up * daylight.shadow, *size)
        canvas.rectangle(shadow, (22, 14, 8), (1 - daylight.shaded[1] / daylight.sunlit[1]) * 0.55)
    canvas.rectangle(unit, colour * 0.8, material=Material.MACHINE)
    canvas.rectangle(unit.grown(-0.12), colour)
    if rng.random() < 0.6:
        fans = int(max(size) / min(size))
        for step in np.arange(fans) - (fans - 1) / 2:
            centre = unit.centre + step * size / fans * (size == max(size))
            fan = Box.around(centre, 0.6 * min(size), 0.6 * min(size))
            canvas.oval(fan, colour * 0.5, material=Material.VENT)


def _pitched_roof(roof: Canvas, rng: np.random.Generator, daylight: Daylight) -> None:
    box = roof.box
    x, y = np.meshgrid(roof.x - roof.x[0], roof.y - roof.y[0])
    along, across = (x, y) if box.size[0] > box.size[1] else (y, x)
    tiled = min(box.size) < 14 and rng.random() < 0.85
    rise = np.minimum(across, across.max() - across)
    if tiled and rng.random() < 0.6:
        rise = np.minimum(rise, np.minimum(along, along.max() - along))
    ribs = np.sin(rise * 12) if tiled else np.sin(along * rng.uniform(5, 9))
    ridges = np.minimum(abs(cv2.Laplacian(rise, cv2.CV_32F)) * roof.pixels_per_m, 1)
    relief = daylight.relief(rise * (0.7 if tiled else 0.3), roof.pixels_per_m)
    colour = np.array(pick(rng, _TILES if tiled else _SHEETS)) * rng.uniform(0.85, 1.1)
    roof.image[..., :3] = colour * relief * (1 + 0.06 * ribs + 0.2 * ridges)[..., None]
    roof.materials[:] = Material.ROOF if tiled else Material.METAL
    roof.materials[(ridges > 0.5) | (ribs > 0.8)] = Material.SEAM
    for _ in range(rng.integers(5)):
        skylight = Box.around(box.grown(-1.6).random_point(rng), *rng.permutation([0.8, 1.4]))
        roof.rectangle(skylight, pick(rng, _UNITS), 0.85, Material.GLASS)


def _flat_roof(roof: Canvas, rng: np.random.Generator, daylight: Daylight) -> None:
    colour, deck = np.array(pick(rng, _FLATS)), roof.box.grown(-0.4)
    roof.rectangle(roof.box, colour * 0.5 + 100, material=Material.WALL)
    roof.rectangle(deck, colour * daylight.shaded / daylight.sunlit, material=Material.ROOF)
    sunny = np.clip(deck.corners + 0.7 * daylight.shadow, deck[:2], deck[2:])
    roof.rectangle(Box(*sunny[0], *sunny[2]), colour)
    for seam in np.arange(deck.x0, deck.x1, rng.uniform(1.5, 4)):
        roof.rectangle(Box(seam, deck.y0, seam + 0.12, deck.y1), (0, 0, 0), 0.12, Material.SEAM)
    roof.mottle(rng, {3: 0.05, 0.7: 0.03})
    if rng.random() < 0.35:
        array = Box.around(deck.centre, *deck.size * rng.uniform(0.4, 0.8, 2))
        for y in np.arange(array.y0, array.y1 - 1.6, 2.3):
            roof.rectangle(
                Box(array.x0, y, array.x1, y + 1.6), (92, 58, 40), material=Material.GLASS
            )
            for x in np.arange(array.x0, array.x1, 1.0):
                roof.rectangle(Box(x, y, x + 0.08, y + 1.6), (180, 170, 160), 0.7, Material.METAL)
    else:
        paint_units(roof, rng, deck.grown(-0.6), daylight)
