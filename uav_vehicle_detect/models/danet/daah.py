"""The Dynamic Adaptive Alignment Head (Eq. 15-17), and the plain head that it replaces.

Both work in two steps, so that boxes cost nothing at cells where there is no vehicle:
`forward` gives a level's class logits and box features, and `box_logits` reads chosen cells.
"""

import torch
from torch import Tensor, nn

from uav_vehicle_detect.models.cells import at_cells
from uav_vehicle_detect.models.danet.config import DANetConfig
from uav_vehicle_detect.models.danet.deformable import DyDCNv2
from uav_vehicle_detect.models.layers import ConvUnit, relu

SHARED_LAYERS = 2
CHANNELS_PER_GROUP = 8
BACKGROUND_LOGIT = -5.0


def classifier(width: int, classes: int) -> nn.Conv2d:
    layer = nn.Conv2d(width, classes, 1)
    layer.bias = nn.Parameter(torch.full((classes,), BACKGROUND_LOGIT))
    return layer


def regressor(width: int, bins: int) -> nn.Linear:
    layer = nn.Linear(width, 4 * bins)
    # Start from boxes a few cells wide: vehicles seen from the air are small.
    layer.bias = nn.Parameter(-0.7 * (torch.arange(bins) - 2).abs().repeat(4))
    return layer


class TaskDecomposition(nn.Module):
    """Weighs the shared layers by the image's pooled context, and reduces them for one task."""

    def __init__(self, width: int, outputs: int) -> None:
        super().__init__()
        stacked = SHARED_LAYERS * width
        self.layer_gate = nn.Sequential(
            nn.Linear(stacked, 16), relu(), nn.Linear(16, SHARED_LAYERS), nn.Sigmoid()
        )
        self.reduce = nn.Linear(stacked, outputs)
        self.width = width

    def forward(self, shared: Tensor, scale: Tensor | float) -> Tensor:
        """Acts on `scale * shared` (Eq. 16). The gains go into the kernel, not over the map."""
        batch, _, rows, columns = shared.shape
        gains = scale * self.layer_gate(scale * shared.mean((2, 3)))
        gains = gains.unsqueeze(2).expand(-1, -1, self.width).reshape(batch, 1, -1)
        tokens = shared.permute(0, 2, 3, 1).flatten(1, 2)
        reduced = (self.reduce.weight * gains) @ tokens.transpose(1, 2)
        return (reduced + self.reduce.bias.unsqueeze(1)).relu().reshape(batch, -1, rows, columns)


class DAAH(nn.Module):
    """One head for every level."""

    def __init__(self, config: DANetConfig, levels: int, classes: int) -> None:
        super().__init__()
        width = config.head_width
        self.shared = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(inputs, width, 3, padding=1, bias=False),
                nn.GroupNorm(width // CHANNELS_PER_GROUP, width),
                relu() if config.body == "onboard" else nn.SiLU(),
            )
            for inputs in (config.neck_width, width)
        )
        self.scales = nn.Parameter(torch.ones(levels)) if config.scale else None
        self.class_task = TaskDecomposition(width, width)
        self.box_task = TaskDecomposition(width, config.box_width)
        self.gate = None
        if config.gating:
            self.gate = nn.Sequential(
                nn.Conv2d(width, width // 4, 1),
                relu(),
                nn.Conv2d(width // 4, 1, 3, padding=1),
                nn.Sigmoid(),
            )
        self.alignment = DyDCNv2(config.box_width) if config.deformable else None
        self.classifier = classifier(width, classes)
        self.regressor = regressor(config.box_width, config.bins)

    def forward(self, features: Tensor, level: int) -> tuple[Tensor, Tensor]:
        first = self.shared[0](features)
        shared = torch.cat([first, self.shared[1](first)], 1)  # Eq. 15
        scale = 1.0 if self.scales is None else self.scales[level]
        class_features = self.class_task(shared, scale)
        if self.gate is not None:
            class_features = class_features * self.gate(class_features)  # Eq. 17
        return self.classifier(class_features), self.box_task(shared, scale)

    def box_logits(self, box_features: Tensor, level: int, cells: Tensor) -> Tensor:
        if self.alignment is None:
            return self.regressor(at_cells(box_features, cells))
        return self.regressor(self.alignment(box_features, cells).relu())


class SeparateHeads(nn.Module):
    """The baseline's head in Tables 6 and 9: two branches for each level, with nothing shared."""

    def __init__(self, config: DANetConfig, levels: int, classes: int) -> None:
        super().__init__()
        inputs, width, box_width = config.neck_width, config.head_width, 4 * config.bins
        self.class_branches = nn.ModuleList(
            nn.Sequential(
                ConvUnit(inputs, inputs, 3, groups=inputs),
                ConvUnit(inputs, width),
                ConvUnit(width, width, 3, groups=width),
                ConvUnit(width, width),
                classifier(width, classes),
            )
            for _ in range(levels)
        )
        self.box_branches = nn.ModuleList(
            nn.Sequential(ConvUnit(inputs, box_width, 3), ConvUnit(box_width, box_width, 3))
            for _ in range(levels)
        )
        self.regressors = nn.ModuleList(regressor(box_width, config.bins) for _ in range(levels))

    def forward(self, features: Tensor, level: int) -> tuple[Tensor, Tensor]:
        return self.class_branches[level](features), self.box_branches[level](features)

    def box_logits(self, box_features: Tensor, level: int, cells: Tensor) -> Tensor:
        return self.regressors[level](at_cells(box_features, cells))
