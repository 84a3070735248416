"""CSV, TSV and space-separated text as a table. pandas parses it, some thousand rows at a time."""

import csv
import io
import itertools
import re
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.base.notes import Note
from eigenlaw.base.threads import ahead, thread_count
from eigenlaw.readers.numbers import number
from eigenlaw.readers.reading import Reading, Source, counted
from eigenlaw.readers.table_layout import DELIMITERS, Layout
from eigenlaw.readers.table_lines import Lines, Sieve
from eigenlaw.readers.table_text import open_quote_line, pieces, table_text
from eigenlaw.readers.tables import Batch, Table, parsed_lists

CHUNK_CELLS = 500_000  # no power of two, with which the columns of a chunk would compete for the same cache lines
_CHUNK_BYTES = 2**24  # of text, at most
_MOST_PARSERS = 4  # threads; more would wait for the one that sums the rows


@contextmanager
def text_table(
    path: Path, reading: Reading, source: Source, labels: bool = False, words_in: int | None = None
) -> Iterator[Table]:
    """The table in a text file. `labels` and `words_in` are for a file of targets, and `Layout` explains them."""
    with table_text(path, reading, source) as (head, file):
        layout = Layout(head, reading, labels, words_in)
        if not (layout.quotes or layout.words or reading.quotes is False):  # only among words is a quote a mere letter
            quoted = any('"' in line for line in head)
            layout = Layout(head, replace(reading, quotes=True), labels, words_in) if quoted else layout
            layout.quotes = True
        source.format = DELIMITERS[layout.delimiter] + " between cells" if layout.width > 1 else "one column"
        source.format = "text, " + source.format
        if layout.decimal == ",":
            source.format += ", decimal commas"
        start = _first_trial(head, layout) if reading.gaps else layout.data[0][0]
        layout.above = [row for row in layout.above if row[0] < start]
        for line, cells in layout.above:
            layout.require_no_enclosed_rows(cells, line + reading.skip_rows)
        _record_lines_above(layout, reading.skip_rows, source)
        _require_no_empty_first_cell(head, layout, reading)
        data = head[start - 1 :]
        # pandas has a cost for each column of a chunk, so a wide table gets more cells.
        rows = max(CHUNK_CELLS // layout.width, min(CHUNK_CELLS // 128, 8 * CHUNK_CELLS // layout.width))
        line_length = sum(map(len, data)) / len(data)
        rows = max(1, min(rows, int(_CHUNK_BYTES / line_length)))
        texts = pieces("".join(data), file, int(0.9 * rows * line_length), layout)  # most then make one chunk
        sieve = Sieve(layout, source, labels, reading.gaps)
        with closing(_batches(texts, start + reading.skip_rows, rows, layout, sieve)) as batches:
            yield Table(layout.names, layout.kinds, batches)


def _first_trial(head: list[str], layout: Layout) -> int:
    """The line on which a repeat starts. Missing first trial: `,,,` just above the first values is a row too."""
    start = layout.data[0][0]
    while start > (layout.header[0] + 1 if layout.header else 1):
        cells = head[start - 2].rstrip("\n").split(layout.delimiter)
        if not layout.is_gap(cells):
            break
        start -= 1
    return start


def _require_no_empty_first_cell(head: list[str], layout: Layout, reading: Reading) -> None:
    """Empty first cell: in one column, a line `""` above the values is a missing value, as pandas writes a NaN."""
    after = layout.header[0] if layout.header else int(bool(reading.header))
    for line in range(after + 1, layout.data[0][0]):
        if layout.width == 1 and head[line - 1].strip() == '""':
            line += reading.skip_rows
            raise InputError(
                f"line {line}, column 1 holds nothing; repair that row, or give --skip-rows {line} if it is no value"
            )


def _record_lines_above(layout: Layout, skipped: int, source: Source) -> None:
    """Title: a line above the data, such as `Run 7`, is left out. One like `gain 0.5` may be data, so it warns."""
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


def _batches(
    texts: Iterator[bytes], line: int, rows: int, layout: Layout, sieve: Sieve
) -> Generator[Batch, None, None]:
    """The data in these pieces of text, of which the first begins at the number `line`. Threads parse ahead."""

    def parse(text: bytes) -> tuple[bytes, Iterator[Lines]]:
        if open_quote_line(text, layout) is not None:
            return text, iter(())
        chunks = (_lines(frame, layout) for frame in _frames(text, rows, layout))
        return text, itertools.chain([next(chunks)], chunks)  # later chunks wait, so that the memory stays bounded

    try:
        for text, chunks in ahead(parse, texts, min(thread_count(), _MOST_PARSERS)):
            first = line - 1  # the piece begins with an added line
            if (opened := open_quote_line(text, layout)) is not None:
                raise InputError(f"a quote on line {first + opened} is never closed; close it, or give --no-quotes")
            for chunk in chunks:
                lines = replace(chunk, starts=line + chunk.starts)
                yield from (_batch(each, layout) for each in sieve.data(lines, text, first))
                line += int(lines.spans.sum())
    except (InputError, UnicodeError):
        raise
    except (ValueError, OverflowError) as error:
        raise InputError(f"from line {line} on it is no table ({str(error).splitlines()[0]}); repair it") from error
    sieve.finish()


def _frames(text: bytes, rows: int, layout: Layout) -> Any:
    import pandas as pd

    words = {str(c): object for c, kind in enumerate(layout.kinds) if kind in ("text", "opaque")}  # 007 is not 7
    return pd.read_csv(
        io.BytesIO(text),
        sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
        decimal=layout.decimal if layout.decimal != layout.delimiter else ".",
        quoting=csv.QUOTE_MINIMAL if layout.quotes else csv.QUOTE_NONE,
        skipinitialspace=layout.padded,
        usecols=range(layout.width + 1),
        dtype=words or None,  # with a dict, even an empty one, pandas makes a Series of every column
        index_col=False,
        keep_default_na=False,
        na_values=[""],
        skip_blank_lines=False,
        low_memory=False,
        chunksize=rows,
    )


def _lines(frame: Any, layout: Layout) -> Lines:
    """The rows of a frame that pandas parsed, with its lines numbered from 0.

    pandas leaves a column as text if one cell is no plain number. The other columns are taken out all at once, since
    asking for each costs as much as parsing some hundred cells.
    """
    plain = np.array([dtype.kind in "iuf" for dtype in frame.dtypes])
    wanted, spans = np.array([*layout.kinds, ""]) == "number", np.ones(len(frame), np.int64)
    others = {c: frame.iloc[:, c].to_numpy() for c in np.flatnonzero(~(plain & wanted)).tolist()}
    parsed = (frame if plain.all() else frame.select_dtypes("number")).to_numpy(np.float64)
    numbers, places = np.empty((len(frame), wanted.sum())), np.cumsum(wanted) - 1
    numbers[:, _run(places[plain & wanted])] = parsed[:, _run(np.flatnonzero(wanted[plain]))]
    for c, cells in others.items():
        if wanted[c]:
            numbers[:, places[c]] = [number(str(cell), layout.decimal) for cell in cells]
        if layout.quotes and cells.dtype.hasobject and "\n" in "".join(map(str, cells)):
            spans += [str(cell).count("\n") for cell in cells]
    starts = np.cumsum(spans) - spans
    return Lines(starts, spans, numbers, lambda c: others[c] if c in others else numbers[:, places[c]])


def _run(columns: Array) -> Array | slice:
    """Neighbouring columns as a slice, which copies nothing."""
    return slice(columns[0], columns[-1] + 1) if len(columns) and np.ptp(columns) + 1 == len(columns) else columns


def _batch(lines: Lines, layout: Layout) -> Batch:
    places = np.cumsum(np.array(layout.kinds) == "number") - 1
    starts = lines.starts  # alone, so that naming a row does not keep the chunk in memory

    def place(row: int) -> str:
        return f"line {starts[row]}"

    def numbers(columns: Sequence[int]) -> Array:
        if layout.kinds[columns[0]] == "list":
            return parsed_lists(lines.cells(columns[0]), place)
        return lines.numbers[:, _run(places[columns])]

    return Batch(numbers, lines.cells, place)
