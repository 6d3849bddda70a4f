"""Scale-Coordinate Attention Fusion (Eq. 13-21): three scales into one map at stride 8."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from uav_vehicle_detect.models.amsrdet.cmgf import SpatialAttention
from uav_vehicle_detect.models.layers import ConvUnit, relu, zeroed

SCALES = 3
REDUCTION = 8
WEIGHING_WIDTH = 128
# The gates start open, so that trained features pass.
OPEN_LOGIT = 2.0


class CoordinateAttention(nn.Module):
    """Eq. 13-18."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.spatial = SpatialAttention(OPEN_LOGIT)
        self.shared = ConvUnit(width, width // REDUCTION, activation=relu)
        self.row_gate = nn.Conv2d(width // REDUCTION, width, 1)
        self.column_gate = nn.Conv2d(width // REDUCTION, width, 1)
        for gate in (self.row_gate, self.column_gate):
            nn.init.zeros_(gate.weight)
            gate.bias = nn.Parameter(torch.full((width,), OPEN_LOGIT))

    def forward(self, features: Tensor) -> Tensor:
        rows = features.shape[2]
        features = features * self.spatial(features)
        profiles = [features.mean(3, keepdim=True), features.mean(2, keepdim=True).transpose(2, 3)]
        encoded = self.shared(torch.cat(profiles, 2))
        by_row = self.row_gate(encoded[:, :, :rows]).sigmoid()
        by_column = self.column_gate(encoded[:, :, rows:]).sigmoid().transpose(2, 3)
        return features * by_row * by_column


class SCAF(nn.Module):
    """Without `adaptive`, there is no attention and the scales weigh the same."""

    def __init__(self, width: int, *, adaptive: bool = True) -> None:
        super().__init__()
        self.attention = nn.ModuleList(
            CoordinateAttention(width) if adaptive else nn.Identity() for _ in range(SCALES)
        )
        self.weighing = None
        if adaptive:
            self.weighing = nn.Sequential(
                nn.Linear(SCALES * width, WEIGHING_WIDTH),
                relu(),
                zeroed(nn.Linear(WEIGHING_WIDTH, SCALES)),
            )
        self.output = ConvUnit(width, width, 3, activation=relu)

    def forward(self, scales: Sequence[Tensor]) -> Tensor:
        scales = [attend(scale) for attend, scale in zip(self.attention, scales, strict=True)]
        fine, middle, coarse = scales
        middle, coarse = (
            functional.interpolate(scale, scale_factor=factor, mode="bilinear")
            for scale, factor in ((middle, 2.0), (coarse, 4.0))
        )
        weighed = uniform = (fine + middle + coarse) / SCALES
        if self.weighing is not None:
            # Enlarging leaves a map's mean as it is, so Eq. 19 pools the small maps.
            context = torch.cat([scale.mean((2, 3)) for scale in scales], 1)
            weights = self.weighing(context).softmax(1)[..., None, None].to(fine.dtype).split(1, 1)
            weighed = weights[0] * fine + weights[1] * middle + weights[2] * coarse
        return self.output(weighed) + uniform
