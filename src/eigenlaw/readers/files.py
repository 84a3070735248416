"""The one way in for a user's numbers: any supported files, as blocks of rows, with the record of what was read."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from eigenlaw.base.errors import InputError
from eigenlaw.base.notes import Note
from eigenlaw.readers.array_rows import array_blocks
from eigenlaw.readers.containers import file_format
from eigenlaw.readers.opening import blamed_on
from eigenlaw.readers.parquet import parquet_table
from eigenlaw.readers.reading import Blocks, Reading, Source, listing
from eigenlaw.readers.tables import Table, table_blocks
from eigenlaw.readers.text_tables import text_table


class FileRows:
    """The rows of one file, or of several shards whose columns are matched by name, as blocks (n, D).

    Each pass reads the files anew, and fills `sources` as it goes.
    """

    def __init__(self, files: Sequence[str | os.PathLike[str]], reading: Reading) -> None:
        self.paths, self.reading = [Path(file).expanduser() for file in files], reading
        self.sources: list[Source] = []
        if len({path.resolve() for path in self.paths}) < len(self.paths):
            raise InputError("a file is named twice, and its rows would count twice; name each once")
        one_mask = Path(reading.mask).is_file() if isinstance(reading.mask, str) else reading.mask is not None
        if len(self.paths) > 1 and one_mask:
            raise InputError("one mask cannot serve several shards; store each mask beside its rows, under one key")

    @property
    def notices(self) -> list[Note]:
        return list(dict.fromkeys(notice for source in self.sources for notice in source.notices))

    def __iter__(self) -> Blocks:
        self.sources, named = [], None
        for path in self.paths:
            self.sources.append(source := Source(str(path), pooled=len(self.paths) > 1))
            with blamed_on(path):
                order = None
                for rows in _blocks(path, self.reading, source):
                    if not source.n_samples:
                        source.dim, named = rows.shape[1], named or (source if any(source.names[1:]) else None)
                        order = self._order(source, named)
                    source.n_samples += len(rows)
                    yield rows if order is None else rows[:, order]
        for entry in self.reading.drop:
            if len(self.paths) > 1 and not any(entry in source.dropped for source in self.sources):
                raise InputError(f"none of the files has a column {entry!r}; check --drop")

    def _order(self, source: Source, named: Source | None) -> list[int] | None:
        """Where the columns of the first shard that names them are in this one."""
        if named and any(source.names) and source.names != named.names and not self.reading.by_position:
            here, there = ([name.casefold() for name in each.names] for each in (source, named))
            if here != there and (sorted(here) != sorted(there) or len(set(here)) < len(here)):
                odd = listing(map(repr, sorted({*source.names} ^ {*named.names}))) or "some names repeat"
                raise InputError(
                    f"its columns are not those of {named.file} ({odd}); --drop those that differ, or give "
                    "--by-position if they are the same features in the same order"
                )
            places = {name: place for place, name in enumerate(here)}
            return None if here == there else [places[name] for name in there]
        first = next(each for each in self.sources if each.dim)
        if source.dim != first.dim:
            raise InputError(f"these rows have {source.dim} features, but those of {first.file} have {first.dim}")
        return None


@contextmanager
def open_table(path: Path, format: str, reading: Reading, source: Source, labels: bool = False) -> Iterator[Table]:
    if reading.key and format == "table":
        raise InputError("--key is for arrays; choose a table's columns with --column, --features or --drop")
    with (
        text_table(path, reading, source, labels)
        if format == "table"
        else parquet_table(path, reading, source) as table
    ):
        yield table


def _blocks(path: Path, reading: Reading, source: Source) -> Blocks:
    source.format = format = file_format(path)
    if format == "saved":
        raise InputError("it is a saved spectrum, which holds no rows and cannot be pooled; give it alone")
    if format not in ("table", "parquet"):
        yield from array_blocks(path, format, reading, source)
        return
    with open_table(path, format, reading, source) as table:
        yield from table_blocks(table, replace(reading, column=reading.column or reading.key), source)
