"""Writing CSV tables."""

import csv
import io
import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from eigenlaw.base.atomic import write_text
from eigenlaw.base.storage import FORMAT_VERSION


def write_csv(path: str | os.PathLike[str], columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    """Writes `columns` and a last one with the format version. Missing values stay empty."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow([*columns, "format_version"])
    writer.writerows([*(_cell(row.get(column)) for column in columns), FORMAT_VERSION] for row in rows)
    write_text(path, text.getvalue())


def _cell(value: Any) -> Any:
    # A spreadsheet would run such a label as a formula.
    if isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r")):
        return "'" + value
    return value
