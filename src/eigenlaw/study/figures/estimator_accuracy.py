"""How far each estimator can be trusted, where the truth is known."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np
import scipy

from eigenlaw.base.progress import progress
from eigenlaw.data.gaussian import power_law
from eigenlaw.data.planted import planted_rows
from eigenlaw.fits.crossover import crossover
from eigenlaw.fits.exponent import METHODS
from eigenlaw.fits.exponent import fit as fit_exponent
from eigenlaw.fits.window import log_points
from eigenlaw.plots.style import BLUE, GREY, ORANGE
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.study.kit import (
    RNG,
    About,
    Answer,
    Array,
    Claim,
    Cost,
    Estimate,
    Exponent,
    FitTable,
    Fraction,
    Positive,
    Sheet,
    Spectrum,
    Study,
    Window,
    at_least,
    at_most,
    least,
    within,
)
from eigenlaw.study.shared_panels import estimates

ABOUT = About(
    title="How far a fitted exponent can be trusted",
    slides=("The spectrum is a useful first coordinate system",),
    shows="Pure power laws, sampled with Gaussian rows, Student-t rows, and rows that share a topic within documents. "
    "Plain and weighted fits describe the sample's spectrum, which sampling has bent; the corrected fit estimates the "
    "population's. The textbook interval and the textbook F-test for a break treat eigenvalues as independent points, "
    "which they are not. Bands are 95% intervals over the draws.",
)
KINDS = {"gaussian": "Gaussian rows", "student": "Student-t rows", "documents": "Rows within documents"}


class Results(TypedDict):
    trials: dict[str, dict[str, Array]]  # by kind of rows and outcome
    ratios: list[float]
    dim: int
    window: list[int]


def needs(
    study: Study,
    *,
    dim: Annotated[int, least(32)],
    ratios: list[Positive],
    alphas: list[Exponent],
    draws: Annotated[int, least(2)],
    window: Window,
) -> Results:
    rank = min(dim, round(min(ratios) * dim) - 1)
    study.require_window(window, rank, "measure.window")
    study.require(rank >= 24, "measure.ratios", "the smallest leaves too few rows for a crossover test")
    cost = Cost(0.3 * draws * len(ratios))
    trials = {
        kind: study.job("spectra", f"trials_{kind}", run_trials, cost)(kind, dim, ratios, alphas, draws, window, RNG)
        for kind in KINDS
    }
    return {"trials": trials, "ratios": ratios, "dim": dim, "window": window}


def run_trials(
    kind: str,
    dim: int,
    ratios: list[float],
    alphas: list[float],
    draws: int,
    window: list[int],
    rng: np.random.Generator,
) -> dict[str, Array]:
    """Each outcome as an array (ratios, draws). The draws take the exponents in turn."""
    trials = []
    for ratio, draw in progress([(ratio, draw) for ratio in ratios for draw in range(draws)], kind):
        alpha = alphas[draw % len(alphas)]
        spectrum = Covariance().update(planted_rows(kind, power_law(dim, alpha), round(ratio * dim), rng)).spectrum()
        fits = {method: fit_exponent(spectrum, ranks=window, method=method) for method in METHODS}
        trial: dict[str, float] = {f"error {method}": each.alpha - alpha for method, each in fits.items()}
        low, high = fits["corrected"].interval or (np.nan, np.nan)
        test = crossover(spectrum)
        trial |= {"covers corrected": low <= alpha <= high, "break corrected": test.found}
        for method in ("ols", "weighted"):
            trial[f"covers {method}"] = (
                abs(trial[f"error {method}"]) <= _textbook(spectrum, fits[method].ranks, method)[0]
            )
            trial[f"break {method}"] = _textbook(spectrum, test.ranks, method)[1]
        trials.append(trial)
    return {key: np.reshape([trial[key] for trial in trials], (len(ratios), draws)) for key in trials[0]}


def _textbook(spectrum: Spectrum, window: tuple[int, int], method: str) -> tuple[float, bool]:
    """Regression's half-width for the slope, and whether the best of 20 breaks passes its F-test (Bonferroni)."""
    x, y = log_points(spectrum.eigenvalues, window)
    root = np.exp(-x / 2) if method == "weighted" else np.ones_like(x)

    def squares(target: Array, *columns: Array) -> float:
        design = np.column_stack([np.ones_like(x), *columns]) * root[:, None]
        return float(np.sum((target * root - design @ np.linalg.lstsq(design, target * root)[0]) ** 2))

    line, dof = squares(y, x), len(x) - 2
    broken = min(squares(y, x, np.maximum(x - knot, 0)) for knot in np.linspace(x[2], x[-3], 20))
    significant = (line - broken) * (dof - 1) > broken * scipy.special.stdtrit(dof - 1, 1 - 0.025 / 20) ** 2
    return float(scipy.special.stdtrit(dof, 0.975) * np.sqrt(line / dof / squares(x))), bool(significant)


