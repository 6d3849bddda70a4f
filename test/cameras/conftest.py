import cv2
import numpy as np
import pytest

from uav_vehicle_detect.cameras.files import read_image
from uav_vehicle_detect.cameras.thermal import stretch_thermal


@pytest.fixture(scope="session")
def drawn_pair():
    """Draws aligned 640x512 frames of one set of blocks, whose brightness says nothing of heat."""

    def draw(seed=0):
        rng = np.random.default_rng(seed)
        layers = np.full((512, 640, 4), 120, np.uint8)
        for _ in range(250):
            block = (rng.uniform(0, 640), rng.uniform(0, 512)), tuple(rng.uniform(10, 60, 2))
            corners = cv2.boxPoints((*block, rng.uniform(0, 180))).astype(np.int32)
            cv2.fillConvexPoly(layers, corners, rng.uniform(20, 235, 4).tolist())
        noisy = cv2.convertScaleAbs(layers + rng.normal(0, 3, layers.shape))
        return noisy[..., :3].copy(), cv2.GaussianBlur(noisy[..., 3].copy(), (0, 0), 1)

    return draw


@pytest.fixture(scope="session")
def moved():
    """Gives a 640x512 thermal frame from another mounting, and the homography that undoes it."""

    def move(thermal, zoom=1.0, degrees=0.0, shift=(0, 0), size=(640, 512)):
        warp = np.r_[cv2.getRotationMatrix2D((320, 256), degrees, zoom), [[0, 0, 1]]]
        warp[:2, 2] += shift
        warp[:2] *= np.divide(size, (640, 512))[:, None]
        return cv2.warpPerspective(thermal, warp, size), np.linalg.inv(warp)

    return move


def read_pair(visible, thermal):
    return read_image(visible), stretch_thermal(read_image(thermal))


@pytest.fixture(scope="session")
def night_pairs(shared_data):
    folder = shared_data / "dronevehicle" / "labelled"
    paths = (sorted(folder.glob(f"{camera}/images/*.jpg")) for camera in ("visible", "thermal"))
    pairs = list(map(read_pair, *paths))
    assert pairs
    return pairs


@pytest.fixture(scope="session")
def unaligned_pair(shared_data):
    folder = shared_data / "unaligned-pair"
    return read_pair(folder / "visible.jpg", folder / "thermal.jpg")
