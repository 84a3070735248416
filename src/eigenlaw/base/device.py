"""Where heavy arithmetic runs. Random numbers are always drawn on the CPU, so a device changes only round-off."""

import ctypes
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.base.foreign import first_line

_current: ContextVar[str | None] = ContextVar("device", default=None)  # a torch device, or None for NumPy


@contextmanager
def on_device(name: str) -> Iterator[str]:
    """`name` is "auto", "cpu", "cuda", or "torch-cpu", which runs the code for a GPU on the CPU. Yields the choice."""
    if name == "auto":
        name = "cuda" if _has_driver() and not _gpu_fault() else "cpu"
    elif name == "cuda" and (fault := _gpu_fault()):
        raise InputError(f"the device is 'cuda', but {fault}; install a CUDA build of torch for it, or choose 'cpu'")
    token = _current.set({"cpu": None, "torch-cpu": "cpu", "cuda": "cuda"}[name])
    try:
        yield name
    finally:
        _current.reset(token)


def uses_torch() -> bool:
    return _current.get() is not None


def torch_device() -> str:
    """For networks, which always run in torch."""
    return _current.get() or "cpu"


def move(array: Array) -> Any:
    """A tensor on the device, or the array itself if NumPy does the work."""
    if not uses_torch():
        return array
    import torch

    return torch.from_numpy(np.require(array, requirements=["C", "W"])).to(torch_device())


def fetch(values: Any) -> Array:
    return values if isinstance(values, np.ndarray) else values.cpu().numpy()


def library(values: Any) -> Any:
    """NumPy or torch, whichever holds `values`."""
    return sys.modules["torch"] if hasattr(values, "detach") else np


def gram(rows: Array) -> Array:
    """rowsᵀ rows."""
    moved = move(rows)
    return fetch(moved.T @ moved)


def ascending_eigenvalues(matrix: Array) -> Array:
    moved = move(matrix)
    return fetch(library(moved).linalg.eigvalsh(moved))


def _has_driver() -> bool:
    """Spares a machine with no GPU the import of torch."""
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return False
    return True


def _gpu_fault() -> str | None:
    """Why torch cannot compute on a GPU. It also lists a GPU that its build has no kernels for, so one is tried."""
    try:
        with warnings.catch_warnings(action="ignore"):
            import torch

            if not torch.cuda.is_available():
                return "torch finds no GPU"
            torch.ones(1, device="cuda").add(1).item()
    except (ImportError, OSError, RuntimeError) as error:
        return f"torch cannot run on the GPU ({first_line(error)})"
    return None
