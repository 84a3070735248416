"""A covariance that is fed batch by batch."""

from typing import Any, Literal

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.base.memory import require_memory
from eigenlaw.spectra.moments import Moments
from eigenlaw.spectra.rows import as_rows, require_finite
from eigenlaw.spectra.solve import eigenvalues
from eigenlaw.spectra.spectrum import Spectrum

_BLOCK_ROWS = 4096
_SINGLE_FROM = 2**28  # rows × D² from which float32 products save noticeable time
_SINGLE_EPS = float(np.finfo(np.float32).eps)


class Covariance:
    """The covariance, with divisor n − 1, of all rows seen. Memory does not grow with n.

    With `center=False` the mean is not subtracted; the divisor stays n − 1. Sums are float64. Under
    `precision="auto"`, large blocks of float32 or float16 rows are centred and then multiplied in float32;
    `"double"` never does that.
    """

    def __init__(self, *, center: bool = True, precision: Literal["auto", "double"] = "auto") -> None:
        if precision not in ("auto", "double"):
            raise InputError(f"precision must be 'auto' or 'double', not {precision!r}")
        self.center, self.precision = center, precision
        self.n_samples = 0
        self.dim = 0
        self._moments: Moments | None = None
        self._waiting: list[Array] = []  # too few rows for a block; or all rows while n ≤ D, for the Gram matrix

    def update(self, batch: Any, mask: Any = None) -> "Covariance":
        """Adds the rows of `batch` (..., D) where `mask` (...) is true. A refused batch changes nothing."""
        rows = as_rows(batch, mask)
        self._require_dim(rows.shape[1])
        for start in range(0, len(rows), _BLOCK_ROWS):
            require_finite(rows[start : start + _BLOCK_ROWS], self.n_samples + start)
        self._require_room(self.n_samples + len(rows), rows.shape[1])
        self.dim = rows.shape[1]
        for start in range(0, len(rows), _BLOCK_ROWS):
            self._take(rows[start : start + _BLOCK_ROWS])
        return self

    def merge(self, other: "Covariance") -> "Covariance":
        """Adds, in place, every row that `other` has seen."""
        if other.n_samples:
            self._require_dim(other.dim)
            self.dim, waiting = other.dim, list(other._waiting)
            if other._moments is not None:
                self.n_samples += other._moments.count
                self._add(other._moments.copy())
            for rows in waiting:
                self._take(rows)
        return self

    @property
    def matrix(self) -> Array:
        """The covariance, (D, D)."""
        self._require_rows()
        moments = self.moments()
        if self.center:
            return moments.scatter / (moments.count - 1)
        return (moments.scatter + moments.count * np.outer(moments.mean, moments.mean)) / (moments.count - 1)

    def spectrum(self) -> Spectrum:
        """The min(n − 1, D) eigenvalues that centred rows can have. For n ≤ D they come from the Gram matrix."""
        self._require_rows()
        n, floor = self.n_samples, 0.0
        if self._moments is None and n <= self.dim:
            matrix = self._gram()
        else:
            matrix = self.matrix
            if self.moments().single:
                floor = 4 * _SINGLE_EPS * float(np.trace(self.moments().scatter)) / ((n - 1) * self.dim)
        values = eigenvalues(matrix, floor)[: min(n - self.center, self.dim)]
        return Spectrum(values, n, self.dim, notes=_notes(values, floor))

    def moments(self) -> Moments:
        """The sums so far, which `from_moments` continues from."""
        self._require_room(self.dim + 1, self.dim)
        self._flush()
        if self._moments is None:
            raise InputError("the covariance has seen no rows")
        return self._moments

    @classmethod
    def from_moments(cls, moments: Moments) -> "Covariance":
        covariance = cls()
        covariance._moments, covariance.n_samples, covariance.dim = moments, moments.count, len(moments.mean)
        return covariance

    def _take(self, rows: Array) -> None:
        self.n_samples += len(rows)
        ready = sum(map(len, self._waiting)) + len(rows) >= _BLOCK_ROWS and self.n_samples > self.dim
        self._waiting.append(rows if ready else rows.copy())  # the caller may reuse its buffer
        if ready:
            self._flush()

    def _flush(self) -> None:
        if self._waiting:
            rows = self._waiting[0] if len(self._waiting) == 1 else np.concatenate(self._waiting)
            narrow = rows.dtype.kind == "f" and rows.dtype.itemsize <= 4
            single = narrow and self.precision == "auto" and len(rows) * self.dim**2 >= _SINGLE_FROM
            with np.errstate(over="ignore", invalid="ignore"):
                block = Moments.of(rows, single)
            if single and not 1e-25 < np.trace(block.scatter) < np.inf:  # squares beyond the range of float32
                block = Moments.of(rows, False)
            self._add(block)
            self._waiting = []

    def _add(self, moments: Moments) -> None:
        if self._moments is None:
            self._moments = moments
        else:
            self._moments.add(moments)

    def _gram(self) -> Array:
        gram = np.zeros((self.n_samples, self.n_samples))
        for start in range(0, self.dim, _BLOCK_ROWS):
            columns = np.concatenate([rows[:, start : start + _BLOCK_ROWS] for rows in self._waiting], dtype=np.float64)
            if self.center:
                columns -= columns.mean(axis=0)
            gram += columns @ columns.T
        return gram / (self.n_samples - 1)

    def _require_dim(self, dim: int) -> None:
        if self.dim and dim != self.dim:
            raise InputError(f"these rows have {dim} features, but earlier ones had {self.dim}")

    def _require_rows(self) -> None:
        if self.n_samples < 2:
            raise InputError(f"a covariance needs at least 2 rows, not {self.n_samples}")

    @staticmethod
    def _require_room(n: int, dim: int) -> None:
        size = 8 * (n * dim + 2 * n * n) if n <= dim else 8 * 4 * dim * dim
        require_memory(size, f"a covariance of {dim:,} features", "keep fewer features, or project them first")


def _notes(values: Array, floor: float) -> tuple[str, ...]:
    notes = []
    rank = np.count_nonzero(values)
    if rank < len(values):
        notes.append(
            f"the rank is {rank}, not {len(values)}: the lost directions (constant or dependent columns, "
            "or a normalisation) are round-off and are never fitted"
        )
    precise = np.count_nonzero(values > 10 * floor)
    if precise < rank:
        notes.append(f"eigenvalues past rank {precise} are near float32 round-off; use precision='double' for them")
    return tuple(notes)
