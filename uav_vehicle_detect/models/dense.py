"""Dense prediction: a class at every cell, and a box at the cells that are asked for."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from uav_vehicle_detect.models.cells import cell_centres
from uav_vehicle_detect.models.danet.daah import DAAH, SeparateHeads

PEAK_PREFERENCE = 2.0
# A side's distance may be negative, because a vehicle smaller than a cell can miss its centre.
FIRST_BIN = -1


class Level(NamedTuple):
    """The head's dense output at one stride."""

    number: int
    stride: int
    class_logits: Tensor  # (batch, classes, rows, columns)
    box_features: Tensor  # (batch, width, rows, columns)


class DenseNetwork(nn.Module):
    """Images are (batch, height, width, 3), BGR from 0 to 255, with sides divisible by 32."""

    def __init__(self, head: DAAH | SeparateHeads, bins: int) -> None:
        super().__init__()
        self.head, self.bins = head, bins

    def boxes(self, level: Level, cells: Tensor) -> tuple[Tensor, Tensor]:
        """The cells' corners (batch, count, 4) in pixels, and their (batch, count, 4, bins) logits.

        The logits are distributions over the distance to the left, top, right and bottom side.
        """
        logits = self.head.box_logits(level.box_features, level.number, cells)
        logits = logits.reshape(cells.shape[0], -1, 4, self.bins).float()
        bins = torch.arange(float(self.bins), device=cells.device) + FIRST_BIN
        distances = (logits.softmax(3) * bins).sum(3)
        centres = cell_centres(cells, level.class_logits.shape[3])
        corners = torch.cat([centres - distances[..., :2], centres + distances[..., 2:]], 2)
        return corners * level.stride, logits


def unit_range(images: Tensor) -> Tensor:
    return images.permute(0, 3, 1, 2).float() / 255


def candidate_cells(
    class_logits: Tensor, one_in: int, least: int, most: int | None = None
) -> Tensor:
    """A fixed share of the cells, so that shapes are static, but enough for a small, full image.

    Local maxima come first: in a full car park, a clear vehicle's many cells would otherwise crowd
    out a faint vehicle's only one.
    """
    best = class_logits.float().amax(1, keepdim=True)
    below_peak = functional.max_pool2d(best, 3, 1, 1) - best
    priority = (best - PEAK_PREFERENCE * below_peak).flatten(1)
    # Counted by slicing, so that an exported graph still follows its input's size.
    share = priority[:, ::one_in][:, :most].shape[1]
    return priority.topk(share + priority[:, share:least].shape[1], 1).indices
