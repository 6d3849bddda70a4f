"""The Cross-scale Adaptive Contrastive Tokenizer (Eq. 3-14), and the block that it replaces."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from uav_vehicle_detect.models.layers import Activation, ConvUnit, Residual

HEADS = 4
EPSILON = 1e-6


class DynamicTanh(nn.Module):
    """Eq. 6 and 12."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.alpha = nn.Parameter(torch.tensor(0.5))
        self.gamma = nn.Parameter(torch.ones(width))
        self.beta = nn.Parameter(torch.zeros(width))

    def forward(self, features: Tensor) -> Tensor:
        squashed = torch.tanh(self.alpha * features)
        return self.gamma.view(1, -1, 1, 1) * squashed + self.beta.view(1, -1, 1, 1)


class AttentionTSSA(nn.Module):
    """Eq. 7-8: attention from token statistics, linear in the number of tokens."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.head_width = width // HEADS
        self.project_in = nn.Conv2d(width, width, 1, bias=False)
        self.project_out = nn.Conv2d(width, width, 1, bias=False)
        self.temperature = nn.Parameter(torch.ones(HEADS))

    def forward(self, features: Tensor) -> Tensor:
        projected = self.project_in(features)
        # (batch, heads, head width, tokens), in f32: the sums over tokens overflow f16.
        tokens = projected.float().reshape(features.shape[0], HEADS, self.head_width, -1)
        energy = tokens * tokens
        share = energy / (energy.sum(3, keepdim=True) + EPSILON)
        saliency = self.temperature.view(1, -1, 1, 1) * share.sum(2, keepdim=True)
        membership = saliency.softmax(1)
        token_weights = membership / (membership.sum(3, keepdim=True) + EPSILON)
        contrast = (token_weights * energy).sum(3, keepdim=True)
        shrunk = -tokens * membership / (1 + contrast)
        return self.project_out(shrunk.reshape(projected.shape).to(projected.dtype))


class ACT(nn.Module):
    """The Adaptive Contrastive TSSA block, Eq. 5-13."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.tanh1 = DynamicTanh(width)
        self.attention = AttentionTSSA(width)
        self.tanh2 = DynamicTanh(width)
        self.feed_forward = nn.Sequential(
            nn.Conv2d(width, 2 * width, 1), nn.SiLU(), nn.Conv2d(2 * width, width, 1)
        )

    def forward(self, features: Tensor) -> Tensor:
        attended = features + self.attention(self.tanh1(features))
        return attended + self.feed_forward(self.tanh2(attended))


class SoftmaxAttention(nn.Module):
    """The baseline's block in Tables 6 and 10: quadratic attention, then a feed-forward layer."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.query = ConvUnit(width, width // 2, activation=nn.Identity)
        self.key = ConvUnit(width, width // 2, activation=nn.Identity)
        self.value = ConvUnit(width, width, activation=nn.Identity)
        self.position = ConvUnit(width, width, 3, groups=width, activation=nn.Identity)
        self.project = ConvUnit(width, width, activation=nn.Identity)
        self.feed_forward = Residual(
            ConvUnit(width, 2 * width), ConvUnit(2 * width, width, activation=nn.Identity)
        )

    def forward(self, features: Tensor) -> Tensor:
        batch, _, height, width = features.shape
        values = self.value(features)
        query, key, value = (
            part.reshape(batch, HEADS, -1, height * width).transpose(2, 3)
            for part in (self.query(features), self.key(features), values)
        )
        mixed = functional.scaled_dot_product_attention(query, key, value)
        mixed = mixed.transpose(2, 3).reshape(values.shape)
        return self.feed_forward(features + self.project(mixed + self.position(values)))


class CACT(nn.Module):
    """Eq. 4 and 14: half of the channels pass through the block, and half go round it."""

    def __init__(self, width: int, activation: Activation, *, contrastive: bool = True) -> None:
        super().__init__()
        self.half_width = width // 2
        self.cv1 = ConvUnit(width, width, activation=activation)
        self.block = (ACT if contrastive else SoftmaxAttention)(self.half_width)
        self.cv2 = ConvUnit(width, width, activation=activation)

    def forward(self, features: Tensor) -> Tensor:
        branch_a, branch_b = self.cv1(features).split(self.half_width, 1)
        return self.cv2(torch.cat([branch_a, self.block(branch_b)], 1))
