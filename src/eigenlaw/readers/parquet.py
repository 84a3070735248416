"""Blocks of rows from a Parquet table: one column for each feature, or one column of lists."""

from pathlib import Path
from typing import Any

import numpy as np

from eigenlaw.base.arrays import Array, first_non_finite
from eigenlaw.base.errors import InputError
from eigenlaw.base.notes import Note
from eigenlaw.readers.columns import choose_columns
from eigenlaw.readers.containers import damage_named
from eigenlaw.readers.reading import Blocks, Reading


def parquet_blocks(path: Path, reading: Reading, notices: list[Note]) -> Blocks:
    from pyarrow import parquet

    with damage_named(), parquet.ParquetFile(path, buffer_size=2**16, pre_buffer=False) as file:
        done, names = 0, None
        for batch in file.iter_batches(4096, use_threads=False):
            names = names or _columns(batch, reading, notices)
            rows = np.column_stack([_values(batch[name], name) for name in names])
            if (bad := first_non_finite(rows)) is not None:
                column = names[bad[1]] if len(names) > 1 else f"{names[0]}[{bad[1]}]"
                raise InputError(
                    f"it holds {rows[bad]} or nothing at row {done + bad[0]} (counting from 0), column {column!r}; "
                    "remove that row"
                )
            done += len(rows)
            yield rows


def _columns(batch: Any, reading: Reading, notices: list[Note]) -> list[str]:
    from pyarrow import types

    def is_real(kind: Any) -> bool:
        return bool(types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind))

    index = (batch.schema.pandas_metadata or {}).get("index_columns", [])
    fields = [field for field in batch.schema if field.name not in index]
    lists = [f.name for f in fields if _is_list(f.type) and is_real(f.type.value_type) and f.name not in reading.drop]
    wanted = reading.column or reading.key
    if wanted in lists:
        return [str(wanted)]
    if lists and wanted is None:
        if len(lists) > 1:
            raise InputError(f"several columns hold lists; set --column to one of: {', '.join(lists)}")
        if len(fields) > 1:
            notices.append(Note("column_chosen", f"the column {lists[0]!r} was read; choose another with --column"))
        return lists
    heads = [_values(batch[f.name][:200], f.name).astype(float) if is_real(f.type) else None for f in fields]
    choice = Reading(kind=reading.kind, column=wanted, drop=reading.drop)
    return [fields[c].name for c in choose_columns([field.name for field in fields], heads, choice, notices)]


def _is_list(kind: Any) -> bool:
    from pyarrow import types

    return bool(types.is_list(kind) or types.is_large_list(kind) or types.is_fixed_size_list(kind))


def _values(column: Any, name: str) -> Array:
    if _is_list(column.type):
        lengths = column.value_lengths().to_numpy(zero_copy_only=False)
        if column.null_count or lengths.min() != lengths.max():
            raise InputError(f"the lists in the column {name!r} differ in length; give each row the same features")
        return _values(column.flatten(), name).reshape(len(column), -1)
    values = column.to_numpy(zero_copy_only=False)
    return values.astype(np.float64) if values.dtype.hasobject else values
