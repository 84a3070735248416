"""The exponent of the input, from the spectrum of its random features."""

from collections.abc import Callable, Sequence
from functools import lru_cache

import numpy as np
import scipy

from eigenlaw.base.arrays import Array, whole_number
from eigenlaw.base.errors import InputError
from eigenlaw.base.notes import Note, as_notes
from eigenlaw.data.gaussian import power_law
from eigenlaw.fits.exponent import Fit
from eigenlaw.fits.window import as_spectrum, choose_window, log_points
from eigenlaw.representations.activations import Activation
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.theory.finite_width import predict_spectrum

_ALPHAS = np.geomspace(0.2, 4, 19)  # predictions are made here, and interpolated between
_START = 11


def recover_exponent(
    spectrum: Spectrum, activation: Activation, *, input_dim: int, ranks: Sequence[int] | None = None
) -> Fit:
    """The α for which `predict_spectrum` of λ_j ∝ j^-α, of trace 1, best matches an exact kernel's spectrum.

    The match is least squares in log λ with a free constant.

    Parameters
    ----------
    spectrum : Spectrum, or array of eigenvalues
        Of the kernel. Its `dim` is the width.
    activation : str, Polynomial or callable
        f: a name such as "y^2" or "relu", a `numpy.polynomial.Polynomial`, or a vectorised function.
    input_dim : int
        v, the dimension of the input.
    ranks : (int, int), optional
        The first and last rank of the window, counted from 1. By default 11 to half the rank.

    Returns
    -------
    Fit
        The input's `alpha`, with `ranks` and `warnings`. There is no interval: repeat it over draws of the weights.

    Examples
    --------
    >>> import numpy as np
    >>> import eigenlaw as el
    >>> lam = np.arange(1, 201) ** -1.5
    >>> weights = np.random.default_rng(0).standard_normal((200, 100))
    >>> kernel = el.feature_kernel(lam / lam.sum(), weights, "y^2")
    >>> round(el.recover_exponent(np.linalg.eigvalsh(kernel), "y^2", input_dim=200).alpha, 1)  # one small draw
    1.6
    """
    spectrum, input_dim = as_spectrum(spectrum), whole_number(input_dim, "input_dim", least=2)
    window = choose_window(spectrum, ranks or (min(11, 1 + spectrum.rank // 8), max(3, spectrum.rank // 2)), least=3)
    measured = log_points(spectrum.eigenvalues, window)[1]
    predict: Callable[..., Array] = _predict if isinstance(activation, str) else _predict.__wrapped__
    residuals: dict[int, Array] = {}

    def misfit(node: int) -> float:
        if node not in residuals:
            predicted = predict(float(_ALPHAS[node]), input_dim, activation, spectrum.dim)
            if np.count_nonzero(predicted) < window[1]:
                raise InputError(f"{input_dim} inputs cannot give this activation {window[1]} eigenvalues")
            difference = measured - log_points(predicted, window)[1]
            residuals[node] = difference - difference.mean()
        return float(residuals[node] @ residuals[node])

    best = _START
    while (nearby := min(range(max(0, best - 1), min(len(_ALPHAS), best + 2)), key=misfit)) != best:
        best = nearby
    nodes = list(range(max(0, best - 1), min(len(_ALPHAS), best + 2)))
    alphas = np.linspace(_ALPHAS[nodes[0]], _ALPHAS[nodes[-1]], 801)
    errors = np.sqrt(
        np.mean(scipy.interpolate.CubicSpline(_ALPHAS[nodes], [residuals[node] for node in nodes])(alphas) ** 2, axis=1)
    )
    alpha, warnings = float(alphas[np.argmin(errors)]), list(as_notes(spectrum.notes))
    if not _ALPHAS[0] < alpha < _ALPHAS[-1]:
        warnings.append(Note("alpha_at_bound", f"the fit ended on its bound, α = {alpha:g}"))
    if errors.min() > 0.05:
        warnings.append(
            Note(
                "poor_prediction",
                f"the best prediction still misses by {errors.min():.0%}; check the activation and input_dim",
            )
        )
    if spectrum.n_samples is not None:
        warnings.append(Note("sampling_ignored", "this spectrum was sampled over inputs, and is treated as exact"))
    return Fit(alpha, None, window, "finite width", tuple(warnings))


@lru_cache(maxsize=256)
def _predict(alpha: float, input_dim: int, activation: Activation, width: int) -> Array:
    return predict_spectrum(power_law(input_dim, alpha), activation, width=width).eigenvalues
