"""Whether the far tail of a kernel's spectrum is a power law or a floor."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

from eigenlaw.base.arrays import log_spaced
from eigenlaw.plots.style import GREY, colour, ramp
from eigenlaw.study.jobs.features import input_dim
from eigenlaw.study.jobs.predictions import Draws, kernel_draws, measured
from eigenlaw.study.kit import (
    OPEN_QUESTIONS,
    About,
    Activation,
    Answer,
    Array,
    Claim,
    Count,
    Estimate,
    FitTable,
    Positive,
    Sheet,
    Spectrum,
    Study,
    least,
    within,
)
from eigenlaw.study.limits import require
from eigenlaw.study.wording import span, spread

ABOUT = About(
    title="Tail or floor?",
    slides=("The phenomenon extends beyond the theorem", OPEN_QUESTIONS),
    question="For ReLU, tanh and rougher activations, is the far tail the input's power law, or a floor that high "
    "Hermite degrees leave?",
    shows="d·λⱼ against j/d at several widths. A floor is the same share of the variance spread over d directions, "
    "so its curves collapse onto one. Under a true exponent α they sink like d^(1−α). The last panel follows rank d/2 "
    "and gives the exponent that its growth implies: 1 for a floor, α for a true tail. The linear activation is the "
    "control.",
    limits="A few octaves of width cannot tell a floor from a slowly varying factor, such as the logarithms of the "
    "higher chaoses. For α near 1 the two predictions coincide.",
)


class Results(TypedDict):
    alpha: float
    widths: list[int]
    names: list[str]
    draws: list[Draws]  # by width


def needs(
    study: Study,
    *,
    activations: list[Activation],
    widths: Annotated[list[Annotated[int, least(16)]], least(2)],
    draws: Count,
) -> Results:
    alpha, widths = study.shared["gaussian"]["alpha"], sorted(widths)
    names = list(dict.fromkeys(["y", *activations]))
    require(input_dim(study, widths[0]) > widths[0] // 2, "random_features.inputs_per_feature", "leaves no rank d/2")
    spectra = [kernel_draws(study, "tails", names, alpha, d, draws) for d in widths]
    return {"alpha": alpha, "widths": widths, "names": names, "draws": spectra}


def fit(fits: FitTable, results: Results) -> None:
    for name in results["names"]:
        for d, draws in zip(results["widths"], results["draws"], strict=True):
            fits.add_exponent(f"{name} d = {d}", [Spectrum(each) for each in measured(draws, name)], (d // 8, d // 2))


def _middles(results: Results, name: str) -> Array:
    """d·λ at rank d/2, (draws, widths)."""
    pairs = zip(results["widths"], results["draws"], strict=True)
    return np.transpose([d * measured(draws, name)[:, d // 2 - 1] for d, draws in pairs])


def _implied(results: Results, name: str) -> Estimate:
    return Estimate.of(1 - np.polyfit(np.log(results["widths"]), np.log(_middles(results, name)).T, 1)[0])


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    widths = np.array(results["widths"])
    sheet.layout(len(results["names"]) + 1)
    for name in results["names"]:
        panel = sheet.panel(f"{name}{' (control)' * (name == 'y')}", "j / d", "d · λⱼ")
        for d, draws, shade in zip(widths, results["draws"], ramp(len(widths)), strict=True):
            values = measured(draws, name)
            ranks = log_spaced(max(1, d // 50), np.count_nonzero(values.min(axis=0)), 100)
            panel.draws(fits.label(f"{name} d = {d}", f"d = {d}"), ranks / d, d * values[:, ranks - 1], shade)
        panel.ax.axvspan(1 / 8, 1 / 2, color=GREY, alpha=0.15, lw=0, label="fit window, ranks d/8 to d/2")
    panel = sheet.panel("At rank d/2", "width d", "d · λ, relative to the narrowest")
    for name in results["names"]:
        middles = _middles(results, name)
        label = f"{name}: implies {_implied(results, name)}"
        panel.draws(label, widths, middles / np.median(middles[:, 0]), colour(name), "o-")
    panel.line(
        f"a true tail, {results['alpha']:g}", widths, (widths / widths[0]) ** (1 - results["alpha"]), "black", "--"
    )
    panel.level("a floor, 1", 1)
    panel.ticks(widths)


def claims(results: Results, fits: FitTable, *, exponent: Positive) -> Iterator[Claim]:
    for name in results["names"]:
        statement = f"For {name}, rank d/2 sinks with the width as the input's power law would (implied exponent)."
        claim = within(f"tail.{name}", statement, _implied(results, name), results["alpha"], exponent)
        yield claim.unless(abs(results["alpha"] - 1) <= exponent, "a floor would pass too at this α")


def answer(results: Results, fits: FitTable) -> Answer:
    implied = {name: _implied(results, name) for name in results["names"]}
    others = list(implied)[1:] or ["y"]
    floors = [name for name in others if abs(implied[name].value - 1) < abs(implied[name].value - results["alpha"])]
    return Answer(
        f"the tails imply α = {span(implied[name].value for name in others)}; "
        f"a floor gives 1, the input {results['alpha']:g}",
        f"Implied exponents: {'; '.join(f'{name} {value}' for name, value in implied.items())}. Nearer to a floor than "
        f"to the input's {results['alpha']:g}: {', '.join(floors) or 'none'}. {spread(len(_middles(results, 'y')))}",
    )
