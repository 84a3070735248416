"""A prediction for the whole spectrum at a real width."""

from collections.abc import Iterator
from typing import Annotated, Literal, TypedDict

import numpy as np

from eigenlaw.base.arrays import log_spaced
from eigenlaw.plots.style import INK, colour
from eigenlaw.study.jobs.features import input_dim
from eigenlaw.study.jobs.predictions import Draws, Theory, kernel_draws, measured, references
from eigenlaw.study.kit import (
    About,
    Activation,
    Answer,
    Claim,
    Count,
    Exponent,
    FitTable,
    Fraction,
    Sheet,
    Spectrum,
    Study,
    at_least,
    least,
    within,
)
from eigenlaw.theory.agreement import FACTOR, agreement_range, median_ratio

ABOUT = About(
    title="Predicting the spectrum at a real width",
    slides=("Width becomes sample size in tensor space", "Two logarithms come from different mechanisms"),
    argument="If width is a sample size, the kernel's spectrum should be the population spectrum as d samples see it. "
    "The countless small eigenvalues in tensor space then act as a floor that lifts the tail. The Marchenko–Pastur map "
    "computes this, with each feature counted as a row whose weight follows its variance q.",
    shows="Top: the median measured spectrum, the population spectrum and the prediction, and the measured one over "
    "each. Bottom: the ratio to the prediction at other exponents and another width. A legend's number is the last "
    "rank up to which the ratio stays between the dotted lines. No constant is fitted.",
    status="The population spectra of polynomials are exact. The prediction is not proved: it treats tensor features "
    "as Gaussian rows with weights, and for ReLU and tanh it also approximates the population spectrum degree by "
    "degree. Its agreement is measured.",
)
# Paquette, Xiao and Zhu's ranges, for their α, width, input dimension, draws and weights.
AUTHORS, AUTHORS_PROTOCOL = {"y": 666, "y^2": 28, "y^3": 17}, [1.31, 1000, 2000, 20, 0]


Reference = Literal["predicted", "population"]


class Case(TypedDict):
    alpha: float
    width: int
    draws: Draws
    theory: dict[str, Theory]


class Results(TypedDict):
    cases: list[Case]
    protocol: list[float]


def needs(
    study: Study,
    *,
    activations: list[Activation],
    other_alphas: Annotated[list[Exponent], least(0)],
    draws: Count,
    width: Annotated[int, least(16)],
    other_width: Annotated[int, least(16)],
) -> Results:
    alpha = study.shared["gaussian"]["alpha"]
    cases = [(alpha, width), *((other, width) for other in other_alphas), (alpha, other_width)]
    return {
        "cases": [
            {
                "alpha": a,
                "width": d,
                "draws": kernel_draws(study, "widths", activations, a, d, draws),
                "theory": references(study, "widths", activations, a, d),
            }
            for a, d in dict.fromkeys(cases)
        ],
        "protocol": [alpha, width, input_dim(study, width), draws, study.shared["seed"]],
    }


def fit(fits: FitTable, results: Results) -> None:
    case = results["cases"][0]
    for name, theory in case["theory"].items():
        fits.add_exponent(name, Spectrum(np.median(measured(case["draws"], name), axis=0)), None)
        fits.add_exponent(f"{name} predicted", theory["predicted"], fits.window(name))


def _range(case: Case, name: str, reference: Reference = "predicted") -> int:
    return agreement_range(measured(case["draws"], name), case["theory"][name][reference].eigenvalues)


def _draw_ratios(sheet: Sheet, case: Case, reference: Reference) -> None:
    panel = sheet.panel(f"α = {case['alpha']:g}, d = {case['width']}, over {reference}", y=f"measured / {reference}")
    for name, theory in case["theory"].items():
        if reference in theory:
            ratio = median_ratio(measured(case["draws"], name), theory[reference].eigenvalues)
            ranks = log_spaced(1, np.count_nonzero(ratio), 200)
            panel.line(f"{name}: to rank {_range(case, name, reference)}", ranks, ratio[ranks - 1], colour(name))
    for level in (1 / FACTOR, FACTOR):
        panel.line("0.8 and 1.25", [1, case["width"]], [level, level], INK, ":", legend=level > 1)
    panel.ax.set_ylim(0.3, 4)


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(len(results["cases"]) + 2)
    case = results["cases"][0]
    panel = sheet.panel("Prediction dashed, population dotted")
    for name, theory in case["theory"].items():
        median = Spectrum(np.median(measured(case["draws"], name), axis=0))
        panel.spectrum(fits.label(name), median, colour(name))
        panel.spectrum(f"{name}, predicted", theory["predicted"], INK, "--", legend=False)
        if "population" in theory:
            panel.spectrum(f"{name}, population", theory["population"], colour(name), ":", legend=False)
    panel.window(fits.window(name))
    _draw_ratios(sheet, case, "population")
    for case in results["cases"]:
        _draw_ratios(sheet, case, "predicted")


def claims(results: Results, fits: FitTable, *, share: Fraction) -> Iterator[Claim]:
    main = results["cases"][0]
    for name in [name for name in AUTHORS if name in main["theory"]]:
        statement = f"For {name} the population spectrum holds as far as the theorem's authors found (last rank)."
        claim = within(f"authors.{name}", statement, _range(main, name, "population"), AUTHORS[name], 0)
        yield claim.unless(results["protocol"] != AUTHORS_PROTOCOL, "not the authors' sizes and weights")
    for case in results["cases"]:
        alpha, d = case["alpha"], case["width"]
        for name in case["theory"]:
            statement = f"The prediction holds for {name} at α = {alpha:g}, d = {d} (last rank that agrees)."
            yield at_least(f"predicted.{name}.{alpha:g}.{d}", statement, _range(case, name), share * d)


def answer(results: Results, fits: FitTable) -> Answer:
    main = results["cases"][0]
    reached = ", ".join(f"{_range(main, name)} for {name}" for name in main["theory"])
    ranges = [(_range(case, name) / case["width"], name, case) for case in results["cases"] for name in case["theory"]]
    _, name, case = min(ranges, key=lambda each: each[0])
    return Answer(
        f"a prediction holds to rank {min(_range(main, name) for name in main['theory'])} of {main['width']}",
        f"At α = {main['alpha']:g} and d = {main['width']} the prediction agrees to rank {reached}. Its worst case is "
        f"{name} at α = {case['alpha']:g}, d = {case['width']}, where it agrees to rank {_range(case, name)}.",
    )
