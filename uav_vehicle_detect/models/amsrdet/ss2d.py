"""The selective state-space block (Eq. 1-3), scanned in four directions."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from uav_vehicle_detect.models.amsrdet.attention import HEAD_WIDTH, feed_forward
from uav_vehicle_detect.models.layers import zeroed

STATE = 8
DIRECTIONS = 4


def decays_between(later: Tensor, earlier: Tensor, *, inclusive: bool) -> Tensor:
    """(..., n, n): how much of step j is left at step i, from running sums of the log decay."""
    steps = torch.arange(later.shape[-1], device=later.device)
    reached = steps[:, None] >= steps if inclusive else steps[:, None] > steps
    return (later.unsqueeze(-1) - earlier.unsqueeze(-2)).clamp(max=0).exp() * reached


def scan(values: Tensor, log_decay: Tensor, write: Tensor, read: Tensor) -> Tensor:
    """Eq. 1 along the rows, from the first cell to the last: h = a h + B x, and y = C h.

    With one decay for each head, the recurrence is exactly a few matrix products: within each row,
    and then between the rows' states. `values` is (batch, heads, rows, columns, head width),
    `log_decay` has no last axis, and `write` (B) and `read` (C) end in the state's size.
    """
    within = log_decay.cumsum(3)
    local = (read @ write.transpose(3, 4) * decays_between(within, within, inclusive=True)) @ values
    whole_row = within[..., -1]
    to_row_end = (whole_row.unsqueeze(3) - within).exp().unsqueeze(4)
    row_states = (write * to_row_end).transpose(3, 4) @ values
    row_ends = whole_row.cumsum(2)
    carried = decays_between(row_ends - whole_row, row_ends, inclusive=False)
    entering = (carried @ row_states.flatten(3)).reshape(row_states.shape)
    return local + (read * within.exp().unsqueeze(4)) @ entering


class SS2D(nn.Module):
    """Rows and columns, each both ways. Maps are (batch, rows, columns, width)."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.values = nn.Linear(width, heads * HEAD_WIDTH)
        # Eq. 2. For each direction and head: B, C and the step that sets the decay.
        self.selection = nn.Linear(width, DIRECTIONS * heads * (2 * STATE + 1))
        # The heads start with memories from a few cells to a few rows.
        self.step_bias = nn.Parameter(torch.linspace(-1, -4, heads).repeat(2).view(-1, 1, 1))
        self.output = zeroed(nn.Linear(heads * HEAD_WIDTH, width))

    def forward(self, features: Tensor) -> Tensor:
        shape = *features.shape[:3], -1
        values = self.values(features).reshape(*shape, HEAD_WIDTH).permute(0, 3, 1, 2, 4)
        selection = self.selection(features).reshape(*shape, 2 * STATE + 1).permute(0, 3, 1, 2, 4)
        # Long sums of decays lose their differences in half precision.
        with torch.autocast(features.device.type, enabled=False):
            values = values.float()
            by_rows, by_columns = selection.float().split(2 * self.heads, 1)
            across = self.both_ways(values, by_rows)
            down = self.both_ways(values.transpose(2, 3), by_columns.transpose(2, 3))
        return self.output((across + down.transpose(2, 3)).permute(0, 2, 3, 1, 4).flatten(3))

    def both_ways(self, values: Tensor, selection: Tensor) -> Tensor:
        """The backward scan rides along as further heads, on the reversed map."""
        values = torch.cat([values, values.flip(2, 3)], 1)
        selection = torch.cat(
            [selection[:, : self.heads], selection[:, self.heads :].flip(2, 3)], 1
        )
        step = functional.softplus(selection[..., -1] + self.step_bias)
        write, read = selection[..., :STATE] * step.unsqueeze(4), selection[..., STATE:-1]
        scanned = scan(values, -step, write, read)
        return scanned[:, : self.heads] + scanned[:, self.heads :].flip(2, 3)


class SS2DBlock(nn.Module):
    """Eq. 3, on (batch, width, rows, columns)."""

    def __init__(self, width: int, heads: int, ratio: int) -> None:
        super().__init__()
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.ss2d = SS2D(width, heads)
        self.feed_forward = feed_forward(width, ratio)

    def forward(self, features: Tensor) -> Tensor:
        features = features.permute(0, 2, 3, 1)
        features = features + self.ss2d(self.norm1(features))
        return (features + self.feed_forward(self.norm2(features))).permute(0, 3, 1, 2)
