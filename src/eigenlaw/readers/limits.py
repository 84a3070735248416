"""The limits on what a file may hold (docs/inputs.md). Each is checked before the memory that it guards is taken."""

import math
from collections.abc import Iterable, Sequence

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.base.memory import require_memory

TABLE_LINE = 2**25  # characters
TABLE_CELLS = 2 * 10**6  # in one line
CORPUS_LINE = 2**28  # bytes; some corpora are one line of 10⁸
ARRAY_VALUES = 10**12
UNWRITTEN_VALUES = 10**9  # in an HDF5 array of which most was never written
FEATURES = 10**7
SAMPLES = 10**15
MAGNITUDE = 1e100  # and its inverse: the fits square eigenvalues and their sums
TOO_LARGE = f"which is past the limit of {MAGNITUDE:.0e}; rescale the data, which changes no exponent"


def require_shape(shape: Sequence[int]) -> None:
    """Refuses an array that claims more than `ARRAY_VALUES` values."""
    if math.prod(shape) > ARRAY_VALUES:
        raise InputError(
            f"it claims the shape {tuple(shape)}, past the limit of {ARRAY_VALUES:.0e} values; "
            "save it again if it is damaged, or split it into shards"
        )


def require_features(count: int) -> None:
    """Refuses more than `FEATURES` features."""
    if count > FEATURES:
        raise InputError(f"{count:,} features are past the limit of {FEATURES:,}; check the axes, or project them")


def first_unusable(rows: Array, gaps: bool = False) -> tuple[int, int] | None:
    """The row and column of the first NaN, infinity or value past `MAGNITUDE`. With `gaps`, a row may be all NaN."""
    if rows.dtype.kind != "f":
        return None
    largest = np.float64(MAGNITUDE)
    with np.errstate(over="ignore", invalid="ignore"):
        # A weighted sum shows any such term, and is much cheaper than a test of each. Unequal weights do not cancel.
        weights = np.linspace(1, 2, rows.shape[1], dtype=rows.dtype)
        if rows.dtype.itemsize >= 4 and (np.abs(np.vecdot(rows, weights)) <= largest).all():
            return None
        usable = np.abs(rows) <= largest
    if gaps:
        usable |= np.isnan(rows).all(axis=1, keepdims=True)
    return None if usable.all() else divmod(int(usable.argmin()), rows.shape[1])


def gathered(blocks: Iterable[Array], what: str, expected: int = 0) -> Array:
    """All rows at once. `expected` is their number, where the file states it."""
    held, rows = list[Array](), 0
    for block in blocks:
        rows += len(block)
        require_memory(32 * max(rows, expected) * block.shape[1], f"reading {what} whole", "give fewer values")
        held.append(block)
    if not rows:
        raise InputError("it has no rows to read; check the file and the mask")
    return np.concatenate(held)
