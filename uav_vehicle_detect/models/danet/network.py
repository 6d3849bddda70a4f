"""The whole of DANet: body, head and the decoding of boxes."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from uav_vehicle_detect.models.cells import at_cells, cell_centres
from uav_vehicle_detect.models.danet.config import DANetConfig
from uav_vehicle_detect.models.danet.daah import DAAH, SeparateHeads
from uav_vehicle_detect.models.danet.onboard_body import OnboardBody
from uav_vehicle_detect.models.danet.paper_body import PaperBody

CELLS_PER_CANDIDATE = 16
PEAK_PREFERENCE = 2.0


class Level(NamedTuple):
    """The head's dense output at one stride."""

    number: int
    stride: int
    class_logits: Tensor  # (batch, classes, rows, columns)
    box_features: Tensor  # (batch, width, rows, columns)


class DANet(nn.Module):
    """Images are (batch, height, width, 3), BGR from 0 to 255, with sides divisible by 32."""

    bin_distances: Tensor

    def __init__(self, config: DANetConfig, classes: int) -> None:
        super().__init__()
        self.config = config
        self.body = OnboardBody(config) if config.body == "onboard" else PaperBody(config)
        levels = len(self.body.strides)
        self.head = (DAAH if config.daah else SeparateHeads)(config, levels, classes)
        self.register_buffer("bin_distances", torch.arange(config.bins).float(), persistent=False)

    def levels(self, images: Tensor) -> list[Level]:
        features = self.body(images.permute(0, 3, 1, 2).float() / 255)
        return [
            Level(number, stride, *self.head(features[number], number))
            for number, stride in enumerate(self.body.strides)
        ]

    def boxes(self, level: Level, cells: Tensor) -> tuple[Tensor, Tensor]:
        """The cells' corners (batch, count, 4) in pixels, and their (batch, count, 4, bins) logits.

        The logits are distributions over the distance to the left, top, right and bottom side.
        """
        logits = self.head.box_logits(level.box_features, level.number, cells)
        logits = logits.reshape(cells.shape[0], -1, 4, self.config.bins).float()
        distances = (logits.softmax(3) * self.bin_distances).sum(3)
        centres = cell_centres(cells, level.class_logits.shape[3])
        corners = torch.cat([centres - distances[..., :2], centres + distances[..., 2:]], 2)
        return corners * level.stride, logits

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor]:
        """Candidates before suppression: corners (batch, K, 4) and scores (batch, K, classes)."""
        corners, scores = [], []
        for level in self.levels(images):
            cells = candidate_cells(level.class_logits)
            corners.append(self.boxes(level, cells)[0])
            scores.append(at_cells(level.class_logits, cells))
        return torch.cat(corners, 1), torch.cat(scores, 1).float().sigmoid()


def candidate_cells(class_logits: Tensor) -> Tensor:
    """A fixed share of the cells, so that shapes are static.

    Local maxima come first: in a full car park, a clear vehicle's many cells would otherwise crowd
    out a faint vehicle's only one.
    """
    best = class_logits.float().amax(1, keepdim=True)
    below_peak = functional.max_pool2d(best, 3, 1, 1) - best
    priority = (best - PEAK_PREFERENCE * below_peak).flatten(1)
    count = (priority.shape[1] + CELLS_PER_CANDIDATE - 1) // CELLS_PER_CANDIDATE
    return priority.topk(count, 1).indices
