"""DANet's loss: BCE on task-aligned targets, CIoU and the distribution focal loss.

It also teaches AMSRDet's selection of queries.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional

from uav_vehicle_detect.models.boxes import TINY, complete_overlap, overlap
from uav_vehicle_detect.models.cells import cell_centres
from uav_vehicle_detect.models.dense import FIRST_BIN, DenseNetwork, Level
from uav_vehicle_detect.training.assignment import assign, cells_inside
from uav_vehicle_detect.training.batches import Batch

BOX_WEIGHT = 7.5
DISTRIBUTION_WEIGHT = 1.5
# The loss is divided by the vehicles' total quality. Without a floor, a nearly empty batch would
# outweigh a hundred others.
LEAST_QUALITY_PER_CELL = 0.003


def distribution_loss(logits: Tensor, distances: Tensor) -> Tensor:
    """Cross-entropy of (N, 4, bins) with the two bins on either side of each (N, 4) distance."""
    bins = torch.arange(logits.shape[2], device=logits.device)
    wanted = (1 - (distances.clamp(0, len(bins) - 1).unsqueeze(2) - bins).abs()).clamp(min=0)
    return -(wanted * logits.log_softmax(2)).sum(2).mean(1)


@torch.no_grad()
def class_targets(
    logits: Tensor, ignored: Tensor, places: tuple[Tensor, Tensor], kinds: Tensor, quality: Tensor
) -> tuple[Tensor, Tensor]:
    """The wanted scores, and 1 where a score counts, both shaped like (views, places, classes).

    Of the kinds that a label allows, the network's favourite is taught and the others left alone.
    """
    favourite = logits[places].masked_fill(~kinds, -torch.inf).argmax(1)
    wanted, counted = torch.zeros_like(logits), (~ignored).unsqueeze(2).expand_as(logits).float()
    counted[places] = (~kinds).float()
    wanted[(*places, favourite)], counted[(*places, favourite)] = quality, 1
    return wanted, counted


def dense_loss(
    network: DenseNetwork, levels: Sequence[Level], batch: Batch, class_weight: float
) -> dict[str, Tensor]:
    # (views, cells of all levels, classes)
    logits = torch.cat([level.class_logits.flatten(2) for level in levels], 2).mT.float()
    boxes, cells = candidate_pairs(levels, batch.corners)
    views, is_vehicle = batch.owners[boxes], batch.kinds.any(1)[boxes]
    ignored = torch.zeros_like(logits[..., 0], dtype=torch.bool)
    ignored[views[~is_vehicle], cells[~is_vehicle]] = True
    boxes, views, cells = boxes[is_vehicle], views[is_vehicle], cells[is_vehicle]

    with torch.no_grad():
        scores = (logits[views, cells].sigmoid() * batch.kinds[boxes]).amax(1) + TINY
        overlaps = overlap(predict(network, levels, views, cells)[0], batch.corners[boxes])
        chosen, quality = assign(boxes, views * logits.shape[1] + cells, scores, overlaps)
    boxes, views, cells = boxes[chosen], views[chosen], cells[chosen]

    wanted, counted = class_targets(logits, ignored, (views, cells), batch.kinds[boxes], quality)
    classes = functional.binary_cross_entropy_with_logits(logits, wanted, counted, reduction="sum")
    corners, side_logits, anchors = predict(network, levels, views, cells)
    truth, centres, strides = batch.corners[boxes], anchors[:, :2], anchors[:, 2:]
    distances = torch.cat([centres - truth[:, :2], truth[:, 2:] - centres], 1) / strides
    misfit = (quality * (1 - complete_overlap(corners, truth))).sum()
    spread = (quality * distribution_loss(side_logits, distances - FIRST_BIN)).sum()
    total = quality.sum().clamp(min=LEAST_QUALITY_PER_CELL * ignored.numel())
    return {
        "class": class_weight * classes / total,
        "box": BOX_WEIGHT * misfit / total,
        "distribution": DISTRIBUTION_WEIGHT * spread / total,
    }


def predict(
    network: DenseNetwork, levels: Sequence[Level], views: Tensor, cells: Tensor
) -> list[Tensor]:
    """At each (view, cell): the corners, the sides' logits, and the cell's x, y and stride."""
    sizes = [level.class_logits[0, 0].numel() for level in levels]
    needed = torch.zeros(len(levels[0].class_logits), sum(sizes), device=cells.device)
    needed[views, cells] = 1
    slots, parts, filled = [], [], 0
    for level, flags in zip(levels, needed.split(sizes, 1), strict=True):
        # At least one, so that every parameter has a gradient even in an empty batch.
        count = max(1, int(flags.sum(1).max()))
        picked = flags.topk(count, 1).indices
        places = torch.arange(filled, filled + count, device=cells.device).expand_as(picked)
        slots.append(torch.zeros_like(flags, dtype=torch.long).scatter_(1, picked, places))
        centres = cell_centres(picked, level.class_logits.shape[3])
        anchors = functional.pad(centres, (0, 1), value=1.0) * level.stride
        parts.append((*network.boxes(level, picked), anchors))
        filled += count
    slot = torch.cat(slots, 1)[views, cells]
    return [torch.cat(part, 1)[views, slot] for part in zip(*parts, strict=True)]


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
