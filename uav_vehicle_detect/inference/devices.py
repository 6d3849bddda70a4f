"""What this machine can compute on."""

import ctypes
import logging
import re
from pathlib import Path

from uav_vehicle_detect.errors import InputError

logger = logging.getLogger(__name__)


def cpu_flags() -> set[str]:
    info = Path("/proc/cpuinfo")
    return set(info.read_text().split()) if info.exists() else set()


def has_nvidia_driver() -> bool:
    """Asked before torch is, because importing torch takes seconds and hundreds of megabytes."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    return True


def cuda_devices() -> int:
    if not has_nvidia_driver():
        return 0
    import torch

    if not torch.cuda.is_available():
        logger.warning(
            "This machine has an NVIDIA driver, but torch %s cannot use CUDA, so only the CPU is "
            "available. On a Jetson, install NVIDIA's build of torch.",
            torch.__version__,
        )
        return 0
    return torch.cuda.device_count()


def resolve_device(name: str) -> str:
    """`cpu`, `cuda` or `cuda:N`. A GPU that was asked for is never replaced by the CPU."""
    if name == "auto":
        return "cuda" if cuda_devices() else "cpu"
    if name == "cpu":
        return name
    if not (match := re.fullmatch(r"cuda(?::(\d+))?", name)):
        raise InputError(f"device must be auto, cpu, cuda or cuda:N, not {name!r}")
    if int(match[1] or 0) >= (count := cuda_devices()):
        raise InputError(f"device {name} is not available: torch sees {count} CUDA devices")
    return name
