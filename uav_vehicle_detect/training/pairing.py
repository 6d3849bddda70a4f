"""Teaching fusion from single cameras' images: each stream alone, and beside a useless partner.

No thermal image is painted from labels or paired with the visible image that it was made from:
either would leak the answer.
"""

from collections.abc import Callable

import cv2
import numpy as np

from uav_vehicle_detect.training.pool import Scene, is_dark
from uav_vehicle_detect.weather.conditions import FOG, NIGHT
from uav_vehicle_detect.weather.degradation import degrade, log_uniform
from uav_vehicle_detect.weather.noise import with_noise

Random = np.random.Generator
# A crop from a set of the named camera, if the run has one.
Borrow = Callable[[str], Scene | None]


def arranged(scene: Scene, borrow: Borrow, random: Random) -> Scene:
    """The scene in one of the camera modes that it can teach."""
    lot = random.random()
    if scene.visible is None:
        return scene if lot < 0.4 else beside_ruined_visible(scene, borrow("visible"), random)
    if scene.thermal is not None:
        if lot < 0.15 and not is_dark(scene.visible):
            return scene._replace(thermal=None)
        if lot < 0.3:
            return scene._replace(visible=None)
        return scene._replace(visible=ruined(scene.visible, random)) if lot < 0.4 else scene
    if lot < 0.17:
        return scene._replace(thermal=washed_out(scene.visible.shape[:2], random))
    if lot < 0.3 and not is_dark(scene.visible):
        # Alone, a grey picture leaks nothing, and shows the thermal stream every kind of vehicle.
        grey = cv2.cvtColor(scene.visible, cv2.COLOR_BGR2GRAY)
        return scene._replace(visible=None, thermal=255 - grey if random.random() < 0.4 else grey)
    if lot < 0.34 and (other := borrow("thermal")):
        # Two unrelated scenes: a vehicle counts whichever camera sees it.
        return with_labels(scene._replace(thermal=other.thermal), other.corners, other.kinds)
    return scene


def with_labels(scene: Scene, corners: np.ndarray, kinds: np.ndarray) -> Scene:
    return scene._replace(
        corners=np.concatenate([scene.corners, corners]), kinds=np.concatenate([scene.kinds, kinds])
    )


def beside_ruined_visible(scene: Scene, other: Scene | None, random: Random) -> Scene:
    if other is None or other.visible is None or random.random() < 0.2:
        blank = np.full((*scene.size[::-1], 3), random.choice([0, 4, 12, 130, 250]), np.uint8)
        return scene._replace(visible=with_noise(blank, log_uniform((0.2, 12), random), random))
    # What may still show of the borrowed scene's vehicles is neither right nor wrong.
    scene = with_labels(scene, other.corners, np.zeros_like(other.kinds))
    return scene._replace(visible=ruined(other.visible, random))


def ruined(visible: np.ndarray, random: Random) -> np.ndarray:
    """Black, noisy, fogged or glaring."""
    conditions = NIGHT if random.random() < 0.75 else FOG
    for _ in range(random.integers(1, 3)):
        visible = degrade(visible, random.choice(conditions), random.uniform(0.7, 1), random)
    return visible


def washed_out(shape: tuple[int, ...], random: Random) -> np.ndarray:
    """A thermal frame at crossover: slow gradients, noise and stripes, but no vehicle."""
    height, width = shape
    patch = log_uniform((24, 400), random)
    patches = random.standard_normal((int(height / patch) + 2, int(width / patch) + 2), np.float32)
    frame: np.ndarray = cv2.resize(patches, (width, height), interpolation=cv2.INTER_CUBIC)
    frame = random.uniform(60, 190) + frame * log_uniform((0.1, 45), random)
    frame += random.standard_normal(shape, np.float32) * log_uniform((0.1, 40), random)
    frame += random.standard_normal(width, np.float32) * log_uniform((0.05, 12), random)
    return frame.clip(0, 255).astype(np.uint8)
