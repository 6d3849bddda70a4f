"""The sizes and switches of an AMSRDet. They are stored with its weights."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Literal


@dataclass(frozen=True)
class AMSRDetConfig:
    """The defaults are the paper's size."""

    FAMILY: ClassVar = "amsrdet"
    CAMERAS: ClassVar = ("visible", "thermal")
    SWITCHES: ClassVar = ("mamba", "cmgf", "scaf", "dynamic_decoder")

    body: Literal["paper", "onboard"] = "paper"
    width: int = 192
    # At strides 8, 16 and 32: how far Eq. 9's keys are pooled, or 0 to blend without CMGF.
    key_pooling: Sequence[int] = (4, 2, 1)
    selection_width: int = 96
    decoder_width: int = 256
    decoder_layers: int = 6
    # Tell each query how far a better one overlaps it, which attention is slow to work out.
    rival_cue: bool = False
    # Table 6. Off: plain convolutions, concatenation, fixed weights, ordinary cross-attention.
    mamba: bool = True
    cmgf: bool = True
    scaf: bool = True
    dynamic_decoder: bool = True


CONFIGS = {
    "amsrdet-n": AMSRDetConfig(
        body="onboard",
        width=64,
        key_pooling=(0, 0, 1),
        selection_width=32,
        decoder_width=32,
        decoder_layers=1,
        rival_cue=True,
    ),
    "amsrdet-b": AMSRDetConfig(),
}
