"""Opening a user's file as bytes or as text, whatever its compression and encoding."""

import codecs
import gzip
import io
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from eigenlaw.base.errors import InputError
from eigenlaw.base.notes import Note

_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF8: "utf-8-sig",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


@contextmanager
def blamed_on(path: Path) -> Iterator[None]:
    """Turns whatever goes wrong while `path` is read into one line that names it."""
    try:
        yield
    except InputError as error:
        raise InputError(str(error) if str(error).startswith(str(path)) else f"{path}: {error}") from error
    except UnicodeError as error:
        raise InputError(f"{path}: it is not valid text ({error}); save it as UTF-8, or give its encoding") from error
    except (EOFError, zlib.error, zipfile.BadZipFile, gzip.BadGzipFile) as error:
        raise InputError(f"{path}: it is cut short or damaged ({error}); copy or save it again") from error
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}; check the path and the file") from error


def open_bytes(path: Path) -> Any:
    """The file's content, unzipped if it is gzip."""
    if path.exists() and not path.is_file():
        raise InputError("it is a folder or a pipe; name the files themselves")
    with path.open("rb") as file:
        zipped = file.read(3) == b"\x1f\x8b\x08"
    return gzip.open(path) if zipped else path.open("rb")


def open_text(path: Path, encoding: str | None, notices: list[Note]) -> IO[str]:
    """Every kind of line end is read as a line feed."""
    try:
        encoding = codecs.lookup(encoding).name if encoding else _detect(path, notices)
    except LookupError:
        raise InputError(f"{encoding!r} is not an encoding; try utf-8, utf-16 or cp1252") from None
    return io.TextIOWrapper(open_bytes(path), "utf-8-sig" if encoding == "utf-8" else encoding)


def _detect(path: Path, notices: list[Note]) -> str:
    with open_bytes(path) as file:
        chunk = file.read(2**20)
        for mark, encoding in _MARKS.items():
            if chunk.startswith(mark):
                return encoding
        even, odd = chunk[::2].count(0), chunk[1::2].count(0)
        if max(even, odd) > len(chunk) / 4 and min(even, odd) <= len(chunk) / 100:
            return "utf-16-le" if odd > even else "utf-16-be"
        if even + odd:
            raise InputError(
                "it holds NUL bytes, so it is no text, and it is no array in a known format (docs/inputs.md)"
            )
        decoder, wide = codecs.getincrementaldecoder("utf-8")(), 0
        try:
            while chunk:
                wide += len(chunk) - len(decoder.decode(chunk))
                chunk = file.read(2**20)
            decoder.decode(b"", final=True)
        except UnicodeDecodeError as error:
            if wide or not error.object[: error.start].isascii():
                raise InputError("it is UTF-8 in part only; repair it, or give its encoding") from error
            notices.append(Note("encoding_guessed", f"{path.name} is not UTF-8, and was read as Windows-1252"))
            return "cp1252"
    return "utf-8"
