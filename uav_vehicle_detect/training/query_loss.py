"""AMSRDet's loss on its queries (Eq. 32-36), after Hungarian matching."""

from collections.abc import Sequence

import torch
from scipy.optimize import linear_sum_assignment
from torch import Tensor
from torch.nn import functional

from uav_vehicle_detect.models.amsrdet.decoder import Prediction, centres_of
from uav_vehicle_detect.models.boxes import complete_overlap, overlap
from uav_vehicle_detect.training.batches import Batch
from uav_vehicle_detect.training.dense_loss import class_targets

CLASS_WEIGHT, BOX_WEIGHT, IOU_WEIGHT = 2.0, 5.0, 2.0
FOCAL_ALPHA, FOCAL_GAMMA = 0.25, 2.0
# A query that barely touches its vehicle has nothing of it to refine: the selection must find it.
LEAST_OVERLAP = 0.1
LEAST_VEHICLES_PER_VIEW = 4


def box_errors(corners: Tensor, truth: Tensor) -> Tensor:
    """Centre and size errors in units of the true box. On normalised boxes, Eq. 35 is flat."""
    sizes = truth[..., 2:] - truth[..., :2]
    moved = centres_of(corners) - centres_of(truth)
    resized = corners[..., 2:] - corners[..., :2] - sizes
    return torch.cat([moved / sizes, resized / sizes], -1)


def focal_weights(logits: Tensor, wanted: Tensor) -> Tensor:
    """Eq. 33, with its negative term."""
    balance = torch.where(wanted > 0, FOCAL_ALPHA, 1 - FOCAL_ALPHA)
    return balance * (wanted - logits.sigmoid()).abs() ** FOCAL_GAMMA


@torch.no_grad()
def match(prediction: Prediction, batch: Batch) -> tuple[Tensor, Tensor]:
    """One query for each vehicle, at the least total cost: the vehicles' and queries' indices."""
    boxes = batch.kinds.any(1).nonzero().squeeze(1)
    owners, truth = batch.owners[boxes], batch.corners[boxes].unsqueeze(1)
    corners = prediction.corners[owners]  # (vehicles, queries, 4)
    scores = (prediction.class_logits.sigmoid()[owners] * batch.kinds[boxes].unsqueeze(1)).amax(2)
    overlaps = overlap(corners, truth)
    misfit = functional.huber_loss(errors := box_errors(corners, truth), 0 * errors, "none").sum(2)
    cost = BOX_WEIGHT * misfit - IOU_WEIGHT * overlaps - CLASS_WEIGHT * scores
    # No match at all costs 0, so that a hopeless vehicle takes no other's query.
    cost = torch.where(overlaps >= LEAST_OVERLAP, cost.clamp(max=9) - 10, 0).cpu()
    queries, first = torch.full((len(boxes),), -1), 0
    for count in owners.bincount().tolist():
        rows, columns = map(torch.from_numpy, linear_sum_assignment(cost[first : first + count]))
        queries[first + rows] = torch.where(cost[first + rows, columns] < 0, columns, -1)
        first += count
    queries = queries.to(boxes.device)
    return boxes[queries >= 0], queries[queries >= 0]


def in_ignored_regions(corners: Tensor, batch: Batch) -> Tensor:
    """(views, queries), true where a query's centre lies in one."""
    is_region = ~batch.kinds.any(1)
    owners, regions = batch.owners[is_region], batch.corners[is_region].unsqueeze(1)
    centres = centres_of(corners)[owners]
    inside = ((centres >= regions[..., :2]) & (centres <= regions[..., 2:])).all(2)
    return torch.zeros_like(corners[..., 0]).index_add_(0, owners, inside.float()) > 0


def query_loss(layers: Sequence[Prediction], batch: Batch, *, focal: bool) -> Tensor:
    """Summed over the layers. Without `focal`, a query learns its IoU, as the selection does."""
    total = torch.zeros((), device=batch.corners.device)
    for prediction in layers:
        corners, logits = prediction
        boxes, queries = match(prediction, batch)
        views, truth = batch.owners[boxes], batch.corners[boxes]
        matched = corners[views, queries]
        quality = overlap(matched, truth).detach()
        ignored = in_ignored_regions(corners.detach(), batch)
        wanted, counted = class_targets(
            logits,
            ignored,
            (views, queries),
            batch.kinds[boxes],
            quality.ceil() if focal else quality,
        )
        classes = functional.binary_cross_entropy_with_logits(logits, wanted, reduction="none")
        weights = CLASS_WEIGHT * focal_weights(logits, wanted) if focal else 1.0
        errors = box_errors(matched, truth)
        loss = (
            (weights * counted * classes).sum()
            + BOX_WEIGHT * functional.huber_loss(errors, 0 * errors.detach(), "sum")
            + IOU_WEIGHT * (1 - complete_overlap(matched, truth)).sum()
        )
        total = total + loss / max(len(boxes), LEAST_VEHICLES_PER_VIEW * len(corners))
    return total
