"""The test error of ridge regression, from the spectrum and the target's power (docs/learning-curves.md)."""

from typing import Any

import numpy as np
import scipy

from eigenlaw.base.arrays import Array, whole_number
from eigenlaw.theory.regression import Problem, counts, non_negative

_FAR = 30.0  # in log κ: this far outside the spectrum, κ acts as 0 or as infinity
_SINGULAR = 1e-10


def ridge_curve(
    eigenvalues: Any, target_power: Any, sizes: Any, *, ridge: float | None, noise: float = 0, width: int | None = None
) -> Array:
    """The expected test error of the θ that minimises ‖Xθ − y‖² + δ‖θ‖² on n Gaussian rows.

    With df₁ = Σ λ/(λ + κ), df₂ = Σ λ²/(λ + κ)² and κ the root of n = df₁ + δ/κ, it is

        [σ² + Σ w κ²/(λ + κ)²] / (1 − df₂/n),

    which becomes exact as n grows (Canatar, Bordelon and Pehlevan, 2021). docs/learning-curves.md has the formula for
    random features.

    Parameters
    ----------
    eigenvalues : array of shape (D,), or Spectrum
        λ, of the population's covariance.
    target_power : array of shape (D,)
        w = λb² for the target y = bᵀx + noise, summed over its outputs: the variance that each direction explains.
    sizes : int or array of ints
        The numbers of rows n.
    ridge : float or None
        δ, not divided by n. 0 gives the fit of least norm, and None the best δ at each n.
    noise : float, default 0
        σ², the variance of the noise. The error includes it.
    width : int, optional
        d. The fit then sees only the linear random features Wᵀx, where W (D, d) has N(0, 1/d) entries.

    Returns
    -------
    array of shape (len(sizes),)
        Mean squared errors. With no ridge, the error is infinite where the rows are as many as the features.

    Examples
    --------
    >>> import numpy as np
    >>> import eigenlaw as el
    >>> j = np.arange(1, 601)
    >>> el.ridge_curve(j**-1.4, j**-2.6, [50, 200], ridge=0.1, noise=0.01).round(4)
    array([0.0235, 0.0161])
    """
    problem, rows = Problem.checked(eigenvalues, target_power, noise), counts(sizes, "sizes", 1)
    features = np.inf if width is None else whole_number(width, "width")
    if ridge is None:
        return np.array([_least_error(problem, n, features) for n in rows])
    delta = non_negative(ridge, "ridge")
    return np.array([_error(_log_kappa(problem, n, features, delta), problem, n, features) for n in rows])


def _log_kappa(problem: Problem, n: float, width: float, ridge: float) -> float:
    """Solves κ(n − df₁)(1 − df₁/d) = δ with df₁ ≤ min(n, d)."""
    values, apart = problem.eigenvalues, abs(1 - n / width)

    def excess(log_kappa: float) -> float:
        # The equation is a quadratic in min(n, d) − df₁. Its positive root keeps n = d from being a double zero.
        kappa = np.exp(log_kappa)
        room = ridge and 2 * ridge / kappa / (apart + np.sqrt(apart**2 + 4 * ridge / kappa / width))
        return float(min(n, width) - (values / (values + kappa)).sum() - room)

    low, high = np.log(values.min()) - _FAR, np.log(4 * (values.sum() + ridge))
    return low if excess(low) >= 0 else float(scipy.optimize.brentq(excess, low, high, xtol=1e-13, maxiter=500))


def _error(log_kappa: float, problem: Problem, n: float, width: float) -> float:
    missed = 1 / (1 + problem.eigenvalues * np.exp(-log_kappa))
    learnt = missed * problem.eigenvalues * np.exp(-log_kappa)
    df1, spread = learnt.sum(), learnt @ missed  # the second is df₁ − df₂
    lost = spread / (max(width - df1, 0) + spread)  # 1 − ρ
    bias = problem.noise + problem.power @ (missed * (missed + lost * learnt))
    slack = 1 - (df1 - (1 - lost) * spread) / n
    if slack > _SINGULAR:
        return float(bias / slack)
    return np.inf if bias > _SINGULAR * problem.power.sum() else 0.0


def _least_error(problem: Problem, n: float, width: float) -> float:
    """Every κ above that of δ = 0 belongs to some ridge. A coarse search comes first, for several minima can occur."""
    top = np.log(problem.eigenvalues.max())
    grid = [*np.arange(_log_kappa(problem, n, width, 0.0), top + 5), top + _FAR]
    errors = [_error(point, problem, n, width) for point in grid]
    best = int(np.argmin(errors))
    around = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    found = scipy.optimize.minimize_scalar(_error, bounds=around, args=(problem, n, width), method="bounded")
    return min(errors[best], float(found.fun))
