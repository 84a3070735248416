"""The named arrays inside a binary file. The format is told by the content, and nothing is unpickled."""

import math
import pickle
import zipfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from eigenlaw.base.arrays import as_array
from eigenlaw.base.errors import InputError
from eigenlaw.base.extras import require_extra
from eigenlaw.base.memory import require_memory
from eigenlaw.readers.decoding import open_bytes
from eigenlaw.readers.npy import Npy

Index = tuple[slice, ...]

_BINARY = (".npy", ".npz", ".pt", ".pth", ".safetensors", ".h5", ".hdf5", ".mat", ".parquet")
_REMAP_FROM = 2**28  # bytes; a larger mapped file is opened anew for each slice, which frees the pages read so far


@dataclass(frozen=True)
class Stored:
    """An array that stays in its file until a slice is taken."""

    shape: tuple[int, ...]
    take: Callable[[Index], Any]


def file_format(path: Path) -> str:
    """One of "saved" (by eigenlaw), "parquet", "table", or a format of `stored_arrays`."""
    with open_bytes(path) as file:
        start = file.read(520)
    if not start:
        raise InputError("it is empty; save it again")
    if start.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(path) as archive:
            names = archive.namelist()
        if any(name.endswith("data.pkl") for name in names):
            return "torch"
        if not any(name.endswith(".npy") for name in names):
            raise InputError("it is a spreadsheet or a zip file without arrays; export it as CSV, or unpack it")
        return "saved" if "eigenlaw.npy" in names else "npz"
    if b"\x89HDF" in (start[:4], start[512:516]):
        return "hdf5"
    for mark, name in (
        (b"\x93NUMPY", "npy"),
        (b"MATLAB 5.0", "matlab"),
        (b"PAR1", "parquet"),
        (b"\x80\x02\x8a", "torch"),
    ):
        if start.startswith(mark):
            return name
    if start[5:9] == b"\0\0\0{":
        return "safetensors"
    if start[0] == 0x80 and start[1:2] < b"\x06":
        raise InputError("it is a pickle, which could run code and is never opened; save the array with numpy.save")
    if path.suffix.lower() in _BINARY:
        raise InputError(f"it does not start as a {path.suffix} file does; copy or save it again")
    return "table"


@contextmanager
def stored_arrays(path: Path, format: str) -> Iterator[dict[str, Stored]]:
    """Every array of real numbers, by name."""
    with ExitStack() as files:
        with damage_named():
            arrays = dict(_READERS[format](path, files))
        yield arrays


@contextmanager
def damage_named() -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:  # each format's library has errors of its own
        reason = (str(error).strip() or type(error).__name__).splitlines()[0]
        raise InputError(f"it is cut short or damaged ({reason}); copy or save it again") from error


def _npy(path: Path, files: ExitStack) -> Iterator[tuple[str, Stored]]:
    array = Npy(files.enter_context(open_bytes(path)), files)
    if array.dtype.kind not in "biuf":
        held = "Python objects, which are never unpickled" if array.dtype.hasobject else f"{array.dtype}"
        raise InputError(f"it holds {held}; save a plain array of real numbers")
    yield path.name, Stored(array.shape, array.__getitem__)


def _npz(path: Path, files: ExitStack) -> Iterator[tuple[str, Stored]]:
    archive = files.enter_context(zipfile.ZipFile(path))
    if {"indptr.npy", "format.npy"} <= set(archive.namelist()):
        raise InputError("it holds a sparse matrix; save it as a dense array")
    for name in archive.namelist():
        if (
            name.endswith(".npy")
            and (array := Npy(files.enter_context(archive.open(name)), files)).dtype.kind in "biuf"
        ):
            yield name.removesuffix(".npy"), Stored(array.shape, array.__getitem__)


def _safetensors(path: Path, files: ExitStack) -> Iterator[tuple[str, Stored]]:
    import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
    from safetensors import safe_open

    def take(name: str, index: Index) -> Any:
        with safe_open(path, framework="np") as file:
            values = file.get_slice(name)[index]
            return values.astype(np.float32) if values.dtype.kind == "V" else values

    with safe_open(path, framework="np") as file:
        shapes = {name: tuple(file.get_slice(name).get_shape()) for name in file.keys()}  # noqa: SIM118
    return ((name, Stored(shape, partial(take, name))) for name, shape in shapes.items())


def _hdf5(path: Path, files: ExitStack) -> Iterator[tuple[str, Stored]]:
    import h5py

    file, names = files.enter_context(h5py.File(path, "r")), list[str]()
    file.visit(names.append)
    for name in names:
        node = file[name]
        if isinstance(node, h5py.Dataset) and node.dtype.kind in "biuf" and node.shape and not name.startswith("#"):
            if "MATLAB_class" not in node.attrs:
                yield name, Stored(node.shape, node.__getitem__)
            elif node.attrs["MATLAB_class"] != b"char":  # MATLAB stores its axes in reverse
                yield name, Stored(node.shape[::-1], partial(lambda node, index: node[index[::-1]].T, node))


def _matlab(path: Path, files: ExitStack) -> Iterator[tuple[str, Stored]]:
    from scipy.io import loadmat, whosmat

    @cache
    def whole(name: str, size: int) -> Any:
        require_memory(16 * size, "a .mat file that is read whole", "save it with -v7.3, which is streamed")
        return loadmat(path, variable_names=[name])[name]

    for name, shape, kind in whosmat(path):
        if kind in ("double", "single", "logical") or "int" in kind:
            yield (
                name,
                Stored(shape, partial(lambda name, size, index: whole(name, size)[index], name, math.prod(shape))),
            )


def _torch(path: Path, files: ExitStack) -> Iterator[tuple[str, Stored]]:
    require_extra("models", "reading a torch file", "torch")
    import torch

    def tensors(node: Any, name: str) -> Iterator[tuple[str, Any]]:
        if isinstance(node, torch.Tensor):
            yield name or path.name, node
        elif isinstance(node, Mapping | list | tuple):
            for key, value in node.items() if isinstance(node, Mapping) else enumerate(node):
                yield from tensors(value, f"{name}/{key}" if name else str(key))

    def load() -> dict[str, Any]:
        with path.open("rb") as file:  # given a path, torch would go by its suffix
            source: Any = path if (mapped := zipfile.is_zipfile(path)) else file
            try:
                return dict(tensors(torch.load(source, map_location="cpu", weights_only=True, mmap=mapped), ""))
            except pickle.UnpicklingError as error:
                raise InputError("it holds Python objects, which are never unpickled; save tensors alone") from error

    loaded = load()
    remap = path.stat().st_size > _REMAP_FROM and zipfile.is_zipfile(path)

    def take(name: str, index: Index) -> Any:
        return as_array((load() if remap else loaded)[name][index], name)

    return ((name, Stored(tuple(tensor.shape), partial(take, name))) for name, tensor in loaded.items())


_READERS = {"npy": _npy, "npz": _npz, "safetensors": _safetensors, "hdf5": _hdf5, "matlab": _matlab, "torch": _torch}
