"""Each module against a literal, slow transcription of the AMSRDet paper."""

from itertools import product

import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

from uav_vehicle_detect.models.amsrdet.attention import AIFI, HEAD_WIDTH, Attention, position_code
from uav_vehicle_detect.models.amsrdet.cmgf import CMGF
from uav_vehicle_detect.models.amsrdet.decoder import (
    DyConv2D,
    DyConvAtten,
    Layer,
    Prediction,
    RivalCue,
)
from uav_vehicle_detect.models.amsrdet.scaf import SCAF
from uav_vehicle_detect.models.amsrdet.ss2d import STATE, SS2DBlock

CLOSE = {"atol": 5e-4, "rtol": 2e-3}


def equations_1_and_2(ss2d, image):
    """`image` is (rows, columns, width). One step of the recurrence for each cell, four times."""
    rows, columns, _ = image.shape
    by_rows = list(product(range(rows), range(columns)))
    by_columns = [(row, column) for column in range(columns) for row in range(rows)]
    values = ss2d.values(image).unflatten(2, (ss2d.heads, HEAD_WIDTH))
    selection = ss2d.selection(image).unflatten(2, (4, ss2d.heads, 2 * STATE + 1))
    step_bias = ss2d.step_bias.reshape(2, ss2d.heads)
    out = torch.zeros_like(values)
    for direction, order in enumerate([by_rows, by_rows[::-1], by_columns, by_columns[::-1]]):
        for head in range(ss2d.heads):
            state = torch.zeros(STATE, HEAD_WIDTH)
            for cell in order:
                write, read, step = selection[cell][direction, head].split([STATE, STATE, 1])
                step = functional.softplus(step + step_bias[direction % 2, head])
                state = torch.exp(-step) * state + torch.outer(step * write, values[cell][head])
                out[cell][head] += read @ state
    return ss2d.output(out.flatten(2))


@pytest.mark.parametrize("shape", [(3, 5), (1, 4), (6, 1)])
def test_the_chunked_scan_equals_the_recurrence(shape, scrambled):
    block, images = scrambled(SS2DBlock(6, heads=2, ratio=2)), torch.randn(2, 6, *shape)
    expected = []
    for image in images.permute(0, 2, 3, 1):
        scanned = equations_1_and_2(block.ss2d, block.norm1(image)) + image
        expected.append(block.feed_forward(block.norm2(scanned)) + scanned)
    assert_close(block(images), torch.stack(expected).permute(0, 3, 1, 2), **CLOSE)


def torch_attention(ours, queries, keys, values):
    reference = torch.nn.MultiheadAttention(queries.shape[2], ours.heads, batch_first=True)
    projections = ours.query, ours.key, ours.value
    reference.in_proj_weight.copy_(torch.cat([layer.weight for layer in projections]))
    reference.in_proj_bias.copy_(torch.cat([layer.bias for layer in projections]))
    reference.out_proj.load_state_dict(ours.output.state_dict())
    return reference(queries, keys, values)[0]


def test_attention_equals_torchs_own(scrambled):
    layer, tokens = scrambled(Attention(64), 0.1), [torch.randn(2, n, 64) for n in (3, 5, 5)]
    assert_close(layer(*tokens), torch_attention(layer, *tokens), **CLOSE)


def test_aifi_attends_over_positioned_cells(scrambled):
    aifi, image = scrambled(AIFI(32, 2, stride=32), 0.1), torch.randn(1, 32, 2, 3)
    centres = torch.tensor([[(32 * x + 16.0, 32 * y + 16.0) for y in range(2) for x in range(3)]])
    tokens = image.flatten(2).mT
    placed = aifi.norm1(tokens) + position_code(centres, 32)
    tokens = tokens + torch_attention(aifi.attention, placed, placed, aifi.norm1(tokens))
    expected = tokens + aifi.feed_forward(aifi.norm2(tokens))
    assert_close(aifi(image), expected.mT.reshape(image.shape), **CLOSE)


def equation_6(attention, image):
    return attention.conv(torch.stack([image.mean(0), image.max(0).values])).sigmoid()


def equations_6_to_12(side, original, own, other):
    channels, rows, columns = own.shape
    pooled = own.flatten(1).mean(1), own.flatten(1).max(1).values
    by_channel = sum(side.channel[2].weight @ (side.channel[0].weight @ x).relu() for x in pooled)
    by_cell, out = equation_6(side.spatial, own), torch.empty_like(own)
    for row, column in product(range(rows), range(columns)):
        mine = own[:, row, column]
        affinity = (mine @ other.flatten(1) / channels**0.5).softmax(0)
        received = other.flatten(1) @ affinity
        alpha = (
            side.gate.weight.flatten() @ torch.cat([mine, received]) + side.gate.bias
        ).sigmoid()
        mixed = alpha * received + (1 - alpha) * mine
        attention = by_cell[0, row, column] * by_channel.sigmoid()
        out[:, row, column] = original[:, row, column] + attention * mixed
    return out


