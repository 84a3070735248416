"""Where heavy arithmetic runs. Random numbers are always drawn on the CPU, so a device changes only round-off."""

import ctypes
import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any

import numpy as np
import scipy

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.base.foreign import first_line

_current: ContextVar[str | None] = ContextVar("device", default=None)  # a torch device, or None for NumPy
_borrowing: ContextVar[bool] = ContextVar("borrowing", default=False)
_LARGE_MATRIX, _MANY_ENTRIES = 1100, 200_000


@contextmanager
def on_device(name: str, *, borrow: bool = False) -> Iterator[str]:
    """`name` is "auto", "cpu", "cuda", or "torch-cpu", which runs the code for a GPU on the CPU. Yields the choice.

    With `borrow`, "cpu" hands large eigenproblems and sparse products to torch if that has MKL, which is twice as fast
    at them. The study does so, but the library never imports torch unasked.
    """
    if name == "auto":
        name = "cuda" if has_gpu_driver() and not _gpu_fault() else "cpu"
    elif name == "cuda" and (fault := _gpu_fault()):
        raise InputError(f"the device is 'cuda', but {fault}; install a CUDA build of torch for it, or choose 'cpu'")
    token = _current.set({"cpu": None, "torch-cpu": "cpu", "cuda": "cuda"}[name])
    borrowing = _borrowing.set(borrow)
    try:
        yield name
    finally:
        _current.reset(token)
        _borrowing.reset(borrowing)


def uses_torch() -> bool:
    return _current.get() is not None


def torch_device() -> str:
    """For networks, which always run in torch."""
    return _current.get() or "cpu"


def move(array: Array) -> Any:
    """A tensor on the device, or the array itself if NumPy does the work."""
    return _tensor(array) if uses_torch() else array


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
    """Of a symmetric matrix, in its own precision."""
    if uses_torch() or (len(matrix) >= _LARGE_MATRIX and _borrows()):
        return fetch(import_module("torch").linalg.eigvalsh(_tensor(matrix)))
    if matrix.dtype == np.float32:  # NumPy would solve it in float64
        return scipy.linalg.eigvalsh(matrix.T, check_finite=False, driver="evd")
    return np.linalg.eigvalsh(matrix)


def sparse_products(sparse: Any, tables: Iterable[Array]) -> Iterator[Array]:
    """`sparse @ table` for a CSR array, on the CPU."""
    if sparse.nnz < _MANY_ENTRIES or not _borrows():
        yield from (sparse @ table for table in tables)
        return
    import torch

    starts, columns, values = map(torch.from_numpy, (sparse.indptr, sparse.indices, sparse.data))
    with warnings.catch_warnings(action="ignore"):  # that sparse tensors are in beta
        matrix = torch.sparse_csr_tensor(starts, columns, values, sparse.shape, check_invariants=False)
    yield from ((matrix @ torch.from_numpy(table)).numpy() for table in tables)


def _borrows() -> bool:
    return _borrowing.get() and bool(import_module("torch").backends.mkl.is_available())


def _tensor(array: Array) -> Any:
    return import_module("torch").from_numpy(np.require(array, requirements=["C", "W"])).to(torch_device())


def has_gpu_driver() -> bool:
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