def _mean(errors: Array) -> Estimate:
    half = scipy.special.stdtrit(errors.size - 1, 0.975) * errors.std(ddof=1) / np.sqrt(errors.size)
    return Estimate(errors.mean(), errors.mean() - half, errors.mean() + half)


def _rate(events: Array) -> Estimate:
    """With Jeffreys' interval."""
    rate, shape = float(events.mean()), (events.sum() + 0.5, events.size - events.sum() + 0.5)
    return Estimate(
        rate, min(rate, scipy.special.betaincinv(*shape, 0.025)), max(rate, scipy.special.betaincinv(*shape, 0.975))
    )


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(9)
    rows = (
        ("error", "bias", "bias of α, ranks {}–{}".format(*results["window"]), "no bias", 0),
        ("covers", "coverage", "share of 95% intervals that cover", "95%", 0.95),
        ("break", "false crossovers", "share with a false crossover", "5%", 0.05),
    )
    for outcome, title, label, reference, level in rows:
        for kind, trials in results["trials"].items():
            panel = sheet.panel(f"{KINDS[kind]}: {title}", f"n / D, with D = {results['dim']}", label, log="x")
            for method, shade in zip(METHODS, (GREY, ORANGE, BLUE), strict=True):
                values = [(_mean if outcome == "error" else _rate)(each) for each in trials[f"{outcome} {method}"]]
                estimates(panel, method, results["ratios"], values, shade)
            panel.level(reference, level)
            panel.ticks(results["ratios"])


def claims(
    results: Results, fits: FitTable, *, bias: Positive, coverage: Fraction, false_crossovers: Fraction
) -> Iterator[Claim]:
    for kind, trials in results["trials"].items():
        statement = f"{KINDS[kind]}: the corrected fit's 95% interval covers the truth (share of all draws)."
        yield at_least(f"coverage.{kind}", statement, _rate(trials["covers corrected"]), coverage)
        statement = f"{KINDS[kind]}: a pure power law rarely gets a crossover (share of all draws)."
        yield at_most(f"false.{kind}", statement, _rate(trials["break corrected"]), false_crossovers)
    trials = results["trials"]["gaussian"]
    for ratio, errors in zip(results["ratios"], trials["error corrected"], strict=True):
        statement = f"The corrected fit is unbiased for Gaussian rows at n = {ratio:g} D (mean error)."
        yield within(f"bias.{ratio:g}", statement, _mean(errors), 0, bias)
    statement = "A plain fit's textbook interval covers too rarely, even for Gaussian rows (share of all draws)."
    yield at_most("textbook", statement, _rate(trials["covers ols"]), coverage)


def answer(results: Results, fits: FitTable) -> Answer:
    trials = results["trials"]
    worst = {method: np.abs(trials["gaussian"][f"error {method}"].mean(axis=1)).max() for method in METHODS}
    covers = "; ".join(f"{KINDS[kind]} {_rate(each['covers corrected']):.0%}" for kind, each in trials.items())
    return Answer(
        f"the correction takes the worst bias from {worst['ols']:.3f} to {worst['corrected']:.3f}",
        f"For Gaussian rows the worst bias over n/D is {worst['ols']:.3f} for the plain fit, "
        f"{worst['weighted']:.3f} for "
        f"the weighted one and {worst['corrected']:.3f} for the corrected one. Share of corrected intervals that cover "
        f"the truth: {covers}. The plain fit's textbook interval covers {_rate(trials['gaussian']['covers ols']):.0%}.",
    )
