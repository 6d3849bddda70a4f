"""Each vehicle's velocity over the ground, from its positions."""

from collections.abc import Sequence

import numpy as np

from uav_vehicle_detect.tracking import kalman
from uav_vehicle_detect.tracking.kalman import (
    POSITION,
    POSITION_VARIANCE,
    VELOCITY,
    VELOCITY_VARIANCE,
)
from uav_vehicle_detect.tracking.tracker import LONGEST_GAP_S

# Standard deviations, in metres and seconds.
FIRST_SPEED, SPEED_CHANGE, POSE_JITTER = 20.0, 1.5, 0.2
KNOWN_WITHIN = 2.0
LEAP_SIGMAS = 6  # A vehicle this far from its prediction is another one.
_SEEN_S = kalman.WIDTH


class Velocities:
    def __init__(self) -> None:
        self._ids: list[str] = []
        self._rows = np.empty((0, kalman.WIDTH + 1))  # A state, and when it was seen.

    def update(
        self, ids: Sequence[str], positions: np.ndarray, jitters: np.ndarray, time_s: float
    ) -> np.ndarray:
        """(N, 2) east and north. NaN until a vehicle has been watched for long enough."""
        noise, ages_s = jitters + POSE_JITTER**2, time_s - self._rows[:, _SEEN_S]
        alive = np.flatnonzero((ages_s >= 0) & (ages_s <= LONGEST_GAP_S)).tolist()
        unseen = {self._ids[row]: row for row in alive}
        rows = np.array([unseen.pop(name, -1) for name in ids], int)

        known, old = np.flatnonzero(rows >= 0), rows[rows >= 0]
        ahead = kalman.predict(self._rows[old, :_SEEN_S], ages_s[old], SPEED_CHANGE**2)
        apart = np.square(positions[known] - ahead[:, POSITION]).sum(axis=1)
        fits = apart < LEAP_SIGMAS**2 * (ahead[:, POSITION_VARIANCE] + noise[known])
        states = kalman.start(positions, noise, FIRST_SPEED**2)
        states[known[fits]] = kalman.correct(ahead, positions[known], noise[known])[fits]

        seen = np.column_stack([states, np.full(len(states), time_s)])
        self._ids = [*ids, *unseen]
        self._rows = np.concatenate([seen, self._rows[list(unseen.values())]])
        is_known = states[:, VELOCITY_VARIANCE, None] < KNOWN_WITHIN**2
        return np.where(is_known, states[:, VELOCITY], np.nan)
