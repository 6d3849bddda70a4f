import cv2
import numpy as np
import pytest
import torch

from uav_vehicle_detect.data.dataset import Dataset, LabelledImage
from uav_vehicle_detect.models.catalogue import CONFIGS
from uav_vehicle_detect.models.networks import build_network
from uav_vehicle_detect.training.batches import Batches
from uav_vehicle_detect.training.cropping import Cropper, warped
from uav_vehicle_detect.training.objective import Objective
from uav_vehicle_detect.training.pool import Scene, Source
from uav_vehicle_detect.training.recipes import FAST

BOTH = ("visible", "thermal")


def source_of(folder, camera, names, cameras=BOTH):
    image = np.full((200, 300), 120, np.uint8)
    image[90:110, 130:170] = 250
    cv2.imwrite(str(path := folder / f"{camera}.png"), image)
    paths = (path, None) if camera == "visible" else (None, path)
    images = [LabelledImage(*paths, names, [(130, 90, 40, 20)] * len(names))]
    return Source(Dataset(camera, ("car", "bus"), images), ("car", "bus"), 300, cameras, 1e9)


def batches_of(sources, views=8):
    cropper = Cropper((96, 64), (0.6, 1.5), mosaic=0.5, aimed=1.0, turned=0.5)
    return Batches(sources, [1 / len(sources)] * len(sources), (0,), views, cropper, 0.5, True)


@pytest.mark.parametrize("linear", [[[1, 0], [0, 1]], [[-2, 0], [0, 2]], [[0, -1], [1, 0]]])
def test_boxes_follow_their_pixels_through_a_warp(linear):
    image = np.zeros((40, 60), np.uint8)
    image[10:16, 20:32] = 255
    scene = Scene(None, image, np.array([[20.0, 10, 32, 16]]), np.array([[True]]))
    moved = warped(scene, np.array(linear, float), np.array([70.0, 8.0]), (128, 64))
    x, y, width, height = cv2.boundingRect(np.uint8(moved.thermal > 128))
    assert moved.corners.tolist() == [[x, y, x + width, y + height]]


def test_a_sliver_at_the_edge_is_neither_vehicle_nor_background():
    corners = np.array([[0.0, 0, 20, 20], [30, 0, 50, 20], [90, 0, 99, 9]])
    scene = Scene(None, np.zeros((40, 99), np.uint8), corners, np.ones((3, 1), bool))
    assert warped(scene, np.eye(2), np.zeros(2), (32, 32)).kinds.tolist() == [[True], [False]]


def test_a_rare_class_is_drawn_far_above_its_share(tmp_path):
    source = source_of(tmp_path, "visible", ["car"] * 99 + ["bus"])
    assert 0.1 < source.class_shares[1] < 0.5


def test_a_car_that_may_be_a_van_teaches_no_van_when_cars_are_left_out(tmp_path):
    images = source_of(tmp_path, "thermal", ["car"]).dataset.images
    dataset = Dataset("thermal", ("car",), images, also_covers={"car": ("van",)})
    for classes, kinds in ((("car", "van"), [[True, True]]), (("van",), [[False]])):
        assert Source(dataset, classes, 300, BOTH, 0).scene(0).kinds.tolist() == kinds


def test_a_step_always_gives_the_same_batch_and_the_next_another(tmp_path):
    batches = batches_of([source_of(tmp_path, "visible", ["car"])])
    assert torch.equal(batches[3].inputs["visible"], batches[3].inputs["visible"])
    assert not torch.equal(batches[3].corners, batches[4].corners)


def test_single_cameras_teach_all_three_modes(tmp_path):
    batch = batches_of([source_of(tmp_path, camera, ["car"]) for camera in BOTH], 32)[0]
    visible, thermal, pairs = (len(batch.inputs[name]) for name in (*BOTH, "coverage"))
    assert 0 < pairs < min(visible, thermal)
    assert visible + thermal - pairs == 32


@pytest.mark.parametrize("names", [["car"], []], ids=["vehicles", "empty"])
@pytest.mark.parametrize("model", ["danet-n", "amsrdet-n"])
def test_every_parameter_gets_a_finite_gradient(model, names, tmp_path):
    network = build_network(CONFIGS[model], 2)
    sources = [source_of(tmp_path, camera, names, network.config.CAMERAS) for camera in BOTH]
    sum(Objective(network, FAST)(batches_of(sources)[0]).values()).backward()
    gradients = {name: parameter.grad for name, parameter in network.named_parameters()}
    idle = [name for name, one in gradients.items() if one is None or not one.isfinite().all()]
    assert idle == []
