"""The paper's loss: BCE on task-aligned targets, CIoU and the distribution focal loss."""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from uav_vehicle_detect.models.cells import cell_centres
from uav_vehicle_detect.models.danet.network import DANet, Level
from uav_vehicle_detect.training.assignment import TINY, assign, cells_inside
from uav_vehicle_detect.training.views import Batch

BOX_WEIGHT = 7.5
DISTRIBUTION_WEIGHT = 1.5
# The loss is divided by the vehicles' total quality. Without a floor, a nearly empty batch would
# outweigh a hundred others.
LEAST_QUALITY_PER_CELL = 0.003


def overlap(first: Tensor, second: Tensor) -> Tensor:
    """IoU of (N, 4) corners, row by row."""
    shared = torch.minimum(first[:, 2:], second[:, 2:]) - torch.maximum(first[:, :2], second[:, :2])
    intersection = shared.clamp(min=0).prod(1)
    areas = (first[:, 2:] - first[:, :2]).prod(1) + (second[:, 2:] - second[:, :2]).prod(1)
    return intersection / (areas - intersection + TINY)


def complete_overlap(first: Tensor, second: Tensor) -> Tensor:
    """CIoU: the IoU, less penalties for the distance between centres and for unlike shapes."""
    iou = overlap(first, second)
    hull = torch.maximum(first[:, 2:], second[:, 2:]) - torch.minimum(first[:, :2], second[:, :2])
    apart = (first[:, :2] + first[:, 2:] - second[:, :2] - second[:, 2:]) / 2
    slants = [
        torch.atan2(box[:, 2] - box[:, 0], box[:, 3] - box[:, 1] + 1e-4) for box in (first, second)
    ]
    shape = (2 / math.pi * (slants[0] - slants[1])) ** 2
    shape_weight = (shape / (1 - iou + shape + 1e-7)).detach()
    return iou - apart.square().sum(1) / (hull.square().sum(1) + TINY) - shape_weight * shape


def distribution_loss(logits: Tensor, distances: Tensor) -> Tensor:
    """Cross-entropy of (N, 4, bins) with the two bins on either side of each (N, 4) distance."""
    bins = torch.arange(logits.shape[2], device=logits.device)
    wanted = (1 - (distances.clamp(0, len(bins) - 1).unsqueeze(2) - bins).abs()).clamp(min=0)
    return -(wanted * logits.log_softmax(2)).sum(2).mean(1)


class DANetLoss(nn.Module):
    """Holds the network, so that DistributedDataParallel sees both of the head's steps."""

    def __init__(self, network: DANet, class_weight: float) -> None:
        super().__init__()
        self.network, self.class_weight = network, class_weight

    def forward(self, batch: Batch) -> dict[str, Tensor]:
        levels = self.network.levels(batch.images)
        # (images, cells of all levels, classes)
        logits = torch.cat([level.class_logits.flatten(2) for level in levels], 2).mT.float()
        boxes, cells = candidate_pairs(levels, batch.corners)
        images, is_vehicle = batch.owners[boxes], batch.kinds.any(1)[boxes]
        counted = torch.ones_like(logits)
        counted[images[~is_vehicle], cells[~is_vehicle]] = 0
        boxes, images, cells = boxes[is_vehicle], images[is_vehicle], cells[is_vehicle]

        with torch.no_grad():
            # Of the kinds that a label allows, the network's own favourite is the one taught.
            scores, kinds = ((logits[images, cells].sigmoid() + TINY) * batch.kinds[boxes]).max(1)
            overlaps = overlap(self.predict(levels, images, cells)[0], batch.corners[boxes])
            chosen, quality = assign(boxes, images * logits.shape[1] + cells, scores, overlaps)
        boxes, images, cells, kinds = boxes[chosen], images[chosen], cells[chosen], kinds[chosen]

        wanted = torch.zeros_like(logits)
        wanted[images, cells, kinds] = quality
        counted[images, cells] = (~batch.kinds[boxes]).float()
        counted[images, cells, kinds] = 1
        classes = functional.binary_cross_entropy_with_logits(
            logits, wanted, counted, reduction="sum"
        )
        corners, side_logits, anchors = self.predict(levels, images, cells)
        truth, centres, strides = batch.corners[boxes], anchors[:, :2], anchors[:, 2:]
        distances = torch.cat([centres - truth[:, :2], truth[:, 2:] - centres], 1) / strides
        misfit = (quality * (1 - complete_overlap(corners, truth))).sum()
        spread = (quality * distribution_loss(side_logits, distances)).sum()
        total = quality.sum().clamp(min=LEAST_QUALITY_PER_CELL * logits[..., 0].numel())
        return {
            "class": self.class_weight * classes / total,
            "box": BOX_WEIGHT * misfit / total,
            "distribution": DISTRIBUTION_WEIGHT * spread / total,
        }

    def predict(self, levels: Sequence[Level], images: Tensor, cells: Tensor) -> list[Tensor]:
        """At each (image, cell): the corners, the sides' logits, and the cell's x, y and stride."""
        sizes = [level.class_logits[0, 0].numel() for level in levels]
        needed = torch.zeros(len(levels[0].class_logits), sum(sizes), device=cells.device)
        needed[images, cells] = 1
        slots, parts, filled = [], [], 0
        for level, flags in zip(levels, needed.split(sizes, 1), strict=True):
            # At least one, so that every parameter has a gradient even in an empty batch.
            count = max(1, int(flags.sum(1).max()))
            picked = flags.topk(count, 1).indices
            places = torch.arange(filled, filled + count, device=cells.device).expand_as(picked)
            slots.append(torch.zeros_like(flags, dtype=torch.long).scatter_(1, picked, places))
            centres = cell_centres(picked, level.class_logits.shape[3])
            anchors = functional.pad(centres, (0, 1), value=1.0) * level.stride
            parts.append((*self.network.boxes(level, picked), anchors))
            filled += count
        slot = torch.cat(slots, 1)[images, cells]
        return [torch.cat(part, 1)[images, slot] for part in zip(*parts, strict=True)]


def candidate_pairs(levels: Sequence[Level], corners: Tensor) -> tuple[Tensor, Tensor]:
    """Each box with each cell inside it. Cells are numbered on from one level to the next."""
    pairs, first = [], 0
    for level in levels:
        rows, columns = level.class_logits.shape[2:]
        inside = cells_inside(corners, rows, columns, level.stride, levels[0].stride)
        inside[:, 1] += first
        pairs.append(inside)
        first += rows * columns
    boxes, cells = torch.cat(pairs).unbind(1)
    return boxes, cells
