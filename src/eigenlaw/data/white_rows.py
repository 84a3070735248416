"""Rows with mean 0 and covariance I, from several distributions."""

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError


def white_rows(kind: str, n: int, dim: int, dof: float, rng: np.random.Generator) -> Array:
    """ "gaussian", "rademacher", or "student" with `dof` degrees of freedom, each with independent coordinates.

    One heavy-tailed length for a whole Gaussian row would only multiply the kernel of y^p or ReLU by a constant.
    """
    rows = rng.standard_normal((n, dim), dtype=np.float32)
    if kind == "student":
        return rows * np.sqrt((dof - 2) / rng.chisquare(dof, (n, dim))).astype(np.float32)
    return {"gaussian": rows, "rademacher": np.copysign(np.float32(1), rows)}[kind]


def whitened(rows: Array) -> Array:
    """The principal components of `rows`, largest first, each with variance 1. No row is normalised."""
    centred = rows - rows.mean(axis=0, dtype=np.float64)
    variances, directions = np.linalg.eigh(centred.T @ centred / (len(rows) - 1))
    if variances[0] <= 1e-10 * variances[-1]:
        raise InputError(f"{len(rows):,} real rows do not span {rows.shape[1]} dimensions; give more text")
    return (centred @ (directions / np.sqrt(variances))[:, ::-1]).astype(np.float32)
