"""INT8: the range of each convolution's input is measured once, and stored with the weights."""

from collections import defaultdict
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from uav_vehicle_detect.models.layers import ModuleT, folded, replace_layer
from uav_vehicle_detect.models.weights import Ranges

# Seven bits: without VNNI, x86 adds two products in 16 bits, and 8-bit weights overflow that.
LARGEST_WEIGHT = 63
# This share of the cells is clipped, so that the rest get finer steps.
CLIPPED_CELLS = 3e-4
# Too few outputs to gain, and their errors would reach the scores undiluted.
FEWEST_OUTPUTS = 16


class QuantisedConv(nn.Module):
    """A convolution with rounded input and weights, which exports as ONNX's Q and DQ operators."""

    steps: Tensor

    def __init__(self, conv: nn.Conv2d, low: float, high: float) -> None:
        super().__init__()
        self.conv = conv
        self.input_step = max(high - low, 1e-6) / 255
        self.input_zero = round(-low / self.input_step)
        largest = conv.weight.detach().abs().amax((1, 2, 3)).clamp(min=1e-8)
        self.register_buffer("steps", largest / LARGEST_WEIGHT)
        self.register_buffer("zeros", torch.zeros_like(largest, dtype=torch.int32))

    def forward(self, features: Tensor) -> Tensor:
        features = torch.fake_quantize_per_tensor_affine(
            features, self.input_step, self.input_zero, 0, 255
        )
        weight = torch.fake_quantize_per_channel_affine(
            self.conv.weight, self.steps, self.get_buffer("zeros"), 0, -128, 127
        )
        conv = self.conv
        return torch.conv2d(features, weight, conv.bias, conv.stride, conv.padding, 1, conv.groups)


@torch.inference_mode()
def measure_ranges(network: nn.Module, batches: Iterable[dict[str, Tensor]]) -> Ranges:
    """Run typical images through the network, and note what each convolution receives."""
    network = folded(network)
    names = {
        layer: name
        for name, layer in network.named_modules()
        if isinstance(layer, nn.Conv2d) and layer.out_channels >= FEWEST_OUTPUTS
    }
    seen: dict[str, list[Tensor]] = defaultdict(list)

    def note(layer: nn.Conv2d, inputs: tuple[Tensor, ...]) -> None:
        lows, highs = inputs[0].amin(1).flatten(), inputs[0].amax(1).flatten()
        tail = 1 + int(len(highs) * CLIPPED_CELLS)
        extremes = lows.kthvalue(tail).values, highs.topk(tail).values[-1]
        seen[names[layer]].append(torch.stack(extremes))

    for layer in names:
        layer.register_forward_pre_hook(note)
    for inputs in batches:
        network(**inputs)
    ranges = {}
    for name, extremes in seen.items():
        lows, highs = torch.stack(extremes).unbind(1)
        ranges[name] = (min(float(lows.quantile(0.1)), 0.0), max(float(highs.quantile(0.9)), 0.0))
    return ranges


def quantised(network: ModuleT, ranges: Ranges) -> ModuleT:
    """A folded copy in which each convolution that has a range works in INT8."""
    network = folded(network)
    for name, (low, high) in ranges.items():
        conv = network.get_submodule(name)
        assert isinstance(conv, nn.Conv2d)
        replace_layer(network, name, QuantisedConv(conv, low, high))
    return network
