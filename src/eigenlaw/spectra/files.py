"""The spectrum of a user's files: samples, a covariance matrix, eigenvalues, or a saved spectrum."""

import copy
import itertools
import os
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np

from eigenlaw.base.arrays import Array, whole_number
from eigenlaw.base.errors import InputError
from eigenlaw.base.notes import Note
from eigenlaw.base.threads import one_blas_thread
from eigenlaw.readers.clocks import counts_rows
from eigenlaw.readers.containers import file_format
from eigenlaw.readers.files import FileRows
from eigenlaw.readers.limits import FEATURES, MAGNITUDE, SAMPLES, gathered
from eigenlaw.readers.lining_up import Lineup
from eigenlaw.readers.opening import blamed_on
from eigenlaw.readers.reading import KINDS, LISTS, Blocks, Reading, Source
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.spectra.file_groups import read_groups
from eigenlaw.spectra.given import from_covariance, from_eigenvalues, is_symmetric, squared_if_roots
from eigenlaw.spectra.layouts import are_spectra, axis_notes, is_list, require_samples
from eigenlaw.spectra.spectrum import Spectrum, load

Files = Sequence[str | os.PathLike[str]]

_WIDE_TABLE = 1024  # columns


def read_spectrum(files: Files, reading: Reading, covariance: Covariance | None = None) -> Spectrum:
    """The spectrum in these files.

    Several files are shards of one set of samples. `covariance`, empty, sets how samples are summed.
    """
    return read_files(files, reading, covariance)[0]


def read_files(files: Files, reading: Reading, covariance: Covariance | None = None) -> tuple[Spectrum, list[Source]]:
    """The spectrum, and what was read from each file."""
    if reading.kind not in (None, *KINDS):
        raise InputError(f"unknown kind {reading.kind!r}; choose from {', '.join(KINDS)}")
    grouping = Lineup(how="")
    if reading.groups is not None:
        if reading.kind not in (None, "samples"):
            raise InputError(f"--groups is for rows of samples, not for {reading.kind}; leave it out")
        ids, reading, grouping = read_groups(FileRows(files, reading).paths, replace(reading, kind="samples"))
        if reading.rows is not None and not isinstance(ids, str):
            ids = ids[reading.rows]
        covariance = (covariance or Covariance()).name_groups(ids)
    rows, notices = FileRows(files, reading), list(grouping.notices)
    path = rows.paths[0]
    with blamed_on(path):
        _require_limits(reading.n_samples, reading.dim)
        if len(files) == 1 and file_format(path) == "saved":
            spectrum = _saved(path, reading)
            _require_limits(spectrum.n_samples, spectrum.dim)
            source = Source(str(path), format="saved", kind="spectrum", keys=[reading.key] if reading.key else [])
            source.part, source.shape = (f"part {reading.key!r}" if reading.key else ""), (len(spectrum),)
            source.n_samples, source.dim = spectrum.n_samples or 0, spectrum.dim or 0
            return spectrum, [source]
    blocks = iter(rows)
    head = _first_rows(blocks, path)
    blocks, source = itertools.chain([head], blocks), rows.sources[0]
    kind = reading.kind or ("eigenvalues" if reading.row or is_list(head, len(files)) else "samples")
    if kind == "samples":
        spectrum = _sampled(rows, head, blocks, covariance or Covariance(), notices)
    else:
        with blamed_on(path):
            if len(files) > 1:
                raise InputError(f"it holds {kind}, and only samples can be pooled; give one file, or --kind samples")
            spectrum = _given(gathered(blocks, kind, source.expected), kind, reading, source, notices)
        source.n_samples, source.dim = spectrum.n_samples or 0, spectrum.dim or 0
    if not 1 / MAGNITUDE <= (top := spectrum.eigenvalues.max()) <= MAGNITUDE and (
        top or 0 < np.abs(head).max() < 1e-50
    ):
        raise InputError(
            f"{path}: its top eigenvalue is {top:.3g}, outside the limits of {1 / MAGNITUDE:.0e} to {MAGNITUDE:.0e}; "
            "rescale the data, which changes no exponent"
        )
    rows.sources[0].matched = grouping.how
    return replace(spectrum, notes=(*dict.fromkeys([*rows.notices, *notices]), *spectrum.notes)), rows.sources


def _sampled(rows: FileRows, head: Array, blocks: Blocks, covariance: Covariance, notices: list[Note]) -> Spectrum:
    reading, source = rows.reading, rows.sources[0]
    with blamed_on(rows.paths[0]):
        square = reading.kind is None and len(rows.paths) == 1 and is_symmetric(head[: head.shape[1], : len(head)])
        if not (square and source.expected in (0, head.shape[1])):
            require_samples(head, reading, source)
    empty = copy.deepcopy(covariance)
    zeros = _sum(rows, blocks, covariance)
    with blamed_on(rows.paths[0]):
        if square and covariance.n_samples == covariance.dim:
            raise InputError("it is square and symmetric; give --kind covariance with --n-samples, or --kind samples")
        _require_no_conflict(reading, covariance)
        notices += axis_notes(head, covariance.n_samples, reading, source)
        spectrum = covariance.spectrum()
    if spectrum.rank < len(spectrum) and any(note.code == "float32_round_off" for note in spectrum.notes):
        empty.precision = "double"  # round-off has cut the spectrum short, and a file can be read again
        _sum(rows, rows, empty)
        spectrum = empty.spectrum()
    if zeros > 1:
        notices.append(Note("zero_rows", f"{zeros:,} rows are all zero; if they are padding, give a mask"))
    return spectrum


