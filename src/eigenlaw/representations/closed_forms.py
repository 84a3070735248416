"""E f(x) f(y) for centred Gaussians with variances a and b and covariance c, where it has a closed form.

ReLU and step: Cho and Saul (2009). erf: Williams (1997). GELU: Tsuchida et al. (2021).
"""

from collections.abc import Callable

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.device import library


def correlation(a: Array, b: Array, c: Array) -> Array:
    return (c / (a * b).clip(1e-300) ** 0.5).clip(-1, 1)


def _relu(a: Array, b: Array, c: Array) -> Array:
    rho = correlation(a, b, c)
    return (a * b) ** 0.5 * ((1 - rho * rho) ** 0.5 + rho * library(c).arccos(-rho)) / (2 * np.pi)


def _step(a: Array, b: Array, c: Array) -> Array:
    return library(c).arccos(-correlation(a, b, c)) * (a * b > 0) / (2 * np.pi)


def _erf(a: Array, b: Array, c: Array) -> Array:
    return library(c).arcsin(2 * c / ((1 + 2 * a) * (1 + 2 * b)) ** 0.5) * (2 / np.pi)


def _gelu(a: Array, b: Array, c: Array) -> Array:
    scale = (1 + a) * (1 + b)
    root = (scale - c * c) ** 0.5
    return c / 4 + (c * library(c).arctan(c / root) + (c * c / root + a * b * root) / scale) / (2 * np.pi)


def _bump(a: Array, b: Array, c: Array) -> Array:
    # The weight exp(−x² − y²) leaves a Gaussian with covariance C(I + 2C)⁻¹; then Isserlis' theorem applies.
    det = (1 + 2 * a) * (1 + 2 * b) - 4 * c * c
    cross = 2 * (a * b - c * c)
    return ((a + cross) * (b + cross) + 2 * c * c) / (det * det * det**0.5)


CLOSED_FORMS: dict[str, Callable[[Array, Array, Array], Array]] = {
    "relu": _relu,
    "step": _step,
    "erf": _erf,
    "gelu": _gelu,
    "bump": _bump,
}
