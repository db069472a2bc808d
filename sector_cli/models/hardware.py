"""The processors that a run may use."""

import math
import os
import shutil
from functools import cache
from pathlib import Path

from sector_cli.errors import ModelError, first_line


def cpu_allowance(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    """The cores that we may use. A container sees all of its host's, and threads beyond its quota only slow it."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    for files in (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"]):
        try:
            quota, period = map(int, " ".join((cgroup / file).read_text() for file in files).split())
        except (OSError, ValueError):
            continue
        if quota > 0:
            cores = min(cores, math.ceil(quota / period))
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(asked)) if asked.isdecimal() and int(asked) else cores


def may_use_gpu(device: str) -> bool:
    """Answers without importing torch, which takes seconds."""
    return shutil.which("nvidia-smi") is not None if device == "auto" else device != "cpu"


@cache
def choose_device(device: str) -> str:
    if not may_use_gpu(device):
        return "cpu"
    import torch

    if device == "auto":
        return "cuda" if torch.cuda.is_available() else "cpu"
    try:
        torch.zeros(1, device=device)
    except (RuntimeError, AssertionError) as error:
        raise ModelError(f"The device '{device}' cannot be used ({first_line(error)}). Try --device cpu.") from error
    return device
