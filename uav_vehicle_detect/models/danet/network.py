"""The whole of DANet: its body under its head."""

import torch
from torch import Tensor

from uav_vehicle_detect.models.cells import at_cells
from uav_vehicle_detect.models.danet.config import DANetConfig
from uav_vehicle_detect.models.danet.daah import DAAH, SeparateHeads
from uav_vehicle_detect.models.danet.onboard_body import OnboardBody
from uav_vehicle_detect.models.danet.paper_body import PaperBody
from uav_vehicle_detect.models.dense import DenseNetwork, Level, candidate_cells, unit_range

CELLS_PER_CANDIDATE = 16
# At stride 8. Each coarser level has a quarter of the cells, and of the candidates.
LEAST_CANDIDATES = 320


class DANet(DenseNetwork):
    def __init__(self, config: DANetConfig, classes: int) -> None:
        body = OnboardBody(config) if config.body == "onboard" else PaperBody(config)
        head = (DAAH if config.daah else SeparateHeads)(config, len(body.strides), classes)
        super().__init__(head, config.bins)
        self.config, self.body = config, body

    def levels(self, visible: Tensor) -> list[Level]:
        features = self.body(unit_range(visible))
        return [
            Level(number, stride, *self.head(features[number], number))
            for number, stride in enumerate(self.body.strides)
        ]

    def forward(self, visible: Tensor) -> tuple[Tensor, Tensor]:
        """Candidates before suppression: corners (batch, K, 4) and scores (batch, K, classes)."""
        corners, logits = [], []
        for level in self.levels(visible):
            least = LEAST_CANDIDATES // 4**level.number
            cells = candidate_cells(level.class_logits, CELLS_PER_CANDIDATE, least)
            corners.append(self.boxes(level, cells)[0])
            logits.append(at_cells(level.class_logits, cells))
        return torch.cat(corners, 1), torch.cat(logits, 1).float().sigmoid()
