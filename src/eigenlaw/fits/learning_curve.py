"""The learning curve of ridge regression on a user's features and targets."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from eigenlaw.base.arrays import Array, as_array
from eigenlaw.base.errors import InputError
from eigenlaw.base.notes import Note
from eigenlaw.fits.forecast import Prediction, predictions
from eigenlaw.fits.principal_axes import PrincipalAxes
from eigenlaw.fits.targets import Targets
from eigenlaw.theory.regression import counts, non_negative

REACH = 8  # times the rows in hand, up to which forecasts have been tested


@dataclass(frozen=True, eq=False)
class LearningCurve:
    """`learning_curve` describes the fields."""

    sizes: Array
    error: Array
    low: Array
    high: Array
    ridge: Array
    source: tuple[str, ...]
    variance: float
    eigenvalues: Array = field(repr=False)
    target_power: Array = field(repr=False)
    noise: float
    n_samples: int
    dim: int
    classes: tuple[Any, ...]
    warnings: tuple[Note, ...]


def learning_curve(
    features: Any, targets: Any, sizes: Any = None, *, ridge: float | None = None, labels: bool | None = None
) -> LearningCurve:
    """The test error that ridge regression would have on n rows like these, for each n in `sizes`.

    The fit minimises ‖Xθ + c − y‖² + δ‖θ‖² over θ and the intercept c. Its error is predicted by the formula of
    `ridge_curve`, whose terms are measured in one pass over the N rows given. For n > N it is a forecast.

    Parameters
    ----------
    features : array or tensor of shape (N, D), or iterable of such batches
        Independent rows, at least 32.
    targets : array, tensor or list of shape (N,) or (N, outputs)
        Numbers, or class labels, which become one-hot rows.
    sizes : int or array of ints, optional
        The numbers of rows n. By default N times the powers of 2 from 1/64 to 8.
    ridge : float, optional
        δ, not divided by n. By default the best at each n.
    labels : bool, optional
        Whether the targets are class labels. By default text, booleans and the whole numbers 0, 1, … or 1, 2, … are.

    Returns
    -------
    LearningCurve
        For each of `.sizes`: the mean squared `.error`, summed over outputs; its 95% interval from `.low` to `.high`;
        the `.ridge`; and the `.source`, "spectrum" or "fitted curve". `.variance` is the error of predicting the mean.
        It splits into the `.target_power` along each of the sample's `.eigenvalues`, and the `.noise`. There are also
        `.n_samples`, `.dim`, `.classes` and `.warnings`.

    Examples
    --------
    >>> import numpy as np
    >>> import eigenlaw as el
    >>> rng = np.random.default_rng(0)
    >>> x = rng.standard_normal((2000, 100)) / np.arange(1, 101) ** 0.5
    >>> y = x.sum(axis=1) + rng.standard_normal(2000)
    >>> el.learning_curve(x, y, [100, 1000, 10_000]).error.round(1)
    array([2.2, 1.1, 1. ])
    """
    return curve_of(_batches(features), Targets.of(targets, labels), sizes, ridge)


def curve_of(blocks: Iterable[Array], targets: Targets, sizes: Any, ridge: float | None) -> LearningCurve:
    """Everything is checked before the first block is read."""
    n = len(targets)
    default = [size for size in np.round(n * 2.0 ** np.arange(-6, 4)) if size >= 8]
    sizes = counts(default if sizes is None else sizes, "sizes", 2)
    if sizes.max() > 1e15:
        raise InputError(f"a size of {sizes.max():g} is more rows than can be counted; keep to 10¹⁵")
    ridge = None if ridge is None else non_negative(ridge, "ridge")
    axes = PrincipalAxes.of(blocks, targets)
    found = predictions(axes, sizes, ridge)
    error, low, high, ridges, source = zip(*found, strict=True)
    power, noise = axes.target_power()
    return LearningCurve(
        sizes=sizes.astype(np.int64),
        error=np.array(error),
        low=np.array(low),
        high=np.array(high),
        ridge=np.array(ridges),
        source=source,
        variance=axes.total / (n - 1),
        eigenvalues=axes.scatter / (n - 1),
        target_power=power,
        noise=noise,
        n_samples=n,
        dim=axes.dim,
        classes=targets.classes,
        warnings=(*targets.notes, *_warnings(axes, dict(zip(map(int, sizes), found, strict=True)))),
    )


def _batches(features: Any) -> Iterator[Array]:
    if not isinstance(features, Iterable):
        raise InputError(f"the features must be an array, a tensor, a path or batches, not {type(features).__name__}")
    listed_rows = isinstance(features, list | tuple) and len(features) > 0 and np.ndim(features[0]) < 2
    for batch in [features] if listed_rows or hasattr(features, "shape") else features:
        rows = as_array(batch, "the features")
        if rows.ndim != 2 or not rows.shape[1]:
            raise InputError(f"the features must have shape (rows, features), not {rows.shape}; reshape them")
        yield rows


def _warnings(axes: PrincipalAxes, found: dict[int, Prediction]) -> Iterator[Note]:
    n, scatter = axes.n_samples, axes.scatter
    if fitted := [size for size, each in found.items() if each.source != "spectrum"]:
        yield Note(
            "forecast_fitted",
            f"from n = {min(fitted):,} the error depends on directions in which {n:,} rows cannot tell signal from "
            "noise; the forecast there is the fitted curve a·n^−b + c, kept within the spectrum's bounds",
        )
    if max(found) > REACH * n:
        yield Note(
            "forecast_far",
            f"forecasts have been tested up to {REACH} times the rows given, which is n = {REACH * n:,}; do not rely "
            "on the error or its interval beyond that",
        )
    if len(scatter) < min(n - 1, axes.dim) and scatter[1:].sum() < 1e-6 * scatter[0]:
        yield Note(
            "one_direction",
            "one direction holds nearly all the features' variance, and others may be lost in round-off; leave out "
            "columns such as time stamps, or standardise the features",
        )
    if len(scatter) < (n - 1) / 2 and axes.energy.sum() > (1 - 1e-9) * axes.total:
        yield Note(
            "exact_fit",
            "the targets are an exact linear function of the features; if that is a surprise, check that they are not "
            "among the features",
        )
