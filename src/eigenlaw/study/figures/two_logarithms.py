"""The structural logarithm and the statistical one."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

from eigenlaw.base.arrays import log_spaced
from eigenlaw.data.gaussian import power_law
from eigenlaw.plots.style import INK, colour
from eigenlaw.study.jobs.predictions import Draws, Theory, kernel_draws, measured, references
from eigenlaw.study.kit import (
    About,
    Array,
    Claim,
    Cost,
    Count,
    Factor,
    FitTable,
    Sheet,
    Spectrum,
    Study,
    at_least,
    at_most,
    least,
)
from eigenlaw.theory.agreement import agreement_range
from eigenlaw.theory.log_correction import theorem_curve

ABOUT = About(
    title="Two logarithms, from two mechanisms",
    slides=("Two logarithms come from different mechanisms",),
    argument="The logarithm in (log j / j)^α came from counting products, before any weight was drawn; no width "
    "removes it. The one in d/log³d came from estimating a covariance with heavy-tailed samples; it limits the ranks "
    "that the proof covers and is no part of the spectrum.",
    shows="Left: the exact population spectrum over j^-α, set to 1 at rank 10; a plain power law would be level. "
    "Right: the last rank up to which the median measured spectrum stays within a factor 1.25 of the population's. "
    "The curves d/logᵖ⁺¹d are drawn with constant 1, since the theorem's constant is unknown: compare slopes, not "
    "heights.",
    status="Both rates are proved up to constants, and the second only as a guarantee: the true range may grow faster. "
    "The ranges here are measured, and move by several ranks with the draws.",
)
NAMES = {"y^2": 2, "y^3": 3}


class AtWidth(TypedDict):
    width: int
    draws: Draws
    theory: dict[str, Theory]


class Results(TypedDict):
    populations: dict[str, Spectrum]
    widths: list[AtWidth]
    alpha: float


def needs(
    study: Study,
    *,
    widths: Annotated[list[Annotated[int, least(16)]], least(2)],
    draws: Count,
    top: Annotated[int, least(200)],
) -> Results:
    alpha, names = study.shared["gaussian"]["alpha"], list(NAMES)
    cases: list[AtWidth] = [
        {
            "width": d,
            "draws": kernel_draws(study, "ranges", names, alpha, d, draws),
            "theory": references(study, "ranges", names, alpha, d),
        }
        for d in sorted(widths)
    ]
    spectra = study.job("spectra", "population", populations, Cost(15))(alpha, top)
    return {"populations": spectra, "widths": cases, "alpha": alpha}


def populations(alpha: float, top: int) -> dict[str, Spectrum]:
    from eigenlaw.theory.population import population_spectrum

    return {name: population_spectrum(power_law(2 * top, alpha), name, top=top) for name in ("y", *NAMES)}


def fit(fits: FitTable, results: Results) -> None:
    for name, spectrum in results["populations"].items():
        fits.add_exponent(name, spectrum, (10, spectrum.rank))


def _ranges(results: Results, name: str) -> tuple[Array, Array]:
    found = [
        (each["width"], agreement_range(measured(each["draws"], name), each["theory"][name]["population"].eigenvalues))
        for each in results["widths"]
    ]
    return np.array(found)[:, 0], np.array(found)[:, 1]


def _over(results: Results, name: str, degree: int) -> Array:
    """From rank 10 on, the population spectrum over the theorem's curve of this degree, starting at 1."""
    values = results["populations"][name].eigenvalues
    ratio = (values / theorem_curve(np.arange(1, len(values) + 1), results["alpha"], degree))[9:]
    return ratio / ratio[0]


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(2)
    panel = sheet.panel("Structural: infinite width", y="λⱼ / j^-α")
    for name, spectrum in results["populations"].items():
        ranks = log_spaced(10, spectrum.rank, 200)
        panel.line(fits.label(name), ranks, _over(results, name, 1)[ranks - 10], colour(name))
    panel.line("log^α(j + 1)", ranks, (np.log1p(ranks) / np.log(11)) ** results["alpha"], colour("y^2"), "--")
    panel.window(fits.window("y"))
    panel = sheet.panel("Statistical: finite width", "width d", "last rank that agrees")
    for name, p in NAMES.items():
        widths, ranges = _ranges(results, name)
        panel.line(f"{name}, measured", widths[ranges > 0], ranges[ranges > 0], colour(name), "o-")
        panel.line(f"d / log^{p + 1} d", widths, widths / np.log(widths) ** (p + 1), colour(name), "--")
    panel.line("d", widths, widths, INK, ":")
    panel.ticks(widths)


def claims(results: Results, fits: FitTable, *, factor: Factor) -> Iterator[Claim]:
    statement = f"The population spectrum of y² rises above j^-α (by this factor over {fits.ranks('y^2')})."
    yield at_least("structural", statement, _over(results, "y^2", 1)[-1], factor)
    ratio = _over(results, "y^2", 2)
    statement = "The logarithm accounts for that (largest over smallest ratio to the theorem's curve)."
    yield at_most("accounted", statement, ratio.max() / ratio.min(), factor)
    for name, p in NAMES.items():
        widths, ranges = _ranges(results, name)
        x = np.log(widths)
        growth = np.polyfit(x, np.log(ranges), 1)[0] if ranges.all() else None
        statement = f"For {name} the sharp range grows at least as fast as d/log^{p + 1} d (log-log slope in d)."
        yield at_least(f"statistical.{name}", statement, growth, np.polyfit(x, x - (p + 1) * np.log(x), 1)[0])
