"""Everything that stands still: the ground, its shadows, buildings and parked vehicles."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from uav_vehicle_detect.simulation.buildings import Building, build, paint_units
from uav_vehicle_detect.simulation.camera import HALF_DIAGONAL_SLOPE, FlightPath
from uav_vehicle_detect.simulation.canvas import Box, Canvas, pick
from uav_vehicle_detect.simulation.materials import Material
from uav_vehicle_detect.simulation.roads import (
    LAY_BY_M,
    PAVEMENT_M,
    STOP_LINE_M,
    WHITE_PAINT,
    Road,
    paint_roads,
)
from uav_vehicle_detect.simulation.traffic import Placed
from uav_vehicle_detect.simulation.vegetation import Vegetation
from uav_vehicle_detect.simulation.vehicles import LONGEST_M, VehicleFactory

_CONCRETE = np.array((146, 152, 156))
_BAY_WIDTH_M, _BAY_DEPTH_M, _AISLE_M = 2.7, 5.8, 5.5
_VERGE_M = 2.0  # no vehicle stands nearer than this to the edge of its plot


class _Space(NamedTuple):
    position: np.ndarray
    heading: float
    fits_any: bool  # otherwise only a car or a van


class Town:
    """Laid out around a flight path. Nothing in it ever hides a vehicle from that path."""

    def __init__(self, factory: VehicleFactory, path: FlightPath) -> None:
        self._rng = rng = factory.rng
        self.daylight, self._scale = factory.daylight, factory.pixels_per_m
        # From low down, a wide junction would fill the frame.
        main, side = ([1, 2, 2, 3], [1, 1, 2]) if path.height_m > 100 else ([1, 2, 2], [1])
        self.roads = (Road.random(rng, 0, main), Road.random(rng, np.pi / 2, side))
        self.buildings: list[Building] = []
        self.lamps: list[np.ndarray] = []  # where each street lamp hangs
        self._spaces: list[_Space] = []
        self._trees: list[Box] = []
        self._asphalt = rng.uniform(78, 138) * (
            1 + rng.uniform(-0.035, 0.045) * np.array([1, 0, -1])
        )
        vegetation = Vegetation(rng, self.daylight, self._scale)
        bounds = Box(*path.centre, *path.centre).grown(path.reach_m)
        self._ground = vegetation.meadow(rng, bounds, self._scale)
        self._shade = Canvas(bounds, self._scale, (0,))
        self.box, self.ground_corners = bounds, self._ground.extent.corners

        paint_roads(self._ground, rng, self.roads, self._asphalt)
        self._line_roads()
        uses = [self._houses, self._block, self._car_park, self._park, self._yard]
        shares = rng.dirichlet([3, 4, 3.5, 2.5, 0.7])
        for plot in self._plots():
            uses[rng.choice(len(uses), p=shares)](plot)
        self._ground.mottle(rng, {12: 0.045, 3: 0.03, 0.7: 0.022, 0.1: 0.028})
        self._plant(vegetation)
        self.parked = self._park_vehicles(factory, path)
        self.ground, self.materials = self._ground.to_bytes(), self._ground.materials
        self.shade = cv2.GaussianBlur(self._shade.to_bytes(), (0, 0), 0.1 * self._scale)
        del self._ground, self._shade  # the float canvases are four times the size

    def _plots(self) -> Iterator[Box]:
        near = np.array([road.half_width_m + PAVEMENT_M for road in self.roads[::-1]])
        for quadrant in product((1, -1), repeat=2):
            far = np.where(np.array(quadrant) > 0, self.box[2:], self.box[:2])
            ends = np.sort([near * quadrant, far], axis=0)
            yield from self._divide(Box(*ends.ravel()), self._rng.uniform(30, 48))

    def _divide(self, box: Box, longest_m: float) -> Iterator[Box]:
        if max(box.size) < longest_m:
            yield box
            return
        swap = bool(box.size[1] > box.size[0])
        x0, y0, x1, y1 = box.swapped(swap)
        cut = x0 + (x1 - x0) * self._rng.uniform(0.42, 0.58)
        for part in (Box(x0, y0, cut, y1), Box(cut, y0, x1, y1)):
            yield from self._divide(part.swapped(swap), longest_m)

    def _line_roads(self) -> None:
        """Lay-by spaces, street trees, hedges and lamp posts."""
        rng, far = self._rng, float(np.abs(self.box).max())
        for (road, crossing), arm in product((self.roads, self.roads[::-1]), (1, -1)):
            start = crossing.half_width_m + STOP_LINE_M
            if road.median_m > 1:
                for out in np.arange(start + 2, far, rng.uniform(1.2, 3.5)):
                    self._tree(road.points(arm, (out, 0)), road.median_m * rng.uniform(0.35, 0.55))
            for side in (1, -1):
                heading = road.heading + (np.pi if arm * side > 0 else 0)
                kerb = side * road.half_width_m
                if road.lay_by_m == LAY_BY_M:
                    for out in np.arange(start + LONGEST_M / 2, far, LONGEST_M + 1):
                        position = road.points(arm, (out, kerb - side * LAY_BY_M / 2))
                        self._spaces.append(_Space(position, heading, True))
                density = pick(rng, [0, 0.6, 0.95])
                for out in np.arange(start, far, rng.uniform(5.5, 9)):
                    if rng.random() < density:
                        self._tree(road.points(arm, (out, kerb + side * 2.2)), rng.uniform(2, 2.7))
                for out in np.arange(start - 2, far, 26):
                    lamp = road.points(arm, [(out, kerb + side * 0.6), (out, kerb - side * 1.2)])
                    shadow = np.vstack([lamp[:1], lamp + 7 * self.daylight.shadow])
                    self._shade.stroke(shadow, 0.16, (255,), 0.8)
                    self._ground.stroke(lamp, 0.18, WHITE_PAINT, material=Material.METAL)
                    self.lamps.append(lamp[1])

    def _tree(self, centre: np.ndarray, radius_m: float) -> None:
        self._trees.append(Box.around(centre, 2 * radius_m, 2 * radius_m))

    def _scatter_trees(self, plot: Box, per_100_m2: float, largest_m: float) -> None:
        for _ in range(int(plot.size.prod() * per_100_m2 / 100)):
            radius = min(self._rng.uniform(0.3, 1) * largest_m, min(plot.size) / 2)
            self._tree(plot.grown(_VERGE_M - radius - 1).random_point(self._rng), radius)

    def _plant(self, vegetation: Vegetation) -> None:
        for tree in sorted(self._trees, key=lambda tree: tree.x1 - tree.x0):
            crown = np.asarray(pick(self._rng, vegetation.crowns))
            if any(_contains(building.box, tree.centre) for building in self.buildings):
                continue
            self._ground.stamp(tree, crown, Material.LEAVES)
            for up in (0.45, 0.85):
                shadow = Box.around(tree.centre + up * tree.size * self.daylight.shadow, *tree.size)
                self._shade.stamp(shadow, crown[..., [3, 3]].copy())
            self._shade.stamp(tree, crown[..., [3, 3]] * np.array([0.1, 1], np.float32))

    def _erect(self, plot: Box, box: Box) -> None:
        if min(box.size) < 4:
            return
        # Low enough that, even in a corner of the frame, the roof leans over no vehicle.
        setback = min(*np.subtract(box[:2], plot[:2]), *np.subtract(plot[2:], box[2:]))
        height = (setback + _VERGE_M) / HALF_DIAGONAL_SLOPE * self._rng.uniform(0.6, 0.88)
        self.buildings.append(build(self._rng, box, height, self.daylight, self._scale))
        for margin in (0.3, 0.7):
            self._ground.rectangle(box.grown(margin), (0, 0, 0), 0.12)
        for up in np.linspace(0, height, 12):
            shadow = Box.around(box.centre + up * self.daylight.shadow, *box.size)
            self._shade.rectangle(shadow, (255,))

    def _pave(self, box: Box) -> None:
        self._ground.rectangle(
            box, _CONCRETE * self._rng.uniform(0.75, 1.15), material=Material.PAVING
        )
        pixels, x, y = self._ground.window(box)
        pixels[(x % 4 < 1 / self._scale) | (y % 4 < 1 / self._scale)] *= 0.92

    def _houses(self, plot: Box) -> None:
        for garden in self._divide(plot, 21):
            house = garden.grown(-self._rng.uniform(1, 2))
            house = Box.around(house.centre, *house.size * self._rng.uniform(0.75, 1, 2))
            self._pave(house.grown(0.9))
            path = Box(house.centre[0], garden.y0, house.centre[0] + 1.4, house.y0)
            self._ground.rectangle(path, _CONCRETE, material=Material.PAVING)
            self._erect(garden, house)
            fence = garden.corners[[0, 1, 2, 3, 0]]
            self._ground.stroke(fence, 0.15, (96, 112, 128), material=Material.WALL)
            self._shade.stroke(fence + 0.4 * self.daylight.shadow, 0.3, (255,), 0.8)
            self._scatter_trees(garden, 3, 2.6)

    def _block(self, plot: Box) -> None:
        self._pave(plot.grown(-pick(self._rng, [0, 0, 1.5])))
        self._erect(plot, plot.grown(-self._rng.uniform(1.8, 4)))

    def _park(self, plot: Box) -> None:
        bend = np.linspace(plot.corners[0], plot.corners[2], 24)
        bend[:, 0] += np.sin(np.linspace(0, 2 * np.pi, 24)) * plot.size[0] * 0.12
        self._ground.stroke(bend, 1.5, (136, 158, 172), 0.85, Material.PAVING)
        self._scatter_trees(plot, self._rng.uniform(2, 6), 5.2)

    def _yard(self, plot: Box) -> None:
        self._pave(plot)
        paint_units(self._ground, self._rng, plot.grown(-1), self.daylight)
        self._scatter_trees(plot, 0.6, 3.5)

    def _car_park(self, plot: Box) -> None:
        rng, swap = self._rng, bool(plot.size[1] > plot.size[0])
        self._ground.rectangle(plot.grown(-1.2), _CONCRETE * 1.15, material=Material.PAVING)
        asphalt = self._asphalt * rng.uniform(0.85, 1.15)
        self._ground.rectangle(plot.grown(-1.45), asphalt, material=Material.ASPHALT)
        x0, y, x1, y1 = plot.grown(-_VERGE_M).swapped(swap)
        entrance = Box(x0, y - _VERGE_M, x0 + 4.5, y1 + _VERGE_M).swapped(swap)
        self._ground.rectangle(entrance, self._asphalt, 0.9, Material.ASPHALT)
        aisle_next = True
        while y + _BAY_DEPTH_M <= y1:
            for x in np.arange(x0 + 5, x1 - _BAY_WIDTH_M, _BAY_WIDTH_M):
                bay = Box(x, y, x + _BAY_WIDTH_M, y + _BAY_DEPTH_M).swapped(swap)
                for line in (x, x + _BAY_WIDTH_M):
                    marking = Box(line - 0.06, y + 0.2, line + 0.06, y + _BAY_DEPTH_M - 0.2)
                    self._ground.rectangle(
                        marking.swapped(swap), WHITE_PAINT, 0.6, Material.MARKING
                    )
                stain = Box.around(bay.grown(-1).random_point(rng), *rng.uniform(0.5, 1.4, 2))
                self._ground.oval(stain, (0, 0, 0), opacity=rng.uniform(0, 0.2))
                heading = (0 if swap else np.pi / 2) + pick(rng, [0, np.pi])
                self._spaces.append(_Space(bay.centre, heading, False))
            y += _BAY_DEPTH_M + aisle_next * _AISLE_M
            aisle_next = not aisle_next

    def _park_vehicles(self, factory: VehicleFactory, path: FlightPath) -> list[Placed]:
        rng = self._rng
        distances = np.array([np.linalg.norm(s.position - path.centre) for s in self._spaces])
        usually_seen = int(np.sum(distances < 0.8 * path.view_radius_m))
        occupancy = min(0.75, rng.uniform(13, 20) / max(usually_seen, 1))
        # The rarer classes take the lay-bys nearest the camera, so most frames show all four.
        owed = rng.permutation(["van", "truck", "bus"]).tolist()
        parked = []
        for index in np.argsort(distances):
            position, heading, fits_any = self._spaces[index]
            if fits_any and owed:
                kind = owed.pop()
            elif rng.random() < occupancy:
                kind = pick(rng, ["car"] * 5 + ["van"])
            else:
                continue
            vehicle = factory.make(kind, heading + rng.uniform(-0.025, 0.025))
            if fits_any:
                slack = (LONGEST_M - vehicle.length_m) * rng.uniform(-0.5, 0.5)
                position = position + slack * np.array([np.cos(heading), np.sin(heading)])
            parked.append(Placed(vehicle, position))
        return parked


def _contains(box: Box, point: np.ndarray) -> bool:
    return box.x0 < point[0] < box.x1 and box.y0 < point[1] < box.y1
