"""A covariance that is fed batch by batch."""

from typing import Any, Literal

import numpy as np

from eigenlaw.base.arrays import Array, whole_number
from eigenlaw.base.errors import InputError
from eigenlaw.base.threads import side_by_side
from eigenlaw.spectra.copies import CopyCount, FirstCopies
from eigenlaw.spectra.groups import GramGroups, PendingGroups, ScatterGroups
from eigenlaw.spectra.membership import Membership, as_ids, declares_independence
from eigenlaw.spectra.moments import Moments, norm_histogram
from eigenlaw.spectra.notes import (
    ONE_GROUP,
    ORDERED,
    dominance_notes,
    dropped_notes,
    norm_notes,
    rank_notes,
    repeat_notes,
)
from eigenlaw.spectra.part_sums import PARTS, PartSums
from eigenlaw.spectra.rows import as_rows, require_finite
from eigenlaw.spectra.sketch import Sketch
from eigenlaw.spectra.solve import eigenvalues, is_mild
from eigenlaw.spectra.spectrum import Spectrum

_CHECKED_VALUES = 2**21
_GRAM_COLUMNS = 8192
_SINGLE_EPS = float(np.finfo(np.float32).eps)


class Covariance(PartSums):
    """The covariance Σ_i (x_i − x̄)(x_i − x̄)ᵀ / (n − 1) of all rows seen.

    Sums are float64, and memory does not grow with n.

    Parameters
    ----------
    center : bool, default True
        Whether the mean is subtracted. The divisor is n − 1 either way.
    precision : {"auto", "double"}, default "auto"
        Under "auto", large blocks of float32 or float16 rows are centred and then multiplied in float32. "double"
        never does that.
    groups : int, optional
        The number of parts in which the rows are summed, so that a fit can see heavy tails and dependence: 1, or at
        least 4. Each takes 8·D² bytes. The default is 8 up to 2048 features, 4 up to 4096, and 1 (no such check)
        beyond. Giving 1 also skips the search for repeats. To say which rows share a document, see `name_groups`.
    unique : bool, default False
        Leaves out each row that equals an earlier one. That takes about 100 bytes for each row kept.

    Attributes
    ----------
    n_samples : int
        n, the number of rows so far.
    dim : int
        D, the number of features; 0 before the first batch.

    Examples
    --------
    >>> import numpy as np
    >>> import eigenlaw as el
    >>> rng = np.random.default_rng(0)
    >>> covariance = el.Covariance()
    >>> for _ in range(10):
    ...     _ = covariance.update(rng.standard_normal((50, 4)))
    >>> covariance.spectrum()
    Spectrum(4 eigenvalues, rank=4, n_samples=500, dim=4)
    """

    def __init__(
        self,
        *,
        center: bool = True,
        precision: Literal["auto", "double"] = "auto",
        groups: int | None = None,
        unique: bool = False,
    ) -> None:
        if precision not in ("auto", "double"):
            raise InputError(f"precision must be 'auto' or 'double', not {precision!r}")
        if groups is not None and whole_number(groups, "groups") in (2, 3):
            raise InputError(f"groups must be 1, or at least 4, not {groups}")
        super().__init__(precision, groups)
        self.center = center
        self._sketch, self._copies, self._first = Sketch(), CopyCount(), FirstCopies() if unique else None

    def name_groups(self, ids: Any) -> "Covariance":
        """Says which document, subject or day each of the next rows belongs to. Rows of one group may be dependent.

        Call it once for all rows, or before each `update`. Either all rows have a group, or none has.

        Parameters
        ----------
        ids : array of numbers or strings, or "none"
            One for each row that its mask keeps. A group's rows may come in any order, and in several batches.
            "none" says that all rows are independent, however they are sorted.

        Returns
        -------
        Covariance
            This one.

        Examples
        --------
        >>> import eigenlaw as el
        >>> el.Covariance().name_groups(["a", "b", "a"]).update([[1.0], [2.0], [3.0]]).matrix
        array([[1.]])
        """
        independent = declares_independence(ids)
        ids = as_ids([] if independent else ids).ravel()
        if self.groups == 1:
            raise InputError("Covariance(groups=1) sums all rows in one part, and cannot keep groups apart; omit that")
        if self._members is None:
            if self.n_samples:
                raise InputError("earlier rows have no groups; name the groups before the first update, or never")
            self._members = Membership(self.groups or PARTS, independent)
        if independent != self._members.independent:
            raise InputError("give the groups of all rows as ids, or of all rows as 'none'")
        self._members.expect(ids)
        return self

    def update(self, batch: Any, mask: Any = None) -> "Covariance":
        """Adds the rows of a batch. A refused batch changes nothing.

        Parameters
        ----------
        batch : array or tensor of shape (..., D)
            Every axis but the last counts as rows.
        mask : array or tensor of shape (...), optional
            True for each row to keep.

        Returns
        -------
        Covariance
            This one, so that calls can be chained.

        Examples
        --------
        >>> import numpy as np
        >>> import eigenlaw as el
        >>> el.Covariance().update(np.ones((2, 3, 8)), mask=[[1, 1, 1], [1, 0, 0]]).n_samples
        4
        """
        rows = as_rows(batch, mask)
        self._require_dim(rows.shape[1])
        self._require_room(self.n_samples + len(rows), rows.shape[1])
        if self._members and not self._members.independent and len(rows) > len(self._members.coming):
            raise InputError("there are more rows than ids of groups; give one id for each row")
        self._copies = self._checked_and_counted(rows)
        self.dim = rows.shape[1]
        kept = self._first.are_first(rows) if self._first else np.ones(len(rows), bool)
        if self._members:
            self._places.append(self._members.take(kept))
        rows = rows[kept] if self._first else rows
        self._take(rows)
        if self.groups != 1 and len(rows):
            self._sketch.add(rows)
        return self

    def merge(self, other: "Covariance") -> "Covariance":
        """Adds, in place, every row that `other` has seen.

        Parameters
        ----------
        other : Covariance
            Of the same D features. It does not change. If groups are named, they must be in both, and differ.

        Returns
        -------
        Covariance
            This one.

        Examples
        --------
        >>> import eigenlaw as el
        >>> first, second = el.Covariance().update([[1.0], [2.0]]), el.Covariance().update([[3.0]])
        >>> first.merge(second).matrix
        array([[1.]])
        """
        if other.n_samples:
            self._require_dim(other.dim)
            self._require_other_groups(other)
            if self._first:
                self._first.merge(other._first)
            self._sketch.merge(other._sketch)
            self._copies.merge(other._copies)
            parts, waiting = (other.parts(), []) if other._members else (other._parts, list(other._waiting))
            if other._members:
                self._members = self._members or Membership(self.groups or PARTS)
                self._members.close(other._members)
            self.dim = other.dim
            for part in sorted((part.copy() for part in parts), key=lambda part: -part.count):
                self.n_samples += part.count
                self._add(part, int(np.argmin(self._part_sizes())))
            for rows in waiting:
                self._take(rows)
        return self

    @property
    def matrix(self) -> Array:
        """The covariance of the rows so far, of which there must be at least 2.

        Returns
        -------
        array of shape (D, D)
            In float64.

        Examples
        --------
        >>> import eigenlaw as el
        >>> el.Covariance().update([[1, 0], [2, 2], [3, 4]]).matrix
        array([[1., 2.],
               [2., 4.]])
        """
        self._require_rows()
        return self._matrix(Moments.total(self.parts()))

    def spectrum(self) -> Spectrum:
        """The min(n − 1, D) eigenvalues that centred rows can have. For n ≤ D they come from the Gram matrix.

        Returns
        -------
        Spectrum
            Of the rows so far. Later updates do not change it.

        Examples
        --------
        >>> import numpy as np
        >>> import eigenlaw as el
        >>> rng = np.random.default_rng(0)
        >>> el.Covariance().update(rng.standard_normal((10, 50))).spectrum()
        Spectrum(9 eigenvalues, rank=9, n_samples=10, dim=50)
        """
        self._require_rows()
        if self._members and len(self._members.coming):
            raise InputError(
                f"there are {len(self._members.coming):,} more ids of groups than rows; give one id for each row"
            )
        n, floor = self.n_samples, 0.0
        pending: PendingGroups
        if not self._parts and n <= self.dim:
            chosen, group_sizes = self._split_waiting(self._part_count(n))
            order = np.concatenate(chosen)
            gram = self._gram()[np.ix_(order, order)] if self._members else self._gram()
            values, norms = eigenvalues(gram / (n - 1))[: n - self.center], norm_histogram(np.diag(gram))
            pending = GramGroups(gram, [len(each) for each in chosen], self.center, is_mild(values))
        else:
            parts, group_sizes, total = self._final_parts()
            floor = total.single * 4 * _SINGLE_EPS * float(np.trace(total.scatter)) / ((n - 1) * self.dim)
            values, norms = eigenvalues(self._matrix(total), floor)[: n - self.center], total.norms
            pending = ScatterGroups(total, parts, self.center, is_mild(values))
        pending.group_sizes = group_sizes
        return self._spectrum(values, floor, norms, pending)

    def parts(self) -> list[Moments]:
        """The moments of each part of the rows, which `from_parts` continues from. Do not change them.

        Returns
        -------
        list of Moments
            The count, mean (D,) and scatter (D, D) of each part.

        Examples
        --------
        >>> import numpy as np
        >>> import eigenlaw as el
        >>> rng = np.random.default_rng(0)
        >>> [part.count for part in el.Covariance(groups=4).update(rng.standard_normal((100, 3))).parts()]
        [25, 25, 25, 25]
        """
        return self._all_parts()

    @classmethod
    def from_parts(cls, parts: list[Moments]) -> "Covariance":
        """A covariance that continues from the moments of parts of the rows, with the default options.

        Parameters
        ----------
        parts : list of Moments
            What `parts` gave.

        Returns
        -------
        Covariance
            One that has seen those rows.

        Examples
        --------
        >>> import eigenlaw as el
        >>> parts = el.Covariance().update([[1.0], [2.0], [3.0]]).parts()
        >>> el.Covariance.from_parts(parts).matrix
        array([[1.]])
        """
        if parts[0].group_sizes is None:
            covariance = cls(groups=len(parts) if len(parts) >= 4 else 1)
        else:
            covariance = cls(groups=len(parts) if len(parts) > PARTS else None).name_groups([])
        covariance._parts, covariance._shared = list(parts), True
        covariance.n_samples, covariance.dim = sum(part.count for part in parts), len(parts[0].mean)
        return covariance

    def _checked_and_counted(self, rows: Array) -> CopyCount:
        """The count of distinct rows with these added. It refuses rows that are not finite, and changes nothing."""
        copies, step = self._copies.copy(), max(1, _CHECKED_VALUES // rows.shape[1])

        def check(start: int) -> Array | None:
            block = np.ascontiguousarray(rows[start : start + step])
            require_finite(block, self.n_samples + start)
            return copies.hashes(block) if self.groups != 1 else None  # while the block is in the processor's cache

        for hashes in side_by_side(check, range(0, len(rows), step)):
            if hashes is not None:
                copies.add_hashes(hashes)
        return copies

    def _spectrum(self, values: Array, floor: float, norms: Array, pending: PendingGroups) -> Spectrum:
        notes = [*rank_notes(values, floor), *norm_notes(norms), *dropped_notes(self._first, self.n_samples)]
        if self._sketch.count == self.n_samples:  # not so after `from_parts`
            notes += repeat_notes(self._copies, self._sketch)
            if pending.usable and pending.group_sizes is None:
                pending.in_runs, pending.ordered = self._sketch.neighbours_are_alike(), self._sketch.is_ordered()
        if self._members and pending.group_sizes is None:
            notes.append(ONE_GROUP)
        elif pending.ordered:
            notes.append(ORDERED)
        notes += dominance_notes(values)  # last, since an earlier note may name its cause
        groups: Any = None
        if pending.usable:
            groups = pending.stored() if len(values) <= 128 else pending  # small ones are cheaper done than kept
        return Spectrum(values, self.n_samples, self.dim, notes=notes, groups=groups)

    def _matrix(self, total: Moments) -> Array:
        scatter = total.scatter if self.center else total.scatter + total.count * np.outer(total.mean, total.mean)
        return scatter / (total.count - 1)

    def _gram(self) -> Array:
        gram = np.zeros((self.n_samples, self.n_samples))
        for start in range(0, self.dim, _GRAM_COLUMNS):
            columns = np.concatenate(
                [rows[:, start : start + _GRAM_COLUMNS] for rows in self._waiting], dtype=np.float64
            )
            if self.center:
                columns -= columns.mean(axis=0)
            gram += columns @ columns.T
        return gram

    def _require_other_groups(self, other: "Covariance") -> None:
        if (self.n_samples or self._members) and (self._members is None) != (other._members is None):
            raise InputError("only one of these covariances has named groups; name them in both, or in neither")
        if self._members and other._members and self._members.shares_a_group_with(other._members):
            raise InputError("both covariances hold rows of one group; feed all rows of a group to the same one")

    def _require_dim(self, dim: int) -> None:
        if self.dim and dim != self.dim:
            raise InputError(f"these rows have {dim} features, but earlier ones had {self.dim}")

    def __repr__(self) -> str:
        return f"Covariance(n_samples={self.n_samples}, dim={self.dim})"

    def _require_rows(self) -> None:
        if self.n_samples < 2:
            raise InputError(f"a covariance needs at least 2 rows, not {self.n_samples}")
