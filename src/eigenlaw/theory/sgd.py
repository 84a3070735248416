"""The test error of one-pass SGD, from the spectrum and the target's power (docs/learning-curves.md)."""

from decimal import ROUND_DOWN, Context
from typing import Any

import numpy as np
import scipy

from eigenlaw.base.arrays import Array, whole_number
from eigenlaw.base.errors import InputError
from eigenlaw.theory.regression import Problem, counts, non_negative

_STEPPED = 32  # steps that are taken one by one
_NODES = 40  # on the whole contour, which serves an octave of steps


def sgd_curve(
    eigenvalues: Any, target_power: Any, steps: Any, *, learning_rate: float, batch: int = 1, noise: float = 0
) -> Array:
    """The expected test error of SGD that starts at θ = 0 and takes B fresh Gaussian rows at each step.

    A step moves θ by −γ times the mean of x(xᵀθ − y). The error is exactly L = σ² + Σ m, where m starts at w and

        m ← [(1 − γλ)² + γ²λ²/B] m + γ²λ² L/B.

    The work grows with the logarithm of the number of steps.

    Parameters
    ----------
    eigenvalues : array of shape (D,), or Spectrum
        λ, of the population's covariance.
    target_power : array of shape (D,)
        w = λb² for the target y = bᵀx + noise, summed over its outputs: the variance that each direction explains.
    steps : int or array of ints
        The numbers of steps taken, from 0.
    learning_rate : float
        γ. One that diverges raises a ValueError that names the largest stable one.
    batch : int, default 1
        B.
    noise : float, default 0
        σ², the variance of the noise. The error includes it.

    Returns
    -------
    array of shape (len(steps),)
        Mean squared errors, to within 10⁻¹⁰ of the largest on the way.

    Examples
    --------
    >>> import numpy as np
    >>> import eigenlaw as el
    >>> j = np.arange(1, 31)
    >>> el.sgd_curve(j**-1.4, j**-2.6, [1, 10, 50], learning_rate=0.5, batch=2, noise=0.01).round(4)
    array([0.8202, 0.1179, 0.0297])
    """
    problem, times = Problem.checked(eigenvalues, target_power, noise), counts(steps, "steps", 0)
    rate, batch = non_negative(learning_rate, "learning_rate"), whole_number(batch, "batch")
    if rate >= (limit := largest_stable_rate(problem.eigenvalues, batch)):
        safe = Context(6, ROUND_DOWN).create_decimal(limit * (1 - 1e-12))
        raise InputError(
            f"SGD diverges at learning_rate={rate:g}; with batch={batch} the largest stable one is {safe:g}"
        )
    move = rate * problem.eigenvalues
    gain = move**2 / batch
    decay = move * (2 - move) - gain  # 1 minus the factor of m, kept apart since it can be far below round-off

    errors, left = np.empty(len(times)), problem.power
    for step in range(_STEPPED + 1):
        errors[times == step] = error = problem.noise + left.sum()
        left = left - decay * left + gain * error
    octaves = np.ceil(np.log2(np.maximum(times, 1)))
    for octave in np.unique(octaves[times > _STEPPED]):
        errors[octaves == octave] = _on_contour(problem, decay, gain, times[octaves == octave], 2**octave)
    return np.maximum(errors, problem.noise)


def largest_stable_rate(eigenvalues: Array, batch: int) -> float:
    """Where the noise that a step feeds back equals what it removes: Σ γλ / (2B − (B + 1)γλ) = 1."""
    shares = eigenvalues / eigenvalues.max()

    def excess(move: float) -> float:
        return float((move * shares / (2 * batch - (batch + 1) * move * shares)).sum() - 1)

    # The top direction alone reaches 1 at 2B/(B + 2), and has its pole at 2B/(B + 1).
    return float(scipy.optimize.brentq(excess, 0, 2 * batch / (batch + 1.5), xtol=1e-300) / eigenvalues.max())


def _on_contour(problem: Problem, decay: Array, gain: Array, times: Array, last: float) -> Array:
    """L at `times` between `last`/2 and `last`, by inverting its generating function.

    Σ L_t u^(−t−1) = [σ²/(u − 1) + Σ w/(u − a)] / [1 − Σ gain/(u − a)] with a = 1 − decay. Its poles lie in [0, 1], so
    with u = e^s it suits Talbot's contour, here in the shape of Trefethen, Weideman and Schmelzer (2006).
    """
    angle, scale = (np.arange(_NODES // 2) + 0.5) * 2 * np.pi / _NODES, _NODES / last
    cotangent = 1 / np.tan(0.6407 * angle)
    nodes = scale * (0.5017 * angle * cotangent - 0.6122 + 0.2645j * angle)
    tangents = scale * (0.5017 * (cotangent - 0.6407 * angle * (1 + cotangent**2)) + 0.2645j)
    errors, sources = np.zeros(len(times)), np.array([problem.power, gain], dtype=complex)
    for node, tangent in zip(nodes, tangents, strict=True):
        start, feedback = sources @ (1 / (np.expm1(node) + decay))
        transform = (problem.noise / np.expm1(node) + start) / (1 - feedback)
        errors += (np.exp(node * (times + 1)) * (transform * tangent)).imag
    return errors * 2 / _NODES
