"""Random features beyond monomials."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

from eigenlaw.plots.style import INK, colour
from eigenlaw.study.jobs.features import input_dim, kernels, sampled_kernels
from eigenlaw.study.kit import (
    About,
    Activation,
    Claim,
    Count,
    FitTable,
    Positive,
    Sheet,
    Spectrum,
    Study,
    Window,
    at_least,
    least,
    within,
)
from eigenlaw.study.shared_claims import sampling_agrees
from eigenlaw.study.shared_panels import sampled_points

ABOUT = About(
    title="Other activations keep the tail only in part",
    slides=("The phenomenon extends beyond the theorem",),
    shows="Exact kernels for activations that the theorem does not cover, at several widths; bump is y²·exp(−y²). A "
    "true exponent stays put as the width grows, while a floor from high Hermite degrees moves with it. The narrower "
    "kernels use the window scaled to their width at its far end. Bands span the draws of W.",
)


class Results(TypedDict):
    widths: list[list[dict[str, Spectrum]]]  # draws at each width, the widest last
    sampled: dict[str, Spectrum]
    alpha: float


def needs(
    study: Study,
    *,
    names: list[Activation],
    widths: list[Count],
    sampled: Annotated[list[Activation], least(0)],
    draws: Count,
    samples: Annotated[int, least(2)],
    window: Window,
) -> Results:
    width = max(widths)
    study.require_window(window, min(width, input_dim(study, width)))
    enough = window[1] * min(widths) // width >= window[0] + 2
    study.require(enough, "measure.widths", "the narrowest leaves nothing of activations.fit.window")
    study.require(set(sampled) <= set(names), "measure.sampled", "must be among the names")
    return {
        "widths": [kernels(study, "activations", names, d, draws) for d in sorted(widths)],
        "sampled": sampled_kernels(study, "activations", sampled, width, samples),
        "alpha": study.shared["gaussian"]["alpha"],
    }


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    first, last = window
    for name, widest in results["widths"][-1][0].items():
        for draws in results["widths"]:
            d = len(draws[0][name])
            fits.add_exponent(f"{name} d = {d}", [each[name] for each in draws], (first, last * d // len(widest)))


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(len(results["widths"][-1][0]))
    for name, widest in results["widths"][-1][0].items():
        panel = sheet.panel(name)
        for draws in results["widths"]:
            d = draws[0][name].dim
            label = f"{fits.label(f'{name} d = {d}', f'd = {d}')}, {fits.ranks(f'{name} d = {d}')}"
            panel.spectrum(label, [each[name] for each in draws], colour(name), "-" if d == widest.dim else "--")
        window, ends = fits.window(f"{name} d = {widest.dim}"), np.array([1, widest.dim])
        line = widest.eigenvalues[window[0] - 1] * (ends / window[0]) ** -results["alpha"]
        panel.line(f"the input's slope, {results['alpha']:g}", ends, line, INK, ":")
        if name in results["sampled"]:
            sampled_points(panel, results["sampled"][name], INK)
        panel.window(window)


def claims(results: Results, fits: FitTable, *, exponent: Positive, sampling: Positive) -> Iterator[Claim]:
    widest, gaps = results["widths"][-1][0], []
    for name, spectrum in widest.items():
        key = f"{name} d = {spectrum.dim}"
        gaps.append(abs(fits.estimate(key).value - results["alpha"]))
        statement = f"{name} stays near the input's exponent (d = {spectrum.dim}, {fits.ranks(key)})."
        yield within(f"related.{name}", statement, fits.estimate(key), results["alpha"], exponent)
    statement = "Not every activation preserves the tail (largest distance from the input's exponent)."
    yield at_least("not_every", statement, max(gaps), exponent)
    yield from sampling_agrees(widest, results["sampled"], sampling)
