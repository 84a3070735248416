"""How a text table separates its cells and writes its numbers."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from eigenlaw.base.errors import InputError
from eigenlaw.readers.columns import counts_rows

_GROUPING = " \u00a0\u202f'’"


@dataclass(frozen=True)
class Dialect:
    delimiter: str
    decimal: str

    def rows(self, lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
        """The cells of each row that has any content, with the number of its last line."""
        if self.delimiter == " ":
            lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        try:
            for row in reader:
                cells = [cell.strip().strip("\ufeff\x1a") for cell in row]
                if any(cells):
                    yield reader.line_num, cells
        except csv.Error as error:
            raise InputError(f"line {reader.line_num} is not part of a table ({error}); check its quotes") from error

    def number(self, cell: str) -> float | None:
        cell = cell.replace("−", "-")
        if not _number_pattern(self.decimal).fullmatch(cell):
            return None
        plain = re.sub(f"[{_GROUPING}%{'.' if self.decimal == ',' else ','}]", "", cell).replace(",", ".")
        return float(plain.lower().replace("d", "e")) / (100 if cell.endswith("%") else 1)


@cache
def _number_pattern(decimal: str) -> re.Pattern[str]:
    whole = rf"(?:\d+|[1-9]\d{{0,2}}(?:[{_GROUPING}{'.' if decimal == ',' else ','}]\d{{3}})+)"
    fraction = r"\.\d*" if decimal == "." else r",\d+"
    return re.compile(
        rf"(?i)[-+]?(?:(?:{whole}(?:{fraction})?|[{decimal}]\d+)(?:[ed][-+]?\d+)? ?%?|nan|inf|infinity)", re.ASCII
    )


def usual_width(dialect: Dialect, rows: Iterable[list[str]]) -> int:
    """The commonest number of cells among the rows that hold a number, the larger one in a tie."""
    widths = Counter(len(row) for row in rows if any(dialect.number(cell) is not None for cell in row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def detect_dialect(lines: list[str], decimal: str | None) -> Dialect:
    """The dialect under which the most digits of `lines` belong to numbers; in a tie, the one with more columns."""
    lines = [
        line[:20_000] + "\n" if len(line) > 20_000 else line for line in lines if not line.lstrip().startswith("#")
    ]
    tables, scores = {}, {}
    for dialect in (Dialect(delimiter, mark) for delimiter in ",;\t| " for mark in decimal or ".,"):
        rows = tables[dialect] = [row for _, row in dialect.rows(lines)]
        numbers = "".join(cell for row in rows for cell in row if dialect.number(cell) is not None)
        scores[dialect] = (sum(map(str.isdigit, numbers)), usual_width(dialect, rows))
    if any(width > 1 for dialect, (_, width) in scores.items() if dialect.delimiter == "\t"):
        scores = {dialect: score for dialect, score in scores.items() if dialect.delimiter != " "}  # labels have spaces
    if decimal == ",":
        scores = {
            dialect: score for dialect, score in scores.items() if dialect.delimiter != "," or '"' in "".join(lines)
        }
    best = max(scores, key=lambda dialect: scores[dialect])
    if decimal is None and best.delimiter == "," and scores[best][1] <= 3 and not _are_columns(best, tables[best]):
        single = max((Dialect(";", mark) for mark in ".,"), key=lambda dialect: scores[dialect])
        if scores[single][0] >= scores[best][0] and (scores[best][1] == 2 or single.decimal == ","):
            best = single
    rival = Dialect(best.delimiter, ",")
    if decimal is None and best.decimal == "." and scores[rival] == scores[best]:
        cells = [cell for row in tables[best] for cell in row if best.number(cell) is not None]
        if any("," in cell for cell in cells):
            if (best.delimiter == ";" and scores[best][1] > 1) or all("," in cell for cell in cells):
                return rival
            example = next(cell for cell in cells if "," in cell)
            raise InputError(f"the comma in {example} may mark decimals or thousands; say which with --decimal")
    return best


def _are_columns(dialect: Dialect, rows: list[list[str]]) -> bool:
    """Whether "1,50" is a rank and a value, and not one number: the ranks count, or the header has two names."""
    ranks = [int(row[0]) for row in rows if row[0].isdecimal()]
    header = [row for row in rows if dialect.number(row[0]) is None]
    return counts_rows(np.array(ranks)) or (
        bool(header) and len(header[-1]) == 2 and all(" " not in name for name in header[-1])
    )
