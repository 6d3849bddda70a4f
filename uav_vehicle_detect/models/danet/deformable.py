"""A modulated deformable convolution that is evaluated only where a box is wanted."""

from torch import Tensor, nn

from uav_vehicle_detect.models.cells import TAPS, at_cells, cell_centres, sample_at, tap_offsets
from uav_vehicle_detect.models.layers import zeroed


class DyDCNv2(nn.Module):
    """A 3x3 convolution whose taps move by predicted offsets and are weighed by predicted masks."""

    def __init__(self, width: int) -> None:
        super().__init__()
        # For each tap, row by row, an x and a y offset; then the nine masks' logits.
        self.steering = zeroed(nn.Linear(width, 3 * TAPS))
        self.kernel = nn.Linear(width * TAPS, width)

    def forward(self, features: Tensor, cells: Tensor) -> Tensor:
        """(batch, width, rows, columns) to (batch, cells, width)."""
        steering = self.steering(at_cells(features, cells)).float()
        offsets = steering[..., : 2 * TAPS].reshape(features.shape[0], -1, TAPS, 2)
        masks = steering[..., 2 * TAPS :].sigmoid().unsqueeze(1)
        taps = cell_centres(cells, features.shape[3]).unsqueeze(2) + tap_offsets(cells.device)
        return self.kernel((sample_at(features, taps + offsets) * masks).transpose(1, 2).flatten(2))
