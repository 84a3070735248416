"""Refusing work that cannot fit in memory, before it allocates."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

from eigenlaw.base.errors import InputError


@cache
def memory_limit() -> float:
    """Bytes that this process may use: the machine's memory, or its container's limit if that is lower."""
    limits = [float("inf")]
    with suppress(AttributeError, ValueError, OSError):
        limits.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES"))
    for file in ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes"):
        with suppress(ValueError, OSError):
            limits.append(int(Path(file).read_text()))
    return min(limits)


def require_memory(n_bytes: float, task: str, remedy: str) -> None:
    if n_bytes > memory_limit():
        raise InputError(
            f"{task} needs about {n_bytes / 1e9:,.1f} GB, and this machine has {memory_limit() / 1e9:,.1f} GB; {remedy}"
        )
