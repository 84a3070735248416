"""What the first lines of a text table show: its delimiter, header, columns of numbers, and where its data start."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, partial

from eigenlaw.base.errors import InputError
from eigenlaw.readers.limits import TABLE_LINE
from eigenlaw.readers.numbers import cell_kind, number
from eigenlaw.readers.reading import Reading

DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars", " ": "spaces"}
_NAMED = {"comma": ",", "semicolon": ";", "tab": "\t", "\\t": "\t", "bar": "|", "space": " "}
_DATA = ("number", "list")
_COMMA_NUMBER = re.compile(r"(?<![\d,.])(?<![eE][-+])(?:\d+(?:\.\d{3})*,\d+|\d{1,3},\d{3}\.\d+)(?![-,./]?\d)")
_TWO_COLUMNS = re.compile(r'(?m)^(?:"?[^\W\d][\w."]*)?,[\w."]+$|^[01],[\d.]+\n+[12],[\d.]+\n+[23],\d')
_WORDS = re.compile(  # a list, a date, or a phrase
    r"\[[^][]*\]|(?<!\d)\d+[-/]\d+[-/]\d+(?:[ T]\d+:[\d:.]+)?|(?<![\d.])[^\W\d]\w*"
    r"(?:(?: \d+[,;] |[,;:.]? |\|)[^\W\d]\w*)*"
)
_PLAIN = r'(?:\w*|"[\w ]*")'  # a cell of the outline

Row = tuple[int, list[str]]  # the number of its first line, and its cells


def sniffed(lines: Sequence[str], reading: Reading) -> tuple[str, bool]:
    """The delimiter, and whether quotes enclose cells.

    Outline: CleverCSV sees each number, phrase and list as one short token, so `Mean rate;1,5;2,25` becomes `a;1;1`.
    Wide tables would take it seconds, and prose has spaces of its own.
    Two columns: in `1,5`, `2,3`, `3,1` the first numbers count the rows, so the comma is no decimal mark.
    """
    given = _NAMED.get(reading.delimiter or "", reading.delimiter)
    if given is not None and given not in DELIMITERS:
        raise InputError(f"{given!r} is no delimiter; choose from comma, semicolon, tab, bar and space")
    text = "".join(line for line in lines if not line.lstrip().startswith("#"))
    if reading.decimal == "," or not _TWO_COLUMNS.search(text):
        text = _COMMA_NUMBER.sub("1", text)
    text = _WORDS.sub("a", text)
    text = re.sub(r"[-+]?[\d.]+(?:[eE][-+]?\d+)?", "1", text)
    text = re.sub(r'("?1"?[,;\t| ] ?)\1{16,}', r"\1" * 16, re.sub("  +", " ", text.replace("'", "")))
    text = "".join(line.strip(" ")[:2000] + "\n" for line in text.split("\n") if line.strip())
    for only in [given] if given else DELIMITERS:
        if re.fullmatch(rf"(?:{_PLAIN}(?:[{only}]{_PLAIN})+\n)+", text):  # nothing to choose, and the import is slow
            return only, '"' in text if reading.quotes is None else reading.quotes
    import clevercsv

    dialect = clevercsv.Detector().detect(text, delimiters=[given] if given else list(DELIMITERS))
    if (delimiter := given or (dialect and dialect.delimiter)) is None:
        raise InputError("its cells could be separated in several ways; say how with --delimiter")
    quotes = dialect is not None and dialect.quotechar == '"'
    return str(delimiter or "\t"), quotes if reading.quotes is None else reading.quotes


def split(lines: Iterable[str], delimiter: str, quotes: bool) -> list[Row]:
    """The lines split into cells, without the rows that are empty."""
    csv.field_size_limit(max(TABLE_LINE * 2, csv.field_size_limit()))
    if delimiter == " ":
        lines = (line.replace("\t", " ").strip() + "\n" for line in lines)
    quoting = csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE
    reader, rows, line = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, quoting=quoting), [], 1  # type: ignore[arg-type]
    for row in reader:
        if any(cells := [cell.strip().strip("\ufeff\x1a") for cell in row]):
            rows.append((line, cells))
        line = reader.line_num + 1
    return rows


class NoNumbersError(InputError):
    """The table is all text."""


class Layout:
    """How a text table is laid out: the `kinds` of its columns, its first rows of `data`, and the rows `above` those.

    Commonest width: the table is as wide as most rows with numbers are, so the title `Run,7` does not set it.
    Count line: word2vec's first line `400 300` states the rows and the features, and is no data.
    Word vectors: in `the 0.1 0.2 0.3` with no header, the first cell is always a word, even `#` or `total`.
    Unquoted list: `[0.1,0.2,0.3]` spread over three cells is refused.
    """

    def __init__(
        self, lines: Sequence[str], reading: Reading, labels: bool = False, words_in: int | None = None
    ) -> None:
        """`labels` says that the columns may be labels, so that a first value of 0 is no header. The column `words_in`
        is text, even where its cells look like numbers."""
        self.delimiter, self.quotes = sniffed(lines, reading)
        rows = split(lines, self.delimiter, self.quotes)
        self.decimal = reading.decimal or self._decimal(rows)
        self.kind = cache(partial(cell_kind, decimal=self.decimal))
        filled = [cells for _, cells in rows if any(self.kind(cell) in _DATA for cell in cells)]
        widths = Counter(map(len, [cells for cells in filled if not cells[0].startswith("#")] or filled))
        if not widths:
            raise NoNumbersError(
                f"it has no rows of numbers when read with {DELIMITERS[self.delimiter]} between cells; give a table or "
                "an array (docs/inputs.md), or try --delimiter, --decimal, --no-quotes or --skip-rows"
            )
        self.width = max(widths, key=lambda width: (widths[width], width))
        if self.width == 1 and self.delimiter == " ":  # the spaces were those of a title or a name
            self.delimiter, rows = "\t", split(lines, "\t", self.quotes)
        full = [cells for cells in filled if len(cells) == self.width]
        self.kinds = [self._column_kind(column) for column in zip(*full[len(full) // 2 :], strict=True)]
        self.kinds = ["text" if c == words_in else kind for c, kind in enumerate(self.kinds)]
        self.numeric = [c for c, kind in enumerate(self.kinds) if kind in _DATA]
        if any(re.fullmatch(r"\[[-+\d.eE]+", cell) for cell in full[-1]):
            raise InputError("a list in brackets is spread over several cells; put each list in quotes")
        stated = len(first := rows[0][1]) == 2 < self.width and first[0].isdecimal() and first[1] == str(self.width - 1)
        self.stated_rows = int(first[0][:18]) if stated and self.kinds[0] != "number" else None  # as word2vec starts
        self.data = [row for row in rows[self.stated_rows is not None :] if self.is_data(row[1])]
        if not self.data or not self.numeric:
            raise NoNumbersError("it has no column of numbers; give a table or an array (docs/inputs.md)")
        self.numbered = self._has_numbered_header(rows, reading.header, labels)
        self.data = self.data[self.numbered :]
        self.above = [row for row in rows if row[0] < self.data[0][0]]
        self.header, self.names = (
            self._header(reading.column) if reading.header is not False else (None, [""] * self.width)
        )
        self._require_first_value()
        # Word vectors have no header, and their words may be quote marks, "#" or "total".
        self.words = self.delimiter in " \t" and self.header is None and self.width > 2 and self.kinds[0] != "number"
        # Only a quote needs the spaces before it skipped, and skipping them slows the parser.
        self.padded = self.delimiter != " " and any(
            f"{self.delimiter} " in line for line in lines[self.data[0][0] - 1 :]
        )

    def is_comment(self, cells: list[str]) -> bool:
        """Comment: `# made in May` is one. The label in `#12,0.5,0.7` and Excel's `#N/A` are not."""
        labelled = len(cells) == self.width and self.numeric[:1] != [0] and not cells[0].startswith("# ")
        return cells[0].startswith("#") and not labelled and self.kind(cells[0]) != "missing"

    def is_gap(self, cells: list[str]) -> bool:
        """Row without values: `,,,` or `img7,,,` has all of its cells, and nothing in its last columns of numbers."""
        return len(cells) == self.width > 1 and not any(cells[c] for c in self.numeric[-4:])

    def is_data(self, cells: list[str]) -> bool:
        """Row of data: most of its columns of numbers hold numbers, as in `a,1.5,2,3`.

        Damaged row: `1.5,NA,NA`, or `1.5,2` among rows of three, is data too, so that it is refused and not skipped.
        """
        if self.is_comment(cells):
            return False
        chosen = [cells[c] for c in self.numeric[:16] if c < len(cells)]
        kinds = Counter(map(self.kind, chosen))
        numbers = kinds["number"] + kinds["list"]
        if numbers > min(len(self.numeric), 16) / 2 or kinds["list"]:
            return True
        if len(cells) != self.width:
            return self.width > 1 and all(self.kind(cell) == "number" for cell in cells[len(cells) > 2 :])
        if numbers + kinds["missing"] == len(chosen):
            marked = any(cell.strip("-") for cell in chosen if self.kind(cell) == "missing")
            return marked or numbers > 1 or self.kind(cells[0]) == "number"
        return bool(numbers) and all(re.search(r"\d", cell) for cell in chosen)  # numbers with something around them

    def require_no_enclosed_rows(self, cells: list[str], line: int) -> None:
        """Quote in a remark: `# a,"b` is refused if its quote closes further down, and so swallows rows of data."""
        enclosed = [text for cell in cells for text in cell.split("\n")[1:-1]]
        if any(
            len(row) == self.width and self.is_data(row) for _, row in split(enclosed, self.delimiter, quotes=False)
        ):
            raise InputError(f"a quote on line {line} encloses whole rows; close it, or give --no-quotes")

    def _require_first_value(self) -> None:
        """Missing first value: `PC1,` below the header `PC,variance` is refused, and not taken for a row of units."""
        below = [row for row in self.above if self.header and row[0] > self.header[0] and len(self.numeric) == 1]
        for line, cells in below:
            cell = cells[self.numeric[0]] if len(cells) == self.width > 1 and not self.is_comment(cells) else "a unit"
            if not cell or re.search(r"\d\W\d", cell):
                raise InputError(f"line {line} holds {repr(cell) if cell else 'no value'}; repair or remove that row")

    def _decimal(self, rows: list[Row]) -> str:
        """Decimal mark: the one with which more cells are numbers, so `1,25` gives a comma and `1,250.5` a point.

        `12,500` may be either. It is refused, unless every number has a comma or semicolons separate the cells.
        """
        cells = [cell for _, row in rows if not row[0].startswith("#") for cell in row[:200]]
        if not any("," in cell for cell in cells):
            return "."
        read = [[cell for cell in cells if number(cell, mark) is not None] for mark in ".,"]
        if len(read[0]) != len(read[1]) or not (commas := [cell for cell in read[0] if "," in cell]):
            return "," if len(read[1]) > len(read[0]) else "."
        if self.delimiter == ";" or len(commas) == len(read[0]):
            return ","
        raise InputError(f"the comma in {commas[0]} may mark decimals or thousands; say which with --decimal")

    def _column_kind(self, cells: Sequence[str]) -> str:
        """Majority kind: `1.5`, `2`, `oops` is a column of numbers, in which `oops` is then refused."""
        kinds = Counter(kind for cell in cells if (kind := self.kind(cell)) != "missing")
        kind, count = (kinds.most_common(1) or [("missing", 1)])[0]
        return kind if count > kinds.total() / 2 else "text"

    def _has_numbered_header(self, rows: list[Row], given: bool | None, labels: bool) -> bool:
        """Whether the first row of numbers names the columns.

        Counting header: `0,1,2,3`, as pandas writes it.
        Lower level: `,0,1,2` above rows of fractions that each start with an index, as in a header of two rows.
        Header of times: a dozen or more rising numbers, such as `0.0,0.1,0.2,…`, above a row in no order.
        Header of ids: a dozen or more different whole numbers, such as `17,4,230,…`, above rows of fractions.
        """
        if len(self.data) < 2 or given is False:
            return False
        first, second = (cells for _, cells in self.data[:2])
        if given:
            return not any(len(cells) >= self.width - 1 for line, cells in rows if line < self.data[0][0])
        cells = [cell for cell in first if self.kind(cell) == "number"]
        values, below = ([number(cell, self.decimal) or 0 for cell in row] for row in (cells, second[-len(cells) :]))
        whole = all(cell.isdecimal() for cell in cells)
        fractions = not all(
            row[c].lstrip("-").isdecimal() for _, row in self.data[1:9] for c in self.numeric[-16:] if c < len(row)
        )
        if len(cells) > 2 and whole and fractions and self.kind(first[0]) != "number" == self.kinds[0]:
            return True  # it has no index, as the lower level of a header of two
        if len(cells) >= 12 and len(set(values)) == len(cells):
            rises = values == sorted(values) and below not in (sorted(below), sorted(below, reverse=True))
            if (rises and len(self.data) > 2) or (whole and fractions and values != sorted(values, reverse=True)):
                return True
        if not cells or not whole or values != [values[0] + k for k in range(len(cells))]:
            return False
        if len(cells) > 2:
            return cells[0] in ("0", "1") or fractions
        alone = len(cells) == len(self.numeric) and (len(cells) == 1 or second[0] != "1") and (fractions or not labels)
        return cells[0] == "0" and (not first[0] or alone)

    def _header(self, column: str | None) -> tuple[Row | None, list[str]]:
        """The header's row, and the names of the columns.

        Most names: of the rows above the data and as wide as they, `C0,C1,C2` wins over `accepted,accepted,accepted`.
        Asked name: a row that names the user's `column`, as `id,score` does for `score`, wins over any other.
        Commented header: `# a b c`, as `numpy.savetxt` writes it, names three columns.
        R's header: `"x" "y"` above `"1" 0.5 0.7` is one name short, since the row labels have none.
        """
        above = self.above[self.stated_rows is not None :]
        named = [[c[0].lstrip("# "), *c[1:]] if c[0] != "#" else c[len(c) > self.width :] for _, c in above]
        wide = [(row, names) for row, names in zip(above, named, strict=True) if len(names) == self.width]
        if not wide and above and len(named[-1]) == self.width - 1 > 1 and not above[-1][1][0].startswith("#"):
            labelled = self.kinds[0] != "number" or all(cells[0].isdecimal() for _, cells in self.data)
            wide = [(above[-1], ["", *named[-1]])] if labelled else []
        wide = [each for each in wide[:: -1 if self.width == 1 else 1] if 2 * sum(map(bool, each[1])) >= self.width]
        wide = [each for each in wide if column in each[1]] or wide
        return max(wide, key=lambda each: len({*each[1]} - {""}), default=(None, [""] * self.width))
