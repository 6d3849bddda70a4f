"""Overlaps of boxes that are (..., 4) corners: left, top, right, bottom."""

import math

import torch
from torch import Tensor

TINY = 1e-9


def overlap(first: Tensor, second: Tensor) -> Tensor:
    """IoU, with broadcasting."""
    (left, top, right, bottom), other = first.unbind(-1), second.unbind(-1)
    width = torch.minimum(right, other[2]) - torch.maximum(left, other[0])
    height = torch.minimum(bottom, other[3]) - torch.maximum(top, other[1])
    intersection = width.relu() * height.relu()
    areas = (right - left) * (bottom - top) + (other[2] - other[0]) * (other[3] - other[1])
    return intersection / (areas - intersection).clamp(min=1e-4)


def pairwise_overlap(first: Tensor, second: Tensor) -> Tensor:
    """(..., M, 4) and (..., N, 4) to (..., M, N)."""
    return overlap(first.unsqueeze(-2), second.unsqueeze(-3))


def complete_overlap(first: Tensor, second: Tensor) -> Tensor:
    """CIoU of (N, 4): the IoU, less penalties for distant centres and for unlike shapes."""
    iou = overlap(first, second)
    hull = torch.maximum(first[:, 2:], second[:, 2:]) - torch.minimum(first[:, :2], second[:, :2])
    apart = (first[:, :2] + first[:, 2:] - second[:, :2] - second[:, 2:]) / 2
    slants = [
        torch.atan2(box[:, 2] - box[:, 0], box[:, 3] - box[:, 1] + 1e-4) for box in (first, second)
    ]
    shape = (2 / math.pi * (slants[0] - slants[1])) ** 2
    shape_weight = (shape / (1 - iou + shape + 1e-7)).detach()
    return iou - apart.square().sum(1) / (hull.square().sum(1) + TINY) - shape_weight * shape
