"""The crossover between two power-law regimes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eigenlaw.base.arrays import log_spaced
from eigenlaw.fits.window import Window, as_spectrum, choose_window, log_points
from eigenlaw.spectra.spectrum import Spectrum

_LEAST_CHANGE = 0.2


@dataclass(frozen=True)
class Crossover:
    """A continuous broken power law over `ranks`, with exponent `alpha_head` up to `rank` and `alpha_tail` after."""

    found: bool
    rank: int | None
    rank_interval: Window | None
    alpha_head: float
    alpha_tail: float
    ranks: Window
    warnings: tuple[str, ...]


def crossover(spectrum: Spectrum, *, ranks: Sequence[int] | None = None) -> Crossover:
    """The best continuous broken power law under weights 1/j. It is `found` if the exponents differ by 0.2 or more."""
    spectrum = as_spectrum(spectrum)
    window = choose_window(spectrum, (1, spectrum.rank // 2) if ranks is None else ranks, least=8)
    x, y = log_points(spectrum.eigenvalues, window)
    root = np.exp(-x / 2)
    fits = []
    for rank in log_spaced(window[0] + 2, window[1] - 2, 300):
        offset = x - np.log(rank)
        design = np.column_stack([np.ones_like(x), -np.minimum(offset, 0), -np.maximum(offset, 0)]) * root[:, None]
        coefficients = np.linalg.lstsq(design, y * root)[0]
        fits.append((np.sum((design @ coefficients - y * root) ** 2), int(rank), *map(float, coefficients[1:])))
    _, best, head, tail = min(fits)
    found = abs(tail - head) >= _LEAST_CHANGE
    warnings = (*spectrum.notes, "a descriptive fit: sampling error and smooth bends are not tested")
    return Crossover(found, int(best) if found else None, None, head, tail, window, warnings)