def test_cmgf_follows_equations_4_to_12(scrambled):
    cmgf = scrambled(CMGF(32, key_pooling=1), 0.1)
    visible, thermal = torch.randn(2, 1, 32, 3, 4)
    seen, felt = (
        (side.project.bn(side.project.conv(image)) + image)[0]
        for side, image in ((cmgf.visible, visible), (cmgf.thermal, thermal))
    )
    seen, felt = (
        equations_6_to_12(cmgf.visible, visible[0], seen, felt),
        equations_6_to_12(cmgf.thermal, thermal[0], felt, seen),
    )
    share = (cmgf.merge.thermal_trust(felt) - cmgf.merge.visible_trust(seen)).sigmoid()
    expected = share * felt + (1 - share) * seen
    assert_close(cmgf(visible, thermal, torch.ones(1, 1, 3, 4))[0], expected, **CLOSE)


@pytest.mark.parametrize("key_pooling", [1, 2])
def test_cmgf_takes_nothing_from_where_the_thermal_camera_does_not_see(key_pooling, scrambled):
    cmgf, (visible, thermal) = scrambled(CMGF(16, key_pooling)), torch.randn(2, 1, 16, 4, 4)
    coverage = (torch.arange(4) < 2).float().expand(1, 1, 4, 4)
    before, after = cmgf(visible, thermal, coverage), cmgf(visible, thermal + 1, coverage)
    assert_close(before[..., 2:], after[..., 2:])
    assert not torch.allclose(before[..., :2], after[..., :2])


def equations_13_to_18(layer, image):
    image = image * equation_6(layer.spatial, image)
    rows = image.shape[1]
    encoded = layer.shared(torch.cat([image.mean(2), image.mean(1)], 1)[None, ..., None])[0]
    by_row = layer.row_gate(encoded[:, :rows]).sigmoid()[..., 0]
    by_column = layer.column_gate(encoded[:, rows:]).sigmoid()[..., 0]
    return torch.einsum("chw,ch,cw->chw", image, by_row, by_column)


def test_scaf_follows_equations_13_to_21(scrambled):
    scaf = scrambled(SCAF(16), 0.15)
    scales = [torch.randn(1, 16, 8 // step, 12 // step) for step in (1, 2, 4)]
    aligned = [
        functional.interpolate(equations_13_to_18(layer, scale[0])[None], (8, 12), mode="bilinear")
        for layer, scale in zip(scaf.attention, scales, strict=True)
    ]
    weights = scaf.weighing(torch.cat([one.mean((2, 3)) for one in aligned], 1))[0].softmax(0)
    weighed = sum(weight * one for weight, one in zip(weights, aligned, strict=True))
    assert_close(scaf(scales), scaf.output(weighed) + sum(aligned) / 3, **CLOSE)


def box_around(row, column, cells):
    x, y, reach = 8 * column + 4.0, 8 * row + 4.0, 4 * cells
    return torch.tensor([[[x - reach, y - reach, x + reach, y + reach]]])


def test_the_first_features_mix_four_convolutions(scrambled):
    layer, memory, query = scrambled(DyConv2D(4), 0.1), torch.randn(1, 4, 5, 6), torch.randn(4)
    kernels = layer.kernels.weight.reshape(4, 4, 4, 3, 3)
    shares = (layer.mixture(query) / 0.1).softmax(0)
    expected = sum(
        share * functional.conv2d(memory, kernel, bias, padding=1)[0, :, 0, 4]
        for share, kernel, bias in zip(shares, kernels, layer.kernels.bias.split(4), strict=True)
    )
    assert_close(layer(query[None, None], memory, box_around(0, 4, 2))[0, 0], expected, **CLOSE)


def test_a_decoder_layer_follows_equations_26_to_29(scrambled):
    layer = scrambled(Layer(DyConvAtten(4), 4, classes=2))
    attention, memory, query = layer.attention, torch.randn(1, 4, 7, 8), torch.randn(4)
    q_d = attention.query(query)
    v_d = attention.value(memory.permute(0, 2, 3, 1)).permute(0, 3, 1, 2)
    # A box six cells wide is sampled at every second cell.
    kernel = attention.depthwise(q_d).reshape(1, 1, 3, 3).expand(4, 1, 3, 3)
    filtered = functional.conv2d(v_d, kernel, padding=2, dilation=2, groups=4)[0, :, 3, 4]
    expected = layer.norm1(4 * attention.pointwise(q_d).softmax(0) * filtered + query)
    first, _, second = layer.feed_forward
    expected = layer.norm2(second(functional.gelu(first(expected))) + expected)
    assert_close(layer(query[None, None], memory, box_around(3, 4, 6))[0][0, 0], expected, **CLOSE)


def test_only_the_later_of_two_overlapping_queries_is_cut():
    corners = torch.tensor([[[0.0, 0, 20, 20], [1, 0, 21, 20], [18, 0, 38, 20]]])
    _, cut = RivalCue(8)(Prediction(corners, torch.zeros(1, 3, 2)))
    assert (cut.flatten() > 5).tolist() == [False, True, False]
