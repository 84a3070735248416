"""A spectrum and its file."""

import os
from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from eigenlaw.base import storage
from eigenlaw.base.arrays import Array, finite_array, leading_run, whole_number
from eigenlaw.base.errors import InputError
from eigenlaw.base.notes import Note, as_notes
from eigenlaw.spectra.groups import Groups, PendingGroups

LARGEST_ROUND_OFF = 1e-5  # of the top eigenvalue: what a float32 eigensolver may leave below zero
_CLIFF = 1e-4  # a fall by this factor from one rank to the next, into ...
_DUST = 1e-12  # ... values this far below the top, is the end of the rank


@dataclass(eq=False)
class Spectrum:
    """Eigenvalues of a covariance: float64, descending, with round-off set to zero.

    `n_samples` is the number of rows behind them, and None for an exact spectrum. `dim` is the number of features.
    `notes` are remarks on the data, which every fit repeats among its warnings. `groups` is internal: what the
    corrected fit needs from the rows. With `keep_order` the values stay as given, as a cross-validated spectrum's must.
    """

    eigenvalues: Array
    n_samples: int | None
    dim: int | None
    _: KW_ONLY
    notes: tuple[Note, ...]
    groups: Groups | PendingGroups | None
    keep_order: bool

    def __init__(
        self,
        eigenvalues: Any,
        n_samples: int | None = None,
        dim: int | None = None,
        *,
        notes: Iterable[str] = (),
        groups: Groups | PendingGroups | None = None,
        keep_order: bool = False,
    ) -> None:
        values = finite_array(eigenvalues, "eigenvalues", 1)
        order = np.argsort(-values, kind="stable")
        self.eigenvalues = _without_round_off(values[order])
        if keep_order:
            if n_samples is not None:
                raise InputError("a spectrum that keeps its order is not a sample's own; leave out n_samples")
            self.eigenvalues = self.eigenvalues[np.argsort(order)]
        self.notes, self.groups, self.keep_order = as_notes(notes), groups, keep_order
        self.dim = whole_number(len(self) if dim is None else dim, "dim", least=len(self))
        self.n_samples = None if n_samples is None else whole_number(n_samples, "n_samples")

    def __len__(self) -> int:
        return len(self.eigenvalues)

    def __repr__(self) -> str:
        return f"Spectrum({len(self)} eigenvalues, rank={self.rank}, n_samples={self.n_samples}, dim={self.dim})"

    @property
    def rank(self) -> int:
        """The number of eigenvalues that are not round-off: the last rank that can be fitted."""
        return min(leading_run(self.eigenvalues > 0), self.n_samples or len(self))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the spectrum to exactly `path`, for `eigenlaw.load`."""
        storage.write(path, self)


def load(path: str | os.PathLike[str]) -> Any:
    """A saved `Spectrum`; or, for a result of the study, the dicts and lists that hold its spectra and arrays."""
    return storage.read_fields(path, rebuilt=("Spectrum", "Groups"))  # the other types are internal


def _without_round_off(descending: Array) -> Array:
    values = descending.copy()
    if values[-1] < 0:
        if -values[-1] > LARGEST_ROUND_OFF * values[0]:
            raise InputError(f"a covariance has no negative eigenvalue, but {values[-1]:.3g} is among these")
        values[values <= -2 * values[-1]] = 0  # round-off reaches about as far above zero as below it
    cliffs = np.flatnonzero((values[1:] < _CLIFF * values[:-1]) & (values[1:] < _DUST * values[0]))
    if len(cliffs):
        values[cliffs[0] + 1 :] = 0
    return values