def _sum(rows: FileRows, blocks: Iterable[Array], covariance: Covariance) -> int:
    """Adds the blocks to `covariance`, and returns the number of rows that are all zero."""
    zeros = 0
    for block in blocks:
        source = rows.sources[-1]
        # Text is parsed by other threads meanwhile. That is most of the work, unless the table is very wide.
        parsed_aside = source.format.startswith("text") and block.shape[1] <= _WIDE_TABLE
        with blamed_on(Path(source.file)), one_blas_thread() if parsed_aside else nullcontext():
            # Rows that the file states, and that are still to come, are refused before they fill the memory.
            coming = max(0, source.expected - source.n_samples)
            covariance._require_room(covariance.n_samples + len(block) + coming, block.shape[1])
            covariance.update(block)
        zeros += int(np.sum(~block[block[:, 0] == 0].any(axis=1)))
    return zeros


def _given(matrix: Array, kind: str, reading: Reading, source: Source, notices: list[Note]) -> Spectrum:
    source.kind = kind
    if kind in LISTS:
        values = squared_if_roots(_listed(matrix, reading, source), reading, source, notices)
        spectrum = from_eigenvalues(values, reading, notices)
    else:
        spectrum = from_covariance(matrix, reading)
    if spectrum.n_samples is None and not spectrum.keep_order:
        text = "without --n-samples the spectrum counts as exact: no correction, and no interval"
        notices.append(Note("counted_as_exact", text))
    return spectrum


def _saved(path: Path, reading: Reading) -> Spectrum:
    saved = load(path)
    for part in reading.key.split("/") if reading.key else ():
        options = saved if isinstance(saved, dict) else dict(enumerate(saved)) if isinstance(saved, list) else {}
        if (saved := {str(key): value for key, value in options.items()}.get(part)) is None:
            raise InputError(f"it has no part {part!r}; choose from: {', '.join(map(str, options))}")
    if not isinstance(saved, Spectrum):
        parts = ", ".join(map(str, saved)) if isinstance(saved, dict) else "0, 1, …"
        raise InputError(
            f"it is a result with several parts; lead to a spectrum with --key A/B, starting from: {parts}"
        )
    if reading.n_samples and saved.n_samples not in (None, reading.n_samples):
        raise InputError(f"it was saved with {saved.n_samples:,} samples; leave out --n-samples")
    if reading.drop or reading.features or reading.column or reading.row or reading.groups is not None:
        raise InputError("it is a saved spectrum, whose features cannot be chosen any more; read the samples again")
    return replace(saved, n_samples=saved.n_samples or reading.n_samples, dim=reading.dim or saved.dim)


def _first_rows(blocks: Blocks, path: Path) -> Array:
    head: list[Array] = []
    rows = 0
    while (rows < 3 or (rows < 64 and rows * head[0].shape[1] < 2**20)) and (block := next(blocks, None)) is not None:
        head.append(block)
        rows += len(block)
    if not rows:
        raise InputError(f"{path}: it has no rows to read; check the file and the mask")
    return np.concatenate(head) if len(head) > 1 else head[0]


def _listed(matrix: Array, reading: Reading, source: Source) -> Array:
    if reading.row is not None:
        if whole_number(reading.row, "--row") > len(matrix):
            raise InputError(f"it has no row {reading.row}; choose from 1 to {len(matrix):,}")
        source.part += f", row {reading.row}" if source.part else f"row {reading.row}"
        if len(matrix) > 1:
            source.left_out.append(f"the other {len(matrix) - 1:,} rows (not chosen)")
        return matrix[reading.row - 1]
    across = reading.column and len(source.shape) == 2 and not source.names and len(matrix) < source.shape[1]
    if across and reading.kind is None and not are_spectra(matrix.T):
        raise InputError(
            f"a column holds only {len(matrix)} values, in no order; if the rows are spectra, choose one with --row, "
            "or else give --kind eigenvalues"
        )
    lines = matrix if len(matrix) <= matrix.shape[1] else matrix.T
    ranked = len(lines) == 2 and counts_rows(lines[0])
    if len(lines) > 1 + ranked:
        flag = "--row" if are_spectra(matrix) or (lines is matrix and not are_spectra(matrix.T)) else "--column"
        raise InputError(f"eigenvalues are one row or column, not {matrix.shape}; choose one with {flag}")
    if ranked:
        source.left_out.append(f"the first {'row' if lines is matrix else 'column'} (ranks)")
    return lines[-1]


def _require_limits(n_samples: int | None, dim: int | None) -> None:
    """Refuses a number of samples or of features past the limits.

    Without a number of samples nothing is corrected, and `dim` costs no memory.
    """
    for flag, given, limit in (("--n-samples", n_samples, SAMPLES), ("--dim", dim, FEATURES if n_samples else SAMPLES)):
        if given is not None and whole_number(given, flag) > limit:
            raise InputError(f"{flag} is past the limit of {limit:,}; check it, or leave it out")


def _require_no_conflict(reading: Reading, covariance: Covariance) -> None:
    for flag, given, found in (
        ("n-samples", reading.n_samples, covariance.n_samples),
        ("dim", reading.dim, covariance.dim),
    ):
        if given not in (None, found):
            raise InputError(f"it was read as samples, where --{flag} is {found:,}; leave that out, or set --kind")
    if reading.keep_order or reading.absolute or reading.row:
        raise InputError("it was read as samples; leave out --keep-order, --absolute and --row, which are for lists")
