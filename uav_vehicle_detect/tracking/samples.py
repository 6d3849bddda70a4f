"""What a pose source tells the locator. A source is anything that hands these to a `Sink`.

Times are seconds on the camera's clock. The world is east-north-up, and a body forward-left-up.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

Datum = Literal["ellipsoid", "mean_sea_level"]
# `heading` is a level frame that turns with the aircraft's nose.
GimbalFrame = Literal["heading", "earth", "body"]


class Sigmas(NamedTuple):
    """A pose's standard deviations. 0 is unknown."""

    horizontal_m: float = 0.0
    vertical_m: float = 0.0
    tilt_rad: float = 0.0
    heading_rad: float = 0.0


class Pose(NamedTuple):
    time_s: float
    position: np.ndarray
    attitude: Rotation  # From the body to the world.
    frame_id: str = "map"
    sigmas: Sigmas = Sigmas()
    resets: int = 0  # Changes when the estimator jumps.
    faces_north: bool = True  # False if the frame's heading is arbitrary.


class NoPose(NamedTuple):
    """The source is alive, and says that it does not know the pose."""

    time_s: float
    why: str


class Fix(NamedTuple):
    time_s: float
    latitude_deg: float
    longitude_deg: float
    altitude_m: float
    datum: Datum
    sigma_m: float = 0.0


class Gimbal(NamedTuple):
    time_s: float
    attitude: Rotation  # Of a camera that looks forward.
    relative_to: GimbalFrame


class Range(NamedTuple):
    """The distance to the ground: straight down, or else along the body's downward axis."""

    time_s: float
    distance_m: float
    is_vertical: bool = False


Sample = Pose | NoPose | Fix | Gimbal | Range
Sink = Callable[[Sample], None]
