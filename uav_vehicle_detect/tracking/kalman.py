"""A constant-velocity Kalman filter for many points in a plane at once."""

import numpy as np

# Both axes share one covariance, so a point is a row of seven numbers.
POSITION, VELOCITY = slice(0, 2), slice(2, 4)
POSITION_VARIANCE, COVARIANCE, VELOCITY_VARIANCE = 4, 5, 6
WIDTH = 7

Numbers = np.ndarray | float  # One for each point, or one for all.


def start(positions: np.ndarray, variance: Numbers, velocity_variance: Numbers) -> np.ndarray:
    states = np.zeros((len(positions), WIDTH))
    states[:, POSITION] = positions
    states[:, POSITION_VARIANCE], states[:, VELOCITY_VARIANCE] = variance, velocity_variance
    return states


def predict(states: np.ndarray, elapsed_s: Numbers, agility: Numbers) -> np.ndarray:
    """`agility` is the variance that a velocity gains in a second."""
    ahead, gained = states.copy(), agility * elapsed_s
    shared, velocity = states[:, COVARIANCE], states[:, VELOCITY_VARIANCE]
    ahead[:, POSITION] += states[:, VELOCITY] * np.reshape(elapsed_s, (-1, 1))
    ahead[:, POSITION_VARIANCE] += elapsed_s * (2 * shared + elapsed_s * (velocity + gained / 3))
    ahead[:, COVARIANCE] += elapsed_s * (velocity + gained / 2)
    ahead[:, VELOCITY_VARIANCE] += gained
    return ahead


def correct(states: np.ndarray, positions: np.ndarray, variance: Numbers) -> np.ndarray:
    after, surprise = states.copy(), positions - states[:, POSITION]
    total = states[:, POSITION_VARIANCE] + variance
    gain, velocity_gain = states[:, POSITION_VARIANCE] / total, states[:, COVARIANCE] / total
    after[:, POSITION] += gain[:, None] * surprise
    after[:, VELOCITY] += velocity_gain[:, None] * surprise
    after[:, VELOCITY_VARIANCE] -= velocity_gain * states[:, COVARIANCE]
    after[:, POSITION_VARIANCE] *= 1 - gain
    after[:, COVARIANCE] *= 1 - gain
    return after
