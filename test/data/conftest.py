import cv2
import numpy as np
import pytest

from uav_vehicle_detect.data.formats import open_dataset


@pytest.fixture
def root(tmp_path):
    return tmp_path / "vols d'été [2]"


@pytest.fixture
def write(root):
    """Writes text, an array, or a black image of a given shape."""

    def write(name, content=(100, 200, 3)):
        path = root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, str):
            path.write_bytes(content.encode())
        else:
            image = np.zeros(content, np.uint8) if isinstance(content, tuple) else content
            path.write_bytes(cv2.imencode(path.suffix, image)[1].tobytes())
        return path

    return write


@pytest.fixture
def labels(root):
    """For each image of the set, its (name, x, y, width, height) rows."""

    def labels(name="", split="train"):
        return [
            [
                (name, *box)
                for name, box in zip(image.names, image.load().boxes.round(2).tolist(), strict=True)
            ]
            for image in open_dataset(root / name, split).images
        ]

    return labels


@pytest.fixture(
    params=[
        pytest.param(lambda text: text, id="clean"),
        pytest.param(lambda text: "\ufeff" + text.replace("\n", "\r\n"), id="bom-crlf"),
        pytest.param(lambda text: text.replace("\n", " \n\n").rstrip(), id="blank-lines"),
    ]
)
def saved(request):
    """Text as one editor or another saves it."""
    return request.param
