"""The one way in for a user's numbers: any supported file, as blocks of rows."""

from pathlib import Path

import numpy as np

from eigenlaw.base.errors import InputError
from eigenlaw.base.notes import Note
from eigenlaw.readers.array_rows import array_blocks, feature_axis
from eigenlaw.readers.containers import file_format
from eigenlaw.readers.decoding import blamed_on
from eigenlaw.readers.parquet import parquet_blocks
from eigenlaw.readers.reading import Blocks, Reading
from eigenlaw.readers.text_tables import table_blocks


def file_blocks(path: Path, reading: Reading, notices: list[Note]) -> Blocks:
    """Appends to `notices` whatever was assumed or left out."""
    with blamed_on(path):
        format = file_format(path)
        if format == "saved":
            raise InputError("it is a saved spectrum, which cannot be pooled with other files; give it alone")
        if format not in ("table", "parquet"):
            if reading.drop or reading.column:
                raise InputError("--column and --drop are for tables; choose an array with --key")
            yield from array_blocks(path, format, reading, notices)
            return
        if reading.mask is not None or (reading.key and format == "table"):
            raise InputError("--mask and --key are for arrays; choose a table's columns with --column or --drop")
        blocks = (table_blocks if format == "table" else parquet_blocks)(path, reading, notices)
        if feature_axis((0, 0), reading.feature_axis, None, notices) == 0:
            yield from (np.concatenate(whole).T for whole in [list(blocks)] if whole)
        else:
            yield from blocks
