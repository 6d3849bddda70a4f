"""Networks to and from their weights, and their sizes."""

import numpy as np
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from uav_vehicle_detect.detections import Mode
from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.models.amsrdet.config import AMSRDetConfig
from uav_vehicle_detect.models.amsrdet.network import AMSRDet
from uav_vehicle_detect.models.catalogue import Config
from uav_vehicle_detect.models.danet.network import DANet
from uav_vehicle_detect.models.inputs import blank_inputs
from uav_vehicle_detect.models.layers import folded
from uav_vehicle_detect.models.weights import Weights

COUNTED_SIDE = 640

Network = DANet | AMSRDet


def build_network(config: Config, classes: int) -> Network:
    return AMSRDet(config, classes) if isinstance(config, AMSRDetConfig) else DANet(config, classes)


def state_arrays(network: nn.Module) -> dict[str, np.ndarray]:
    return {name: tensor.cpu().numpy() for name, tensor in network.state_dict().items()}


def trained_network(weights: Weights) -> Network:
    network = build_network(weights.description.config, len(weights.description.classes))
    state = {name: torch.from_numpy(array) for name, array in weights.tensors.items()}
    try:
        network.load_state_dict(state)
    except RuntimeError as error:
        raise InputError(f"{weights.path} does not match its own description: {error}") from error
    return network.eval()


def count_parameters(network: nn.Module) -> int:
    return sum(parameter.numel() for parameter in network.parameters())


def count_gflops(network: Network) -> float:
    """Every convolution and matrix product, with every stream, at two operations a multiply-add."""
    mode = Mode.FUSED if "thermal" in network.config.CAMERAS else Mode.VISIBLE
    inputs = blank_inputs(mode, (COUNTED_SIDE, COUNTED_SIDE))
    with FlopCounterMode(display=False) as counter:
        folded(network)(**{name: torch.from_numpy(array) for name, array in inputs.items()})
    return counter.get_total_flops() / 1e9
