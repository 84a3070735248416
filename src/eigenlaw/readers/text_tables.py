"""Blocks of rows from CSV, TSV and space-separated text, as people and their programs write it."""

import itertools
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.base.notes import Note
from eigenlaw.readers.columns import choose_columns
from eigenlaw.readers.decoding import open_text
from eigenlaw.readers.dialects import Dialect, detect_dialect, usual_width
from eigenlaw.readers.reading import Blocks, Reading

_HEAD_LINES, _HEAD_CHARACTERS = 200, 2**19
_BLOCK_CELLS = 2**20
_MISSING = re.compile(r"(?i)|-+|\?|n/?a|null|none|<na>|#(n/a|div/0!|value!|ref!|num!)")
_SUMMARY = re.compile(r"(?i)(grand )?(totals?|sum|summe|mean|average|std|median):?")

Row = tuple[int, list[str]]


def table_blocks(path: Path, reading: Reading, notices: list[Note]) -> Blocks:
    with open_text(path, reading.encoding, notices) as file:
        lines = _head(file)
        if re.match(r'\s*[\[{(]+\s*["\d.-]', "".join(lines[:2])):
            raise InputError("it holds JSON or a printed list, not a table; save it with numpy.savetxt")
        dialect = detect_dialect(lines, reading.decimal)
        layout = _Layout(dialect, list(dialect.rows(lines)))
        columns = choose_columns(layout.names, layout.heads(), reading, notices)
        if layout.above and re.search(r"\d[.,]\d", last := " ".join(layout.above[-1])) and not last.startswith("#"):
            notices.append(
                Note("lines_left_out", f"the line {last[:40]!r} above the data was read as text, and left out")
            )
        if layout.numbered:
            notices.append(
                Note("header_guessed", f"line {layout.numbered} only numbers the columns, and was read as the header")
            )
        rows = layout.body(dialect.rows(itertools.chain(lines, file)), notices)
        while block := list(itertools.islice(rows, max(1, _BLOCK_CELLS // layout.width))):
            yield np.array([layout.values(row, columns) for row in block])


def _head(file: Iterable[str]) -> list[str]:
    lines, size, filled = [], 0, 0
    for line in file:
        lines.append(line)
        size, filled = size + len(line), filled + (line.strip()[:1] not in ("", "#"))
        if filled >= _HEAD_LINES or (size > _HEAD_CHARACTERS and filled >= 8):
            break
    return lines


class _Layout:
    """What the first rows show: the table's `width`, its columns of numbers, its header and where its data start."""

    def __init__(self, dialect: Dialect, head: list[Row]) -> None:
        self.dialect = dialect
        plain = [cells for _, cells in head if not cells[0].startswith("#")]
        self.width = usual_width(dialect, plain) or usual_width(dialect, (cells for _, cells in head))
        full = [cells for _, cells in head if len(cells) == self.width and self._count(cells)]
        if not full:
            raise InputError("it has no rows of numbers; give a table or an array (docs/inputs.md)")
        late = full[len(full) // 2 :]
        self.numeric = [c for c in range(self.width) if self._holds_numbers([cells[c] for cells in late])]
        self.data = [row for row in head if self._is_data(row[1])]
        if not self.data:
            raise InputError("it has no column of numbers; give a table or an array (docs/inputs.md)")
        self.numbered = self.data[0][0] if self._numbers_columns() else 0
        self.data = self.data[bool(self.numbered) :]
        self.above = [cells for line, cells in head if line < self.data[0][0]]
        self.names = self._header()

    def heads(self) -> list[Array | None]:
        rows = [cells for _, cells in self.data if len(cells) == self.width and not self._is_summary(cells)]
        numeric = set(self.numeric)
        return [
            np.array([self.dialect.number(cells[c]) for cells in rows], dtype=float) if c in numeric else None
            for c in range(self.width)
        ]

    def body(self, rows: Iterable[Row], notices: list[Note]) -> Iterator[Row]:
        remark: Row | None = None
        for line, cells in rows:
            if line < self.data[0][0] or self._is_comment(cells) or cells in self.above:
                continue
            if self._is_summary(cells):
                notices.append(Note("lines_left_out", f"line {line} is a summary, and was left out"))
            elif not self._is_data(cells):
                remark = remark or (line, cells)
            elif remark:
                raise InputError(f"line {remark[0]} ({remark[1][0]!r}) is text inside the data; remove or repair it")
            elif len(cells) <= self.numeric[-1] or any(cells[self.width :]):
                raise InputError(f"line {line} has {len(cells)} cells, and the others have {self.width}; repair it")
            else:
                yield line, cells
        if remark:
            notices.append(Note("lines_left_out", f"the text from line {remark[0]} on ({remark[1][0]!r}) was left out"))

    def values(self, row: Row, columns: list[int]) -> Array:
        line, cells = row
        chosen = [cells[c] for c in columns]
        if self.dialect.decimal == "." and "_" not in "".join(chosen):
            with suppress(ValueError):
                if np.isfinite(values := np.array(chosen, dtype=np.float64)).all():
                    return values
        values = np.array([self.dialect.number(cell) for cell in chosen], dtype=np.float64)
        for c in np.array(columns)[~np.isfinite(values)]:
            name = f" ({self.names[c]!r})" if self.names[c] else ""
            raise InputError(
                f"line {line}, column {c + 1}{name} holds {repr(cells[c]) if cells[c] else 'nothing'}, which is not a "
                "finite number; repair or remove that row, or --drop the column"
            )
        return values

    def _count(self, cells: Iterable[str]) -> int:
        return sum(self.dialect.number(cell) is not None for cell in cells)

    def _holds_numbers(self, column: list[str]) -> bool:
        return self._count(column) > sum(not _MISSING.fullmatch(cell) for cell in column) / 2

    def _is_comment(self, cells: list[str]) -> bool:
        labelled = len(cells) == self.width and self.numeric[:1] != [0] and not cells[0].startswith("# ")
        return cells[0].startswith("#") and not labelled and not _MISSING.fullmatch(cells[0])

    def _is_summary(self, cells: list[str]) -> bool:
        return any(_SUMMARY.fullmatch(cell) for cell in cells[:2]) and self._count(cells[:8]) > 0

    def _is_data(self, cells: list[str]) -> bool:
        """A row with gaps or of the wrong length still counts, so that it is refused and not passed over."""
        if self._is_comment(cells):
            return False
        chosen = [cells[c] for c in self.numeric[:16] if c < len(cells)]
        numbers = self._count(chosen)
        if numbers and len(cells) == self.width and all(re.search(r"\d", cell) for cell in chosen):
            return True  # the other cells are numbers with something around them
        missing = [cell for cell in chosen if _MISSING.fullmatch(cell) and cell.strip("-")]
        whole = len(cells) == self.width and all(_MISSING.fullmatch(cell) or self._count([cell]) for cell in chosen)
        bare = self.width > 1 and self._count(cells) == len(cells) if len(cells) != self.width else False
        return numbers > min(len(self.numeric), 16) / 2 or bare or (whole and bool(missing or self._count(cells[:1])))

    def _numbers_columns(self) -> bool:
        """Whether the first row is 0, 1, 2, …, as pandas heads an array's columns."""
        if len(self.data) < 2:
            return False
        first, second = (cells for _, cells in self.data[:2])
        cells = [cell for cell in first if cell.isdecimal()]
        if not cells or self._count(first) > len(cells) or cells != [str(int(cells[0]) + k) for k in range(len(cells))]:
            return False
        fractions = not all(second[c].isdecimal() for c in self.numeric if c < len(second))
        if len(cells) > 2:
            return cells[0] in ("0", "1") or fractions
        return cells[0] == "0" and (
            not first[0] or (len(cells) == len(self.numeric) and (len(cells) == 1 or second[0] != "1"))
        )

    def _header(self) -> list[str]:
        """The fullest row above the data that is as wide as they are; R leaves out the name of its row labels."""
        rows = [
            [cells[0].lstrip("# "), *cells[1:]] if cells[0] != "#" else cells[len(cells) > self.width :]
            for cells in self.above
        ]
        wide = [cells for cells in rows if len(cells) == self.width]
        wide = wide or [["", *cells] for cells in rows[-1:] if len(cells) == self.width - 1 > 1]
        wide = [cells for cells in wide if 2 * sum(map(bool, cells)) >= self.width]
        return max(
            wide[:: -1 if self.width == 1 else 1], key=lambda cells: sum(map(bool, cells)), default=[""] * self.width
        )
