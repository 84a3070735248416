"""Gaussian inputs with a power-law covariance."""

from collections.abc import Iterator

import numpy as np

from eigenlaw.base.arrays import Array


def power_law(dim: int, alpha: float) -> Array:
    """λ_j ∝ j^-α for j = 1…dim, scaled to sum to 1."""
    eigenvalues = np.arange(1, dim + 1, dtype=np.float64) ** -alpha
    return eigenvalues / eigenvalues.sum()


def gaussian_batches(eigenvalues: Array, n: int, rng: np.random.Generator, batch: int = 4096) -> Iterator[Array]:
    """`n` float32 rows of N(0, diag(eigenvalues)), in batches."""
    scale = np.sqrt(eigenvalues).astype(np.float32)
    for start in range(0, n, batch):
        yield rng.standard_normal((min(batch, n - start), len(scale)), dtype=np.float32) * scale
