"""The population spectrum behind a sample's, with its uncertainty (docs/estimators.md)."""

from dataclasses import dataclass, replace
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import scipy

from eigenlaw.base.arrays import Array
from eigenlaw.base.bins import hat_basis
from eigenlaw.base.errors import InputError
from eigenlaw.base.notes import Note
from eigenlaw.fits.matching import Match
from eigenlaw.fits.population import PopulationModel, RowModel, continued
from eigenlaw.fits.probes import Probes, parts
from eigenlaw.fits.row_check import check_rows
from eigenlaw.fits.window import Window
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.theory.marchenko_pastur import EQUAL_ROWS, NoSolution

_ASSUMPTION = Note(
    "rows_assumed_gaussian",
    "only eigenvalues were given, so the correction assumes independent, near-Gaussian rows; heavy tails or dependence "
    "would bias it",
)
_MISFIT = 2.0
_MOST_INFLATION = 32.0
_known: WeakKeyDictionary[Spectrum, tuple[Any, "Inversion"]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Inversion:
    """`heights` are the estimate. `left_out` holds, for rows that failed the Gaussian check, their change without
    each group."""

    match: Match
    heights: Array
    log_sample: Array
    inflation: float
    left_out: Array | None
    shares: Array | None
    warnings: tuple[Note, ...]

    @property
    def log_population(self) -> Array:
        return np.sort(self.match.model.curve(self.heights))[::-1]

    @property
    def effective_rows(self) -> float:
        """The number of independent Gaussian rows that would blur a spectrum as much."""
        law = self.match.laws[0][0]
        return float(law.n / (law.rows.values**2 @ law.rows.counts))

    def estimate(self, weights: Array, window: Window) -> tuple[float, float]:
        """Σ weights·log t over the window, and the half-width of its 95% interval."""
        ranks = np.arange(window[0], window[1] + 1)
        value = float(weights @ self.log_population[ranks - 1])
        gradient = weights @ hat_basis(np.log(ranks), self.match.model.knots)
        count = len(gradient)
        half = 1.96 * np.sqrt(self.inflation * gradient @ self.match.covariance[:count, :count] @ gradient)
        if self.left_out is None or self.shares is None:
            return value, float(half)
        # The jackknife for groups of unequal size (Busing, Meijer and van der Leeden, 1999).
        odds = 1 / self.shares - 1
        pseudo = -odds * (self.left_out @ gradient)
        correction = self.shares @ pseudo
        jackknife = scipy.special.stdtrit(len(odds) - 1, 0.975) * np.sqrt(np.mean((pseudo - correction) ** 2 / odds))
        half = np.hypot(max(half, jackknife), correction)
        if abs(correction) < abs(value) / 2:  # a first-order correction that is larger means nothing
            value += float(correction)
        # Weights only approximate such rows, so half of the whole correction counts as error; all of it if n < D.
        few = self.match.probes[0].dofs[0] < self.match.model.bins.last
        plain = float(weights @ self.log_sample[ranks - 1])
        return value, float(np.hypot(half, (value - plain) / (1 if few else 2)))


def invert(spectrum: Spectrum) -> Inversion:
    """It does not depend on any window, and is kept for as long as the spectrum is."""
    state = (spectrum.eigenvalues.tobytes(), spectrum.n_samples, spectrum.dim, id(spectrum.groups))
    if spectrum not in _known or _known[spectrum][0] != state:
        try:
            _known[spectrum] = state, _invert(spectrum)
        except (NoSolution, np.linalg.LinAlgError) as error:
            raise InputError("the correction for sample size did not converge; use method='ols'") from error
    return _known[spectrum][1]


def _invert(spectrum: Spectrum) -> Inversion:
    scale = spectrum.eigenvalues[0]
    sample, dim, dof, last, warnings = _whole_sample(spectrum)
    model, whole = PopulationModel(sample, dim, dof), Probes([sample], [dof], 0.22, last)
    match, groups = Match(model, EQUAL_ROWS, [whole], model.start), spectrum.groups
    final, inflation, left_out, shares = match, 1.0, None, None
    if groups is None:
        warnings.append(_ASSUMPTION)
    elif min(np.count_nonzero(each[: len(sample)] > 1e-9 * each[0]) for each in groups.alone) < 3:
        warnings.append(
            Note(
                "rows_unchecked",
                "some groups of rows are almost constant, so the rows could not be checked; shuffle them",
            )
        )
    else:
        samples = [each[: len(sample)] / scale for each in groups.alone]
        alone = Probes(samples, [_distinct_rows(*pair, dim) for pair in zip(samples, groups.sizes, strict=True)], 0.35)
        check = check_rows(match, alone)
        inflation = min(max(1.0, check.dispersion), 2.0)
        if not check.passed:
            match = Match(model, RowModel(dof), [whole, alone], match.heights)
            # With the weights held, what they fail to describe is a bias of order 1/n, which the jackknife removes.
            final = Match(model, match.atoms(match.x)[1], [whole], match.heights)
            without = [each[: len(sample)] / scale for each in groups.without]
            left_out, shares = _leave_out(final, without, alone.dofs), np.array(groups.sizes) / sum(groups.sizes)
    # One huge row makes the misfit as large as it likes, and the jackknife already shows what that row does.
    inflation = max(inflation, match.misfit if left_out is None else min(match.misfit, _MOST_INFLATION))
    if left_out is None and match.misfit > _MISFIT:
        warnings.append(
            Note(
                "unlikely_sample",
                f"a sample of {spectrum.n_samples:,} independent Gaussian rows would hardly have this spectrum; check "
                "n_samples and dim, and treat the correction as rough",
            )
        )
    if left_out is not None and (match.misfit > 2 * _MISFIT or dof < dim):
        reason = "fewer rows than features" if dof < dim else "rows that no weighting describes well"
        warnings.append(
            Note("rough_correction", f"with {reason}, the correction is rough and may be no better than a plain fit")
        )
    if not (match.converged and final.converged):
        warnings.append(
            Note("not_converged", "the correction for sample size did not converge; do not rely on α or its interval")
        )
    result = Inversion(match, final.heights, np.log(sample), inflation, left_out, shares, tuple(warnings))
    if left_out is None:
        return result
    remark = Note(
        "rows_not_gaussian",
        f"the rows are not independent Gaussians (heavy tails, dependence or drift): {spectrum.n_samples:,} of them "
        f"count as about {result.effective_rows:,.0f}, and the interval comes from leaving out groups of rows",
    )
    return replace(result, warnings=(remark, *warnings))


def _ends_in_a_gap(sample: Array) -> bool:
    """When the rows are about as many as the population's rank, the last eigenvalues plunge towards 0 instead."""
    rank = np.count_nonzero(sample)
    return bool(sample[rank - 1] > 0.05 * sample[int(0.8 * rank)])


def _distinct_rows(sample: Array, dof: int, dim: int) -> int:
    """`dof`, less the rows that a slightly short rank shows to be repeats of others."""
    rank = int(np.count_nonzero(sample))
    return rank if 0.85 * dof < rank < min(dof, dim) and _ends_in_a_gap(sample) else dof


def _whole_sample(spectrum: Spectrum) -> tuple[Array, int, int, int | None, list[Note]]:
    """The eigenvalues over the first, the population's rank, the degrees of freedom, and the last rank to probe."""
    assert spectrum.n_samples is not None and spectrum.dim is not None
    rank, dim = spectrum.rank, spectrum.dim
    sample, dof = spectrum.eigenvalues[:rank] / spectrum.eigenvalues[0], max(spectrum.n_samples - 1, rank)
    if rank == len(spectrum) < min(dof, dim):
        warning = Note(
            "eigenvalues_missing",
            f"only {rank} of {min(dof, dim)} eigenvalues were given; the correction extrapolates the others",
        )
        return np.exp(continued(np.log(sample), min(dof, dim))), dim, dof, rank, [warning]
    dof = _distinct_rows(sample, dof, dim)
    if rank < dof:
        return sample, rank, dof, None, []
    if dim <= dof + 1 and _ends_in_a_gap(sample):
        warning = Note(
            "dim_guessed",
            "there seem to be more features than eigenvalues; give dim, which the correction had to guess",
        )
        return sample, 4 * dof, dof, int(0.7 * rank), [warning]
    return sample, dim, dof, None, []


def _leave_out(match: Match, without: list[Array], group_dofs: list[int]) -> Array:
    (whole,) = match.probes
    population, rows = match.atoms(match.x)
    changes = []
    for sample, lost in zip(without, group_dofs, strict=True):
        dof = whole.dofs[0] - lost
        if whole.dofs[0] < match.model.bins.last and _ends_in_a_gap(sample):
            dof = int(np.count_nonzero(sample))  # a row may have had its repeat in the group that is left out
        rest = whole.measure(sample) - parts(whole.law(population, rows, dof).log_det())
        changes.append(match.response(rest - match.residual))
    return np.array(changes)
