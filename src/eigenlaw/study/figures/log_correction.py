"""The logarithmic correction as a local slope."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

from eigenlaw.base.arrays import log_spaced
from eigenlaw.fits.slopes import local_slopes
from eigenlaw.plots.style import INK, colour
from eigenlaw.study.jobs.features import input_dim, kernels
from eigenlaw.study.kit import (
    About,
    Array,
    Claim,
    Count,
    Estimate,
    Factor,
    FitTable,
    Positive,
    Sheet,
    Spectrum,
    Study,
    Window,
    at_least,
    at_most,
    most,
    within,
    within_factor,
)
from eigenlaw.theory.log_correction import slope_ratio, theorem_curve

ABOUT = About(
    title="A logarithm looks like a smaller exponent",
    slides=("Log corrections mimic new exponents",),
    shows="The local slope of the theorem's curve, as a share of α. It approaches 1 so slowly that any realistic "
    "width sees a shifted exponent. The right panel sets it beside the slope of measured kernels, taken over one "
    "octave around each rank; towards rank d finite width takes over.",
)
LECTURE_RANK, LECTURE_RATIO, LECTURE_FIVE_PERCENT = 3000, 0.875, 4.9e8


class Curve(TypedDict):
    ranks: Array
    ratio: Array


class Results(TypedDict):
    curve: Curve
    draws: list[dict[str, Spectrum]]
    alpha: float
    window: list[int]


def needs(
    study: Study, *, degrees: list[Annotated[Count, most(12)]], width: Count, draws: Count, window: Window
) -> Results:
    study.require(2 in degrees, "measure.degrees", "log_correction needs 2")
    study.require_window(window, min(width, input_dim(study, width)))
    return {
        "curve": study.job("spectra", "log_correction", differentiate)(),
        "draws": kernels(study, "monomials", [f"y^{p}" for p in degrees], width, draws),
        "alpha": study.shared["gaussian"]["alpha"],
        "window": window,
    }


def differentiate() -> Curve:
    """The slope of the p = 2 curve by central differences, with no use of the lecture's formula for it."""
    ranks, step = np.geomspace(2, 1e9, 4000), 1e-4
    lower, upper = (np.log(theorem_curve(ranks * np.exp(shift), 1.0, 2)) for shift in (-step, step))
    return {"ranks": ranks, "ratio": (lower - upper) / (2 * step)}


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    fits.add_exponent("y^2", [each["y^2"] for each in results["draws"]], window)


def _at_lecture_rank(curve: Curve) -> float:
    return float(np.interp(np.log(LECTURE_RANK), np.log(curve["ranks"]), curve["ratio"]))


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(2)
    panel = sheet.panel("The theorem's curve", y="local slope / α", log="x")
    ranks = np.geomspace(10, 1e9, 200)
    for p in (2, 3):
        panel.line(f"p = {p}", ranks, slope_ratio(ranks, p), colour(f"y^{p}"), "--")
    ratio = _at_lecture_rank(results["curve"])
    panel.line(f"{ratio:.3f} at j = {LECTURE_RANK}", [LECTURE_RANK], [ratio], INK, "o")
    panel.level("within 5% of α", 0.95)
    first = results["draws"][0]
    panel = sheet.panel(f"Measured kernels, d = {first['y^2'].dim}", y="local slope / α", log="x")
    ranks = log_spaced(6, first["y^2"].rank // 2, 40)
    for p in [p for p in (1, 2, 3) if f"y^{p}" in first]:
        slopes = [local_slopes(each[f"y^{p}"].eigenvalues, ranks) / results["alpha"] for each in results["draws"]]
        panel.draws(f"y^{p}, measured", ranks, slopes, colour(f"y^{p}"))
        panel.line(f"y^{p}, theorem", ranks, slope_ratio(ranks, p), colour(f"y^{p}"), "--")
    panel.window(fits.window("y^2"))


def claims(
    results: Results, fits: FitTable, *, digits: Positive, rank_factor: Factor, shift: Positive
) -> Iterator[Claim]:
    ranks, ratio = results["curve"]["ranks"], results["curve"]["ratio"]
    statement = "The lecture's formula is the curve's local slope (largest gap to a numerical derivative)."
    yield at_most("formula", statement, np.abs(ratio - slope_ratio(ranks, 2)).max(), 1e-6)
    statement = f"At rank {LECTURE_RANK} the local slope is this share of α."
    yield within("at_3000", statement, _at_lecture_rank(results["curve"]), LECTURE_RATIO, digits)
    reached = np.exp(np.interp(0.95, ratio, np.log(ranks)))
    statement = "The local slope comes within 5% of α only near rank e²⁰."
    yield within_factor("five_percent", statement, reached, LECTURE_FIVE_PERCENT, rank_factor)
    shortfall = Estimate.of(1 - alpha / results["alpha"] for alpha in fits.values("y^2"))
    statement = f"A plain fit to y² falls short of α (by this share, {fits.ranks('y^2')})."
    yield at_least("shifted", statement, shortfall, shift)
