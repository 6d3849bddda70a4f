"""Converted models, kept so that later starts need neither the conversion nor torch."""

import contextlib
import hashlib
import logging
import os
from pathlib import Path

from uav_vehicle_detect.detections import Mode
from uav_vehicle_detect.models.weights import Weights
from uav_vehicle_detect.storage import atomic_path

PACKAGE = Path(__file__).parent.parent
CHECKSUM_BYTES = 32

logger = logging.getLogger(__name__)


def cache_path(weights: Weights, mode: Mode, precision: str, stays_free: bool = False) -> Path:
    """Keyed by the weights and by the source that builds the graph, so it is never stale."""
    key = hashlib.sha256(f"{weights.sha256} {stays_free}".encode())
    for source in sorted([*PACKAGE.glob("models/**/*.py"), *PACKAGE.glob("inference/*.py")]):
        key.update(source.read_bytes())
    home = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return home / "uav_vehicle_detect" / f"{key.hexdigest()[:24]}-{mode.value}-{precision}.graph"


def cached_onnx(weights: Weights, mode: Mode, precision: str, stays_free: bool = False) -> bytes:
    path = cache_path(weights, mode, precision, stays_free)
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        checksum, graph = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
        if hashlib.sha256(graph).digest() == checksum:
            return graph

    from uav_vehicle_detect.inference.conversion import to_onnx

    graph = to_onnx(weights, mode, precision, stays_free=stays_free)
    try:
        with atomic_path(path) as partial:
            partial.write_bytes(hashlib.sha256(graph).digest() + graph)
    except OSError as error:
        logger.warning("The model will be converted again at each start: %s", error)
    return graph
