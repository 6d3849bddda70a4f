"""What cars, vans, trucks and buses look like from above. Each is drawn with its nose along +x."""

from dataclasses import dataclass

import cv2
import numpy as np

from uav_vehicle_detect.simulation.canvas import Box, Canvas, Colour, pick, rotation
from uav_vehicle_detect.simulation.daylight import Daylight
from uav_vehicle_detect.simulation.materials import Material

CLASSES = ("car", "van", "truck", "bus")
LONGEST_M = 12.0
_SIZES_M = {  # the least and the greatest length, width and height
    "car": ((4.1, 1.74, 1.3), (4.9, 1.9, 1.6)),
    "van": ((4.7, 1.85, 1.9), (5.7, 2.05, 2.3)),
    "truck": ((6.2, 2.2, 2.6), (10.5, 2.5, 3.4)),
    "bus": ((9.8, 2.45, 2.9), (LONGEST_M, 2.55, 3.2)),
}
_WHITE, _SILVER, _BLACK = (236, 235, 232), (182, 178, 174), (36, 31, 29)
_BOLD = [(48, 44, 156), (134, 86, 46), (66, 166, 202), (92, 114, 58), (56, 98, 184)]
_MUTED = [(98, 92, 88), (82, 52, 36), (44, 36, 104), (132, 152, 168), (150, 130, 110)]
_PAINTS = {
    "car": [_WHITE] * 7 + [_SILVER, _BLACK] * 4 + _MUTED + _BOLD[:2] * 2 + _BOLD[2:4],
    "van": [_WHITE] * 6 + [_SILVER] * 3 + _MUTED[:2] + _BOLD[1:3],
    "truck": [_WHITE] * 2 + _BOLD[:2] + _BOLD,
    "bus": [_WHITE] * 4 + [_SILVER] + _BOLD,
}
_ENGINE_PLACES = {  # the middle and half the length, as shares of the way from tail to nose
    "car": (0.88, 0.11),
    "van": (0.94, 0.06),
    "truck": (0.79, 0.035),
    "bus": (0.04, 0.05),
}
_DRAWING_PIXELS_PER_M = 18


@dataclass(frozen=True, eq=False)
class Vehicle:
    """A vehicle's shape and look. Its heading is fixed, so the sun is painted on."""

    kind: str
    length_m: float
    heading: float
    sprite: np.ndarray  # premultiplied BGRA
    sprite_corners: np.ndarray  # (4, 2) east and north of the vehicle's centre, like the next two
    footprint: np.ndarray
    shadow_outline: np.ndarray
    materials: np.ndarray  # over the sprite, but finer
    running: bool


@dataclass(frozen=True)
class VehicleFactory:
    rng: np.random.Generator
    daylight: Daylight
    pixels_per_m: float

    def random_kind(self) -> str:
        return str(self.rng.choice(CLASSES, p=(0.6, 0.17, 0.13, 0.1)))

    def make(self, kind: str, heading: float, *, running: bool = False) -> Vehicle:
        length, width, height = self.rng.uniform(*_SIZES_M[kind])
        paint = np.array(pick(self.rng, _PAINTS[kind])) * self.rng.uniform(0.88, 1.03)
        body = _Body(self.rng, length, width, paint, max(_DRAWING_PIXELS_PER_M, self.pixels_per_m))
        {"car": body.car, "van": body.van, "truck": body.truck, "bus": body.bus}[kind]()
        body.running_gear(kind)
        canvas = body.canvas
        smooth = cv2.GaussianBlur(body.height.image, (0, 0), 0.11 * canvas.pixels_per_m)
        relief = self.daylight.relief(smooth, canvas.pixels_per_m, heading)
        glint = np.maximum(relief - 1, 0) * canvas.image[..., 3:] * 0.9
        canvas.image[..., :3] = canvas.image[..., :3] * relief + glint
        canvas.mottle(self.rng, {1.2: 0.025, 0.25: 0.015})
        columns, rows = np.ceil(canvas.box.size * self.pixels_per_m).astype(int).tolist()
        sprite = cv2.resize(canvas.to_bytes(), (columns, rows), interpolation=cv2.INTER_AREA)

        turn = rotation(heading)
        outline = Box.around((0, 0), length, width).corners
        roof = outline * ((0.55, 0.8) if kind == "car" else (0.93, 0.9))
        casts = [(outline, 0), (outline * 0.95, 0.55 * height), (roof, height)]
        shadow = np.vstack([points @ turn + self.daylight.shadow * up for points, up in casts])
        hull = cv2.convexHull(shadow.astype(np.float32))[:, 0]
        corners = canvas.extent.corners @ turn
        footprint = outline @ turn
        return Vehicle(
            kind, length, heading, sprite, corners, footprint, hull, canvas.materials, running
        )


