"""The MobileMamba encoder of one camera: an image to `width` features at strides 8, 16 and 32."""

from torch import Tensor, nn

from uav_vehicle_detect.models.amsrdet.attention import HEAD_WIDTH
from uav_vehicle_detect.models.amsrdet.config import AMSRDetConfig
from uav_vehicle_detect.models.amsrdet.ss2d import SS2DBlock
from uav_vehicle_detect.models.danet.onboard_body import CONTEXT_WIDTH, OnboardEncoder
from uav_vehicle_detect.models.layers import ConvUnit, Residual, relu

# Width and number of blocks at each stride.
PAPER_STAGES = ((96, 1), (192, 2), (480, 4))


def mixing_block(config: AMSRDetConfig, width: int, heads: int, ratio: int) -> nn.Module:
    if config.mamba:
        return SS2DBlock(width, heads, ratio)
    return Residual(ConvUnit(width, width, 3, activation=relu))


class PaperStream(nn.Module):
    def __init__(self, config: AMSRDetConfig, channels: int) -> None:
        super().__init__()
        inputs = 64
        self.stem = nn.Sequential(ConvUnit(channels, 32, 3, 2), ConvUnit(32, inputs, 3, 2))
        self.stages, self.outputs = nn.ModuleList(), nn.ModuleList()
        for width, depth in PAPER_STAGES:
            blocks = (mixing_block(config, width, width // HEAD_WIDTH, 2) for _ in range(depth))
            self.stages.append(nn.Sequential(ConvUnit(inputs, width, 3, 2), *blocks))
            self.outputs.append(ConvUnit(width, config.width))
            inputs = width

    def forward(self, image: Tensor) -> list[Tensor]:
        features, scales = self.stem(image), []
        for stage, output in zip(self.stages, self.outputs, strict=True):
            features = stage(features)
            scales.append(output(features))
        return scales


class OnboardStream(OnboardEncoder):
    """The layers of `danet-n`, so that it can start from them, with SS2D in the place of CACT."""

    def __init__(self, config: AMSRDetConfig, channels: int) -> None:
        super().__init__(config.width, mixing_block(config, CONTEXT_WIDTH, 2, 2), channels)
        self.output32 = ConvUnit(self.trunk.widths[1], config.width, activation=relu)

    def forward(self, image: Tensor) -> list[Tensor]:
        stride8, stride16, context = self.encode(image)
        return [stride8, stride16, self.output32(context)]
