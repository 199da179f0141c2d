"""What this process may use of its machine, which in a container is less than the machine has."""

import ctypes
import math
import os
import signal
import sys
from contextlib import suppress
from pathlib import Path

# A container sees its own control group here. Each limit has a name in version 2, and one in version 1.
CGROUP = Path("/sys/fs/cgroup")
KEEP_FREED_MEMORY = {"MALLOC_MMAP_THRESHOLD_": str(2**25), "MALLOC_TRIM_THRESHOLD_": str(2**31)}
"""For a child's environment. Otherwise glibc unmaps each large array, and must fault its pages back in."""
_SET_PARENT_DEATH_SIGNAL = 1
# Looked up now, since a child must take no lock between fork and exec.
_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def allowed_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    match _limit("cpu.max") or _limit("cpu/cpu.cfs_quota_us") + _limit("cpu/cpu.cfs_period_us"):
        case [quota, period] if quota.isdigit():
            return min(cores, math.ceil(int(quota) / int(period)))
    return cores


def allowed_memory() -> int:
    """In bytes."""
    limits = _limit("memory.max") + _limit("memory/memory.limit_in_bytes")
    physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([physical, *(int(limit) for limit in limits if limit.isdigit())])


def memory_is_nearly_out() -> bool:
    """Kubernetes has Linux kill every process of a container that reaches its limit, the worker too."""
    version_2 = (_counter(CGROUP / "memory.stat", name) for name in ("anon", "shmem"))
    version_1 = (_counter(CGROUP / "memory/memory.stat", name) for name in ("total_rss", "total_shmem"))
    return sum((*version_2, *version_1)) > 0.95 * allowed_memory()


def memory_in_use(pid: int, kind: str = "VmRSS") -> int:
    """A process's resident bytes, or with `VmData` those that it has asked for. 0 where Linux cannot say."""
    return 1024 * _counter(Path(f"/proc/{pid}/status"), f"{kind}:")


def kills_for_memory() -> int:
    """How many processes Linux has killed for lack of memory. Their exit status alone does not tell."""
    return _counter(Path("/proc/vmstat"), "oom_kill")


def die_first() -> None:
    """When memory runs out, have Linux kill this process rather than the worker that other jobs share."""
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")


def die_with_parent() -> None:
    """For `preexec_fn`: the child dies with the thread that started it, even if frozen while it starts."""
    if _prctl:
        _prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)


def _limit(name: str) -> list[str]:
    return _words(CGROUP / name)


def _counter(path: Path, name: str) -> int:
    words = _words(path)
    return int(words[words.index(name) + 1]) if name in words else 0


def _words(path: Path) -> list[str]:
    try:
        return path.read_text(errors="replace").split()
    except OSError:
        return []
