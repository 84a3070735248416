"""Remarks on the rows behind a spectrum."""

from collections.abc import Iterator

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.notes import Note

_HUGE = 6  # octaves of squared norm above the median row: about 8 times its length


def rank_notes(values: Array, floor: float) -> Iterator[Note]:
    """`floor` is the round-off of float32 products, or 0 if there were none."""
    rank = np.count_nonzero(values)
    if rank < len(values):
        yield Note(
            "rank_deficient",
            f"the rank is {rank}, not {len(values)}: the lost directions (constant or dependent columns, "
            "or a normalisation) are round-off and are never fitted",
        )
    precise = np.count_nonzero(values > 10 * floor)
    if precise < rank:
        yield Note(
            "float32_round_off",
            f"eigenvalues past rank {precise} are near float32 round-off; use precision='double' for them",
        )


def norm_notes(histogram: Array) -> Iterator[Note]:
    """`histogram` is `Moments.norms`."""
    counts, sums = histogram
    first = int(np.searchsorted(np.cumsum(counts), counts.sum() / 2)) + _HUGE + 1
    huge, share = round(counts[first:].sum()), sums[first:].sum() / (sums.sum() or 1)
    if share > 0.1 and huge <= max(3, 0.05 * counts.sum()):
        yield Note(
            "huge_rows",
            f"{huge:,} of {round(counts.sum()):,} rows have huge norms and carry {share:.0%} of the variance; "
            "mask them if they are faults or special positions",
        )
