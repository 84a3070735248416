"""A user's corpus: text or token ids, in a file or a folder."""

import json
import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.base.folders import visible_files
from eigenlaw.base.notes import Note
from eigenlaw.readers.decoding import blamed_on, open_bytes, open_text

Documents = list[str] | list[Array]

_RECORDS = (".jsonl", ".ndjson", ".json")
_IN_FOLDERS = (".txt", ".text", ".md", ".rst", ".jsonl", ".ndjson", ".npy", ".bin", "")


def read_documents(
    path: str | os.PathLike[str], field: str | None = None, encoding: str | None = None, dtype: str | None = None
) -> tuple[Documents, list[Note]]:
    """The documents, and notices for the user. A text file, a JSON record or a row of token ids is one document."""
    path, notices = Path(path).expanduser(), []
    files = [path]
    if path.is_dir():
        everything = visible_files(path)
        files = [file for file in everything if _suffix(file) in _IN_FOLDERS]
        if others := [file for file in everything if _suffix(file) not in _IN_FOLDERS]:
            notices.append(
                Note(
                    "files_left_out",
                    f"{len(others)} files in {path}, such as {others[0].name}, are not text and were left out",
                )
            )
    documents: list[Any] = []
    for file in files:
        with blamed_on(file):
            if _suffix(file) in (".npy", ".bin"):
                documents += _token_ids(file, dtype)
            else:
                with open_text(file, encoding, notices) as text:
                    is_records = _suffix(file) in _RECORDS or (field and file == path)
                    documents += _records(text.read(), field or "text") if is_records else [text.read()]
    documents = [each for each in documents if len(each.strip() if isinstance(each, str) else each)]
    if not documents:
        raise InputError(f"{path}: it holds no text; give a text file, a .jsonl file, token ids, or a folder of them")
    if len({type(each) for each in documents}) > 1:
        raise InputError(f"{path}: it holds both text and token ids; keep one kind")
    return documents, notices


def _suffix(file: Path) -> str:
    return Path(file.name.lower().removesuffix(".gz")).suffix


def _records(text: str, field: str) -> Iterator[str | Array]:
    for number, record in enumerate(_json_values(text), 1):
        if isinstance(record, dict) and field not in record:
            raise InputError(f"record {number} has no field {field!r}; set the field to one of: {', '.join(record)}")
        value = record[field] if isinstance(record, dict) else record
        if isinstance(value, str):  # half of a surrogate pair is valid JSON, but not valid text
            yield re.sub("[\ud800-\udfff]", "\ufffd", re.sub("\r\n?", "\n", value))
        elif isinstance(value, list) and all(type(token) is int for token in value):
            yield _checked_ids(np.array(value or np.zeros(0, int)))
        elif value is not None:
            raise InputError(f"in record {number}, {field!r} is neither text nor token ids; choose another field")


def _json_values(text: str) -> Iterator[Any]:
    """Values one after another; a list of records stands for its items."""
    decoder, gap, position = json.JSONDecoder(), re.compile(r"[\s\ufeff]*"), 0
    while (position := gap.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        try:
            value, position = decoder.raw_decode(text, position)
        except json.JSONDecodeError as error:
            raise InputError(f"line {error.lineno} is not JSON ({error.msg}); repair or remove it") from error
        yield from value if isinstance(value, list) and value and not isinstance(value[0], int) else [value]


def _token_ids(file: Path, dtype: str | None) -> list[Array]:
    if _suffix(file) == ".bin" and not dtype:
        raise InputError("raw token ids do not say their width; give the dtype, such as uint16 or uint32")
    with open_bytes(file) as stream:
        try:
            ids = (
                np.load(stream, allow_pickle=False) if _suffix(file) == ".npy" else np.frombuffer(stream.read(), dtype)
            )
        except (ValueError, TypeError) as error:
            raise InputError(
                f"it is not a plain array of {dtype or 'integers'}; check the file and the dtype"
            ) from error
    if getattr(ids, "ndim", 0) not in (1, 2):
        raise InputError("token ids must be one sequence, or one document in each row")
    return [_checked_ids(row) for row in ([ids.ravel()] if 1 in ids.shape or ids.ndim == 1 else ids)]


def _checked_ids(ids: Array) -> Array:
    if ids.dtype.kind not in "iu":
        raise InputError(f"token ids must be integers, not {ids.dtype}; save them with an integer dtype")
    if ids.size and not 0 <= ids.min() <= ids.max() < 2**31:
        raise InputError(
            f"{ids.min() if ids.min() < 0 else ids.max()} is no token id; check the dtype, and drop padding"
        )
    return ids.astype(np.int64)
