"""The sizes and switches of a DANet. They are stored with its weights."""

from dataclasses import dataclass
from typing import ClassVar, Literal


@dataclass(frozen=True)
class DANetConfig:
    """The defaults are the paper's network."""

    FAMILY: ClassVar = "danet"
    CAMERAS: ClassVar = ("visible",)
    SWITCHES: ClassVar = ("cact", "daah", "deformable", "gating", "scale")

    body: Literal["paper", "onboard"] = "paper"
    neck_width: int = 256
    head_width: int = 128
    box_width: int = 128
    bins: int = 16
    # Table 6. Off, the baseline's softmax attention and its separate heads take their places.
    cact: bool = True
    daah: bool = True
    # Table 9.
    deformable: bool = True
    gating: bool = True
    scale: bool = True


CONFIGS = {
    "danet-n": DANetConfig(body="onboard", neck_width=64, head_width=32, box_width=32),
    "danet-s": DANetConfig(),
}
