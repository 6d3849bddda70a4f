"""The Separable Dynamic Decoder (Eq. 22-31).

Queries are (batch, count, width), and their boxes (batch, count, 4) corners in pixels. `memory` is
SCAF's map at stride 8, projected to the decoder's width.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from uav_vehicle_detect.models.amsrdet.attention import (
    Attention,
    feed_forward,
    position_code,
    to_tokens,
)
from uav_vehicle_detect.models.amsrdet.config import AMSRDetConfig
from uav_vehicle_detect.models.boxes import pairwise_overlap
from uav_vehicle_detect.models.cells import TAPS, all_centres, sample_at, tap_offsets
from uav_vehicle_detect.models.layers import zeroed

STRIDE = 8
QUERIES = 300
KERNELS = 4
TEMPERATURE = 0.1
EXPANSION = 4
# A refinement of 1 moves a side by this share of the box.
REFINEMENT_SCALE = 0.1


class Prediction(NamedTuple):
    corners: Tensor  # (batch, count, 4)
    class_logits: Tensor  # (batch, count, classes)


def centres_of(corners: Tensor) -> Tensor:
    return (corners[..., :2] + corners[..., 2:]) / 2


class DyConv2D(nn.Module):
    """Eq. 22-24: each query mixes four 3x3 kernels, applied at its own place."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.kernels = nn.Linear(width * TAPS, KERNELS * width)
        self.mixture = zeroed(nn.Linear(width, KERNELS))

    def forward(self, proposals: Tensor, memory: Tensor, corners: Tensor) -> Tensor:
        points = (centres_of(corners) / STRIDE).unsqueeze(2) + tap_offsets(corners.device)
        responses = self.kernels(sample_at(memory, points).transpose(1, 2).flatten(2))
        shares = (self.mixture(proposals) / TEMPERATURE).softmax(2).unsqueeze(3)
        return (shares * responses.reshape(proposals.shape[0], -1, KERNELS, self.width)).sum(2)


class DyConvAtten(nn.Module):
    """Eq. 26-27: a query's own depthwise kernel and channel weights, on a 3x3 grid in its box."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width = width
        self.query = nn.Linear(width, width)
        self.value = nn.Linear(width, width, bias=False)
        self.depthwise = nn.Sequential(nn.Linear(width, width), nn.GELU(), nn.Linear(width, TAPS))
        self.pointwise = nn.Linear(width, width)

    def forward(self, queries: Tensor, memory: Tensor, corners: Tensor) -> Tensor:
        query = self.query(queries)
        thirds = (corners[..., 2:] - corners[..., :2]).unsqueeze(2) / 3
        points = centres_of(corners).unsqueeze(2) + thirds * tap_offsets(corners.device)
        filtered = (sample_at(memory, points / STRIDE) * self.depthwise(query).unsqueeze(1)).sum(3)
        # The projection commutes with the kernel, so it runs on the queries and not on the map.
        return self.value(filtered.transpose(1, 2)) * self.pointwise(query).softmax(2) * self.width


class CrossAttention(nn.Module):
    """Table 6 without the dynamic decoder: every query looks at every cell."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width, self.attention = width, Attention(width)

    def forward(self, queries: Tensor, memory: Tensor, corners: Tensor) -> Tensor:
        values = to_tokens(memory)
        keys = values + position_code(all_centres(memory) * STRIDE, self.width)
        return self.attention(
            queries + position_code(centres_of(corners), self.width), keys, values
        )


class SelfAttention(nn.Module):
    """Eq. 30's attention among the queries."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.width, self.attention = width, Attention(width)

    def forward(self, queries: Tensor, memory: Tensor, corners: Tensor) -> Tensor:
        placed = queries + position_code(centres_of(corners), self.width)
        return self.attention(placed, placed, queries)


class Layer(nn.Module):
    """Eq. 28 and 30, with Eq. 31's heads. Both heads correct what they are given, from zero."""

    def __init__(self, attention: nn.Module, width: int, classes: int) -> None:
        super().__init__()
        self.attention, self.feed_forward = attention, feed_forward(width, EXPANSION)
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.box_head = zeroed(nn.Linear(width, 4))
        self.class_head = zeroed(nn.Linear(width, classes))

    def forward(self, queries: Tensor, memory: Tensor, corners: Tensor) -> tuple[Tensor, Tensor]:
        queries = self.norm1(queries + self.attention(queries, memory, corners))
        queries = self.norm2(queries + self.feed_forward(queries))
        sizes = (corners[..., 2:] - corners[..., :2]).repeat(1, 1, 2)
        return queries, corners + REFINEMENT_SCALE * self.box_head(queries).float() * sizes


class RivalCue(nn.Module):
    """How far a query lies under a better one, as a feature and as a learnt cut in its score."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.embed = nn.Linear(2, width)
        self.slope = nn.Parameter(torch.tensor(25.0))
        self.knee = nn.Parameter(torch.tensor(0.4))

    def forward(self, selected: Prediction) -> tuple[Tensor, Tensor]:
        best = selected.class_logits.amax(2, keepdim=True)
        # The queries come in the order of their priority.
        ranks = torch.arange(best.shape[1], device=best.device)
        overlaps = pairwise_overlap(selected.corners, selected.corners) * (ranks[:, None] > ranks)
        rival = overlaps.amax(2, keepdim=True)
        cut = self.slope * (rival - self.knee).relu()
        return self.embed(torch.cat([4 * rival, best / 2], 2)), cut


class Decoder(nn.Module):
    def __init__(self, config: AMSRDetConfig, classes: int) -> None:
        super().__init__()
        width = config.decoder_width
        self.proposals = nn.Parameter(torch.zeros(QUERIES, width))
        self.rival_cue = RivalCue(width) if config.rival_cue else None
        self.first_features = DyConv2D(width) if config.dynamic_decoder else None
        cross = DyConvAtten if config.dynamic_decoder else CrossAttention
        attentions = [*(cross(width) for _ in range(config.decoder_layers)), SelfAttention(width)]
        self.layers = nn.ModuleList(Layer(attention, width, classes) for attention in attentions)

    def forward(self, content: Tensor, memory: Tensor, selected: Prediction) -> list[Prediction]:
        """Each layer's prediction, from the selected cells' features, boxes and logits."""
        corners, logits = selected
        queries = content + self.proposals[: content.shape[1]]
        if self.rival_cue is not None:
            cue, cut = self.rival_cue(selected)
            queries, logits = queries + cue, logits - cut
        if self.first_features is not None:
            queries = queries + self.first_features(queries, memory, corners)
        predictions = []
        for layer in self.layers:
            assert isinstance(layer, Layer)
            queries, corners = layer(queries, memory, corners.detach())
            predictions.append(Prediction(corners, logits + layer.class_head(queries).float()))
        return predictions
