"""The theorem's curve for the monomial y^p, and its local slope."""

import numpy as np

from eigenlaw.base.arrays import Array


def theorem_curve(ranks: Array, alpha: float, degree: int) -> Array:
    """(log^{p−1}(j + 1) / j)^α, which the theorem gives up to a constant."""
    return (np.log1p(ranks) ** (degree - 1) / ranks) ** alpha


def slope_ratio(ranks: Array, degree: int) -> Array:
    """α_local(j)/α = 1 − (p − 1) j / ((j + 1) log(j + 1))."""
    return 1 - (degree - 1) * ranks / ((ranks + 1) * np.log1p(ranks))


def falls_from(degree: int) -> int:
    """The rank, about e^(2(p−1)), past which the curve has half of its final slope. Up to e^(p−1) it still rises."""
    return int(np.ceil(np.exp(2 * (degree - 1))))
