"""Transformer parts that the encoder and the decoder share. Tokens are (batch, count, width)."""

import torch
from torch import Tensor, nn

from uav_vehicle_detect.models.cells import all_centres
from uav_vehicle_detect.models.layers import zeroed

HEAD_WIDTH = 32


def feed_forward(width: int, ratio: int) -> nn.Sequential:
    """Eq. 29."""
    hidden = ratio * width
    return nn.Sequential(nn.Linear(width, hidden), nn.GELU(), zeroed(nn.Linear(hidden, width)))


def to_tokens(features: Tensor) -> Tensor:
    return features.permute(0, 2, 3, 1).flatten(1, 2)


def to_map(tokens: Tensor, like: Tensor) -> Tensor:
    return tokens.reshape(like.shape[0], like.shape[2], like.shape[3], -1).permute(0, 3, 1, 2)


def position_code(points: Tensor, width: int) -> Tensor:
    """Sines and cosines of (..., 2) pixel positions, with wavelengths from 32 to 4,096 pixels."""
    steps = torch.linspace(5, 12, width // 4, device=points.device)
    angles = (points.unsqueeze(-1) * (2 * torch.pi / 2**steps)).flatten(-2)
    return torch.cat([angles.sin(), angles.cos()], -1)


class Attention(nn.Module):
    """Multi-head softmax attention, Eq. 25."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.heads = width // HEAD_WIDTH
        self.query, self.key, self.value = (nn.Linear(width, width) for _ in range(3))
        self.output = zeroed(nn.Linear(width, width))

    def forward(self, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
        query, key, value = (
            tokens.reshape(tokens.shape[0], -1, self.heads, HEAD_WIDTH).transpose(1, 2)
            for tokens in (self.query(queries), self.key(keys), self.value(values))
        )
        weights = (query * HEAD_WIDTH**-0.5 @ key.transpose(2, 3)).softmax(3)
        return self.output((weights @ value).transpose(1, 2).flatten(2))


class AIFI(nn.Module):
    """Table 2's attention within the coarsest scale."""

    def __init__(self, width: int, ratio: int, stride: int) -> None:
        super().__init__()
        self.width, self.stride = width, stride
        self.norm1, self.norm2 = nn.LayerNorm(width), nn.LayerNorm(width)
        self.attention = Attention(width)
        self.feed_forward = feed_forward(width, ratio)

    def forward(self, features: Tensor) -> Tensor:
        tokens = to_tokens(features)
        normed = self.norm1(tokens)
        placed = normed + position_code(all_centres(features) * self.stride, self.width)
        tokens = tokens + self.attention(placed, placed, normed)
        return to_map(tokens + self.feed_forward(self.norm2(tokens)), features)
