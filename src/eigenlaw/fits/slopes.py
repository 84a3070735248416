"""Least-squares slopes in log-log coordinates."""

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.fits.window import Window, log_points


def slope(eigenvalues: Array, window: Window, weighted: bool = False) -> float:
    """α of log λ_j ≈ c − α log j. Weights 1/j give each decade of ranks the same say (Stringer et al., 2019)."""
    x, y = log_points(eigenvalues, window)
    weights = np.exp(-x) if weighted else np.ones_like(x)
    x = x - np.average(x, weights=weights)
    return float(-(weights * x) @ (y - y[0]) / ((weights * x) @ x))


def local_window(rank: int, last: int) -> Window:
    """One octave centred on `rank`, and at least its two neighbours."""
    return max(1, min(rank - 1, round(rank / 2**0.5))), min(last, max(rank + 1, round(rank * 2**0.5)))


def local_slopes(eigenvalues: Array, ranks: Array) -> Array:
    """The plain slope over the octave around each of `ranks`."""
    last = int(np.count_nonzero(eigenvalues))
    return np.array([slope(eigenvalues, local_window(int(rank), last)) for rank in ranks])
