"""The cores, memory and CPU time that are available to this process."""

import math
import os
import sys
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from time import process_time, thread_time

from lzproofs.errors import InputError

_MEMBERSHIPS, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
_HEADROOM = 2**30  # of address space, for the compiler and the threads that are yet to start
_whole_process = False
_excused = 0.0


def cpu_time() -> float:
    """The clock of every budget, in seconds of CPU time, so that load changes no verdict.

    It counts this thread alone, since the caller's other threads are load too.
    """
    if not _whole_process:
        return thread_time()
    times = os.times()
    return process_time() + times.children_user + times.children_system - _excused


def count_whole_process() -> None:
    """Let `cpu_time` count every thread and finished child: this process does one job at a time."""
    global _whole_process
    _whole_process = True


def excuse(seconds: float) -> None:
    """Set back the clock of the whole process, for work that no job should pay for."""
    global _excused
    _excused += seconds


def cores() -> int:
    """The cores that this process may use, within its container's quota."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    allowed = [count or 1]
    for group in _control_groups("cpu"):
        match _words(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period] if quota.isdigit():
                allowed.append(math.ceil(int(quota) / int(period)))
    return min(allowed)


def shared_free_memory() -> int:
    """The bytes that this process and its children can still take between them."""
    import psutil

    free: list[int] = [psutil.virtual_memory().available]
    for group in _control_groups("memory"):
        version_2 = _words(group, "memory.max", "memory.current")
        match version_2 or _words(group, "memory.limit_in_bytes", "memory.usage_in_bytes"):
            case [limit, used] if limit.isdigit():
                free.append(int(limit) - int(used) + _file_cache(group))
    return max(0, min(free))


def free_memory() -> int:
    """The bytes that this process can still take, within `ulimit -v` and `ulimit -d`."""
    free = [shared_free_memory()]
    if sys.platform == "linux":
        import psutil

        process = psutil.Process()
        memory = process.memory_info()
        for kind, used in ((psutil.RLIMIT_AS, memory.vms), (psutil.RLIMIT_DATA, memory.data)):
            if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
                free.append(max((limit - used) // 2, limit - used - _HEADROOM))
    return max(0, min(free))


def require_memory(needed: float, job: str) -> None:
    """Refuse a job that cannot fit, before it starts."""
    if needed > (free := free_memory()):
        raise InputError(
            f"{job} needs about {needed / 1e9:,.1f} GB of memory, and {free / 1e9:.1f} GB is free"
        )


def _control_groups(controller: str) -> Iterator[Path]:
    """The folders of our cgroup and of those above it, whose limits all apply (v1 and v2)."""
    for line in (
        os.fsdecode(_MEMBERSHIPS.read_bytes()).splitlines() if _MEMBERSHIPS.exists() else ()
    ):
        _, controllers, name = line.split(":", 2)
        if not controllers or controller in controllers.split(","):
            root = _CGROUPS / controller if controllers else _CGROUPS
            own = PurePosixPath(name.lstrip("/"))
            yield from (root / group for group in (own, *own.parents))


def _words(group: Path, *names: str) -> list[str]:
    """The contents of whichever of these files the group lets us read."""
    files = [group / name for name in names if os.access(group / name, os.R_OK)]
    return [word for file in files for word in file.read_text("ascii").split()]


def _file_cache(group: Path) -> int:
    """The bytes of a group's usage that the kernel gives back on demand."""
    words = _words(group, "memory.stat")
    sizes = dict(zip(words[::2], map(int, words[1::2]), strict=True))
    kinds = ("active_file", "inactive_file")
    return sum(sizes.get(f"total_{kind}", sizes.get(kind, 0)) for kind in kinds)
