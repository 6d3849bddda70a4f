"""The paper's backbone and neck: the layout of its baseline, with CACT after the pooling."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from uav_vehicle_detect.models.danet.cact import CACT
from uav_vehicle_detect.models.danet.config import DANetConfig
from uav_vehicle_detect.models.layers import ConvUnit, Residual, upsample


def bottleneck(width: int, hidden: int) -> Residual:
    return Residual(ConvUnit(width, hidden, 3), ConvUnit(hidden, width, 3))


class NestedBottlenecks(nn.Module):
    """Two bottlenecks on half of the channels, merged with a projection of the input."""

    def __init__(self, width: int) -> None:
        super().__init__()
        half = width // 2
        self.deep = nn.Sequential(
            ConvUnit(width, half), bottleneck(half, half), bottleneck(half, half)
        )
        self.shallow = ConvUnit(width, half)
        self.merge = ConvUnit(width, width)

    def forward(self, features: Tensor) -> Tensor:
        return self.merge(torch.cat([self.deep(features), self.shallow(features)], 1))


class PartialStage(nn.Module):
    """A cross-stage partial block: two branches, and a refined copy of the second."""

    def __init__(self, inputs: int, outputs: int, branch: int, *, nested: bool = False) -> None:
        super().__init__()
        self.branch = branch
        self.split = ConvUnit(inputs, 2 * branch)
        self.refine = NestedBottlenecks(branch) if nested else bottleneck(branch, branch // 2)
        self.merge = ConvUnit(3 * branch, outputs)

    def forward(self, features: Tensor) -> Tensor:
        branches = self.split(features)
        return self.merge(torch.cat([branches, self.refine(branches[:, self.branch :])], 1))


class PyramidPooling(nn.Module):
    """The paper's SPPF: maxima over 5, 9 and 13 cells beside the features themselves."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.reduce = ConvUnit(width, width // 2)
        self.merge = ConvUnit(2 * width, width)

    def forward(self, features: Tensor) -> Tensor:
        pyramid = [self.reduce(features)]
        for _ in range(3):
            pyramid.append(functional.max_pool2d(pyramid[-1], 5, 1, 2))
        return self.merge(torch.cat(pyramid, 1))


class PaperBody(nn.Module):
    """An image to `neck_width` features at each of `strides`."""

    strides = (8, 16, 32)

    def __init__(self, config: DANetConfig) -> None:
        super().__init__()
        width = config.neck_width
        self.to_stride8 = nn.Sequential(
            ConvUnit(3, 32, 3, 2),
            ConvUnit(32, 64, 3, 2),
            PartialStage(64, 128, 32),
            ConvUnit(128, 128, 3, 2),
            PartialStage(128, 256, 64),
        )
        self.to_stride16 = nn.Sequential(
            ConvUnit(256, 256, 3, 2), PartialStage(256, 256, 128, nested=True)
        )
        self.to_stride32 = nn.Sequential(
            ConvUnit(256, 512, 3, 2),
            PartialStage(512, 512, 256, nested=True),
            PyramidPooling(512),
            CACT(512, nn.SiLU, contrastive=config.cact),
        )
        self.top_down16 = PartialStage(512 + 256, 256, 128)
        self.output8 = PartialStage(256 + 256, width, width // 2)
        self.shrink8 = ConvUnit(width, 128, 3, 2)
        self.output16 = PartialStage(128 + 256, width, width // 2)
        self.shrink16 = ConvUnit(width, 256, 3, 2)
        self.output32 = PartialStage(256 + 512, width, width // 2, nested=True)

    def forward(self, image: Tensor) -> list[Tensor]:
        stride8 = self.to_stride8(image)
        stride16 = self.to_stride16(stride8)
        stride32 = self.to_stride32(stride16)
        middle = self.top_down16(torch.cat([upsample(stride32), stride16], 1))
        fine = self.output8(torch.cat([upsample(middle), stride8], 1))
        middle = self.output16(torch.cat([self.shrink8(fine), middle], 1))
        coarse = self.output32(torch.cat([self.shrink16(middle), stride32], 1))
        return [fine, middle, coarse]
