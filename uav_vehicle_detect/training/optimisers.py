"""The recipes' optimisers and their schedule."""

import math
from typing import Any

import torch
from torch import Tensor, nn

from uav_vehicle_detect.training.recipes import Recipe

SGD_MOMENTUM = 0.937
FINAL_RATE = 0.01
# Depthwise kernels and output layers are too thin to orthogonalise.
LEAST_MATRIX_SIDE = 16
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


class Muon(torch.optim.Optimizer):
    """Momentum with orthogonalised updates (Jordan et al. 2024); torch's own takes no kernels."""

    def __init__(self, parameters: list[Tensor], rate: float, decay: float, dtype: torch.dtype):
        super().__init__(parameters, {"lr": rate, "weight_decay": decay})
        # Small gradients would vanish in f16.
        self.dtype = torch.float32 if dtype == torch.float16 else dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        (group,) = self.param_groups
        for weight in group["params"]:
            if weight.grad is None:
                continue
            if not (state := self.state[weight]):
                state["momentum"] = torch.zeros_like(weight)
            ahead = weight.grad.lerp(state["momentum"].lerp_(weight.grad, 0.05), 0.95).flatten(1)
            update = orthogonalised(ahead.to(self.dtype)).reshape(weight.shape)
            # Scaled to the size of AdamW's updates, so that both take one learning rate.
            step = 0.2 * max(ahead.shape) ** 0.5 * group["lr"]
            weight.mul_(1 - group["lr"] * group["weight_decay"]).sub_(update, alpha=step)


def orthogonalised(matrix: Tensor) -> Tensor:
    if matrix.shape[0] > matrix.shape[1]:
        return orthogonalised(matrix.T).T
    linear, cubic, quintic = NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-7)
    for _ in range(5):
        gram = matrix @ matrix.T
        correction = torch.addmm(gram, gram, gram, beta=cubic, alpha=quintic)
        matrix = torch.addmm(matrix, correction, matrix, beta=linear)
    return matrix


def make_optimisers(
    network: nn.Module, recipe: Recipe, dtype: torch.dtype
) -> list[torch.optim.Optimizer]:
    matrices: list[Tensor] = []
    thin: list[Tensor] = []
    vectors: list[Tensor] = []
    for weight in network.parameters():
        if weight.ndim < 2:
            vectors.append(weight)
        else:
            is_wide = min(len(weight), weight[0].numel()) >= LEAST_MATRIX_SIDE
            (matrices if is_wide and weight.shape[1] > 1 else thin).append(weight)
    rate, decay = recipe.learning_rate, recipe.weight_decay
    undecayed: dict[str, Any] = {"params": vectors, "weight_decay": 0.0}
    groups: list[dict[str, Any]] = [{"params": matrices + thin}, undecayed]
    if recipe.optimiser == "adamw":
        return [torch.optim.AdamW(groups, rate, weight_decay=decay, foreach=True)]
    if recipe.optimiser == "sgd":
        return [torch.optim.SGD(groups, rate, SGD_MOMENTUM, weight_decay=decay, nesterov=True)]
    adam = torch.optim.AdamW([{"params": thin}, undecayed], rate, weight_decay=decay, foreach=True)
    return [Muon(matrices, rate, decay, dtype), adam]


def learning_rate(recipe: Recipe, progress: float) -> float:
    """A short ramp up, then a straight line or half a cosine down."""
    ramp = min(1.0, FINAL_RATE + progress / recipe.warm_up)
    fallen = progress if recipe.decay == "linear" else (1 - math.cos(math.pi * progress)) / 2
    return recipe.learning_rate * ramp * (1 - (1 - FINAL_RATE) * fallen)
