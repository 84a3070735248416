"""The variance of a new random feature that n earlier ones leave unexplained, and the tail exponent that it gives.

If a kernel's eigenvalues fall as j^−η, this variance falls as n^(1−η). One Cholesky factor holds it for every n.
"""

import numpy as np
import scipy

from eigenlaw.base.arrays import Array

_JITTER = 1e-13  # of each feature's variance: added to the diagonal, so that round-off cannot stop the factorisation
_RESOLVED = 100 * _JITTER  # a smaller share of a feature's variance owes too much to the jitter


def unexplained_variances(kernel: Array, held_out: int) -> Array:
    """The variance of each of the last `held_out` features given the first n, for n = 1, 2, …: (held_out, n).

    Each value is the Cholesky pivot that the feature would have in place n + 1. It is NaN from the n at which the
    typical feature is explained to round-off.
    """
    variances, earlier = np.diag(kernel), len(kernel) - held_out
    jittered = kernel.copy()
    np.fill_diagonal(jittered, variances * (1 + _JITTER))
    rows = scipy.linalg.cholesky(jittered.T, overwrite_a=True, check_finite=False).T[earlier:]
    # Column i of the factor explains the square of its entry. Summing from the last column cancels no digits.
    left = np.cumsum(rows[:, ::-1] ** 2, axis=1)[:, ::-1][:, 1 : earlier + 1]
    resolved = np.median(left / variances[earlier:, None], axis=0) > _RESOLVED
    return np.where(resolved, left, np.nan)


def tail_exponents(unexplained: Array, widths: Array) -> Array:
    """η at each width n, from the fall of the `unexplained` variance (…, n) between n/2 and 2n features."""
    first, last = widths // 2, 2 * widths
    return 1 + np.log(unexplained[..., first - 1] / unexplained[..., last - 1]) / np.log(last / first)


def isotropic_exponent(activation: str, dim: int) -> float:
    """The exact η of "relu" or "step" for an input with `dim` equal eigenvalues.

    The eigenfunctions are spherical harmonics. About k^(dim−1) of them have degree up to k, and degree k has the
    eigenvalue k^−(dim+2) for ReLU and k^−dim for the step.
    """
    return (dim + {"relu": 2, "step": 0}[activation]) / (dim - 1)
