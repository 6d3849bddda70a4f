"""A picture from which a person can judge a registration."""

import cv2
import numpy as np

from uav_vehicle_detect.cameras import edges
from uav_vehicle_detect.cameras.alignment import NIGHT_LEVEL
from uav_vehicle_detect.cameras.rig import Rig, frame_corners, resizing, size_of

PANEL_SIDE = 1000
SQUARES = 8
GREEN, YELLOW = (0, 255, 0), (0, 255, 255)


def draw_registration(visible: np.ndarray, thermal: np.ndarray, rig: Rig) -> np.ndarray:
    """Left, thermal edges on the visible frame. Right, the two as a chequerboard. For 8 bits."""
    size = edges.fit_size(size_of(visible), PANEL_SIDE)
    homography = rig.homography(size_of(visible), size_of(thermal))
    to_panel = resizing(size_of(visible), size) @ homography
    heat, covered = edges.resample(thermal, np.linalg.inv(to_panel), size)
    heat = cv2.convertScaleAbs(heat)
    outlined = cv2.resize(visible, size, interpolation=cv2.INTER_AREA)
    if np.median(outlined) < NIGHT_LEVEL:
        outlined = cv2.convertScaleAbs(np.sqrt(255.0 * outlined))  # Lifts the shadows.
    rows, columns = np.indices(heat.shape) // (PANEL_SIDE // SQUARES)
    shows_heat = ((rows + columns) & covered).astype(bool)
    chequered = np.where(shows_heat[..., None], heat[..., None], outlined)
    outlined[cv2.Canny(cv2.GaussianBlur(heat, (0, 0), 1.5), 50, 120) & covered > 0] = GREEN
    outline = edges.transform(to_panel, frame_corners(size_of(thermal)))
    cv2.polylines(outlined, [outline.round().astype(np.int32)], True, YELLOW)
    return np.hstack([outlined, chequered])
