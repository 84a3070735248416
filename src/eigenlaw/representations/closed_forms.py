"""E f(x) f(y) for centred Gaussians with variances a and b and covariance c, where it has a closed form.

ReLU and step: Cho and Saul (2009). erf: Williams (1997). GELU: Tsuchida et al. (2021).
"""

from collections.abc import Callable

import numpy as np

from eigenlaw.base.arrays import Array


def correlation(a: Array, b: Array, c: Array) -> Array:
    return np.clip(c / np.sqrt(np.maximum(a * b, 1e-300)), -1, 1)


def _relu(a: Array, b: Array, c: Array) -> Array:
    rho = correlation(a, b, c)
    return np.sqrt(a * b) * (np.sqrt(1 - rho * rho) + rho * np.arccos(-rho)) / (2 * np.pi)


def _step(a: Array, b: Array, c: Array) -> Array:
    return np.arccos(-correlation(a, b, c)) * (a * b > 0) / (2 * np.pi)


def _erf(a: Array, b: Array, c: Array) -> Array:
    return np.arcsin(2 * c / np.sqrt((1 + 2 * a) * (1 + 2 * b))) * (2 / np.pi)


def _gelu(a: Array, b: Array, c: Array) -> Array:
    scale = (1 + a) * (1 + b)
    root = np.sqrt(scale - c * c)
    return c / 4 + (c * np.arctan(c / root) + (c * c / root + a * b * root) / scale) / (2 * np.pi)


def _bump(a: Array, b: Array, c: Array) -> Array:
    # The weight exp(−x² − y²) leaves a Gaussian with covariance C(I + 2C)⁻¹; then Isserlis' theorem applies.
    det = (1 + 2 * a) * (1 + 2 * b) - 4 * c * c
    cross = 2 * (a * b - c * c)
    return ((a + cross) * (b + cross) + 2 * c * c) / (det * det * np.sqrt(det))


CLOSED_FORMS: dict[str, Callable[[Array, Array, Array], Array]] = {
    "relu": _relu,
    "step": _step,
    "erf": _erf,
    "gelu": _gelu,
    "bump": _bump,
}
