"""Count, mean and scatter of a set of rows, and their exact merge (Chan, Golub and LeVeque, 1979)."""

from dataclasses import dataclass

import numpy as np

from eigenlaw.base.arrays import Array


@dataclass
class Moments:
    """`scatter` is Σ (x − mean)(x − mean)ᵀ, (D, D). `single` says that some products were taken in float32."""

    count: int
    mean: Array
    scatter: Array
    single: bool = False

    @classmethod
    def of(cls, rows: Array, single: bool) -> "Moments":
        """Rows are shifted to near their mean before any product, so a large mean costs no digits."""
        dtype = np.float32 if single else np.float64
        shift = rows[:: max(1, len(rows) // 64)].mean(axis=0, dtype=np.float64).astype(dtype)
        shifted = np.subtract(rows, shift, dtype=dtype)
        offset = (np.ones(len(rows), dtype) @ shifted).astype(np.float64) / len(rows)
        scatter = (shifted.T @ shifted).astype(np.float64, copy=False)
        scatter -= np.outer(offset, len(rows) * offset)
        return cls(len(rows), shift + offset, scatter, single)

    def add(self, other: "Moments") -> None:
        total = self.count + other.count
        gap = other.mean - self.mean
        self.scatter += other.scatter
        self.scatter += np.outer(gap, gap * (self.count * other.count / total))
        self.mean = self.mean + gap * (other.count / total)
        self.count, self.single = total, self.single or other.single

    def copy(self) -> "Moments":
        return Moments(self.count, self.mean.copy(), self.scatter.copy(), self.single)
