"""Activation functions, by name or as given."""

import math
import re
from collections.abc import Callable
from pkgutil import resolve_name

import numpy as np
import scipy
from numpy.polynomial import Polynomial

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError

Function = Callable[[Array], Array]
Activation = str | Polynomial | Function

NAMED: dict[str, Function] = {
    "relu": lambda y: np.maximum(y, 0),
    "tanh": np.tanh,
    "step": lambda y: (y > 0).astype(y.dtype),
    "erf": lambda y: scipy.special.erf(y),
    "gelu": lambda y: y * scipy.special.ndtr(y),
    "bump": lambda y: y * y * np.exp(-y * y),
}
MLP_NAMES = ("linear", "relu", "tanh", "erf", "gelu")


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
        degree = polynomial.degree()
        # A plain product keeps float32 rows in float32, and is several times faster than a Polynomial.
        return (lambda y: math.prod([y] * (degree - 1), start=y)) if isinstance(activation, str) else polynomial
    if isinstance(activation, str) and activation in NAMED:
        return NAMED[activation]
    if isinstance(activation, str) and ":" in activation:
        return _imported(activation)
    if callable(activation):
        return activation
    raise InputError(
        f"unknown activation {activation!r}; use 'y', 'y^2', 'y^3', …, {', '.join(map(repr, NAMED))}, "
        "a numpy Polynomial, a vectorised function, or the name of one as 'module:function'"
    )


def _imported(address: str) -> Function:
    try:
        function: Function = resolve_name(address)
        values = np.asarray(function(np.linspace(-3, 3, 12).reshape(3, 4)))
    except Exception as error:  # the user's code may raise anything
        remedy = "name a function of NumPy arrays, in a module that is installed or lies in the working folder"
        raise InputError(f"the activation {address!r} fails ({type(error).__name__}: {error}); {remedy}") from error
    if values.shape != (3, 4) or values.dtype.kind not in "biuf" or not np.isfinite(values).all():
        raise InputError(f"the activation {address!r} must map an array to finite values of the same shape")
    return function
