"""The text of a table, within the limits on a line."""

import itertools
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from eigenlaw.base.errors import InputError
from eigenlaw.readers.limits import TABLE_CELLS, TABLE_LINE
from eigenlaw.readers.opening import open_text
from eigenlaw.readers.reading import Reading, Source, counted
from eigenlaw.readers.table_layout import Layout

_HEAD_LINES, _HEAD_CHARACTERS = 200, 2**17
_BLOCK = 2**17  # characters that are read at once
_LONGEST_CELL = 2**28  # bytes


@contextmanager
def table_text(path: Path, reading: Reading, source: Source) -> Iterator[tuple[list[str], IO[str]]]:
    """Opens a text table, and gives its first lines and the rest of the file.

    Stray byte: one that is not valid in the encoding can only spoil a label, so it is kept, written as `\xe9`.
    Printed list: a file that starts like `[3.0, 2.0]` is JSON or Python, and is refused.
    """
    with open_text(path, reading.encoding, source.notices, errors="backslashreplace") as file:
        lines = all_lines(file)
        if skipped := sum(1 for _ in itertools.islice(lines, min(reading.skip_rows, 2**62))):
            source.left_out.append(f"the first {counted(skipped, 'line')} (--skip-rows)")
        head, size, filled = [], 0, 0
        for line in lines:
            head.append(line)
            size, filled = size + len(line), filled + (line.strip()[:1] not in ("", "#"))
            if filled >= _HEAD_LINES or (size > _HEAD_CHARACTERS and filled >= 8) or size > TABLE_LINE // 4:
                break
            if len(head) > 10**5:
                raise InputError("its first 100,000 lines are empty or comments; pass over them with --skip-rows")
        if filled < 3:  # a header may fill the head alone
            head += itertools.islice(lines, 2)
        if re.match(r'\s*[\[{(]+\s*["\d.-]', start := "".join(head[:2])) and not re.match(r"\s*\(\S+j\)", start):
            raise InputError("it holds JSON or a printed list, not a table; save it with numpy.savetxt")
        yield head, file


def all_lines(file: IO[str]) -> Iterator[str]:
    """The file's remaining lines. A line that is too long is refused before it is read whole."""
    return iter(lambda: _checked(file.readline(TABLE_LINE + 1)), "")


def pieces(start: str, file: IO[str], size: int, layout: Layout) -> Iterator[bytes]:
    """The text `start` and then the rest of the file, in UTF-8, in pieces of about `size` bytes.

    Each piece can be parsed by itself. It ends where a row does, and begins with an added line that numbers the
    columns. That line has one column more than the table, in which a row that is too long will show. Only a quote that
    stays open for `_LONGEST_CELL` bytes is cut, and `open_quote_line` then finds it.
    """
    names = layout.delimiter.join(map(str, range(layout.width + 1))).encode() + b"\n"
    blocks = itertools.chain([start.encode(errors="replace")], iter(lambda: _whole_lines(file, _BLOCK), b""))
    for first in blocks:
        parts, length = [names, first], len(first)
        while length < size and (block := next(blocks, b"")):
            parts.append(block)
            length += len(block)
        piece = b"".join(parts)
        if layout.quotes and _ends_in_quotes(piece, layout, starts_in_quotes=False):
            piece += _rest_of_row(file, layout)
        yield piece


def open_quote_line(piece: bytes, layout: Layout) -> int | None:
    """The line of a piece, counting from 0, on which a quote opens that is never closed; or None."""
    if layout.quotes and _ends_in_quotes(piece, layout, starts_in_quotes=False):
        return piece.count(b"\n", 0, next(_odd_runs_of_quotes(piece)))
    return None


def _whole_lines(file: IO[str], characters: int) -> bytes:
    """That many characters of the file, and the rest of the line in which they end, in UTF-8."""
    text = file.read(characters)
    if "\0" in text:
        _checked(text)
    if not text.endswith("\n"):
        text += next(all_lines(file), "")
    return text.encode(errors="replace")


def _rest_of_row(file: IO[str], layout: Layout) -> bytearray:
    """The next lines of a file that stands inside a quoted cell, up to the end of that cell's row."""
    rest = bytearray()
    for text in all_lines(file):
        line = text.encode(errors="replace")
        rest += line
        if len(rest) > _LONGEST_CELL or not _ends_in_quotes(line, layout, starts_in_quotes=True):
            break
    return rest


def _ends_in_quotes(text: bytes, layout: Layout, *, starts_in_quotes: bool) -> bool:
    """Whether these whole lines end inside a quoted cell, as the parser will read them.

    An even run of quote marks changes nothing. An odd run that stands where a cell could begin either opens a cell or
    closes one. Any other odd run closes a cell or is a letter, as in `5" disk`, and so leaves the text outside quotes
    whatever came before. The search goes backwards, and stops at the first such run.
    """
    separators = b" \t\n" if layout.delimiter == " " else layout.delimiter.encode() + b"\n"
    switched = False
    for start in _odd_runs_of_quotes(text):
        cell = _start_of_run(text, start, b" ") if layout.padded else start
        if cell > 0 and text[cell - 1] not in separators:
            return switched
        switched = not switched
    return switched != starts_in_quotes


def _odd_runs_of_quotes(text: bytes) -> Iterator[int]:
    """Where each run of an odd number of quote marks begins, from the last such run to the first."""
    start = len(text)
    while end := text.rfind(b'"', 0, start) + 1:
        start = _start_of_run(text, end, b'"')
        if (end - start) % 2:
            yield start


def _start_of_run(text: bytes, end: int, mark: bytes) -> int:
    """Where the run of `mark` begins that ends just before the position `end`."""
    while text.endswith(mark, 0, end):
        end -= 1
    return end


def _checked(line: str) -> str:
    if "\0" in line:
        raise InputError(
            "it holds NUL bytes, so it is no text, and it is no array in a known format; unpack it if it is "
            "compressed, or save it as .npy, Parquet or CSV (docs/inputs.md)"
        )
    cells = len(re.split("[,;\t| ]+", line, maxsplit=TABLE_CELLS)) if TABLE_CELLS < len(line) <= TABLE_LINE else 0
    if len(line) > TABLE_LINE or cells > TABLE_CELLS:
        raise InputError(
            f"a line is past the limit of {TABLE_LINE:,} characters or {TABLE_CELLS:,} cells; save the numbers with "
            "numpy.save"
        )
    return line
