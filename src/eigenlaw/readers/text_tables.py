"""CSV, TSV and space-separated text as a table. pandas parses it, a few megabytes at a time."""

import csv
import io
import itertools
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.base.notes import Note
from eigenlaw.readers.limits import TABLE_CELLS, TABLE_LINE
from eigenlaw.readers.numbers import number
from eigenlaw.readers.opening import open_text
from eigenlaw.readers.reading import Reading, Source, counted
from eigenlaw.readers.table_layout import DELIMITERS, Layout
from eigenlaw.readers.table_lines import Lines, Sieve
from eigenlaw.readers.tables import Batch, Table, parsed_lists

_HEAD_LINES, _HEAD_CHARACTERS = 200, 2**17
CHUNK = 2**22  # characters, at least


@contextmanager
def table_text(path: Path, reading: Reading, source: Source) -> Iterator[tuple[list[str], IO[str]]]:
    """The first lines, and the rest of the file. A stray byte can only spoil a label, so it is kept as an escape."""
    with open_text(path, reading.encoding, source.notices, errors="backslashreplace") as file:
        lines = all_lines(file)
        if skipped := sum(1 for _ in itertools.islice(lines, reading.skip_rows)):
            source.left_out.append(f"the first {counted(skipped, 'line')} (--skip-rows)")
        head, size, filled = [], 0, 0
        for line in lines:
            head.append(line)
            size, filled = size + len(line), filled + (line.strip()[:1] not in ("", "#"))
            if filled >= _HEAD_LINES or (size > _HEAD_CHARACTERS and filled >= 8) or size > 2 * TABLE_LINE:
                break
            if len(head) > 10**6:
                raise InputError("its first million lines are empty or comments; pass over them with --skip-rows")
        if re.match(r'\s*[\[{(]+\s*["\d.-]', start := "".join(head[:2])) and not re.match(r"\s*\(\S+j\)", start):
            raise InputError("it holds JSON or a printed list, not a table; save it with numpy.savetxt")
        yield head, file


@contextmanager
def text_table(path: Path, reading: Reading, source: Source, labels: bool = False) -> Iterator[Table]:
    with table_text(path, reading, source) as (head, file):
        layout = Layout(head, reading, labels)
        source.format = "table with " + (DELIMITERS[layout.delimiter] if layout.width > 1 else "one column")
        source.format += " and decimal commas" * (layout.decimal == ",")
        _record_lines_above(layout, reading.skip_rows, source)
        start = layout.data[0][0]
        size = min(max(CHUNK, 512 * len(head[start - 1])), 8 * CHUNK)  # pandas has a cost for each column of a chunk
        chunks = _chunks("".join(head[start - 1 :]), file, size, layout.quotes)
        yield Table(layout.names, layout.kinds, _batches(chunks, start + reading.skip_rows, layout, source, labels))


def all_lines(file: IO[str]) -> Iterator[str]:
    return iter(lambda: _line(file), "")


def _line(file: IO[str]) -> str:
    line = file.readline(TABLE_LINE + 1)
    if "\0" in line:
        raise _no_text()
    if len(line) > TABLE_LINE or (
        len(line) > TABLE_CELLS and len(re.split("[,;\t| ]+", line, maxsplit=TABLE_CELLS)) > TABLE_CELLS
    ):
        raise InputError(
            f"a line is past the limit of {TABLE_LINE:,} characters or {TABLE_CELLS:,} cells; save the numbers with "
            "numpy.save"
        )
    return line


def _no_text() -> InputError:
    return InputError("it holds NUL bytes, so it is no text, and it is no array in a known format (docs/inputs.md)")


def _record_lines_above(layout: Layout, skipped: int, source: Source) -> None:
    others = [row for row in layout.above if row is not layout.header]
    source.left_out += [f"line {line + skipped} (above the data: {_short(cells)!r})" for line, cells in others[:5]]
    if len(others) > 5:
        source.left_out.append(f"{counted(len(others) - 5, 'more line')} above the data")
    if layout.numbered:
        text = f"line {layout.above[-1][0] + skipped} only numbers the columns, and was read as the header"
        source.notices.append(Note("header_guessed", f"{text}; --no-header reads it as data"))
    elif layout.above and re.search(r"\d[.,]\d", last := _short(layout.above[-1][1])) and not last.startswith("#"):
        source.notices.append(
            Note("lines_left_out", f"the line {last!r} above the data was read as text, and left out")
        )


