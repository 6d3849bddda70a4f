"""Task-aligned assignment: each vehicle is learnt by the cells that already predict it best.

Only pairs of a box and a cell inside it are looked at, so crowded scenes stay cheap.
"""

from typing import NamedTuple

import torch
from torch import Tensor

from uav_vehicle_detect.models.boxes import TINY

CELLS_PER_VEHICLE = 10
SCORE_POWER = 0.5
OVERLAP_POWER = 6.0


class Assignment(NamedTuple):
    pairs: Tensor  # the pairs that were chosen, by their index
    quality: Tensor  # the score that each should predict


def cells_inside(corners: Tensor, rows: int, columns: int, stride: int, least: int) -> Tensor:
    """(pairs, 2) of box and cell. A box counts as `least` pixels across, so that none is missed."""
    centres = (corners[:, :2] + corners[:, 2:]) / 2
    reach = (corners[:, 2:] - corners[:, :2]).clamp(min=least) / 2
    along = (torch.arange(max(rows, columns), device=corners.device) + 0.5) * stride
    near = (along - centres.unsqueeze(2)).abs() <= reach.unsqueeze(2)
    return (near[:, 1, :rows, None] & near[:, 0, None, :columns]).flatten(1).nonzero()


def rank_within(groups: Tensor, values: Tensor) -> Tensor:
    """Each value's place in its own group, from 0 for the largest."""
    order = values.argsort(descending=True)
    grouped, regroup = groups[order].sort(stable=True)
    places = torch.arange(len(groups), device=groups.device) - torch.searchsorted(grouped, grouped)
    return torch.empty_like(places).scatter_(0, order[regroup], places)


def largest_within(groups: Tensor, values: Tensor) -> Tensor:
    """For each value, the largest of its group."""
    distinct, index = groups.unique(return_inverse=True)
    return values.new_zeros(len(distinct)).scatter_reduce_(0, index, values, "amax")[index]


def assign(boxes: Tensor, cells: Tensor, scores: Tensor, overlaps: Tensor) -> Assignment:
    """The arguments have one entry for each candidate pair of a box and a cell."""
    alignment = scores**SCORE_POWER * overlaps**OVERLAP_POWER
    pairs = (rank_within(boxes, alignment) < CELLS_PER_VEHICLE).nonzero().squeeze(1)
    pairs = pairs[rank_within(cells[pairs], overlaps[pairs]) == 0]
    boxes, alignment = boxes[pairs], alignment[pairs] + TINY**2
    relative = alignment / largest_within(boxes, alignment)
    return Assignment(pairs, relative * largest_within(boxes, overlaps[pairs]))
