"""The network on torch, on a CPU or a CUDA device."""

import numpy as np
import torch

from uav_vehicle_detect.detections import Mode
from uav_vehicle_detect.models.inputs import Inputs, blank_inputs
from uav_vehicle_detect.models.layers import folded, placed
from uav_vehicle_detect.models.networks import trained_network
from uav_vehicle_detect.models.weights import Weights


class TorchBackend:
    name = "torch"

    def __init__(self, weights: Weights, device: str, precision: str, threads: int = 0) -> None:
        self.device, self.precision = device, precision
        if threads:
            torch.set_num_threads(threads)
        self._network = placed(folded(trained_network(weights)), device)

    def warm_up(self, mode: Mode, size: tuple[int, int] | None) -> None:
        if size:
            self(blank_inputs(mode, size))

    @torch.inference_mode()
    def __call__(self, inputs: Inputs) -> tuple[np.ndarray, np.ndarray]:
        tensors = {name: torch.tensor(array, device=self.device) for name, array in inputs.items()}
        kind = torch.device(self.device).type
        with torch.autocast(kind, torch.float16, enabled=self.precision == "f16"):
            corners, scores = self._network(**tensors)
        return corners[0].cpu().numpy(), scores[0].cpu().numpy()
