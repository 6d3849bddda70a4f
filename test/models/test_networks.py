import dataclasses

import pytest
import torch
from torch.testing import assert_close
from torch.utils.flop_counter import FlopCounterMode

from uav_vehicle_detect.detections import Mode
from uav_vehicle_detect.models.catalogue import CONFIGS
from uav_vehicle_detect.models.dense import candidate_cells
from uav_vehicle_detect.models.inputs import blank_inputs
from uav_vehicle_detect.models.layers import folded
from uav_vehicle_detect.models.networks import build_network, count_gflops, count_parameters


def random_inputs(mode, size=(96, 64)):
    inputs = {name: torch.from_numpy(array) for name, array in blank_inputs(mode, size).items()}
    return {name: one if name == "coverage" else one.random_() for name, one in inputs.items()}


def every_camera(config):
    return Mode.FUSED if "thermal" in config.CAMERAS else Mode.VISIBLE


def test_danet_s_has_the_papers_size():
    assert count_parameters(build_network(CONFIGS["danet-s"], 5)) == pytest.approx(8.65e6, rel=0.02)


def test_amsrdet_b_has_the_papers_size_and_cost():
    network = build_network(CONFIGS["amsrdet-b"], 5)
    assert count_parameters(network) == pytest.approx(28.6e6, rel=0.1)
    assert count_gflops(network) == pytest.approx(47.2, rel=0.1)


@pytest.mark.parametrize(
    ("name", "switch"), [(name, part) for name, one in CONFIGS.items() for part in one.SWITCHES]
)
def test_each_switch_changes_the_network_and_leaves_it_working(name, switch):
    whole = build_network(CONFIGS[name], 3)
    ablated = build_network(dataclasses.replace(whole.config, **{switch: False}), 3).eval()
    assert ablated.state_dict().keys() != whole.state_dict().keys()
    corners, scores = ablated(**random_inputs(every_camera(whole.config)))
    assert corners.shape == (*scores.shape[:2], 4)
    assert scores.shape[2] == 3
    assert corners.isfinite().all()


@pytest.mark.parametrize("name", ["danet-n", "amsrdet-n"])
def test_folding_changes_no_result(name, scrambled):
    network = scrambled(build_network(CONFIGS[name], 3), 0.02)
    inputs = random_inputs(every_camera(network.config))
    assert_close(folded(network)(**inputs), network(**inputs), atol=2e-3, rtol=1e-3)


@pytest.mark.parametrize(("mode", "idle"), [(Mode.VISIBLE, "thermal"), (Mode.THERMAL, "visible")])
def test_an_absent_camera_costs_nothing(mode, idle):
    with FlopCounterMode(display=False) as counter:
        build_network(CONFIGS["amsrdet-n"], 3).eval().requires_grad_(False)(**random_inputs(mode))
    parts = {name.split(".")[1] for name in counter.get_flop_counts() if "." in name}
    assert mode.value in parts
    assert not parts & {idle, "fusion"}


def test_a_mixed_batch_gives_each_view_what_it_would_get_alone(scrambled):
    network = scrambled(build_network(CONFIGS["amsrdet-n"], 3), 0.02)
    views = [random_inputs(mode) for mode in (Mode.VISIBLE, Mode.FUSED, Mode.THERMAL)]
    alone = [network.decode(**view).selection.class_logits for view in views]
    network.training = True  # Only the network itself: its normalisations stay fixed.
    batch = {name: torch.cat([view[name] for view in views if name in view]) for name in views[1]}
    assert_close(
        network.decode(**batch).selection.class_logits, torch.cat(alone), atol=1e-4, rtol=0
    )


def test_a_faint_vehicle_is_a_candidate_beside_a_clear_ones_many_cells():
    logits = torch.full((1, 1, 8, 8), -9.0)
    logits[..., 1:4, 1:4], logits[..., 2, 2], logits[..., 6, 6] = 0.5, 2.0, -1.0
    assert candidate_cells(logits, one_in=32, least=1).tolist() == [[2 * 8 + 2, 6 * 8 + 6]]


@pytest.mark.parametrize(("side", "count"), [(8, 64), (32, 320), (128, 1024)])
def test_a_small_image_has_candidates_enough_for_a_full_car_park(side, count):
    assert candidate_cells(torch.randn(1, 2, side, side), 16, least=320).shape == (1, count)
