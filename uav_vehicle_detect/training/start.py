"""The network that a run starts from."""

from collections.abc import Sequence

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.models import mobilenet
from uav_vehicle_detect.models.danet.network import DANet
from uav_vehicle_detect.models.danet.onboard_body import OnboardBody
from uav_vehicle_detect.models.networks import trained_network
from uav_vehicle_detect.models.weights import Weights


def load_backbone(network: DANet) -> str:
    """Start the body from ImageNet where such weights exist, and say what it started from."""
    if not isinstance(network.body, OnboardBody):
        return "random"
    try:
        path = hf_hub_download(
            mobilenet.PRETRAINED, "model.safetensors", headers={"user-agent": "uav_vehicle_detect"}
        )
    except OSError as error:
        raise InputError(
            f"cannot download the backbone {mobilenet.PRETRAINED}: {error}\n"
            "Without a network, use --start danet-n or --no-pretrained."
        ) from error
    network.body.trunk.load_imagenet(load_file(path))
    return mobilenet.PRETRAINED


@torch.no_grad()
def warm_start(network: DANet, classes: Sequence[str], weights: Weights) -> str:
    """Copy every layer that both networks have. Classes are matched by name, not by place."""
    old_classes = weights.description.classes
    old, new = trained_network(weights).state_dict(), network.state_dict()
    with_one_more = DANet(network.config, len(classes) + 1).state_dict()
    for name, tensor in new.items():
        if name not in old:
            continue
        if with_one_more[name].shape == tensor.shape:
            if old[name].shape == tensor.shape:
                tensor.copy_(old[name])
        elif old[name].shape[1:] == tensor.shape[1:]:
            for row, kind in enumerate(classes):
                if kind in old_classes:
                    tensor[row] = old[name][old_classes.index(kind)]
    return f"weights {weights.sha256[:12]}"
