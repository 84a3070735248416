"""The window of ranks that a fit uses. Ranks start at 1 and a window includes both ends."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from eigenlaw.base.arrays import Array, whole_number
from eigenlaw.base.errors import InputError
from eigenlaw.spectra.spectrum import Spectrum

Window = tuple[int, int]


def as_spectrum(spectrum: Any) -> Spectrum:
    return spectrum if isinstance(spectrum, Spectrum) else Spectrum(spectrum)


def choose_window(spectrum: Spectrum, ranks: Sequence[int] | None, least: int) -> Window:
    """`ranks`, checked; or a default that leaves out the first ten ranks and the lower half of the spectrum."""
    if spectrum.rank < least:
        raise InputError(f"this fit needs at least {least} non-zero eigenvalues, and there are {spectrum.rank}")
    if ranks is None:
        last = max(spectrum.rank // 2, least)
        return max(1, min(11, last // 4, last - least + 1)), last
    if not isinstance(ranks, tuple | list | np.ndarray) or len(ranks) != 2:
        raise InputError(f"ranks must be a pair (first, last), not {ranks!r}")
    first, last = whole_number(ranks[0], "the first rank"), whole_number(ranks[1], "the last rank")
    if last > spectrum.rank:
        raise InputError(f"ranks {first}–{last} pass the end of the spectrum; the largest allowed is {spectrum.rank}")
    if last - first + 1 < least:
        raise InputError(f"ranks {first}–{last} are too few; this fit needs at least {least}")
    return first, last


def log_points(eigenvalues: Array, window: Window) -> tuple[Array, Array]:
    """log j and log λ_j over the window."""
    return np.log(np.arange(window[0], window[1] + 1)), np.log(eigenvalues[window[0] - 1 : window[1]])
