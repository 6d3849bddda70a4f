"""Cells of a feature map, numbered row by row. `cells` is (batch, count), of such numbers."""

import torch
from torch import Tensor


def at_cells(features: Tensor, cells: Tensor) -> Tensor:
    """(batch, channels, height, width) to (batch, count, channels)."""
    index = cells.unsqueeze(1).expand(-1, features.shape[1], -1)
    return features.flatten(2).gather(2, index).transpose(1, 2)


def cell_centres(cells: Tensor, columns: int) -> Tensor:
    """(batch, count, 2) x and y in units of cells: the first cell's centre is (0.5, 0.5)."""
    row = ((cells.float() + 0.5) / columns).floor()
    return torch.stack([cells.float() - row * columns, row], -1) + 0.5
