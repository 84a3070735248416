"""Count, mean and scatter of a set of rows, and their exact merge (Chan, Golub and LeVeque, 1979)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.device import gram

_OCTAVES = 512  # of squared row norms, around 1
_SLICE_ROWS = 8192  # that are multiplied at once
_STRIP_VALUES = 2**17  # so few stay in a core's own cache while they are shifted, summed and squared


@dataclass
class PackedMoments:
    """`Moments` on disk: the lower `triangle` of the scatter over `scale`, in float32 if its products were."""

    count: int
    mean: Array
    triangle: Array
    scale: float
    norms: Array


@dataclass
class PackedGroupMoments(PackedMoments):
    """`PackedMoments` of rows in named groups."""

    group_sizes: Array


@dataclass
class Moments:
    """The count, mean and scatter of some rows, from which their covariance follows.

    `scatter` is Σ (x − mean)(x − mean)ᵀ, (D, D). `single` says that some products were taken in float32.

    `norms`, (2, octaves), counts the rows by the octave of their squared distance from the mean, and sums those.
    `group_sizes` is None unless the user named the rows' groups; then it holds the sizes of those with several rows.
    """

    count: int
    mean: Array
    scatter: Array
    norms: Array
    single: bool = False
    group_sizes: Array | None = None

    @classmethod
    def empty(cls, dim: int) -> "Moments":
        return cls(0, np.zeros(dim), np.zeros((dim, dim)), np.zeros((2, _OCTAVES)))

    @classmethod
    def of(cls, *blocks: Array, single: bool = False) -> "Moments":
        """The moments of all rows of these blocks, with products in float32 if `single`.

        Rows are shifted to near their mean before any product, so a large mean costs no digits.
        """
        dtype, count, dim = np.float32 if single else np.float64, sum(map(len, blocks)), blocks[0].shape[1]
        some_rows = np.concatenate([rows[:: max(1, count // 64)] for rows in blocks])
        shift = some_rows.mean(axis=0, dtype=np.float64).astype(dtype)
        buffer = np.empty((min(count, max(_SLICE_ROWS, 2 * dim)), dim), dtype)
        scatter, sums, squares, filled = np.zeros((dim, dim)), np.zeros(dim), [], 0
        for rows in _strips(blocks, min(len(buffer), max(_STRIP_VALUES // dim, 16))):
            if filled + len(rows) > len(buffer):
                scatter += gram(buffer[:filled])
                filled = 0
            shifted = np.subtract(rows, shift, out=buffer[filled : filled + len(rows)], dtype=dtype)
            sums += np.ones(len(rows), dtype) @ shifted
            squares.append(np.vecdot(shifted, shifted))
            filled += len(rows)
        scatter += gram(buffer[:filled])
        moments = cls(count, shift + sums / count, scatter, norm_histogram(np.concatenate(squares)), single)
        moments.add_outer(sums / count, -count)
        return moments

    @classmethod
    def total(cls, parts: Sequence["Moments"]) -> "Moments":
        """The moments of all these parts' rows together."""
        counts, means = np.array([part.count for part in parts]), np.array([part.mean for part in parts])
        mean = means[0] + counts @ (means - means[0]) / counts.sum()
        gaps = (means - mean) * np.sqrt(counts)[:, None]
        scatter = gaps.T @ gaps  # between the parts
        for part in parts:
            scatter += part.scatter
        norms, single = np.sum([part.norms for part in parts], axis=0), any(part.single for part in parts)
        return cls(int(counts.sum()), mean, scatter, norms, single, joined([part.group_sizes for part in parts]))

    def add(self, other: "Moments") -> None:
        """Adds the rows of `other`, in place."""
        total = self.count + other.count
        gap = other.mean - self.mean
        self.scatter += other.scatter
        self.add_outer(gap, self.count * other.count / total)
        self.mean, self.norms = self.mean + gap * (other.count / total), self.norms + other.norms
        self.count, self.single = total, self.single or other.single
        self.group_sizes = joined([self.group_sizes, other.group_sizes])

    def add_outer(self, vector: Array, weight: float) -> None:
        """Adds weight · vector vectorᵀ to the scatter, a few rows at a time.

        SciPy's `dger` would wake a second pool of BLAS threads, which then competes with NumPy's for the cores.
        """
        scaled, step = vector * np.sqrt(abs(weight)), max(1, 2**15 // len(vector))
        for start in range(0, len(vector), step):
            self.scatter[start : start + step] += np.sign(weight) * scaled[start : start + step, None] * scaled

    def stored(self) -> "PackedMoments":
        """The packed form that is saved."""
        triangle = self.scatter[np.tri(len(self.mean), dtype=bool)]
        scale = float(np.trace(self.scatter)) if self.single else 1.0
        triangle = (triangle / scale).astype(np.float32) if self.single else triangle
        if self.group_sizes is None:
            return PackedMoments(self.count, self.mean, triangle, scale, self.norms)
        return PackedGroupMoments(self.count, self.mean, triangle, scale, self.norms, self.group_sizes)

    @classmethod
    def unpack(
        cls, count: int, mean: Array, triangle: Array, scale: float, norms: Array, group_sizes: Array | None = None
    ) -> "Moments":
        """The moments from the fields of their packed form."""
        lower, scatter = np.tri(len(mean), dtype=bool), np.empty((len(mean), len(mean)))
        scatter[lower] = scatter.T[lower] = triangle.astype(np.float64) * scale
        return cls(count, mean, scatter, norms, triangle.dtype == np.float32, group_sizes)

    def copy(self) -> "Moments":
        return Moments(self.count, self.mean.copy(), self.scatter.copy(), self.norms, self.single, self.group_sizes)


def _strips(blocks: Sequence[Array], size: int) -> Iterator[Array]:
    """The rows of all blocks, at most `size` at a time."""
    for block in blocks:
        for start in range(0, len(block), size):
            yield block[start : start + size]


def joined(group_sizes: Sequence[Array | None]) -> Array | None:
    """The `Moments.group_sizes` of several sets of rows together."""
    named = [sizes for sizes in group_sizes if sizes is not None]
    return np.concatenate(named) if named else None


def norm_histogram(squares: Array) -> Array:
    """The `Moments.norms` of rows with these squared distances from the mean."""
    octave = np.where(squares > 0, np.clip(np.frexp(squares)[1] + _OCTAVES // 2, 0, _OCTAVES - 1), 0)
    return np.array([np.bincount(octave, weights, _OCTAVES) for weights in (None, squares)], dtype=np.float64)
