"""Where a training process runs, and how many loaders feed it."""

import logging
import os

import torch

from palmforge_models.errors import DeviceError
from palmforge_models.machine import allowed_memory
from palmforge_models.sessions import Device

log = logging.getLogger(__name__)
_MOST_LOADERS = 16
# A loader keeps a cache of decoded images.
_LOADER_BYTES = 768 * 2**20


def choose_device(wanted: Device, rank: int = 0) -> torch.device:
    """`cuda` raises rather than train on the CPU; `auto` takes CUDA where it works."""
    if wanted == "cpu" or (wanted == "auto" and not torch.cuda.device_count()):
        return torch.device("cpu")
    if (fault := _cuda_fault(rank)) is None:
        return torch.device("cuda", rank)
    advice = "Check that `nvidia-smi` shows a driver for CUDA 13, and that torch is a CUDA build"
    if wanted == "cuda":
        raise DeviceError(f"CUDA was requested, but torch {fault}. {advice}, or set PALMFORGE_DEVICE=cpu.")
    log.warning("Training runs on the CPU, since torch %s. %s.", fault, advice)
    return torch.device("cpu")


def _cuda_fault(rank: int) -> str | None:
    """The count of GPUs comes from the driver, and includes those that it is too old to run."""
    if not torch.cuda.device_count():
        return "sees no GPU"
    try:
        torch.cuda.set_device(rank)
        ones = torch.ones(1, 1, 3, 3, device=torch.device("cuda", rank))
        total = torch.nn.functional.conv2d(ones, ones).item()
    except Exception as error:
        return f"cannot use GPU {rank} ({' '.join(str(error).split())[:300]})"
    return None if total == 9 else f"gets wrong numbers from GPU {rank}"


def loader_count(cores: int, world: int) -> int:
    """For each rank on a GPU. Together they take the cores that the ranks leave, and half the memory."""
    if not hasattr(os, "fork"):
        return 0
    affordable = allowed_memory() // 2 // _LOADER_BYTES // world
    return min(max(1, cores // world - 1), affordable, _MOST_LOADERS)
