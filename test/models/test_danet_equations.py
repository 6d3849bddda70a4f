"""Each module against a literal, slow transcription of the DANet paper."""

import dataclasses
import math
from itertools import product

import numpy as np
import onnx
import pytest
import torch
from onnx.reference import ReferenceEvaluator
from torch.nn import functional
from torch.testing import assert_close

from uav_vehicle_detect.models.danet.cact import ACT, CACT, EPSILON, HEADS, AttentionTSSA
from uav_vehicle_detect.models.danet.config import DANetConfig
from uav_vehicle_detect.models.danet.daah import DAAH
from uav_vehicle_detect.models.danet.deformable import DyDCNv2
from uav_vehicle_detect.models.layers import folded

CLOSE = {"atol": 2e-4, "rtol": 1e-3}


def equation_6(layer, image):
    out = torch.empty_like(image)
    for c, u, v in product(*map(range, image.shape)):
        out[c, u, v] = layer.gamma[c] * math.tanh(layer.alpha * image[c, u, v]) + layer.beta[c]
    return out


def equation_8(layer, image):
    channels, count = len(image), image[0].numel()
    d = channels // HEADS
    projected = image.flatten(1).T @ layer.project_in.weight[..., 0, 0].T
    heads, tokens, widths = range(HEADS), range(count), range(d)
    w = [[[float(projected[n, h * d + j]) for j in widths] for n in tokens] for h in heads]

    def w_hat(h, n, j):
        return w[h][n][j] / math.sqrt(sum(w[h][m][j] ** 2 for m in tokens) + EPSILON)

    tau = layer.temperature.tolist()
    e = [[tau[h] * sum(w_hat(h, n, j) ** 2 for j in widths) for n in tokens] for h in heads]
    pi = [[math.exp(e[h][n]) / sum(math.exp(x[n]) for x in e) for n in tokens] for h in heads]
    y = torch.empty(count, channels)
    for h, j in product(heads, widths):
        psi = sum(pi[h][n] / (sum(pi[h]) + EPSILON) * w[h][n][j] ** 2 for n in tokens)
        for n in tokens:
            y[n, h * d + j] = -w[h][n][j] * pi[h][n] / (1 + psi)
    return (y @ layer.project_out.weight[..., 0, 0].T).T.reshape(image.shape)


def equations_5_to_13(block, image):
    u = equation_8(block.attention, equation_6(block.tanh1, image)) + image
    first, _, second = block.feed_forward
    hidden = torch.einsum("oc,cuv->ouv", first.weight[..., 0, 0], equation_6(block.tanh2, u))
    hidden = functional.silu(hidden + first.bias[:, None, None])
    mixed = torch.einsum("oc,cuv->ouv", second.weight[..., 0, 0], hidden)
    return u + mixed + second.bias[:, None, None]


@pytest.mark.parametrize(
    ("module", "literal"), [(AttentionTSSA, equation_8), (ACT, equations_5_to_13)]
)
def test_attention_follows_its_equations(module, literal, scrambled):
    layer, images = scrambled(module(12)), torch.randn(2, 12, 2, 3)
    assert_close(layer(images), torch.stack([literal(layer, one) for one in images]), **CLOSE)


def test_cact_sends_only_its_second_half_through_act(scrambled):
    cact, images = scrambled(CACT(16, torch.nn.SiLU)), torch.randn(1, 16, 3, 2)
    split = functional.silu(cact.cv1.bn(cact.cv1.conv(images)))[0]
    joined = torch.cat([split[:8], equations_5_to_13(cact.block, split[8:])])[None]
    assert_close(cact(images), functional.silu(cact.cv2.bn(cact.cv2.conv(joined))), **CLOSE)


def test_equation_8_does_not_overflow_in_half_precision(scrambled):
    layer, images = scrambled(AttentionTSSA(8)), 40 * torch.randn(1, 8, 32, 32)
    with torch.autocast("cpu", torch.float16):
        half = layer(images)
    assert_close(half.float(), layer(images), atol=2e-3, rtol=0.02)


def onnx_deformable_convolution(layer, images):
    """ONNX's own reference for DeformConv, which takes each offset as y and then x."""
    width = images.shape[1]
    steering = layer.steering(images.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
    inputs = {
        "X": images,
        "W": layer.kernel.weight.reshape(width, width, 3, 3),
        "offset": steering[:, :18].unflatten(1, (9, 2)).flip(2).flatten(1, 2),
        "B": layer.kernel.bias,
        "mask": steering[:, 18:].sigmoid(),
    }
    node = onnx.helper.make_node(
        "DeformConv", list(inputs), ["Y"], kernel_shape=[3, 3], pads=[1, 1, 1, 1]
    )
    arrays = {name: tensor.detach().numpy() for name, tensor in inputs.items()}
    return torch.from_numpy(np.float32(ReferenceEvaluator(node).run(None, arrays)[0]))


def test_the_deformable_convolution_matches_onnx_at_any_cells(scrambled):
    layer, images = scrambled(DyDCNv2(2), spread=0.8), torch.randn(1, 2, 4, 5)
    cells = torch.randperm(20)[None]
    expected = onnx_deformable_convolution(layer, images).flatten(2).mT[:, cells[0]]
    assert_close(layer(images, cells), expected, **CLOSE)


def literal_task(task, layers):
    gains = task.layer_gate(torch.cat(layers, 1).mean((2, 3)))
    weighed = [gains[:, index, None, None, None] * layer for index, layer in enumerate(layers)]
    kernel = task.reduce.weight[..., None, None]
    return functional.conv2d(torch.cat(weighed, 1), kernel, task.reduce.bias).relu()


@pytest.mark.parametrize(("gating", "scale"), list(product([True, False], repeat=2)))
def test_daah_follows_equations_15_to_17(gating, scale, scrambled):
    config = DANetConfig(neck_width=4, head_width=16, box_width=4, bins=3)
    head = scrambled(DAAH(dataclasses.replace(config, gating=gating, scale=scale), 2, 3))
    features, layers = torch.randn(2, 4, 5, 6), []
    shared = features
    for conv, norm, _ in head.shared:
        shared = functional.silu(functional.group_norm(conv(shared), 2, norm.weight, norm.bias))
        layers.append(head.scales[1] * shared if scale else shared)
    for_classes = literal_task(head.class_task, layers)
    if gating:
        for_classes = for_classes * head.gate[2](head.gate[0](for_classes).relu()).sigmoid()
    expected = head.classifier(for_classes), literal_task(head.box_task, layers)
    assert_close(head(features, 1), expected, **CLOSE)
    assert_close(folded(head)(features, 1), expected, **CLOSE)
