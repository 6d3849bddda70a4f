"""The weights file: safetensors, with all that is needed to run it in its metadata.

Reading the description needs no torch, so that a converted model starts without importing it.
"""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from uav_vehicle_detect.errors import InputError
from uav_vehicle_detect.models.catalogue import CONFIGS, FAMILIES, VISIBLE_MODEL, Config
from uav_vehicle_detect.storage import atomic_path

FORMAT_VERSION = 1
METADATA_KEY = "uav_vehicle_detect"
PREPROCESSING = (
    "visible: bgr8, with low contrast restored; thermal: stretched to 8-bit white-hot; "
    "both shrunk to fit input_size, and padded right and below with 114"
)
SHIPPED = Path(__file__).parent.parent / "weights"

Ranges = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Description:
    """What travels with the tensors."""

    architecture: str
    config: Config
    classes: tuple[str, ...]
    input_size: int
    threshold: float = 0.3
    preprocessing: str = PREPROCESSING
    int8_ranges: Ranges = field(default_factory=dict)
    # By mode and weather condition: the share of vehicles found, at even steps of severity.
    recall: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    # One entry for each run that made these weights: its data, terms, recipe and compute.
    training: tuple[dict[str, Any], ...] = ()


@dataclass(frozen=True)
class Weights:
    path: Path
    description: Description
    tensors: dict[str, np.ndarray]
    sha256: str

    @property
    def name(self) -> str:
        """A shipped model's name, or else the file's path."""
        return self.path.stem if self.path.parent == SHIPPED else str(self.path)


def shipped_path(name: str) -> Path:
    return SHIPPED / f"{name}.safetensors"


def find_weights(model: str | Path) -> Path:
    """The file that a model's name, `auto` or a path stands for."""
    name = VISIBLE_MODEL if model == "auto" else str(model)
    path = shipped_path(name) if name in CONFIGS else Path(name).expanduser()
    if path.is_file():
        return path
    if name in CONFIGS:
        raise InputError(
            f"{name} has no trained weights: train it with `uav-detect train --model {name}`, "
            "and give the path of the result"
        )
    raise InputError(f"model {name!r} is neither a weights file nor one of {', '.join(CONFIGS)}")


def read_tensor_file(path: Path, kind: str, version: int) -> tuple[dict[str, Any], dict[str, Any]]:
    """The arrays and the header of one of our safetensors files."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            header = json.loads((file.metadata() or {}).get(METADATA_KEY, "{}"))
            if header.pop("format", None) != kind:
                raise ValueError("its metadata does not say so")
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
    except (OSError, ValueError, safetensors.SafetensorError) as error:
        raise InputError(f"{path} is not a uav_vehicle_detect {kind} file: {error}") from error
    if (found := header.pop("format_version", None)) != version:
        raise InputError(f"{path} has {kind} format {found}, and this release reads {version}")
    return tensors, header


def write_tensor_file(
    path: Path, kind: str, version: int, tensors: dict[str, np.ndarray], header: dict[str, Any]
) -> None:
    metadata = {METADATA_KEY: json.dumps({"format": kind, "format_version": version, **header})}
    # safetensors stores an array's memory as it lies, whatever its strides.
    arrays = {name: np.asarray(array, order="C") for name, array in tensors.items()}
    with atomic_path(path) as partial:
        partial.write_bytes(safetensors.numpy.save(arrays, metadata))


def load_weights(model: str | Path) -> Weights:
    path = find_weights(model)
    tensors, header = read_tensor_file(path, "weights", FORMAT_VERSION)
    try:
        header["config"] = FAMILIES[header.pop("family")](**header["config"])
        header["classes"], header["training"] = tuple(header["classes"]), tuple(header["training"])
        description = Description(**header)
    except (KeyError, TypeError) as error:
        raise InputError(f"{path} has a damaged description: {error!r}") from error
    if description.preprocessing != PREPROCESSING:
        raise InputError(f"{path} needs unknown preprocessing: {description.preprocessing}")
    if broken := [name for name, tensor in tensors.items() if not np.isfinite(tensor).all()]:
        raise InputError(f"{path} holds NaN or infinite values, first in {broken[0]}")
    return Weights(path, description, tensors, hashlib.sha256(path.read_bytes()).hexdigest())


def save_weights(path: Path, description: Description, tensors: dict[str, np.ndarray]) -> None:
    """Floats are stored in f16, but for a tensor that would overflow it."""
    stored = {
        name: tensor.astype(np.float16)
        if tensor.dtype == np.float32 and np.abs(tensor).max() <= np.finfo(np.float16).max
        else tensor
        for name, tensor in tensors.items()
    }
    header = {"family": description.config.FAMILY, **asdict(description)}
    write_tensor_file(path, "weights", FORMAT_VERSION, stored, header)
