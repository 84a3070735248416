"""Activation functions, by name or as given."""

import re
from collections.abc import Callable

import numpy as np
from numpy.polynomial import Polynomial
from scipy.special import erf, ndtr

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError

Function = Callable[[Array], Array]
Activation = str | Polynomial | Function

NAMED: dict[str, Function] = {
    "relu": lambda y: np.maximum(y, 0),
    "tanh": np.tanh,
    "step": lambda y: (y > 0).astype(y.dtype),
    "erf": erf,
    "gelu": lambda y: y * ndtr(y),
    "bump": lambda y: y * y * np.exp(-y * y),
}


def as_polynomial(activation: Activation) -> Polynomial | None:
    """The activation in plain powers of y, if it is a polynomial."""
    if isinstance(activation, Polynomial):
        if not np.isrealobj(activation.coef) or not np.isfinite(activation.coef).all():
            raise InputError("a polynomial activation needs finite real coefficients")
        return activation.convert().trim()
    if isinstance(activation, str) and (match := re.fullmatch(r"y(?:\^([1-9]\d?))?|linear", activation)):
        return Polynomial.basis(int(match[1] or 1))
    return None


def as_function(activation: Activation) -> Function:
    if (polynomial := as_polynomial(activation)) is not None:
        return polynomial
    if isinstance(activation, str) and activation in NAMED:
        return NAMED[activation]
    if callable(activation):
        return activation
    raise InputError(
        f"unknown activation {activation!r}; use 'y', 'y^2', 'y^3', …, {', '.join(map(repr, NAMED))}, "
        "a numpy Polynomial or a vectorised function"
    )
