"""The table in "Why the weights are fitted", of docs/estimators.md."""

from pathlib import Path

import numpy as np

import eigenlaw as el
from benchmarks.estimator_cases import sample
from benchmarks.side_runs.common import show, side_stream
from eigenlaw.base.arrays import Array
from eigenlaw.base.bins import Bins
from eigenlaw.fits.inversion import invert
from eigenlaw.fits.matching import Match
from eigenlaw.fits.slopes import slope
from eigenlaw.fits.window import Window
from eigenlaw.theory.marchenko_pastur import Atoms

DRAWS = 32


def eigenvalues_only(rows: Array) -> el.Spectrum:
    """The rows' spectrum without its parts, so that a fit takes the rows for independent Gaussians."""
    return el.Spectrum(el.Covariance(groups=1).update(rows).spectrum().eigenvalues, *rows.shape)


def with_one_length(rows: Array, window: Window) -> float:
    """The corrected α after the centred rows are scaled to one length."""
    centred = rows - rows.mean(axis=0)
    return el.fit(eigenvalues_only(centred / np.linalg.norm(centred, axis=1, keepdims=True)), ranks=window).alpha


def with_lengths_as_weights(rows: Array, window: Window) -> float:
    """The corrected α if the weights of the rows are their squared lengths after centring."""
    squares = np.sort(np.square(rows - rows.mean(axis=0), dtype=float).sum(axis=1))[::-1]
    bins = Bins(1, len(rows), growth=1.2)
    weights = Atoms(bins.mean(squares) / squares.mean(), bins.counts / len(rows))
    gaussian = invert(eigenvalues_only(rows)).match
    return slope(np.exp(Match(gaussian.model, weights, gaussian.probes, gaussian.heights).log_population), window)


def errors(case: str, ratio: float, rng: np.random.Generator) -> Array:
    """The three corrections' errors of α, on one draw of rows."""
    rows, truth = sample(case, rng.uniform(0.5, 1.5), ratio, rng)
    fit = el.fit(el.spectrum(rows))
    alphas = [fit.alpha, with_one_length(rows, fit.ranks), with_lengths_as_weights(rows, fit.ranks)]
    return np.array(alphas) - slope(truth, fit.ranks)


def run(results: Path) -> None:
    for case in ("gaussian", "student", "cutoff", "ar", "gpt2"):
        for ratio in (0.5, 2):
            draws = [errors(case, ratio, side_stream(f"row weights {case} {ratio} {draw}")) for draw in range(DRAWS)]
            fitted, one_length, lengths = np.sqrt(np.mean(np.square(draws), axis=0))
            text = f"fitted weights {fitted:.3f}, one length {one_length:.3f}, lengths as weights {lengths:.3f}"
            show(f"{case}, n/D = {ratio}, root mean square error", text)
