"""Which of a text table's lines are data. Every other line is recorded, or refused."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.base.notes import Note
from eigenlaw.readers.numbers import number
from eigenlaw.readers.reading import Source, counted
from eigenlaw.readers.table_layout import Layout, split

_SUMMARIES = {
    spelled(grand + word + colon)
    for word in ("total", "totals", "sum", "summe", "mean", "average", "std", "median")
    for grand in ("", "grand ")
    for colon in ("", ":")
    for spelled in (str, str.capitalize, str.title, str.upper)
}


@dataclass(frozen=True)
class Lines:
    """Parsed rows: the line on which each `starts`, how many it `spans`, its `numbers`, and a column's `cells`."""

    starts: Array
    spans: Array
    numbers: Array
    cells: Callable[[int], Array]

    def __getitem__(self, rows: Array | slice) -> "Lines":
        return Lines(self.starts[rows], self.spans[rows], self.numbers[rows], lambda c: self.cells(c)[rows])


class Sieve:
    """Passes on the lines that are data, and records or refuses the others.

    Skipped anywhere: an empty line, the comment `# day 2`, and the header again, as `cat a.csv b.csv` leaves it.
    Footer: text such as `Source: me` may stand below the data. With more data below it, it is refused.
    Summary: `Total,6,15` is left out if it is the sum or mean of the rows above, or if it stands first or last. In word
    vectors, and where the name is one label among many, it is data.
    """

    def __init__(self, layout: Layout, source: Source, labels: bool, gaps: bool) -> None:
        """Missing trial: with `gaps`, a line such as `,,,` or `img7,,,` is data, and keeps its place."""
        self.layout, self.source, self.gaps = layout, source, gaps
        labelled = Counter(cell for _, cells in layout.data for cell in cells[:2])
        self.summaries = set() if labels or layout.words else _SUMMARIES
        self.common = {name for name in _SUMMARIES if labelled[name] > 1}
        self.headers = [cells for _, cells in layout.above]
        self.skipped, self.rows = Counter[str](), 0
        self.remark: tuple[int, str] | None = None
        self.last: list[Lines] = []  # summaries, unless data follow
        self.sums = [(0, np.zeros(1))]  # the count and sum of the rows up to each summary, and of all

    def data(self, lines: Lines, text: bytes, first: int) -> Iterator[Lines]:
        """The rows of `lines` that are data. The others are recorded as left out, or refused.

        `text` holds the lines as they were written, and begins at the line number `first`.
        """
        keep, done = np.ones(len(lines.starts), bool), 0
        odd, empty = self._odd(lines, text)
        look = len(odd) or (len(empty) and (self.layout.width == 1 or self.gaps))
        written = text.split(b"\n")[lines.starts[0] - first :] if look else []
        if self.gaps and self.layout.delimiter != " ":
            mark = self.layout.delimiter.encode()
            empty = empty[[mark not in written[at] for at in lines.starts[empty] - lines.starts[0]]]
        keep[empty] = False
        self.skipped["empty line"] += len(empty)
        if self.layout.width == 1:
            self._check_gaps(lines, empty, written)
        for row in odd:
            line, at = lines.starts[row], lines.starts[row] - lines.starts[0]
            found = split(
                (each.decode() + "\n" for each in written[at : at + lines.spans[row]]),
                self.layout.delimiter,
                self.layout.quotes,
            )
            cells = found[0][1] if found else []
            verdict = self._verdict(cells, line)
            if verdict == "data":
                continue
            self.layout.require_no_enclosed_rows(cells, line)
            keep[row] = False
            if verdict in ("summary", "text"):  # what becomes of these depends on the rows before and after them
                yield from self._passed(lines, keep, done, row)
                done = row
                if verdict == "summary":
                    yield from self._summary(lines[row : row + 1], min(self.summaries.intersection(cells[:2])))
                else:
                    self.remark = self.remark or (line, next(filter(None, cells)))
            else:
                self.skipped[verdict] += 1
        yield from self._passed(lines, keep, done, len(keep))

    def finish(self) -> None:
        """Records in the source what was skipped, once the table has ended."""
        for summary in self.last:
            self._leave_summary(summary)
        self.source.left_out += [counted(count, what) for what, count in self.skipped.items() if count]
        if self.remark:
            text = f"the text from line {self.remark[0]} on ({self.remark[1][:40]!r})"
            self.source.left_out.append(text)
            self.source.notices.append(Note("lines_left_out", f"{text} was left out"))
        if self.layout.stated_rows not in (None, self.rows):
            text = f"its first line states {self.layout.stated_rows:,} vectors, and {self.rows:,} follow"
            self.source.notices.append(Note("rows_missing", text))

    def _odd(self, lines: Lines, text: bytes) -> tuple[Array, Array]:
        """The rows that need a look, and those that are empty."""
        import pandas as pd

        layout, missing = self.layout, np.isnan(lines.numbers)
        gaps = missing.sum(axis=1) if missing.any() else np.zeros(len(missing), np.int64)
        for c in (c for c in layout.numeric if layout.kinds[c] == "list"):
            gaps += [not isinstance(cell, str) or cell == layout.names[c] for cell in lines.cells(c)]
        odd = 2 * gaps >= len(layout.numeric)
        empty = np.flatnonzero(odd)
        for c in range(layout.width + 1):
            empty = empty[pd.isna(lines.cells(c)[empty])] if len(empty) else empty
        odd |= ~pd.isna(lines.cells(layout.width)) | missing[:, -1:].any(axis=1) | (lines.spans > 1)  # long or short
        for c, cells in enumerate(map(lines.cells, (0, 1))):
            if cells.dtype.hasobject and not self.summaries.isdisjoint(cells):
                odd |= [cell in self.summaries for cell in cells]
            if cells.dtype.hasobject and c == 0 and b"#" in text:
                odd |= [str(cell).startswith("#") for cell in cells]
        if layout.numbered and lines.numbers.shape[1] > 2:
            names = [number(layout.names[c], layout.decimal) for c in layout.numeric[-2:]]
            odd |= (lines.numbers[:, -2:] == np.array(names, float)).all(axis=1)
        odd[empty] = False
        return np.flatnonzero(odd), empty

    def _verdict(self, cells: list[str], line: int) -> str:
        """What the line is: "data", "summary", "text", or the name of a line that is skipped.

        Ragged row: `1,2` among rows of three cells is refused.
        Runaway quote: `"Hello,1,2` is refused if its quote closes some rows further down, and so swallows them.
        """
        layout = self.layout
        if not cells:
            return "empty line"
        if layout.is_comment(cells):
            return "comment"
        if cells in self.headers and (len(cells) > 2 or not layout.is_data(cells)):
            return "repeated header"
        if not self.summaries.isdisjoint(cells[:2]) and any(layout.kind(cell) == "number" for cell in cells[:8]):
            return "summary"
        if not (layout.is_data(cells) or (self.gaps and layout.is_gap(cells))):
            return "text"
        if len(cells) <= layout.numeric[-1] or any(cells[layout.width :]):
            remedy = "repair it"
            if not layout.quotes and any('"' in cell for cell in cells):
                remedy += ", or give --quotes"
            raise InputError(f"line {line} has {len(cells)} cells, and the others have {layout.width}; {remedy}")
        for column, cell in ((column, cell) for column, cell in enumerate(cells) if "\n" in cell):
            first = cell.split("\n")[0].split(None if layout.delimiter == " " else layout.delimiter)
            if len(first) == layout.width - column > 2 and layout.kind(first[-1]) == "number":
                raise InputError(f"a quote on line {line} encloses whole rows; close it, or give --no-quotes")
        return "data"

    def _check_gaps(self, lines: Lines, empty: Array, written: list[bytes]) -> None:
        """Gap in one column: an empty line between `3.5` and `1.5` gets a warning, and `""` there is refused."""
        for at in lines.starts[empty] - lines.starts[0]:
            if b'"' in written[at]:
                raise InputError(f"line {lines.starts[0] + at}, column 1 holds nothing; repair or remove that row")
        inner = empty[empty < len(lines.starts) - len(empty) + np.arange(len(empty))]
        if 0 < len(inner) < len(lines.starts) / 3:
            text = (
                f"line {lines.starts[inner[0]]} is empty; if a value is missing there, those below it moved up a rank"
            )
            self.source.notices.append(Note("lines_left_out", text))

    def _passed(self, lines: Lines, keep: Array, start: int, stop: int) -> Iterator[Lines]:
        rows = start + np.flatnonzero(keep[start:stop])
        if not len(rows):
            return
        if self.remark:
            raise InputError(
                f"line {self.remark[0]} ({self.remark[1][:40]!r}) is text inside the data; remove or repair it"
            )
        held, self.last = self.last, []
        for part in (*held, lines if len(rows) == len(keep) else lines[rows]):
            self._count(part)
            yield part

    def _count(self, part: Lines) -> None:
        self.rows += len(part.starts)
        with np.errstate(over="ignore", invalid="ignore"):
            self.sums[-1:] = [(self.rows, self.sums[-1][1] + part.numbers[:, -16:].sum(axis=0))]

    def _summary(self, row: Lines, label: str) -> Iterator[Lines]:
        values, (count, total) = row.numbers[0, -16:], self.sums[-1]
        known = np.isfinite(values)
        with np.errstate(all="ignore"):
            parts = [(count, total), *((count - before, total - less) for before, less in self.sums[:-1][-2:])]
            adds_up = any(
                np.linalg.norm((values - part / n)[known]) <= 0.02 * np.linalg.norm(values[known])
                for rows, part in parts
                for n in (1, rows)
                if rows > 1
            )
        if adds_up or not np.isfinite(row.numbers).all():
            self._leave_summary(row)
            if len(self.sums) == 1 or self.sums[-2][0] < count:
                self.sums.append(self.sums[-1])
        elif label in self.common:
            yield from self._passed(row, np.ones(1, bool), 0, 1)
        elif not self.rows or (len(self.sums) > 1 and self.sums[-2][0] == count):  # first, or below another summary
            self._leave_summary(row)
        else:
            self.last.append(row)

    def _leave_summary(self, row: Lines) -> None:
        text = f"line {row.starts[0]} is a summary"
        self.source.left_out.append(f"line {row.starts[0]} (a summary)")
        self.source.notices.append(Note("lines_left_out", f"{text}, and was left out"))
