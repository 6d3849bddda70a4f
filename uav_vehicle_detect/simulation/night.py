"""Darkness, street lamps and vehicles' lights."""

import cv2
import numpy as np

from uav_vehicle_detect.simulation.camera import Camera
from uav_vehicle_detect.simulation.canvas import Box, Canvas, pick, rotation
from uav_vehicle_detect.simulation.render import faces_in_view, near_view, warp
from uav_vehicle_detect.simulation.town import Town
from uav_vehicle_detect.simulation.traffic import Placed

_LAMP_COLOURS = [(0.3, 0.68, 1.1), (0.55, 0.82, 1), (0.95, 0.95, 0.85)]  # sodium to LED
_HEAD_LIGHT, _TAIL_LIGHT = np.array((1, 0.97, 0.92)), np.array((0.12, 0.16, 1))
_POOL, _BEAM = Box(-15, -15, 15, 15), Box(0, -5, 20, 5)
_BULB = Box(-1.2, -1.2, 1.2, 1.2)
_BLACK_LEVEL = 5


class Night:
    def __init__(self, rng: np.random.Generator, town: Town, darkness: float) -> None:
        self._town, self.darkness = town, darkness
        self.sunshine = max(0, 1 - 2 * darkness)  # the sun has set by half way
        self._sky = (1 - darkness) ** np.array([1.35, 1.5, 1.6])  # dusk is blue
        self._switched_on = min(1, 1.5 * darkness)
        colour, working = np.array(pick(rng, _LAMP_COLOURS)), rng.uniform(0.3, 0.9)
        self._lamps = [lamp for lamp in town.lamps if rng.random() < working]
        self._pool = _light(_spot(_POOL) * rng.uniform(0.7, 1.4), colour)
        self._beam = _light(_beam(), _HEAD_LIGHT)
        self._lamp, self._head, self._tail = (
            _light(255 * power * _spot(_BULB) ** 2, tint)
            for power, tint in ((3, colour), (2.5, _HEAD_LIGHT), (1.3, _TAIL_LIGHT))
        )

    def fall_on(self, day: np.ndarray, vehicles: list[Placed], camera: Camera) -> np.ndarray:
        light, glow = np.zeros((2, *day.shape), np.float32)

        def shine(target: np.ndarray, picture: np.ndarray, corners: np.ndarray) -> None:
            if patch := warp(picture, camera.project(corners), camera):
                target[patch.window] += patch.colour

        for lamp in self._lamps:
            shine(light, self._pool, lamp + _POOL.corners)
            shine(glow, self._lamp, lamp + _BULB.corners)
        for vehicle, position in near_view(vehicles, camera):
            if vehicle.running:
                turn, nose = rotation(vehicle.heading), vehicle.length_m / 2
                shine(light, self._beam, position + (_BEAM.corners + np.array((nose, 0))) @ turn)
                for bulb, along in ((self._head, nose), (self._tail, -nose)):
                    for place in np.array([(along, -0.62), (along, 0.62)]) @ turn:
                        shine(glow, bulb, position + place + _BULB.corners)
        for face, quad in faces_in_view(self._town, camera):
            if face.corners[:, 2].all():  # A roof is above the lamps.
                cv2.fillConvexPoly(light, quad.round().astype(np.int32), (0, 0, 0), cv2.LINE_AA)
        # The camera's tone curve keeps overlapping beams from burning out.
        light = self._switched_on * light / (1 + 0.45 * light) + self._sky.astype(np.float32)
        return cv2.convertScaleAbs(day * light + self._switched_on * (glow + _BLACK_LEVEL))


def _grid(box: Box) -> tuple[np.ndarray, np.ndarray]:
    return Canvas(box, 48 / box.size[0]).window(box)[1:]


def _spot(box: Box) -> np.ndarray:
    """1 in the middle, falling as under a point source, and 0 at the rim."""
    x, y = _grid(box)
    out = np.hypot(x, y) / box.x1
    return np.maximum(1 - out**2, 0) / (1 + 7 * out**2) ** 1.5


def _beam() -> np.ndarray:
    ahead, aside = _grid(_BEAM)
    fan = np.exp(-((aside / (0.9 + 0.13 * ahead)) ** 2))
    return 2 * fan * np.minimum(ahead / 2, 1) * (1 - ahead / _BEAM.x1) ** 2.5


def _light(brightness: np.ndarray, colour: np.ndarray) -> np.ndarray:
    """BGRA that adds its light and hides nothing."""
    return (brightness[..., None] * np.append(colour, 0)).astype(np.float32)
