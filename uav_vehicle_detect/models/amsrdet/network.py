"""The whole of AMSRDet: two streams, their fusion, the selection of queries and the decoder."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from uav_vehicle_detect.models.amsrdet.attention import AIFI, to_tokens
from uav_vehicle_detect.models.amsrdet.cmgf import CMGF, Blend, Concatenation
from uav_vehicle_detect.models.amsrdet.config import AMSRDetConfig
from uav_vehicle_detect.models.amsrdet.decoder import QUERIES, STRIDE, Decoder, Prediction
from uav_vehicle_detect.models.amsrdet.scaf import SCAF
from uav_vehicle_detect.models.amsrdet.streams import OnboardStream, PaperStream
from uav_vehicle_detect.models.cells import at_cells
from uav_vehicle_detect.models.danet.config import DANetConfig
from uav_vehicle_detect.models.danet.daah import DAAH
from uav_vehicle_detect.models.dense import DenseNetwork, Level, candidate_cells, unit_range

# A training crop has few vehicles, and fewer queries are quicker to match.
CELLS_PER_TRAINING_QUERY = 12


class Decoded(NamedTuple):
    selection: Level
    layers: list[Prediction]


class AMSRDet(DenseNetwork):
    """Either image may be absent, and its stream then costs nothing.

    `thermal` is (batch, height, width, 1) from 0 to 255, in the visible image's pixels. `coverage`
    is (pairs, 1, height / 8, width / 8). In training one batch mixes the modes: the last `pairs`
    visible images go with the first `pairs` thermal ones, and the others stand alone.
    """

    def __init__(self, config: AMSRDetConfig, classes: int) -> None:
        width, head_width, is_onboard = (
            config.width,
            config.selection_width,
            config.body == "onboard",
        )
        selection = DANetConfig(config.body, width, head_width, head_width, scale=False)
        super().__init__(DAAH(selection, 1, classes), selection.bins)
        self.config = config
        stream = OnboardStream if is_onboard else PaperStream
        self.visible, self.thermal = stream(config, 3), stream(config, 1)
        self.fusion = nn.ModuleList(
            Concatenation(width) if not config.cmgf else CMGF(width, keys) if keys else Blend(width)
            for keys in config.key_pooling
        )
        self.aifi = AIFI(width, 2 if is_onboard else 4, stride=32)
        self.scaf = SCAF(width, adaptive=config.scaf)
        self.to_memory = nn.Linear(width, config.decoder_width, bias=False)
        self.decoder = Decoder(config, classes)

    def scales(
        self, visible: Tensor | None, thermal: Tensor | None, coverage: Tensor | None
    ) -> list[Tensor]:
        streams = [
            stream(unit_range(images))
            for stream, images in ((self.visible, visible), (self.thermal, thermal))
            if images is not None
        ]
        if coverage is None:
            return [torch.cat(parts) for parts in zip(*streams, strict=True)]
        scales, pairs = [], coverage.shape[0]
        for index, (fuse, seen, felt) in enumerate(zip(self.fusion, *streams, strict=True)):
            covered = functional.avg_pool2d(coverage, 2**index) if index else coverage
            if self.training:
                fused = fuse(seen[-pairs:], felt[:pairs], covered).to(seen.dtype)
                scales.append(torch.cat([seen[:-pairs], fused, felt[pairs:]]))
            else:
                scales.append(fuse(seen, felt, covered))
        return scales

    def decode(
        self,
        visible: Tensor | None = None,
        thermal: Tensor | None = None,
        coverage: Tensor | None = None,
    ) -> Decoded:
        fine, middle, coarse = self.scales(visible, thermal, coverage)
        features = self.scaf([fine, middle, self.aifi(coarse).to(fine.dtype)])
        selection = Level(0, STRIDE, *self.head(features, 0))
        # As a matrix product, the projection also gives the layout that sampling needs.
        memory = self.to_memory.weight.unsqueeze(0) @ to_tokens(features).transpose(1, 2)
        memory = memory.reshape(features.shape[0], -1, *features.shape[2:])
        # The selection has a dense loss of its own, which one-to-one matching would contradict.
        with torch.no_grad():
            one_in = CELLS_PER_TRAINING_QUERY if self.training else 1
            cells = candidate_cells(selection.class_logits, one_in, least=1, most=QUERIES)
            logits = at_cells(selection.class_logits, cells).float()
            selected = Prediction(self.boxes(selection, cells)[0], logits)
        return Decoded(selection, self.decoder(at_cells(memory, cells), memory, selected))

    def forward(
        self,
        visible: Tensor | None = None,
        thermal: Tensor | None = None,
        coverage: Tensor | None = None,
    ) -> tuple[Tensor, Tensor]:
        """One box for each vehicle: corners (batch, K, 4) and scores (batch, K, classes)."""
        corners, logits = self.decode(visible, thermal, coverage).layers[-1]
        return corners, logits.sigmoid()
