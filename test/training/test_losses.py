import math

import pytest
import torch
from torch.testing import assert_close

from uav_vehicle_detect.models.amsrdet.decoder import Prediction
from uav_vehicle_detect.models.boxes import complete_overlap
from uav_vehicle_detect.training.assignment import assign, cells_inside
from uav_vehicle_detect.training.batches import Batch
from uav_vehicle_detect.training.dense_loss import class_targets, distribution_loss
from uav_vehicle_detect.training.query_loss import match, query_loss


def batch_of(corners, kinds):
    owners = torch.zeros(len(corners), dtype=torch.long)
    return Batch(
        {}, torch.tensor(corners).reshape(-1, 4), torch.tensor(kinds).reshape(-1, 2), owners
    )


def test_ciou_of_a_worked_example():
    shape = (2 / math.pi * (math.atan(1) - math.atan(2))) ** 2
    expected = 2 / 10 - 4 / 29 - shape**2 / (1 - 2 / 10 + shape)
    found = complete_overlap(torch.tensor([[0.0, 0, 2, 2]]), torch.tensor([[1.0, 0, 5, 2]]))
    assert float(found) == pytest.approx(expected, abs=1e-4)


def test_the_distribution_loss_splits_a_distance_between_its_two_bins():
    logits = torch.tensor([0.1, 0.2, 0.3, 0.4]).log().expand(1, 4, 4)
    expected = -(0.75 * math.log(0.2) + 0.25 * math.log(0.3))
    assert float(distribution_loss(logits, torch.full((1, 4), 1.25))) == pytest.approx(expected)


def test_a_vehicle_between_the_cell_centres_still_gets_a_cell():
    pairs = cells_inside(torch.tensor([[13.0, 5, 17, 9]]), rows=3, columns=4, stride=8, least=8)
    assert pairs.tolist() == [[0, 1]]


def test_assignment_keeps_ten_cells_and_gives_a_shared_one_to_the_better_fit():
    boxes, cells = torch.tensor([0] * 12 + [1]), torch.tensor([*range(12), 11])
    overlaps = torch.tensor([*torch.linspace(0.3, 0.85, 12), 0.9])
    pairs, quality = assign(boxes, cells, torch.ones(13), overlaps)
    assert pairs.tolist() == [*range(2, 11), 12]
    assert_close(quality[[7, 8, 9]], torch.tensor([0.8 * (0.75 / 0.8) ** 6, 0.8, 0.9]))


def test_a_partial_label_teaches_the_favourite_and_spares_the_other_allowed_kind():
    logits = torch.tensor([[[0.0, 1, 5], [0, 0, 0], [0, 0, 0]]])
    ignored, place = torch.tensor([[False, True, False]]), (torch.tensor([0]),) * 2
    kinds = torch.tensor([[True, True, False]])
    wanted, counted = class_targets(logits, ignored, place, kinds, torch.tensor([0.5]))
    assert wanted[0].tolist() == [[0, 0.5, 0], [0, 0, 0], [0, 0, 0]]
    assert counted[0].tolist() == [[0, 1, 1], [0, 0, 0], [1, 1, 1]]


def test_matching_is_one_to_one_where_a_greedy_choice_would_fail():
    batch = batch_of([[0.0, 0, 10, 10], [6, 0, 16, 10], [90, 90, 99, 99]], [[True, False]] * 3)
    corners = torch.tensor([[[2.0, 0, 12, 10], [-3, 0, 7, 10], [50, 50, 60, 60]]])
    vehicles, queries = match(Prediction(corners, torch.zeros(1, 3, 2)), batch)
    assert (vehicles.tolist(), queries.tolist()) == ([0, 1], [1, 0])


def test_the_query_loss_follows_equations_32_to_36():
    batch = batch_of([[0.0, 0, 10, 10], [70, 70, 99, 99]], [[True, False], [False, False]])
    corners = torch.tensor([[[2.0, 0, 12, 10], [40, 40, 50, 50], [80, 80, 90, 90]]])
    # Every score is 0.5: one is a positive, three are negatives, and two lie in the ignored region.
    focal = (0.25 + 3 * 0.75) * 0.5**2 * math.log(2)
    expected = 2 * focal + 5 * 0.5 * 0.2**2 + 2 * (1 - 80 / 120 + 4 / 244)
    found = query_loss([Prediction(corners, torch.zeros(1, 3, 2))] * 2, batch, focal=True)
    least_vehicles = 4
    assert float(found) == pytest.approx(2 * expected / least_vehicles, rel=1e-4)
