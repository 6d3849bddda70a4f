"""The network that a run starts from."""

from collections.abc import Sequence

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.models import mobilenet
from uav_vehicle_detect.models.networks import Network, build_network, trained_network
from uav_vehicle_detect.models.weights import Weights

# Where each family finds its layers in the other.
OTHER_NAMES = (
    ("visible.", "body."),
    ("thermal.", "body."),
    ("scaf.output.", "body.output8."),
    ("body.", "visible."),
    ("body.output8.", "scaf.output."),
)


def load_backbone(network: Network) -> str:
    """Start the trunks from ImageNet where such weights exist, and say what they started from."""
    trunks = [part for part in network.modules() if isinstance(part, mobilenet.MobileNetTrunk)]
    if not trunks:
        return "random"
    try:
        path = hf_hub_download(
            mobilenet.PRETRAINED, "model.safetensors", headers={"user-agent": "uav_vehicle_detect"}
        )
    except OSError as error:
        raise InputError(
            f"cannot download the backbone {mobilenet.PRETRAINED}: {error}\n"
            "Without a network, use --weights danet-n or --no-pretrained."
        ) from error
    for trunk in trunks:
        trunk.load_imagenet(load_file(path))
    return mobilenet.PRETRAINED


@torch.no_grad()
def warm_start(network: Network, classes: Sequence[str], weights: Weights) -> str:
    """Copy every layer that both networks have. Classes are matched by name, not by place."""
    ours, theirs = network.config, weights.description.config
    # Only at the onboard size do the two families share a backbone.
    if ours.body != theirs.body or (ours.body == "paper" and ours.FAMILY != theirs.FAMILY):
        raise InputError(f"{weights.name} has another backbone, and no layers to start from")
    old_classes, old = weights.description.classes, trained_network(weights).state_dict()
    with_one_more = build_network(network.config, len(classes) + 1).state_dict()
    for name, tensor in network.state_dict().items():
        names = [name, *(name.replace(*prefixes, 1) for prefixes in OTHER_NAMES)]
        if (learnt := next((old[one] for one in names if one in old), None)) is None:
            continue
        if name.endswith("stem.conv.weight"):
            learnt = mobilenet.for_channels(learnt, tensor.shape[1])
        if with_one_more[name].shape == tensor.shape:
            if learnt.shape == tensor.shape:
                tensor.copy_(learnt)
        elif learnt.shape[1:] == tensor.shape[1:]:
            for row, kind in enumerate(classes):
                if kind in old_classes:
                    tensor[row] = learnt[old_classes.index(kind)]
    return f"weights {weights.sha256[:12]}"
