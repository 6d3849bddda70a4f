"""Layers that every network uses. Feature maps are (batch, channels, height, width)."""

import copy
from collections.abc import Callable
from typing import TypeVar

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.fusion import fuse_conv_bn_eval

Activation = Callable[[], nn.Module]
ModuleT = TypeVar("ModuleT", bound=nn.Module)


def relu() -> nn.Module:
    return nn.ReLU(inplace=True)


class ConvUnit(nn.Module):
    """Convolution, batch normalisation and activation."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int = 1,
        stride: int = 1,
        *,
        groups: int = 1,
        activation: Activation = nn.SiLU,
    ) -> None:
        super().__init__()
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, 1, groups, bias=False)
        self.bn: nn.Module = nn.BatchNorm2d(outputs, momentum=0.03)
        self.activation = activation()

    def forward(self, features: Tensor) -> Tensor:
        return self.activation(self.bn(self.conv(features)))


class Residual(nn.Sequential):
    """Layers whose output is added to their input."""

    def forward(self, features: Tensor) -> Tensor:
        return features + super().forward(features)


class MomentGroupNorm(nn.Module):
    """A trained GroupNorm for inference, computed from each channel's mean and mean square.

    The usual form regroups the channels, and OpenVINO spends longer on that change of memory
    layout than on the whole head's convolutions.
    """

    def __init__(self, norm: nn.GroupNorm) -> None:
        super().__init__()
        self.weight, self.bias, self.epsilon = norm.weight, norm.bias, norm.eps
        size = norm.num_channels // norm.num_groups
        averaging = torch.block_diag(*[torch.full((size, size), 1 / size)] * norm.num_groups)
        self.group_average = nn.Parameter(averaging.to(norm.weight), requires_grad=False)

    def group_mean(self, features: Tensor) -> Tensor:
        # Not a matrix product, which mixed precision would round to f16.
        return (features.mean((2, 3)).unsqueeze(1) * self.group_average).sum(2)

    def forward(self, features: Tensor) -> Tensor:
        wide = features.float()
        mean = self.group_mean(wide)
        variance = (self.group_mean(wide * wide) - mean * mean).relu()
        gain = self.weight / (variance + self.epsilon).sqrt()
        offset = self.bias - mean * gain
        return (wide * gain[..., None, None] + offset[..., None, None]).to(features.dtype)


def placed(network: ModuleT, device: torch.device | str) -> ModuleT:
    """On a device, with the channels last in memory, which convolutions run fastest on."""
    return network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def replace_layer(network: nn.Module, name: str, layer: nn.Module) -> None:
    parent, _, child = name.rpartition(".")
    setattr(network.get_submodule(parent), child, layer)


def zeroed(layer: nn.Linear) -> nn.Linear:
    """The last layer of a residual branch: a new block then leaves trained features as they are."""
    for parameter in layer.parameters():
        nn.init.zeros_(parameter)
    return layer


def upsample(features: Tensor) -> Tensor:
    return functional.interpolate(features, scale_factor=2.0, mode="nearest")


def folded(network: ModuleT) -> ModuleT:
    """A copy for inference, with each batch normalisation folded into its convolution."""
    network = copy.deepcopy(network).eval().requires_grad_(False)
    for name, unit in list(network.named_modules()):
        if isinstance(unit, ConvUnit) and isinstance(unit.bn, nn.BatchNorm2d):
            unit.conv, unit.bn = fuse_conv_bn_eval(unit.conv, unit.bn), nn.Identity()
        elif isinstance(unit, nn.GroupNorm):
            replace_layer(network, name, MomentGroupNorm(unit))
    return network
