"""The spectrum of the signal that noisy repeats share."""

from typing import Any

import numpy as np

from eigenlaw.base.arrays import Array, as_array, finite_array
from eigenlaw.base.bins import Bins
from eigenlaw.base.errors import InputError
from eigenlaw.base.memory import require_memory
from eigenlaw.base.notes import Note
from eigenlaw.fits.matching import Match
from eigenlaw.fits.population import PopulationModel
from eigenlaw.fits.probes import Probes, parts, whitener
from eigenlaw.spectra.repeats import Repeats
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.theory.marchenko_pastur import Atoms, NoSolution, SampleLaw

_LEAST_STIMULI, _LEAST_FEATURES = 30, 8
_HEAVY = Note(
    "rows_not_gaussian",
    "some stimuli draw far larger responses than others; weights allow for that roughly, and the interval may be too "
    "narrow",
)
_ENDS = 0.1  # noise hides the last ranks and blurs the first, so the spline is held straighter there than a sample's


def signal_spectrum(repeats: Any) -> Spectrum:
    """The spectrum of the signal S in repeats X_r = S + N_r of the same stimuli.

    The noise may have any covariance across features, but must be independent between repeats. Each repeat's mean is
    removed.

    Parameters
    ----------
    repeats : array or tensor of shape (R, n, D), or a list of R arrays (n, D)
        R ≥ 2 responses of D features to the same n stimuli, in the same order.

    Returns
    -------
    Spectrum
        Its eigenvalues estimate those of the signal's population. `fit`, `crossover`, `compare` and `correct_spectrum`
        describe the signal, with intervals that allow for the noise.

    Examples
    --------
    >>> import numpy as np
    >>> import eigenlaw as el
    >>> rng = np.random.default_rng(0)
    >>> signal = rng.standard_normal((1000, 100)) / np.arange(1, 101) ** 0.5  # λ_j = 1/j
    >>> repeats = signal + 0.3 * rng.standard_normal((2, 1000, 100))
    >>> round(el.fit(el.signal_spectrum(repeats)).alpha, 1), round(el.fit(el.spectrum(repeats)).alpha, 1)
    (1.0, 0.3)
    """
    arrays = _checked(repeats)
    n, dim = arrays[0].shape
    require_memory(48 * n * dim + 112 * min(n, dim) ** 2, f"the signal of {n:,} × {dim:,}", "keep fewer features")
    first, second = [finite_array(np.mean(arrays[k::2], axis=0, dtype=np.float64), "a repeat", 2) for k in (0, 1)]
    measured = Repeats.of(first - first.mean(axis=0), second - second.mean(axis=0), len(arrays))
    try:
        values = measured.scale * np.exp(match_signal(measured, n - 1).log_population)
    except (NoSolution, np.linalg.LinAlgError) as error:
        raise InputError("no spectrum of the signal fits these repeats; more stimuli or repeats may help") from error
    return Spectrum(values, n, dim, notes=[_HEAVY] * (len(measured.weights) > 1), groups=measured)


def match_signal(repeats: Repeats, dof: int) -> Match:
    """It starts from the leading eigenvalues, continued by the power law that gives the right trace."""
    head = repeats.leading.copy()
    # The second may be the edge of the cloud, which is too high.
    head[1] = max(min(head[1], (repeats.trace - head[0]) / 3), 1e-3 * head[0]) if len(head) == 2 else head[1]
    ratios, slopes = np.arange(len(head) + 1, repeats.dim + 1) / len(head), np.linspace(4, 0.05, 80)
    traces = [head.sum() + head[-1] * np.sum(ratios**-slope) for slope in slopes]
    guess = np.log(np.concatenate([head, head[-1] * ratios ** -np.interp(repeats.trace, traces, slopes)]))
    model = PopulationModel(guess, np.zeros(len(guess)), dof, ends=_ENDS)
    bins = Bins(1, len(repeats.weights), 1.4)
    rows = Atoms(bins.mean(repeats.weights), bins.counts / len(repeats.weights))
    return Match(model, rows, [_CrossProbes(repeats, dof)], model.start)


class _CrossProbes(Probes):
    def __init__(self, repeats: Repeats, dof: int) -> None:
        self.z, self.dofs, self.observed, self._starts = repeats.z, [dof], repeats.log_det[None], {}
        self._noise = repeats.covariance

    def expected(self, law: SampleLaw) -> Array:
        return parts(law.log_det(finite=False))

    def whitener(self, covariance: Array) -> Array:
        """Without noise the two halves are equal."""
        return whitener(covariance / 2 + self._noise)


def _checked(repeats: Any) -> list[Array]:
    whole = repeats if isinstance(repeats, list | tuple) else np.atleast_1d(as_array(repeats, "the repeats"))
    arrays = [as_array(each, "a repeat") for each in whole]
    shapes = list(dict.fromkeys(each.shape for each in arrays))
    if len(arrays) < 2 or len(shapes) > 1 or len(shapes[0]) != 2:
        found = f"{len(arrays)} of shape {' or '.join(map(str, shapes))}"
        raise InputError(f"repeats are two or more arrays of one shape (stimuli, features), not {found}")
    if shapes[0][0] < _LEAST_STIMULI or shapes[0][1] < _LEAST_FEATURES:
        raise InputError(
            f"a signal needs {_LEAST_STIMULI} stimuli and {_LEAST_FEATURES} features, and the shape (repeats, stimuli, "
            f"features) is {(len(arrays), *shapes[0])}; check the order of the axes"
        )
    return arrays
