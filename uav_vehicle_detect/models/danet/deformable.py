"""A modulated deformable convolution that is evaluated only where a box is wanted."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from uav_vehicle_detect.models.cells import at_cells, cell_centres

TAPS = 9


class DyDCNv2(nn.Module):
    """A 3x3 convolution whose taps move by predicted offsets and are weighed by predicted masks.

    It samples with `grid_sample`, which needs no custom operator and exports to ONNX.
    """

    taps: Tensor

    def __init__(self, width: int) -> None:
        super().__init__()
        # For each tap, row by row, an x and a y offset; then the nine masks' logits.
        self.steering = nn.Linear(width, 3 * TAPS)
        for parameter in self.steering.parameters():
            nn.init.zeros_(parameter)
        self.kernel = nn.Linear(width * TAPS, width)
        taps = [(x, y) for y in (-1.0, 0.0, 1.0) for x in (-1.0, 0.0, 1.0)]
        self.register_buffer("taps", torch.tensor(taps), persistent=False)

    def forward(self, features: Tensor, cells: Tensor) -> Tensor:
        """(batch, width, rows, columns) to (batch, cells, width)."""
        batch, _, rows, columns = features.shape
        # Positions stay in f32: half precision cannot tell a wide map's neighbouring cells apart.
        steering = self.steering(at_cells(features, cells)).float()
        offsets = steering[..., : 2 * TAPS].reshape(batch, -1, TAPS, 2)
        masks = steering[..., 2 * TAPS :].sigmoid().unsqueeze(1)
        points = cell_centres(cells, columns).unsqueeze(2) + self.taps + offsets
        grid = torch.cat([points[..., :1] / columns, points[..., 1:] / rows], 3) * 2 - 1
        samples = functional.grid_sample(features.float(), grid, align_corners=False)
        return self.kernel((samples * masks).transpose(1, 2).flatten(2).to(features.dtype))
