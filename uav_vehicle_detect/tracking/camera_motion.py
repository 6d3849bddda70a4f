"""How the ground moved between two frames, from optical flow on a thumbnail."""

import cv2
import numpy as np

from uav_vehicle_detect.cameras.rig import resizing, size_of

THUMBNAIL_SIDE = 160
GRID = np.mgrid[0.1:0.9:6j, 0.1:0.9:5j].reshape(2, -1).T  # Shares of the width and the height.
WINDOW, LEVELS = (11, 11), 3
STOP = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 0.03)
TOLERANCE_PX = 0.7
LEAST_AGREEING = 10


class CameraMotion:
    def __init__(self) -> None:
        self._last: np.ndarray | None = None

    def forget(self) -> None:
        self._last = None

    def __call__(self, image: np.ndarray) -> np.ndarray | None:
        """A homography from the last 8-bit image to this one. None if the pictures do not tell."""
        before, now = self._last, _thumbnail(image)
        self._last = now
        if before is None or before.shape != now.shape:
            return None
        starts = (GRID * size_of(now)).astype(np.float32)
        ends, found, _ = cv2.calcOpticalFlowPyrLK(
            before, now, starts, starts.copy(), winSize=WINDOW, maxLevel=LEVELS, criteria=STOP
        )
        kept = found.ravel() > 0
        if kept.sum() < LEAST_AGREEING:
            return None
        affine, agreeing = cv2.estimateAffinePartial2D(
            starts[kept], ends[kept], ransacReprojThreshold=TOLERANCE_PX, maxIters=50
        )
        if affine is None or agreeing.sum() < LEAST_AGREEING:
            return None
        enlarge = resizing(size_of(now), size_of(image))
        return enlarge @ np.vstack([affine, (0, 0, 1)]) @ np.linalg.inv(enlarge)


def _thumbnail(image: np.ndarray) -> np.ndarray:
    # Sampling at twice the size and then halving costs the same for any frame, and hardly aliases.
    scale = 2 * THUMBNAIL_SIDE / max(image.shape[:2])
    small = cv2.resize(image, [2 * max(16, round(side * scale / 2)) for side in size_of(image)])
    grey = small if small.ndim == 2 else cv2.cvtColor(small, cv2.COLOR_BGR2GRAY)
    return cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