def _short(cells: list[str]) -> str:
    return " ".join(cells).strip()[:40]


def _chunks(start: str, file: IO[str], size: int, quotes: bool) -> Iterator[str]:
    """Whole rows: a chunk ends at a line end that is outside quotes."""
    while text := start + file.read(size) + _line(file):
        start, pieces, extra = "", [text], 0
        inside = quotes and '"' in text and text.count('"') % 2
        while inside and extra < size and (line := _line(file)):
            pieces.append(line)
            inside, extra = (inside + line.count('"')) % 2, extra + len(line)
        if "\0" in text:
            raise _no_text()
        yield "".join(pieces)


def _batches(chunks: Iterator[str], line: int, layout: Layout, source: Source, labels: bool) -> Iterator[Batch]:
    sieve = Sieve(layout, source, labels)
    for text in chunks:
        lines, line = _parsed(text, line, layout)
        yield from (_batch(each, layout) for each in sieve.data(lines, text))
    sieve.finish()


def _parsed(text: str, first: int, layout: Layout) -> tuple[Lines, int]:
    """The rows of a chunk that starts at line `first`, and the number of the next line. They have one more column than
    the table, which shows a row that is too long."""
    import pandas as pd

    width, numeric = layout.width + 1, [c for c, kind in enumerate(layout.kinds) if kind == "number"]
    try:
        frame = pd.read_csv(
            io.BytesIO((layout.delimiter.join(map(str, range(width))) + "\n" + text).encode(errors="replace")),
            sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
            decimal=layout.decimal if layout.decimal != layout.delimiter else ".",
            quoting=csv.QUOTE_MINIMAL if layout.quotes else csv.QUOTE_NONE,
            usecols=range(width),
            dtype={str(c): object for c, kind in enumerate(layout.kinds) if kind != "number"} or None,
            index_col=False,
            keep_default_na=False,
            na_values=[""],
            skip_blank_lines=False,
            skipinitialspace=layout.delimiter != " ",
            low_memory=False,
        )
    except (ValueError, OverflowError) as error:
        remedy = "close its quotes, or give --no-quotes" if "inside string" in str(error) else "repair it"
        raise InputError(f"from line {first} on it is no table ({str(error).splitlines()[0]}); {remedy}") from error
    columns = [series.to_numpy() for _, series in frame.items()]
    numbers = np.empty((len(frame), len(numeric)), order="F")
    for place, c in enumerate(numeric):
        plain = columns[c].dtype.kind in "iuf"
        numbers[:, place] = columns[c] if plain else [number(str(cell), layout.decimal) for cell in columns[c]]
    spans = np.ones(len(frame), np.int64)
    if layout.quotes and '"' in text and text.count("\n") > len(frame) - (text[-1] != "\n"):
        for column in (column for column in columns if column.dtype.hasobject):
            spans += [str(cell).count("\n") for cell in column]
    return Lines(first + np.cumsum(spans) - spans, spans, numbers, columns), first + int(spans.sum())


def _batch(lines: Lines, layout: Layout) -> Batch:
    places = np.cumsum([kind == "number" for kind in layout.kinds]) - 1

    def place(row: int) -> str:
        return f"line {starts[row]}"

    def numbers(columns: Sequence[int]) -> Array:
        if layout.kinds[columns[0]] == "list":
            return parsed_lists(lines.columns[columns[0]], place)
        chosen = places[columns]
        return lines.numbers[:, slice(chosen[0], chosen[-1] + 1) if np.ptp(chosen) + 1 == len(chosen) else chosen]

    starts = lines.starts  # alone, so that naming a row does not keep the chunk in memory
    return Batch(numbers, lines.columns.__getitem__, place)
