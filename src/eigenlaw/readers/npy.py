"""Slices of a `.npy` array, read without mapping the file, so that memory does not grow with it."""

import itertools
import math
import shutil
import tempfile
from contextlib import ExitStack
from io import BufferedReader
from typing import Any

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError


class Npy:
    def __init__(self, file: Any, files: ExitStack) -> None:
        """`files` closes the unpacked copy that a compressed file needs if it cannot be read front to back."""
        old = np.lib.format.read_magic(file) == (1, 0)
        header = np.lib.format.read_array_header_1_0 if old else np.lib.format.read_array_header_2_0
        self.shape, self._fortran, self.dtype = header(file)
        self._file, self._start, self._files = file, file.tell(), files

    def __getitem__(self, index: tuple[slice, ...]) -> Array:
        order = -1 if self._fortran else 1
        shape = self.shape[::order]
        ranges = [range(*each.indices(size)) for each, size in zip(index[::order], shape, strict=True)]
        cut = max((axis for axis in range(len(shape)) if len(ranges[axis]) < shape[axis]), default=0)
        values = np.empty([len(each) for each in ranges], self.dtype)
        runs = values.reshape(math.prod(values.shape[:cut]), -1).view(np.uint8)
        if len(runs) > 1 and not isinstance(self._file, BufferedReader):
            self._unpack()
        for run, outer in zip(runs, itertools.product(*ranges[:cut]), strict=True):
            first = np.ravel_multi_index([*outer, *(each.start for each in ranges[cut:])], shape)
            self._file.seek(self._start + int(first) * self.dtype.itemsize)
            if self._file.readinto(run.data) < len(run):
                raise InputError(f"it ends before its {self.shape} values do; copy or save it again")
        return values.T if self._fortran else values

    def _unpack(self) -> None:
        copy: Any = self._files.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._file.seek(0)
        shutil.copyfileobj(self._file, copy)
        copy.flush()
        self._file = BufferedReader(copy.raw)
