"""Rows with a known population spectrum, for checking estimators."""

import numpy as np

from eigenlaw.base.arrays import Array

STUDENT_DOF, DOCUMENT_LENGTH, DOCUMENT_SHARE = 5, 20, 0.3


def planted_rows(kind: str, eigenvalues: Array, n: int, rng: np.random.Generator) -> Array:
    """`n` float32 rows with covariance diag(eigenvalues).

    "gaussian": independent. "student": each Gaussian row has a random scale, as in the multivariate Student-t.
    "documents": runs of rows share a topic that carries part of their variance.
    """
    rows = rng.standard_normal((n, len(eigenvalues)), dtype=np.float32)
    if kind == "student":
        rows *= np.sqrt((STUDENT_DOF - 2) / rng.chisquare(STUDENT_DOF, (n, 1)))
    elif kind == "documents":
        topics = rng.standard_normal((-(-n // DOCUMENT_LENGTH), len(eigenvalues)), dtype=np.float32)
        rows = (1 - DOCUMENT_SHARE) ** 0.5 * rows + DOCUMENT_SHARE**0.5 * np.repeat(topics, DOCUMENT_LENGTH, axis=0)[:n]
    elif kind != "gaussian":
        raise ValueError(f"unknown kind of rows: {kind}")
    return rows * np.sqrt(eigenvalues).astype(np.float32)


def broken_law(dim: int, head: float, tail: float, rank: int) -> Array:
    """Exponent `head` up to `rank` and `tail` after it."""
    ratio = np.arange(1, dim + 1) / rank
    return np.where(ratio <= 1, ratio**-head, ratio**-tail)


def noisy_repeats(signal: Array, noise: Array, rng: np.random.Generator, count: int = 2) -> Array:
    """(count, n, D): `signal` plus Gaussian noise with the eigenvalues `noise`, in random directions."""
    directions = np.linalg.qr(rng.standard_normal((len(noise), len(noise))))[0]
    return signal + rng.standard_normal((count, *signal.shape)) * np.sqrt(noise) @ directions
