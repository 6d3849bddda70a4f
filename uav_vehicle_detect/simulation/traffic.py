"""Traffic through the junction's lights, in closed form so that any moment can be asked for.

Each lane sends one platoon a cycle. A vehicle brakes into its place in the queue and later pulls
away. Both times rise along the queue, so no gap is ever smaller than it is at rest, and a platoon
holds only vehicles that clear the junction before the other road's turn.
"""

from typing import NamedTuple

import numpy as np

from uav_vehicle_detect.simulation.canvas import rotation
from uav_vehicle_detect.simulation.roads import STOP_LINE_M, Road
from uav_vehicle_detect.simulation.vehicles import Vehicle, VehicleFactory

_CYCLE_S = 30.0
_GREEN_S = _CYCLE_S / 2
_SPEEDING_UP_S = 4.0
_PLATOONS = 2  # a lane's traffic repeats after this many cycles


class Placed(NamedTuple):
    vehicle: Vehicle
    position: np.ndarray  # (2,) of its centre


class _Trip(NamedTuple):
    vehicle: Vehicle
    queue_place: np.ndarray
    speed: float
    stops_s: float
    leaves_s: float


class Traffic:
    def __init__(self, factory: VehicleFactory, roads: tuple[Road, Road]) -> None:
        rng = factory.rng
        first_green_s = rng.uniform(0, _CYCLE_S)
        # Wide roads carry shorter platoons, which keeps the number in view about the same.
        most = round(rng.uniform(17, 23) / sum(road.lanes for road in roads))
        trips: list[_Trip] = []
        for turn, (road, crossing) in enumerate((roads, roads[::-1])):
            for arm, left in ((arm, left) for arm in (1, -1) for left in road.lane_offsets_m):
                speed = rng.uniform(8.5, 11)
                for cycle in range(_PLATOONS):
                    green_s = first_green_s + turn * _GREEN_S + cycle * _CYCLE_S
                    trips += _platoon(factory, road, crossing, arm, left, speed, green_s)[:most]
        self._vehicles = [trip.vehicle for trip in trips]
        self._places = np.array([trip.queue_place for trip in trips])
        self._velocities = np.array([t.speed * rotation(t.vehicle.heading)[0] for t in trips])
        self._leaves_s = np.array([trip.leaves_s for trip in trips])
        self._waits_s = np.array([trip.leaves_s - trip.stops_s for trip in trips])

    def at(self, time_s: float) -> list[Placed]:
        # A trip starts again half a period from its wait, when it is far out of sight.
        period_s = _PLATOONS * _CYCLE_S
        earliest_s = -(period_s + self._waits_s) / 2
        since_leaving_s = (time_s - self._leaves_s - earliest_s) % period_s + earliest_s
        progress_s = _from_rest(since_leaving_s) - _from_rest(-since_leaving_s - self._waits_s)
        positions = self._places + self._velocities * progress_s[:, None]
        return list(map(Placed, self._vehicles, positions))


def _from_rest(elapsed_s: np.ndarray) -> np.ndarray:
    """The distance covered from rest, in seconds at full speed."""
    speeding_up_s = np.clip(elapsed_s, 0, _SPEEDING_UP_S)
    return speeding_up_s**2 / (2 * _SPEEDING_UP_S) + np.maximum(elapsed_s - _SPEEDING_UP_S, 0)


def _platoon(
    factory: VehicleFactory,
    road: Road,
    crossing: Road,
    arm: int,
    left: float,
    speed: float,
    green_s: float,
) -> list[_Trip]:
    rng = factory.rng
    heading = road.heading + (np.pi if arm > 0 else 0)
    tail_m = crossing.half_width_m + STOP_LINE_M
    stops_s, leaves_s = rng.uniform(-12, -7), rng.uniform(-1.5, -1)
    trips: list[_Trip] = []
    while True:
        vehicle = factory.make(factory.random_kind(), heading, running=True)
        tail_m += rng.uniform(1, 2.2) + vehicle.length_m
        clear_s = leaves_s + _SPEEDING_UP_S / 2 + (tail_m + crossing.half_width_m) / speed
        if clear_s > _GREEN_S:
            return trips
        place = road.points(arm, (tail_m - vehicle.length_m / 2, left + rng.uniform(-0.2, 0.2)))
        trips.append(_Trip(vehicle, place, speed, green_s + stops_s, green_s + leaves_s))
        leaves_s += rng.uniform(0.5, 1.1)
        # A latecomer only slows down; any later still and it would exceed the lane's speed.
        stops_s = min(stops_s + rng.uniform(1, 4.5), leaves_s + _SPEEDING_UP_S)
