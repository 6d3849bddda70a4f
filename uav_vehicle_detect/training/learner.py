"""A network that is learning: one optimiser step at a time, with its running average."""

import copy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from uav_vehicle_detect.models.layers import placed
from uav_vehicle_detect.models.networks import Network, state_arrays
from uav_vehicle_detect.training.batches import Batch
from uav_vehicle_detect.training.hardware import Hardware
from uav_vehicle_detect.training.objective import Objective
from uav_vehicle_detect.training.optimisers import make_optimisers
from uav_vehicle_detect.training.recipes import Recipe

LARGEST_GRADIENT = 10.0
# The average looks back over about this share of the steps so far.
AVERAGED_SHARE = 0.04


class Learner:
    def __init__(self, network: Network, recipe: Recipe, hardware: Hardware) -> None:
        self.hardware = hardware
        self.network = placed(network, hardware.device).train()
        self.average = copy.deepcopy(self.network).eval().requires_grad_(False)
        self.loss: nn.Module = Objective(self.network, recipe)
        if hardware.processes > 1:
            # A batch may lack one camera, and with it a whole stream.
            may_idle = len(network.config.CAMERAS) > 1
            self.loss = DistributedDataParallel(self.loss, find_unused_parameters=may_idle)
        self.optimisers = make_optimisers(self.network, recipe, hardware.dtype)
        self.scaler = torch.GradScaler(
            hardware.device.type, enabled=hardware.dtype == torch.float16
        )

    def freeze_statistics(self) -> None:
        """A batch of a few whole frames is too small to normalise by."""
        for layer in self.network.modules():
            if isinstance(layer, nn.BatchNorm2d):
                layer.eval()

    def step(self, batch: Batch, rate: float, number: int) -> dict[str, Tensor]:
        device, dtype = self.hardware.device, self.hardware.dtype
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
            losses = self.loss(batch.to(device))
        self.network.zero_grad()
        self.scaler.scale(torch.stack(list(losses.values())).sum()).backward()
        # Clipping spreads one NaN to every gradient, so the scaler must look for them after it.
        largest = LARGEST_GRADIENT * self.scaler.get_scale()
        nn.utils.clip_grad_norm_(self.network.parameters(), largest, foreach=True)
        for optimiser in self.optimisers:
            for group in optimiser.param_groups:
                group["lr"] = rate
            self.scaler.step(optimiser)
        self.scaler.update()
        weight = 1 / (1 + AVERAGED_SHARE * number)
        torch._foreach_lerp_(floats_of(self.average), floats_of(self.network), weight)
        return {name: loss.detach() for name, loss in losses.items()}

    def state(self) -> dict[str, np.ndarray]:
        arrays = {
            f"{part}/{name}": array
            for part, network in (("network", self.network), ("average", self.average))
            for name, array in state_arrays(network).items()
        }
        for number, optimiser in enumerate(self.optimisers):
            for index, entries in optimiser.state_dict()["state"].items():
                for name, tensor in entries.items():
                    arrays[f"optimiser{number}/{index}.{name}"] = tensor.cpu().numpy()
        return arrays

    def restore(self, arrays: dict[str, np.ndarray]) -> None:
        parts: dict[str, dict[str, Tensor]] = {}
        for key, array in arrays.items():
            part, name = key.split("/")
            parts.setdefault(part, {})[name] = torch.from_numpy(array)
        self.network.load_state_dict(parts["network"])
        self.average.load_state_dict(parts["average"])
        for number, optimiser in enumerate(self.optimisers):
            state: dict[int, dict[str, Tensor]] = {}
            for key, tensor in parts.get(f"optimiser{number}", {}).items():
                index, name = key.split(".")
                state.setdefault(int(index), {})[name] = tensor
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})


def floats_of(network: nn.Module) -> list[Tensor]:
    tensors = (*network.parameters(), *network.buffers())
    return [tensor.detach() for tensor in tensors if tensor.is_floating_point()]
