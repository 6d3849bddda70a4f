"""Cells of a feature map, numbered row by row. `cells` is (batch, count), of such numbers."""

import torch
from torch import Tensor
from torch.nn import functional

TAPS = 9


def at_cells(features: Tensor, cells: Tensor) -> Tensor:
    """(batch, channels, height, width) to (batch, count, channels)."""
    index = cells.unsqueeze(1).expand(-1, features.shape[1], -1)
    return features.flatten(2).gather(2, index).transpose(1, 2)


def cell_centres(cells: Tensor, columns: int) -> Tensor:
    """(batch, count, 2) x and y in units of cells: the first cell's centre is (0.5, 0.5)."""
    row = ((cells.float() + 0.5) / columns).floor()
    return torch.stack([cells.float() - row * columns, row], -1) + 0.5


def all_centres(features: Tensor) -> Tensor:
    rows, columns = features.shape[2:]
    return cell_centres(torch.arange(rows * columns, device=features.device)[None], columns)


def tap_offsets(device: torch.device) -> Tensor:
    """The x and y of a 3x3 kernel's taps, row by row."""
    steps = torch.arange(-1.0, 2.0, device=device)
    return torch.stack([steps.repeat(3), steps.unsqueeze(1).expand(3, 3).flatten()], 1)


def sample_at(features: Tensor, points: Tensor) -> Tensor:
    """Bilinear samples (batch, channels, count, taps) at (batch, count, taps, 2), in cells.

    Outside the map they are 0. This runs in f32, because half precision cannot tell a wide map's
    neighbouring cells apart; `grid_sample` needs no custom operator and exports to ONNX.
    """
    rows, columns = features.shape[2:]
    grid = torch.cat([points[..., :1] / columns, points[..., 1:] / rows], 3) * 2 - 1
    return functional.grid_sample(features.float(), grid, align_corners=False)
