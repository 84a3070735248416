"""A column of targets or labels, which may be numbers or words."""

import os
from collections import Counter
from pathlib import Path

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.readers.array_rows import as_table, taken
from eigenlaw.readers.clocks import counts_rows
from eigenlaw.readers.columns import LABEL
from eigenlaw.readers.containers import file_format, stored_arrays
from eigenlaw.readers.files import open_table
from eigenlaw.readers.limits import first_unusable
from eigenlaw.readers.names import described, find, flag_for, is_index
from eigenlaw.readers.opening import blamed_on, damage_named
from eigenlaw.readers.reading import Reading, Source, listing
from eigenlaw.readers.stored import Stored
from eigenlaw.readers.table_layout import NoNumbersError, sniffed, split
from eigenlaw.readers.table_text import all_lines, table_text
from eigenlaw.readers.tables import Batch, Table


def read_targets(
    file: str | os.PathLike[str], reading: Reading, flags: tuple[str, str] = ("--column", "--key")
) -> tuple[Array, Source]:
    """(n,) numbers or strings, or (n, k) numbers. `flags` are the options that set `reading.column` and `.key`."""
    path = Path(file).expanduser()
    with blamed_on(path):
        source = Source(str(path), format=(format := file_format(path)), kind="targets")
        if format == "saved":
            raise InputError("it is a saved spectrum; give a table or an array of targets")
        if format not in ("table", "parquet"):
            values = _from_arrays(path, reading, source, flags)
        else:
            try:
                with open_table(path, format, reading, source, labels=True) as table:
                    values = _from_table(table, reading, source, flags[0])
            except NoNumbersError:
                values = _from_table(_words(path, reading, source), reading, source, flags[0])
        values = values[:, 0] if values.shape[1:] == (1,) else values
        rows = values.reshape(len(values), -1)
        bad = np.argwhere(rows == "")[:1].ravel() if values.dtype.kind == "U" else first_unusable(rows)
        if bad is not None and len(bad):
            raise InputError(f"the target of row {bad[0]} (counting from 0) is missing or not finite; repair it")
    source.shape, (source.n_samples, source.dim) = values.shape, rows.shape
    return values, source


def _from_arrays(path: Path, reading: Reading, source: Source, flags: tuple[str, str]) -> Array:
    with stored_arrays(path, source.format) as arrays:
        offered = [name for name, each in arrays.items() if each.role != "inner" and (each.problem or each.size > 1)]
        key = (reading.key or "").strip("/") or (offered[0] if len(offered) == 1 else "")
        if key not in arrays:
            raise InputError(f"set {flags[1]} to the array of targets, one of: {listing(offered, 12)}")
        array = arrays[key]
        source.keys, source.part = ([key], f"array {key!r}") if key != path.name else ([], "")
        source.left_out += [f"array {name!r} (not chosen)" for name in offered if name != key]
        if array.problem or not array.shape or len([n for n in array.shape if n > 1]) > 2:
            raise InputError(f"{key!r} {array.problem or 'is no vector or matrix; save one target for each row'}")
        if array.names:
            return _from_table(as_table(array), reading, source, flags[0])
        with damage_named():
            values = array.whole()
    if array.role == "text":
        return np.array([x.decode(errors="replace") if isinstance(x, bytes) else str(x) for x in values.ravel()])
    values = np.atleast_1d(taken(Stored(array.shape, lambda index: values), ()).squeeze())
    if reading.column is not None and values.ndim == 2:
        return values[:, find([reading.column], [""] * values.shape[1])]
    return values


def _from_table(table: Table, reading: Reading, source: Source, flag: str) -> Array:
    names, kinds, batches = table.names, table.kinds, list(table.batches)
    if not batches:
        raise InputError("it has no rows; give one target for each sample")
    if reading.column is not None:
        chosen = find([reading.column], names)
    else:
        chosen = [c for c in range(len(names)) if not is_index(c, names) and kinds[c] != "missing"]
        if len(chosen) > 1 and kinds[chosen[0]] == "number" and counts_rows(batches[0].numbers(chosen[:1])[:, 0]):
            chosen = chosen[1:]
    if not chosen or (
        len(chosen) > 1 and (any(kinds[c] != "number" for c in chosen) or (any(names) and not reading.column))
    ):
        options = listing((flag_for(c, names) for c in chosen or range(len(names))), 12)
        raise InputError(f"set {flag} to the column of targets, or to several numbers with commas, from: {options}")
    source.part, source.names = source.part + described(chosen, names), [names[c] for c in chosen]
    if others := [c for c in range(len(names)) if c not in chosen]:
        source.left_out.append(f"{described(others, names)} (not chosen)")
    if kinds[chosen[0]] in ("number", "list"):
        return np.concatenate([batch.numbers(chosen) for batch in batches])
    cells = (cell for batch in batches for cell in batch.cells(chosen[0]))
    return np.array(["" if cell is None or cell != cell else str(cell).strip() for cell in cells])


def _words(path: Path, reading: Reading, source: Source) -> Table:
    """A table without numbers. Its first row is the header if it is named like one, or if it alone occurs once."""
    with table_text(path, reading, source) as (head, file):
        delimiter = sniffed(head, reading)[0]
        delimiter = "\t" if delimiter == " " and not reading.delimiter else delimiter  # a label may be several words
        rows = split([*head, *all_lines(file)], delimiter, reading.quotes is not False)
    for line, cells in rows:
        if len(cells) != len(rows[0][1]):
            raise InputError(f"line {line} has {len(cells)} cells, and the first has {len(rows[0][1])}; repair it")
    if not rows:
        raise InputError("it has no rows; give one target for each sample")
    first, counts = rows[0][1], Counter(cells[-1] for _, cells in rows)
    named = any(LABEL.fullmatch(cell.lower()) or cell == reading.column for cell in first)
    header = named or [word for word, count in counts.items() if count == 1] == first[-1:]
    header = header if reading.header is None else reading.header
    cells = np.array([cells for _, cells in rows[header:]], dtype=object).reshape(-1, len(first))
    batch = Batch(lambda chosen: cells[:, chosen], cells.T.__getitem__, str)
    return Table(first if header else [""] * len(first), ["text"] * len(first), iter([batch] * bool(len(cells))))
