"""The onboard backbone and neck: few, plain layers with ReLU, which run well in INT8."""

from torch import Tensor, nn

from uav_vehicle_detect.models.danet.cact import CACT
from uav_vehicle_detect.models.danet.config import DANetConfig
from uav_vehicle_detect.models.layers import ConvUnit, relu, upsample
from uav_vehicle_detect.models.mobilenet import MobileNetTrunk

CONTEXT_WIDTH = 128


class OnboardBody(nn.Module):
    """An image to `neck_width` features at each of `strides`."""

    strides = (8, 16)

    def __init__(self, config: DANetConfig) -> None:
        super().__init__()
        width = config.neck_width
        self.trunk = MobileNetTrunk()
        width8, width16 = self.trunk.widths
        self.context = nn.Sequential(
            ConvUnit(width16, CONTEXT_WIDTH, 3, 2, activation=relu),
            ConvUnit(CONTEXT_WIDTH, CONTEXT_WIDTH, 3, activation=relu),
            CACT(CONTEXT_WIDTH, relu, contrastive=config.cact),
            ConvUnit(CONTEXT_WIDTH, width16, activation=nn.Identity),
        )
        self.output16 = ConvUnit(width16, width, 3, activation=relu)
        self.lateral8 = ConvUnit(width8, width, 3, activation=relu)
        self.output8 = ConvUnit(width, width, 3, activation=relu)

    def forward(self, image: Tensor) -> list[Tensor]:
        stride8, stride16 = self.trunk(image)
        coarse = self.output16(stride16 + upsample(self.context(stride16)))
        return [self.output8(self.lateral8(stride8) + upsample(coarse)), coarse]
