"""Cross-Modal Global Fusion (Eq. 4-12), and the merging of two cameras' features into one.

`coverage` is (batch, 1, rows, columns): 1 where the thermal camera sees, and 0 where it does not.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from uav_vehicle_detect.models.amsrdet.attention import to_map, to_tokens
from uav_vehicle_detect.models.layers import ConvUnit, relu

REDUCTION = 16
UNSEEN_LOGIT = -1e4


class SpatialAttention(nn.Module):
    """Eq. 6 and 13: a (batch, 1, rows, columns) gate from each cell's mean and largest channel."""

    def __init__(self, initial_logit: float) -> None:
        super().__init__()
        self.conv = nn.Conv2d(2, 1, 7, padding=3)
        nn.init.zeros_(self.conv.weight)
        self.conv.bias = nn.Parameter(torch.tensor([initial_logit]))

    def forward(self, features: Tensor) -> Tensor:
        pooled = [features.mean(1, keepdim=True), features.amax(1, keepdim=True)]
        return self.conv(torch.cat(pooled, 1)).sigmoid()


class Receiver(nn.Module):
    """One camera's side of CMGF."""

    def __init__(self, width: int, key_pooling: int) -> None:
        super().__init__()
        self.width, self.key_pooling = width, key_pooling
        self.project = ConvUnit(width, width, activation=nn.Identity)
        self.spatial = SpatialAttention(initial_logit=-2.0)
        self.channel = nn.Sequential(
            nn.Linear(width, width // REDUCTION, bias=False),
            relu(),
            nn.Linear(width // REDUCTION, width, bias=False),
        )
        self.gate = nn.Conv2d(2 * width, 1, 1)

    def align(self, features: Tensor) -> Tensor:
        return self.project(features) + features  # Eq. 4

    def forward(self, own: Tensor, other: Tensor, other_coverage: Tensor) -> Tensor:
        """What Eq. 12 adds to this camera's features, from both cameras' aligned ones."""
        keys = to_tokens(self.pooled(other))
        unseen = UNSEEN_LOGIT * (self.pooled(other_coverage).flatten(2) <= 0)
        affinity = to_tokens(own) * self.width**-0.5 @ keys.transpose(1, 2) + unseen  # Eq. 9
        received = to_map(affinity.softmax(2).to(keys.dtype) @ keys, own)  # Eq. 10
        share = self.gate(torch.cat([own, received], 1)).sigmoid() * other_coverage  # Eq. 11
        channels = self.channel(own.mean((2, 3))) + self.channel(own.amax((2, 3)))  # Eq. 7
        attention = self.spatial(own) * channels.sigmoid()[..., None, None]
        return attention * (own + share * (received - own))

    def pooled(self, features: Tensor) -> Tensor:
        return (
            functional.avg_pool2d(features, self.key_pooling) if self.key_pooling > 1 else features
        )


class Blend(nn.Module):
    """A 1x1 convolution chooses, for each cell, a point between the two cameras' features.

    A blind camera can then be shut out whole, and the result looks like one camera's features to
    the layers that follow, which also run with one camera.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.visible_trust = nn.Conv2d(width, 1, 1)
        self.thermal_trust = nn.Conv2d(width, 1, 1, bias=False)

    def forward(self, visible: Tensor, thermal: Tensor, coverage: Tensor) -> Tensor:
        share = (self.thermal_trust(thermal) - self.visible_trust(visible)).sigmoid() * coverage
        return visible + share.to(visible.dtype) * (thermal - visible)


class CMGF(nn.Module):
    def __init__(self, width: int, key_pooling: int) -> None:
        super().__init__()
        self.visible, self.thermal = Receiver(width, key_pooling), Receiver(width, key_pooling)
        self.merge = Blend(width)

    def forward(self, visible: Tensor, thermal: Tensor, coverage: Tensor) -> Tensor:
        aligned = self.visible.align(visible), self.thermal.align(thermal)
        visible = visible + self.visible(*aligned, coverage)
        thermal = thermal + self.thermal(*aligned[::-1], torch.ones_like(coverage))
        return self.merge(visible, thermal, coverage)


class Concatenation(nn.Module):
    """Table 6 without CMGF."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.merge = ConvUnit(2 * width, width, activation=relu)

    def forward(self, visible: Tensor, thermal: Tensor, coverage: Tensor) -> Tensor:
        return self.merge(torch.cat([visible, thermal * coverage], 1))