class _Body:
    """Paints colour and height together. Positions run from the tail at 0 to the nose at 1."""

    def __init__(
        self, rng: np.random.Generator, length: float, width: float, paint: np.ndarray, scale: float
    ) -> None:
        self.rng, self.length, self.width, self.paint = rng, length, width, paint
        bounds = Box.around((0, 0), length, width).grown(0.35)
        self.canvas, self.height = Canvas(bounds, scale), Canvas(bounds, scale, (0,))
        self.canvas.materials[:] = Material.BODY
        self.glass = np.array((40, 33, 27)) * rng.uniform(0.7, 1.8)

    def part(
        self,
        span: tuple[float, float],
        breadth: float,
        colour: Colour,
        squareness: float = 20,
        height: float | None = None,
        side: float = 0,
        material: Material | None = None,
    ) -> None:
        centre = ((sum(span) - 1) / 2 * self.length, side * self.width)
        box = Box.around(centre, (span[1] - span[0]) * self.length, breadth * self.width)
        self.canvas.oval(box, colour, squareness, material=material)
        if height is not None:
            self.height.oval(box, (height,), squareness)

    def cabin(self, glass: tuple[float, float], roof: tuple[float, float], breadth: float) -> None:
        """Windows all round, under a roof on four pillars."""
        self.part(glass, 0.87, self.glass, 3.6, 0.42, material=Material.WINDSCREEN)
        self.part((roof[1] - 0.03, glass[1] - 0.025), 0.68, self.glass * 1.45, 3)
        self.part(roof, breadth, self.paint, 6, 0.55, material=Material.TOP)
        for side in (-1, 1):
            pillars = [
                (glass[0] + 0.02, 0.39),
                (roof[0] + 0.03, breadth / 2 - 0.03),
                (roof[1] - 0.03, breadth / 2 - 0.03),
                (glass[1] - 0.04, 0.42),
            ]
            line = (np.array(pillars) - (0.5, 0)) * (self.length, side * self.width)
            self.canvas.stroke(line, 0.06, self.paint, 0.85)
        self.trim(mirrors_at=glass[1] - 0.1)

    def trim(self, mirrors_at: float) -> None:
        lamp = 0.2 / self.length
        for side in (-1, 1):
            self.part((mirrors_at, mirrors_at + lamp), 0.12, self.paint * 0.8, 3, side=0.53 * side)
            self.part((0.99 - lamp, 0.99), 0.17, (205, 205, 200), 3, side=0.28 * side)
            self.part((0.008, 0.008 + 0.7 * lamp), 0.2, (35, 30, 135), 3, side=0.28 * side)

    def running_gear(self, kind: str) -> None:
        """The engine and the tyres, which show only by their heat."""
        along, across = self.canvas.x / self.length + 0.5, abs(self.canvas.y[:, None]) / self.width
        middle, half = _ENGINE_PLACES[kind]
        engine = ((along - middle) / half) ** 4 + (across / 0.38) ** 4 < 1
        tyres = (abs(abs(along - 0.5) - 0.3) < 0.4 / self.length) & (across > 0.4)
        self.canvas.materials[engine] = Material.ENGINE
        self.canvas.materials[tyres] = Material.TYRE

    def ribs(self, span: tuple[float, float], breadth: float, colour: Colour, gap_m: float) -> None:
        for position in np.arange(*span, gap_m / self.length):
            self.part((position, position + 0.07 / self.length), breadth, colour)

    def car(self) -> None:
        self.part((0, 1), 1, self.paint, self.rng.uniform(4, 5.5), 0.3)
        rear, roof_rear = pick(self.rng, [(0.12, 0.28), (0.14, 0.29), (0.04, 0.15)])
        front = self.rng.uniform(0.73, 0.77)
        self.cabin((rear, front), (roof_rear, front - 0.18), 0.69)
        if self.rng.random() < 0.4:
            self.part(
                (front - self.rng.uniform(0.31, 0.4), front - 0.22),
                0.44,
                self.glass,
                8,
                material=Material.WINDSCREEN,
            )

    def van(self) -> None:
        self.part((0, 1), 1, self.paint, 8, 0.3)
        front = self.rng.uniform(0.86, 0.91)
        self.cabin((pick(self.rng, [0.015, 0.4]), front), (0.4, front - 0.14), 0.78)
        self.part((0.05, front - 0.17), 0.8, self.paint, 14, 0.55, material=Material.TOP)
        if self.rng.random() < 0.25:
            self.ribs((0.14, 0.66), 0.8, self.paint * 0.45, 1.1)
        else:
            for side in (-0.22, -0.07, 0.07, 0.22):
                self.part((0.11, 0.6), 0.035, self.paint * 0.83, side=side)

    def truck(self) -> None:
        cab = 1 - 1.9 / self.length
        load = (0, cab - 0.3 / self.length)
        inside = (0.15 / self.length, load[1] - 0.15 / self.length)
        self.part((0.02, 0.95), 0.78, _BLACK)
        self.part((cab, 1), 0.92, self.paint, 7, 0.3)
        self.part(
            (cab + 0.05, 1 - 0.18 / self.length), 0.82, self.glass, 6, material=Material.WINDSCREEN
        )
        self.part((cab, 1 - 0.65 / self.length), 0.82, self.paint, 8, 0.5, material=Material.TOP)
        self.trim(mirrors_at=1 - 0.7 / self.length)
        colour = np.array(pick(self.rng, [_WHITE, _SILVER, _SILVER, self.paint, *_BOLD[:2]])) * 0.95
        self.part(load, 1, colour, 40, 0.4, material=Material.METAL)
        if self.rng.random() < 0.55:
            self.ribs(inside, 0.94, colour * 0.82, self.rng.uniform(0.4, 1.3))
            return
        self.part(inside, 0.86, colour * 0.25 + (30, 36, 42), 40, 0.1, material=Material.BODY)
        cargo = np.array(pick(self.rng, [(110, 145, 170), (135, 135, 135), (80, 100, 62)]))
        for start in self.rng.uniform(inside[0], inside[1] - 0.2, self.rng.integers(7)):
            tone, side = self.rng.uniform(0.7, 1.2), self.rng.uniform(-0.17, 0.17)
            self.part((start, start + 0.2), 0.48, cargo * tone, 6, 0.3 * tone, side, Material.ROOF)

    def bus(self) -> None:
        roof = pick(self.rng, [self.paint, np.array(_WHITE) * 0.95])
        self.part((0, 1), 1, self.paint, 16, 0.2)
        self.part((0.012, 0.992), 0.93, self.glass, 14, material=Material.WINDSCREEN)
        self.part((0.025, 0.95), 0.86, self.paint, 18, 0.35, material=Material.TOP)
        self.part((0.05, 0.92), 0.7, roof, 20)
        self.ribs((0.1, 0.9), 0.8, roof * 0.9, 1.4)
        start = self.rng.uniform(0.28, 0.5)
        self.part((start, start + 0.24), 0.64, roof * 0.25 + 145, 7, 0.65, material=Material.METAL)
        for fan in (0.04, 0.1, 0.16):
            self.part(
                (start + fan, start + fan + 0.04), 0.19, (85, 85, 85), 2, material=Material.ENGINE
            )
        for hatch in (0.13, 0.8):
            self.part(
                (hatch, hatch + 0.06), 0.3, roof * 0.7, 10, 0.45, material=Material.WINDSCREEN
            )
        self.trim(mirrors_at=0.96)
