"""MobileNetV4-Conv-Small as far as stride 16, named so that its ImageNet weights load."""

from collections import OrderedDict

import torch
from torch import Tensor, nn

from uav_vehicle_detect.models.layers import Activation, ConvUnit, Residual, relu

PRETRAINED = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
IMAGENET_RGB_MEAN = (0.485, 0.456, 0.406)
IMAGENET_RGB_DEVIATION = (0.229, 0.224, 0.225)


class Depthwise(ConvUnit):
    def __init__(self, width: int, kernel: int, stride: int, activation: Activation) -> None:
        super().__init__(width, width, kernel, stride, groups=width, activation=activation)
        self.is_large = kernel > 3

    def forward(self, features: Tensor) -> Tensor:
        if not (self.training and self.is_large and features.is_cpu):
            return super().forward(features)
        # On a CPU, these kernels' gradients take ten times as long in bf16 as in f32.
        with torch.autocast("cpu", enabled=False):
            filtered = self.conv(features.float()).to(features.dtype)
        return self.activation(self.bn(filtered))


def inverted_bottleneck(
    inputs: int, hidden: int, outputs: int, *, before: int = 0, middle: int = 0, stride: int = 1
) -> nn.Sequential:
    """`before` and `middle` are the sizes of the two optional depthwise kernels."""
    layers: OrderedDict[str, nn.Module] = OrderedDict()
    if before:
        layers["dw_start"] = Depthwise(inputs, before, 1, nn.Identity)
    layers["pw_exp"] = ConvUnit(inputs, hidden, activation=relu)
    if middle:
        layers["dw_mid"] = Depthwise(hidden, middle, stride, relu)
    layers["pw_proj"] = ConvUnit(hidden, outputs, activation=nn.Identity)
    return (Residual if inputs == outputs else nn.Sequential)(layers)


def for_channels(kernel: Tensor, channels: int) -> Tensor:
    """A colour kernel, or the one that answers a grey image in the same way."""
    return kernel.sum(1, keepdim=True) if channels == 1 else kernel


class MobileNetTrunk(nn.Module):
    """A BGR or grey image in [0, 1] to features at strides 8 and 16."""

    widths = (64, 96)

    def __init__(self, channels: int = 3) -> None:
        super().__init__()
        self.stem = ConvUnit(channels, 32, 3, 2, activation=relu)
        self.blocks = nn.ModuleList(
            nn.Sequential(
                ConvUnit(32, hidden, 3, 2, activation=relu),
                ConvUnit(hidden, outputs, activation=relu),
            )
            for hidden, outputs in ((32, 32), (96, 64))
        )
        self.blocks.append(
            nn.Sequential(
                inverted_bottleneck(64, 192, 96, before=5, middle=5, stride=2),
                *(inverted_bottleneck(96, 192, 96, middle=3) for _ in range(4)),
                inverted_bottleneck(96, 384, 96, before=3),
            )
        )

    def forward(self, image: Tensor) -> tuple[Tensor, Tensor]:
        stride8 = self.blocks[1](self.blocks[0](self.stem(image)))
        return stride8, self.blocks[2](stride8)

    def load_imagenet(self, published: dict[str, Tensor]) -> None:
        """Take the tensors of `PRETRAINED`, and fold its input normalisation into the stem."""
        state = {
            name.replace("conv_stem.", "stem.conv.").replace("bn1.", "bn."): tensor
            for name, tensor in published.items()
        }
        state |= {f"stem.{name}": tensor for name, tensor in state.items() if name[:3] == "bn."}
        kernel = state["stem.conv.weight"] / torch.tensor(IMAGENET_RGB_DEVIATION).view(1, 3, 1, 1)
        response_to_mean = kernel.sum((2, 3)) @ torch.tensor(IMAGENET_RGB_MEAN)
        state["stem.conv.weight"] = for_channels(kernel.flip(1), self.stem.conv.in_channels)
        state["stem.bn.running_mean"] = state["stem.bn.running_mean"] + response_to_mean
        self.load_state_dict({name: state[name] for name in self.state_dict()})
