"""Where a run trains: the device, its precision, and its place among torchrun's processes."""

import ctypes
import os
import platform
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import cv2
import torch
from torch import distributed

from uav_vehicle_detect.inference.devices import cpu_flags, resolve_device

M_TRIM_THRESHOLD, M_MMAP_MAX = -1, -4
# The share of this machine's memory that decoded images may take.
IMAGE_MEMORY_SHARE = 0.35


@dataclass(frozen=True)
class Hardware:
    device: torch.device
    dtype: torch.dtype
    rank: int
    processes: int
    local_processes: int

    def __str__(self) -> str:
        return f"{self.processes} x {self.device.type}, {str(self.dtype).removeprefix('torch.')}"

    @property
    def loader_workers(self) -> int:
        """On a CPU the cores are better spent on the network."""
        if self.device.type == "cpu":
            return 0
        return min(16, max(1, (os.cpu_count() or 1) // self.local_processes - 1))

    @property
    def image_memory_bytes(self) -> float:
        memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
        return IMAGE_MEMORY_SHARE * memory / self.local_processes

    def average(self, values: torch.Tensor) -> list[float]:
        """Over the processes, so that all of them follow one clock and one schedule."""
        if self.processes > 1:
            distributed.all_reduce(values)
        return (values / self.processes).tolist()


def fastest_dtype(device: torch.device) -> torch.dtype:
    """bf16 only where the hardware has it: emulated, it is ten times slower than f32."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.get_device_capability(device)[0] >= 8 else torch.float16
    return torch.bfloat16 if cpu_flags() & {"avx512_bf16", "amx_bf16"} else torch.float32


def keep_freed_memory() -> None:
    """glibc hands each large activation back to the kernel, and faults it in again next step."""
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(M_MMAP_MAX, 0)
        libc.mallopt(M_TRIM_THRESHOLD, 2**31 - 1)


@contextmanager
def training_hardware(device_name: str) -> Iterator[Hardware]:
    device = torch.device(resolve_device(device_name))
    processes = int(os.environ.get("WORLD_SIZE", 1))
    if device.type == "cuda":
        index = os.environ.get("LOCAL_RANK", device.index or 0)
        device = torch.device(resolve_device(f"cuda:{index}"))
        torch.cuda.set_device(device)
        torch.backends.cudnn.benchmark = True
    else:
        keep_freed_memory()
    # Views are small, and OpenCV's threads would only fight the network's for the cores.
    cv2.setNumThreads(0)
    if processes > 1:
        distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        rank, local = int(os.environ.get("RANK", 0)), int(os.environ.get("LOCAL_WORLD_SIZE", 1))
        yield Hardware(device, fastest_dtype(device), rank, processes, local)
    finally:
        if processes > 1:
            distributed.destroy_process_group()
