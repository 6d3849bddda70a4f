"""The onboard backbone and neck: few, plain layers with ReLU, which run well in INT8."""

from torch import Tensor, nn

from uav_vehicle_detect.models.danet.cact import CACT
from uav_vehicle_detect.models.danet.config import DANetConfig
from uav_vehicle_detect.models.layers import ConvUnit, relu, upsample
from uav_vehicle_detect.models.mobilenet import MobileNetTrunk

CONTEXT_WIDTH = 128


class OnboardEncoder(nn.Module):
    """What both onboard models have. `mixer` relates distant cells, at stride 32."""

    def __init__(self, width: int, mixer: nn.Module, channels: int = 3) -> None:
        super().__init__()
        self.trunk = MobileNetTrunk(channels)
        width8, width16 = self.trunk.widths
        self.context = nn.Sequential(
            ConvUnit(width16, CONTEXT_WIDTH, 3, 2, activation=relu),
            ConvUnit(CONTEXT_WIDTH, CONTEXT_WIDTH, 3, activation=relu),
            mixer,
            ConvUnit(CONTEXT_WIDTH, width16, activation=nn.Identity),
        )
        self.output16 = ConvUnit(width16, width, 3, activation=relu)
        self.lateral8 = ConvUnit(width8, width, 3, activation=relu)

    def encode(self, image: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """`width` features at strides 8 and 16, and the context at stride 32."""
        stride8, stride16 = self.trunk(image)
        context = self.context(stride16)
        return self.lateral8(stride8), self.output16(stride16 + upsample(context)), context


class OnboardBody(OnboardEncoder):
    """An image to `neck_width` features at each of `strides`."""

    strides = (8, 16)

    def __init__(self, config: DANetConfig) -> None:
        width = config.neck_width
        super().__init__(width, CACT(CONTEXT_WIDTH, relu, contrastive=config.cact))
        self.output8 = ConvUnit(width, width, 3, activation=relu)

    def forward(self, image: Tensor) -> list[Tensor]:
        fine, coarse, _ = self.encode(image)
        return [self.output8(fine + upsample(coarse)), coarse]
