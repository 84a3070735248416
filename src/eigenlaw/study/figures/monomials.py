"""Monomial random features against the theorem's curve."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

from eigenlaw.base.arrays import log_spaced
from eigenlaw.plots.style import INK, colour
from eigenlaw.study.jobs.features import input_dim, kernels, sampled_kernels
from eigenlaw.study.kit import (
    About,
    Activation,
    Array,
    Claim,
    Count,
    Factor,
    FitTable,
    Positive,
    Sheet,
    Spectrum,
    Study,
    Window,
    at_most,
    least,
    most,
)
from eigenlaw.study.shared_claims import sampling_agrees
from eigenlaw.study.shared_panels import sampled_points
from eigenlaw.theory.log_correction import theorem_curve

ABOUT = About(
    title="Monomial random features against the theorem",
    slides=("Random features isolate one nonlinear block", "The exponent survives monomial random features"),
    shows="The exact kernel K for f(y) = yᵖ: the median and range over draws of W. The theorem's curve "
    "(logᵖ⁻¹(j + 1)/j)^α has a free constant, set here to meet the spectrum in the window. The theorem needs α > 1 and "
    "speaks of ranks up to c·d/logᵖ⁺¹d with c unknown. At these widths d/logᵖ⁺¹d is a handful of ranks for p = 2 and "
    "less than one beyond, so a claim that differs here shows what finite widths look like and does not contradict it.",
)


class Results(TypedDict):
    draws: list[dict[str, Spectrum]]
    sampled: dict[str, Spectrum]
    alpha: float


def needs(
    study: Study,
    *,
    degrees: list[Annotated[Count, most(12)]],
    sampled: Annotated[list[Activation], least(0)],
    width: Count,
    draws: Count,
    samples: Count,
    window: Window,
) -> Results:
    names = [f"y^{p}" for p in degrees]
    study.require_window(window, min(width, input_dim(study, width)))
    study.require(set(sampled) <= set(names), "measure.sampled", f"must be among {names}")
    return {
        "draws": kernels(study, "monomials", names, width, draws),
        "sampled": sampled_kernels(study, "monomials", sampled, width, samples),
        "alpha": study.shared["gaussian"]["alpha"],
    }


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    for name in results["draws"][0]:
        fits.add_exponent(name, [each[name] for each in results["draws"]], window)


def _over_theorem(results: Results, fits: FitTable, name: str) -> Array:
    """The median spectrum over the theorem's curve, in the window."""
    ranks = np.arange(fits.window(name)[0], fits.window(name)[1] + 1)
    median = np.median([each[name].eigenvalues[ranks - 1] for each in results["draws"]], axis=0)
    return median / theorem_curve(ranks, results["alpha"], int(name[2:]))


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(len(results["draws"][0]))
    for name, first in results["draws"][0].items():
        panel = sheet.panel(f"f = {name}, d = {first.dim}")
        panel.spectrum(fits.label(name, "exact kernel"), [each[name] for each in results["draws"]], colour(name))
        ranks = log_spaced(1, first.rank, 100)
        constant = np.exp(np.log(_over_theorem(results, fits, name)).mean())
        curve = constant * theorem_curve(ranks, results["alpha"], int(name[2:]))
        panel.line(f"theorem's curve, input α = {results['alpha']:g}", ranks, curve, INK, "--")
        if name in results["sampled"]:
            sampled_points(panel, results["sampled"][name], INK)
        panel.window(fits.window(name))


def claims(results: Results, fits: FitTable, *, factor: Factor, sampling: Positive) -> Iterator[Claim]:
    for name, first in results["draws"][0].items():
        ratio = _over_theorem(results, fits, name)
        statement = (
            f"At d = {first.dim}, {name} follows the theorem's curve up to a constant "
            f"(largest over smallest ratio, {fits.ranks(name)})."
        )
        yield at_most(f"theorem.{name}", statement, ratio.max() / ratio.min(), factor)
    yield from sampling_agrees(results["draws"][0], results["sampled"], sampling)
