"""Gaussian chaoses: the Wick decomposition of a polynomial, and the feature map of the second chaos."""

import math
from typing import Any

import numpy as np

from eigenlaw.base.arrays import Array, as_array
from eigenlaw.base.errors import InputError
from eigenlaw.base.memory import require_memory
from eigenlaw.representations.activations import Activation, as_polynomial
from eigenlaw.representations.kernels import scaled_weights


def wick_decomposition(polynomial: Activation, variance: Any = 1.0) -> Array:
    """a such that f(g) = Σ_k a[k] :g^k: for g ~ N(0, q), where :g²: = g² − q, :g³: = g³ − 3qg, and so on.

    Parameters
    ----------
    polynomial : str or Polynomial
        f: a name such as "y^3", or a `numpy.polynomial.Polynomial`.
    variance : float or array, default 1
        q.

    Returns
    -------
    array of shape (degree + 1, *variance.shape)
        a.

    Examples
    --------
    >>> import eigenlaw as el
    >>> el.wick_decomposition("y^3", 2.0)  # g³ = 3q·g + :g³:
    array([0., 6., 0., 1.])
    """
    f, q = as_polynomial(polynomial), as_array(variance, "variance").astype(np.float64)
    if f is None:
        raise InputError(f"a Wick decomposition needs a polynomial, such as 'y^3', not {polynomial!r}")
    if not (np.isfinite(q) & (q >= 0)).all():
        raise InputError("variance must be finite and not negative")
    coefficients = np.zeros((len(f.coef), *q.shape))
    for p, weight in enumerate(f.coef.astype(float)):
        for k in range(p % 2, p + 1, 2):
            coefficients[k] += weight * math.comb(p, k) * math.prod(range(1, p - k, 2)) * q ** ((p - k) // 2)
    return coefficients


def second_chaos_features(input_eigenvalues: Any, weights: Any) -> Array:
    """The feature map Φ of the second chaos: ⟨φ_a, φ_b⟩ = E :g_a²: :g_b²: for g = WᵀX.

    Parameters
    ----------
    input_eigenvalues : array of shape (v,), or Spectrum
        The eigenvalues λ of the input's covariance.
    weights : array of shape (v, d)
        W, with one column for each feature.

    Returns
    -------
    array of shape (v(v + 1)/2, d)
        Its rows are √2 λ_r w_ra² for each r, and then 2√(λ_r λ_s) w_ra w_sa for r < s.

    Examples
    --------
    >>> import numpy as np
    >>> import eigenlaw as el
    >>> lam, weights = np.array([3.0, 2.0, 1.0]), np.random.default_rng(0).standard_normal((3, 5))
    >>> phi = el.second_chaos_features(lam, weights)
    >>> phi.shape, np.allclose(phi.T @ phi, 2 * (weights.T * lam @ weights) ** 2)
    ((6, 5), True)
    """
    scaled = scaled_weights(input_eigenvalues, weights)
    v, d = scaled.shape
    require_memory(16 * v * v * d, f"the tensor features of {v:,} inputs", "use feature_kernel, which never forms them")
    r, s = np.triu_indices(v, 1)
    return np.vstack([np.sqrt(2) * scaled**2, 2 * scaled[r] * scaled[s]])
