"""Networks to and from their weights, and their sizes."""

import numpy as np
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.models.danet.network import DANet
from uav_vehicle_detect.models.weights import Weights

COUNTED_SIDE = 640


def state_arrays(network: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def trained_network(weights: Weights) -> DANet:
    network = DANet(weights.description.config, len(weights.description.classes))
    state = {name: torch.from_numpy(array) for name, array in weights.tensors.items()}
    try:
        network.load_state_dict(state)
    except RuntimeError as error:
        raise InputError(f"{weights.path} does not match its own description: {error}") from error
    return network.eval()


def count_parameters(network: nn.Module) -> int:
    return sum(parameter.numel() for parameter in network.parameters())


def count_gflops(network: nn.Module) -> float:
    """Every convolution and matrix product of one inference, at two operations a multiply-add."""
    with torch.no_grad(), FlopCounterMode(display=False) as counter:
        network.eval()(torch.zeros(1, COUNTED_SIDE, COUNTED_SIDE, 3))
    return counter.get_total_flops() / 1e9
