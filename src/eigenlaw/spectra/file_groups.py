"""The ids of the groups of a file's rows: from one of its columns or arrays, from another file, or given in Python."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.readers.containers import file_format, stored_arrays
from eigenlaw.readers.files import FileRows
from eigenlaw.readers.keys import choose_mask
from eigenlaw.readers.lining_up import Lineup, line_up
from eigenlaw.readers.opening import blamed_on
from eigenlaw.readers.reading import Reading, Source, counted
from eigenlaw.readers.row_ids import RowIds, read_ids
from eigenlaw.readers.targets import read_targets_and_ids
from eigenlaw.spectra.membership import as_ids, declares_independence, ids_of_rows

_TABLES = ("table", "parquet")
_CHOICE = "<option>"  # the reader of targets names it when a file leaves a choice, for which groups have no option


def read_groups(paths: list[Path], reading: Reading) -> tuple[Any, Reading, Lineup]:
    """The group of each row of the files, or "none" if the user says that the rows are independent.

    It also gives a `reading` that takes no column of groups for a feature, and how the groups were matched to the rows.
    """
    groups = reading.groups
    if declares_independence(groups):
        return groups, reading, Lineup(how="")
    if is_file_of_groups(groups):
        ids, lineup = _from_own_file(Path(str(groups)), paths, reading)
        return ids, reading, lineup
    if isinstance(groups, str):
        found = [_stored_ids(path, groups, reading) for path in paths]
        if any(is_column for _, is_column in found):
            reading = replace(reading, drop=(*reading.drop, groups))
        shards = [_of_rows_read(ids, path, reading) for (ids, _), path in zip(found, paths, strict=True)]
        if len({ids.dtype.kind == "U" for ids in shards}) > 1:
            raise InputError(f"{groups!r} holds words in some files and numbers in others; write the ids alike in all")
        return np.concatenate(shards), reading, Lineup(how="")
    return _by_position(as_ids(groups), paths, reading), reading, Lineup(how="")


def is_file_of_groups(groups: Any) -> bool:
    """Whether `groups` names a file of its own, and not a column or an array beside the rows."""
    return isinstance(groups, str) and not declares_independence(groups) and Path(groups).expanduser().is_file()


def _from_own_file(file: Path, paths: list[Path], reading: Reading) -> tuple[Array, Lineup]:
    """The group of each row in `paths`, from a `file` that is lined up with them as a file of targets would be."""
    groups, listed = _read_ids(file, Reading(encoding=reading.encoding, id_column=reading.id_column))
    rows, lineup = RowIds(str(paths[0])), Lineup()
    if listed.columns and not reading.by_position:
        rows = read_ids(paths, reading)
        lineup = line_up([rows, listed], reading)
    how = f"the groups in {file} to the {lineup.how}"
    if lineup.rows is None:
        return _by_position(groups, paths, reading), replace(lineup, how=how)
    if lacking := rows.count - lineup.rows.shape[1]:
        raise InputError(f"{file}: it has no group for {counted(lacking, 'row')} of {paths[0]}; list every row's id")
    return groups[lineup.rows[1]], replace(lineup, how=how)


def _by_position(ids: Array, paths: list[Path], reading: Reading) -> Array:
    """One id for each row that is read. With several shards, the user must already have given just those."""
    return _of_rows_read(ids, paths[0], reading) if len(paths) == 1 else ids


def _stored_ids(path: Path, name: str, reading: Reading) -> tuple[Array, bool]:
    """The array or column `name` of the file that holds the rows, and whether it is a column."""
    with blamed_on(path):
        format = file_format(path)
        if format in (*_TABLES, "saved"):
            is_column = True
        else:
            with stored_arrays(path, format, reading.dtype) as arrays:
                is_column = name.strip("/") not in arrays
    if is_column:
        ids, _ = _read_ids(path, replace(reading, column=name, key=None if format in _TABLES else reading.key))
        if ids.ndim > 1:
            raise InputError(f"{path}: {name!r} is several columns; set --groups to the one column of ids")
        return ids, True
    return _read_ids(path, Reading(key=name))[0], False


def _read_ids(path: Path, reading: Reading) -> tuple[Array, RowIds]:
    """The groups in a file, and whatever else in it identifies their rows."""
    try:
        groups, _, rows = _read_column(path, reading)
    except InputError as error:
        if _CHOICE in str(error):
            raise InputError(
                f"{path}: it holds several columns or arrays, and --groups needs the ids alone; save one id for each "
                "row, without spaces, or name the column that identifies the rows with --id-column, or keep the ids "
                "beside the rows and give their name"
            ) from error
        raise InputError(f"--groups must be a column, an array or a file with one id for each row: {error}") from error
    return groups, rows


def _read_column(path: Path, reading: Reading) -> tuple[Array, Source, RowIds]:
    """The ids as numbers or as words. Ids such as 7, 8, 9b are words, which takes a slow pass over a table to see."""
    try:
        return read_targets_and_ids(path, reading, (_CHOICE, _CHOICE), labels=False)
    except InputError:
        return read_targets_and_ids(path, reading, (_CHOICE, _CHOICE), labels=True)


def _of_rows_read(ids: Array, path: Path, reading: Reading) -> Array:
    """Spreads the ids of an array's leading axes over its rows, and leaves out the ids of masked rows."""
    rows = FileRows([path], reading)
    next(iter(rows), None)  # the first block settles the array and its axes
    source, format = rows.sources[0], file_format(path)
    if format in _TABLES or len(source.keys) > 1 or ids.shape == (source.expected,):
        return ids.ravel()
    with blamed_on(path), ExitStack() as files:
        ids = ids_of_rows(ids, tuple(source.shape[axis] for axis in source.sample_axes)).ravel()
        arrays = files.enter_context(stored_arrays(path, format, reading.dtype))
        mask = choose_mask(arrays, source.keys[0] if source.keys else path.name, reading, files, source)
        return ids[mask[1].whole().ravel().astype(bool)] if mask else ids
