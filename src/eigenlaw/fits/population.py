"""The families within which a population spectrum, and the weights of the rows, are fitted."""

from functools import lru_cache

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.bins import Bins, hat_basis
from eigenlaw.theory.marchenko_pastur import Atoms

_KNOT_SPACING = 0.35  # in log rank


class PopulationModel:
    """log t_j = a linear spline in log j, plus the sample's own finer detail where j is far below n.

    The spline has no preferred exponent, so outliers and cutoffs are fitted and do not leak into the window. As n
    grows the population becomes the sample.
    """

    def __init__(self, guess: Array, taper: Array, dof: int, ends: float = 1.0) -> None:
        """`guess` is log t_j at every rank, and `taper` the share of its finer detail that is kept. `ends` scales the
        larger changes of slope that are expected among the first ranks and towards the last."""
        dim = len(guess)
        self.bins, self.taper = fine_bins(dim, min(dim, dof)), taper
        ranks = _knot_ranks(guess)
        self.knots = np.log(ranks)
        self.basis = hat_basis(self.bins.log_ranks, self.knots)

        self.start = np.linalg.lstsq(self.basis, self.bins.mean(guess))[0]
        self._detail = taper * (guess - np.interp(np.log(np.arange(1, dim + 1)), self.knots, self.start))
        self._offset = self.bins.mean(self.curve(self.start)) - self.basis @ self.start

        # Changes of slope are expected to be small, except among the first ranks and towards the end.
        slopes = np.diff(np.eye(len(ranks)), axis=0) / np.diff(self.knots)[:, None]
        self.bends = np.diff(slopes, axis=0) / (0.15 + ends * (1 / ranks[1:-1] + 2 * ranks[1:-1] / dim))[:, None]

    @classmethod
    def near(cls, sample: Array, dim: int, dof: int) -> "PopulationModel":
        guess = continued(np.log(sample[: max(3, int(0.3 * dof))]), dim)
        return cls(guess, np.clip((0.3 - np.arange(1, dim + 1) / dof) / 0.2, 0, 1), dof)

    def curve(self, heights: Array) -> Array:
        """log t_j at every rank, from the spline's heights at the knots."""
        return np.interp(np.log(np.arange(1, len(self._detail) + 1)), self.knots, heights) + self._detail

    def atoms(self, heights: Array) -> Atoms:
        return Atoms(np.exp(self.basis @ heights + self._offset), self.bins.counts)


class RowModel:
    """Descending weights τ of mean 1. Each parameter is the logarithm of one step down in log τ."""

    def __init__(self, dof: int) -> None:
        self.shares = Bins(1, dof, 1.7, taper=False).counts / dof
        wide = self.shares > 0.15  # the bulk needs more atoms than the growing bins give it
        self.shares = np.repeat(self.shares / (1 + wide), 1 + wide)
        self.start = np.full(len(self.shares) - 1, np.log(0.2))
        self.spread = 1.5  # of each parameter, before any data
        self._steps = -np.tri(len(self.shares), len(self.start), -1)

    def atoms(self, parameters: Array) -> Atoms:
        weights = np.exp(np.maximum(self._steps @ np.exp(parameters), -60))
        return Atoms(weights / (weights @ self.shares), self.shares)

    def jacobian(self, parameters: Array) -> Array:
        """∂log τ/∂parameters."""
        raw = self._steps * np.exp(parameters)
        return raw - (self.atoms(parameters).values * self.shares) @ raw


@lru_cache(64)
def fine_bins(count: int, rank: int) -> Bins:
    """For a sample of this `rank`. Binning errs in Φ by about rank × width², while the noise of Φ stays of order 1."""
    return Bins(1, count, 1 + 0.05 * min(1, np.sqrt(1200 / rank)))


def _knot_ranks(log_values: Array) -> Array:
    """Evenly spread in log rank, with more towards the end, where the spectrum is steep, and on both sides of a gap."""
    dim = len(log_values)
    geometric = np.round(np.exp(np.arange(0, np.log(0.75 * dim), _KNOT_SPACING)))
    ranks = np.unique(np.concatenate([geometric, np.ceil(dim * np.array([0.8, 0.93, 1]))])).astype(int)
    pieces = np.clip(np.ceil(-np.diff(log_values[ranks - 1]) / 0.7), 1, 4).astype(int)
    steep = [np.geomspace(a, b, count + 1) for a, b, count in zip(ranks[:-1], ranks[1:], pieces, strict=True)]
    falls = -np.diff(log_values[: min(dim, 40)])
    gaps = np.flatnonzero(falls[:-1] > np.maximum(0.25, 4 * falls[1:])) + 1
    return np.unique(np.round(np.concatenate([*steep, gaps, gaps + 1])))


def continued(log_values: Array, length: int) -> Array:
    """Goes on to rank `length` with the slope of the last octave."""
    known = len(log_values)
    half = (known + 1) // 2
    slope = min(4, (log_values[half - 1] - log_values[-1]) / np.log(known / half))
    return np.concatenate([log_values, log_values[-1] - slope * np.log(np.arange(known + 1, length + 1) / known)])
