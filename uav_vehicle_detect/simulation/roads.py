"""The two roads that cross at the origin, and their paint."""

from dataclasses import dataclass

import numpy as np

from uav_vehicle_detect.simulation.canvas import Box, Canvas, Colour, pick, rotation
from uav_vehicle_detect.simulation.materials import Material

LANE_M = 3.4
LAY_BY_M = 3.0
PAVEMENT_M = 3.0
STOP_LINE_M = 9.0  # from the edge of the crossing road
WHITE_PAINT = (222, 226, 228)
_KERB = (182, 186, 188)


@dataclass(frozen=True)
class Road:
    """Traffic keeps right. `across` is measured to the left of the direction `heading`."""

    heading: float  # east or north
    lanes: int  # each way
    median_m: float
    lay_by_m: float

    @classmethod
    def random(cls, rng: np.random.Generator, heading: float, lanes: list[int]) -> "Road":
        count = pick(rng, lanes)
        median = pick(rng, [0.5, 0.5, 2.2, 3.4]) if count > 1 else 0.3
        return cls(heading, count, median, pick(rng, [LAY_BY_M, 0.3]) if heading else LAY_BY_M)

    @property
    def half_width_m(self) -> float:
        return self.median_m / 2 + self.lanes * LANE_M + self.lay_by_m

    @property
    def lane_offsets_m(self) -> np.ndarray:
        return self.median_m / 2 + (np.arange(self.lanes) + 0.5) * LANE_M

    def points(self, arm: int, out_and_left: object) -> np.ndarray:
        """Where points lie that are so far out along `arm` (1 or -1) and so far to its left."""
        return arm * np.array(out_and_left) @ rotation(self.heading)

    def strip(self, arm: int, start: float, end: float, left: float, width: float) -> Box:
        corners = self.points(arm, [(start, left - width / 2), (end, left + width / 2)])
        return Box(*corners.min(axis=0), *corners.max(axis=0))


def paint_roads(
    ground: Canvas, rng: np.random.Generator, roads: tuple[Road, Road], asphalt: np.ndarray
) -> None:
    far = float(np.abs(ground.box).max())
    paving = pick(rng, [(150, 156, 162), (128, 136, 154), (146, 162, 174), (140, 142, 142)])
    layers: list[tuple[float, Colour]] = [(PAVEMENT_M, paving), (0.25, _KERB), (0, asphalt)]
    for margin, colour in layers:
        material = Material.PAVING if margin else Material.ASPHALT
        for road in roads:
            width = 2 * (road.half_width_m + margin)
            ground.rectangle(road.strip(1, -far, far, 0, width), colour, material=material)
            if margin == PAVEMENT_M:
                for joint in np.arange(-far, far, 2.0):
                    ground.rectangle(road.strip(1, joint, joint + 0.1, 0, width), (0, 0, 0), 0.15)
    _round_corners(ground, np.array([road.half_width_m for road in roads[::-1]]), asphalt)
    centre_paint = pick(rng, [WHITE_PAINT, (70, 180, 215)])
    freshness = rng.uniform(0.55, 0.95)
    for road in roads:
        for arm in (1, -1):
            _wear(ground, rng, road, arm, far)
    for road, crossing in (roads, roads[::-1]):
        for arm in (1, -1):
            stop = crossing.half_width_m + STOP_LINE_M
            for box in _white_markings(road, arm, stop, far):
                ground.rectangle(
                    box, WHITE_PAINT, freshness * rng.uniform(0.75, 1), Material.MARKING
                )
            for left in road.lane_offsets_m:
                arrow = [(stop + 4.2, left - 0.3), (stop + 3, left), (stop + 4.2, left + 0.3)]
                ground.stroke(road.points(arm, arrow), 0.18, WHITE_PAINT, freshness)
            if road.median_m > 1:
                island = road.strip(arm, stop, far + 9, 0, road.median_m - 0.4)
                ground.rectangle(island, _KERB, material=Material.PAVING)
                ground.rectangle(island.grown(-0.25), (58, 92, 82), material=Material.GRASS)
            else:
                for left in (-0.16, 0.16):
                    ground.rectangle(
                        road.strip(arm, stop, far, left, 0.14), centre_paint, freshness
                    )


def _round_corners(ground: Canvas, corner: np.ndarray, asphalt: np.ndarray) -> None:
    radius, angles = 4.0, np.linspace(0, np.pi / 2, 10)
    for quadrant in ((1, 1), (1, -1), (-1, 1), (-1, -1)):
        for outward, width, colour in ((1.1, 2.2, asphalt), (-0.12, 0.25, np.array(_KERB))):
            arc = (radius + outward) * np.column_stack([np.cos(angles), np.sin(angles)])
            material = Material.ASPHALT if outward > 0 else Material.PAVING
            ground.stroke((corner + radius - arc) * quadrant, width, colour, material=material)


def _wear(ground: Canvas, rng: np.random.Generator, road: Road, arm: int, far: float) -> None:
    """Tyre tracks, repairs, cracks and drain covers."""
    for left in (*road.lane_offsets_m, *-road.lane_offsets_m):
        darkness = rng.uniform(0.01, 0.05)
        for offset, width in ((0, 2.6), (-0.8, 0.6), (0.8, 0.6)):
            ground.rectangle(road.strip(arm, 0, far, left + offset, width), (0, 0, 0), darkness)
    for _ in range(6):
        out, left = rng.uniform(0, far), rng.uniform(-1, 1) * (road.half_width_m - 1.5)
        repair = road.strip(arm, out, out + rng.uniform(1, 12), left, rng.uniform(0.6, 3))
        tar = pick(rng, [(20, 20, 20), _KERB])
        ground.rectangle(repair, tar, rng.uniform(0.04, 0.16), Material.REPAIR)
        crack = np.cumsum(rng.normal((0.6, 0), 0.3, (12, 2)), axis=0) + np.array([far - out, left])
        ground.stroke(road.points(arm, crack), 0.08, (30, 30, 30), 0.3)
        cover = Box.around(road.points(arm, (rng.uniform(0, far), -left)), 0.8, 0.8)
        ground.oval(cover, (45, 48, 52), opacity=0.55, material=Material.MACHINE)


def _white_markings(road: Road, arm: int, stop: float, far: float) -> list[Box]:
    inner, outer = road.median_m / 2, road.half_width_m - road.lay_by_m
    zebra = np.arange(0.5, road.half_width_m - 0.3, 1.0)
    boxes = [road.strip(arm, stop - 0.4, stop, (inner + outer) / 2, outer - inner)]
    boxes += [road.strip(arm, stop + 3.3, stop + 6.2, left, 0.18) for left in road.lane_offsets_m]
    for side in (1, -1):
        boxes += [road.strip(arm, stop - 5.2, stop - 1.6, side * left, 0.48) for left in zebra]
        boxes.append(road.strip(arm, stop, far, side * outer, 0.14))
        for line in side * (road.lane_offsets_m[1:] - LANE_M / 2):
            boxes.append(road.strip(arm, stop, stop + (12 if side > 0 else 2), line, 0.15))
            dashes = np.arange(stop + 7, far, 7.0)
            boxes += [road.strip(arm, dash, dash + 2.6, line, 0.15) for dash in dashes]
    return boxes
