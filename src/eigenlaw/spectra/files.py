"""The spectrum of a user's files: samples, a covariance matrix, eigenvalues, or a saved spectrum."""

import itertools
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.base.notes import Note
from eigenlaw.readers.columns import counts_rows
from eigenlaw.readers.containers import file_format
from eigenlaw.readers.decoding import blamed_on
from eigenlaw.readers.files import file_blocks
from eigenlaw.readers.reading import Blocks, Reading
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.spectra.given import from_covariance, from_eigenvalues, is_symmetric
from eigenlaw.spectra.spectrum import Spectrum, load

KINDS = ("samples", "covariance", "eigenvalues")


def read_spectrum(
    files: Sequence[str | os.PathLike[str]], reading: Reading, covariance: Covariance | None = None
) -> Spectrum:
    """Several files are shards of one set of samples. `covariance`, empty, sets how samples are summed."""
    paths, notices = [Path(file).expanduser() for file in files], list[Note]()
    if reading.kind not in (None, *KINDS):
        raise InputError(f"unknown kind {reading.kind!r}; choose from {', '.join(KINDS)}")
    if len({path.resolve() for path in paths}) < len(paths):
        raise InputError("a file is named twice, and its rows would count twice; name each once")
    one_mask = Path(reading.mask).is_file() if isinstance(reading.mask, str) else reading.mask is not None
    if len(paths) > 1 and one_mask:
        raise InputError("one mask cannot serve several shards; store each mask beside its rows, under one key")
    with blamed_on(paths[0]):
        if len(paths) == 1 and file_format(paths[0]) == "saved":
            return _saved(paths[0], reading)
        blocks = file_blocks(paths[0], reading, notices)
        head = _first_rows(blocks)
        kind = reading.kind or ("eigenvalues" if _is_list(head, len(paths)) else "samples")
        blocks = itertools.chain([head], blocks)
        if kind != "samples":
            if len(paths) > 1:
                raise InputError(f"it holds {kind}, and only samples can be pooled; give one file, or --kind samples")
            matrix = np.concatenate(list(blocks))
            spectrum = from_covariance(matrix, reading) if kind == "covariance" else _listed(matrix, reading, notices)
            if spectrum.n_samples is None and not spectrum.keep_order:
                notices.append(
                    Note(
                        "counted_as_exact",
                        "without --n-samples the spectrum counts as exact: no correction, and no interval",
                    )
                )
            return replace(spectrum, notes=(*dict.fromkeys(notices), *spectrum.notes))
    square = reading.kind is None and len(paths) == 1 and is_symmetric(head[: head.shape[1], : len(head)])
    covariance, zeros = covariance or Covariance(), 0
    for path in paths:
        with blamed_on(path):
            for rows in blocks if path is paths[0] else file_blocks(path, reading, notices):
                covariance.update(rows)
                zeros += int(np.sum(~rows[rows[:, 0] == 0].any(axis=1)))
    with blamed_on(paths[0]):
        if square and covariance.n_samples == covariance.dim:
            raise InputError("it is square and symmetric; give --kind covariance with --n-samples, or --kind samples")
        _require_no_conflict(reading, covariance)
        spectrum = covariance.spectrum()
    if zeros > 1:
        notices.append(Note("zero_rows", f"{zeros:,} rows are all zero; if they are padding, give a mask"))
    return replace(spectrum, notes=(*dict.fromkeys(notices), *spectrum.notes))


def _saved(path: Path, reading: Reading) -> Spectrum:
    saved = load(path)
    for part in reading.key.split("/") if reading.key else ():
        options = saved if isinstance(saved, dict) else dict(enumerate(saved)) if isinstance(saved, list) else {}
        if (saved := {str(key): value for key, value in options.items()}.get(part)) is None:
            raise InputError(f"it has no part {part!r}; choose from: {', '.join(map(str, options))}")
    if not isinstance(saved, Spectrum):
        parts = ", ".join(saved) if isinstance(saved, dict) else "0, 1, …"
        raise InputError(
            f"it is a result with several parts; lead to a spectrum with --key A/B, starting from: {parts}"
        )
    if reading.n_samples and saved.n_samples not in (None, reading.n_samples):
        raise InputError(f"it was saved with {saved.n_samples:,} samples; leave out --n-samples")
    return replace(saved, n_samples=saved.n_samples or reading.n_samples, dim=reading.dim or saved.dim)


def _first_rows(blocks: Blocks) -> Array:
    head: list[Array] = []
    while sum(map(len, head)) < 3 and (block := next(blocks, None)) is not None:
        head.append(block)
    if not sum(map(len, head)):
        raise InputError("it has no rows to read; check the file and the mask")
    return np.concatenate(head) if len(head) > 1 else head[0]


def _is_list(head: Array, files: int) -> bool:
    """One row or column, alone or beside its ranks."""
    ranked = any(len(each) == 2 and counts_rows(each[0]) for each in (head, head.T))
    return head.shape[1] == 1 or ranked or (len(head) == 1 and files == 1)


def _listed(matrix: Array, reading: Reading, notices: list[Note]) -> Spectrum:
    lines = matrix if len(matrix) <= matrix.shape[1] else matrix.T
    if len(lines) > 1 + (len(lines) == 2 and counts_rows(lines[0])):
        raise InputError(f"eigenvalues are one row or column, not {matrix.shape}; choose one with --column")
    return from_eigenvalues(lines[-1], reading, notices)


def _require_no_conflict(reading: Reading, covariance: Covariance) -> None:
    for flag, given, found in (
        ("n-samples", reading.n_samples, covariance.n_samples),
        ("dim", reading.dim, covariance.dim),
    ):
        if given not in (None, found):
            raise InputError(f"it was read as samples, where --{flag} is {found:,}; leave that out, or set --kind")
    if reading.keep_order or reading.absolute:
        raise InputError("it was read as samples, and --keep-order and --absolute are for eigenvalues; leave them out")
