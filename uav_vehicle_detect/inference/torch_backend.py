"""The network on torch, on a CPU or a CUDA device."""

import numpy as np
import torch

from uav_vehicle_detect.models.layers import folded
from uav_vehicle_detect.models.networks import trained_network
from uav_vehicle_detect.models.weights import Weights


class TorchBackend:
    name = "torch"

    def __init__(self, weights: Weights, device: str, precision: str, threads: int = 0) -> None:
        self.device, self.precision = device, precision
        if threads:
            torch.set_num_threads(threads)
        self._network = folded(trained_network(weights))
        self._network.to(device, memory_format=torch.channels_last)

    @torch.inference_mode()
    def __call__(self, image: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        images = torch.tensor(image[None], device=self.device)
        with torch.autocast(images.device.type, torch.float16, enabled=self.precision == "f16"):
            corners, scores = self._network(images)
        return corners[0].cpu().numpy(), scores[0].cpu().numpy()
