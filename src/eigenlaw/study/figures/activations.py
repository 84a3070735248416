"""Random features beyond monomials."""

from collections.abc import Iterator

import numpy as np

from eigenlaw.plots.sheet import Sheet
from eigenlaw.plots.style import INK, colour
from eigenlaw.study import schema
from eigenlaw.study.catalogue import About
from eigenlaw.study.claims import Claim, at_least, within
from eigenlaw.study.engine.job import Job, Results, Settings, Study
from eigenlaw.study.fit_table import FitTable
from eigenlaw.study.jobs.features import input_dim, kernels, sampled_kernels
from eigenlaw.study.limits import require, require_window
from eigenlaw.study.shared_claims import sampling_agrees
from eigenlaw.study.shared_panels import sampled_points

ABOUT = About(
    title="Other activations keep the tail only in part",
    slides=("The phenomenon extends beyond the theorem",),
    shows="Exact kernels for activations that the theorem does not cover, at several widths; bump is y²·exp(−y²). A "
    "true exponent stays put as the width grows, while a floor from high Hermite degrees moves with it. The narrower "
    "kernels use the window scaled to their width at its far end. Bands span the draws of W.",
)
SCHEMA = schema.entry(
    measure={
        "names": schema.several(schema.ACTIVATION),
        "widths": schema.several(schema.COUNT),
        "sampled": schema.several(schema.ACTIVATION, 0),
        "draws": schema.COUNT,
        "samples": schema.at_least(2),
    },
    fit={"window": schema.WINDOW},
    claims={"exponent": schema.POSITIVE, "sampling": schema.POSITIVE},
)


def activation_kernels(study: Study) -> list[list[Job]]:
    """Draws at each width, the widest last."""
    measure = study.config["activations"]["measure"]
    return [kernels(study, "activations", measure["names"], d, measure["draws"]) for d in sorted(measure["widths"])]


def needs(study: Study, measure: Settings) -> Results:
    width, window = max(measure["widths"]), study.config["activations"]["fit"]["window"]
    require_window("activations.fit.window", window, min(width, input_dim(study, width)))
    enough = window[1] * min(measure["widths"]) // width >= window[0] + 2
    require(enough, "activations.measure.widths", "the narrowest leaves nothing of activations.fit.window")
    require(set(measure["sampled"]) <= set(measure["names"]), "activations.measure.sampled", "must be among the names")
    return {
        "widths": activation_kernels(study),
        "sampled": sampled_kernels(study, "activations", width, measure),
        "alpha": study.config["gaussian"]["alpha"],
    }


def fit(fits: FitTable, results: Results, settings: Settings) -> None:
    first, last = settings["window"]
    for name, widest in results["widths"][-1][0].items():
        for draws in results["widths"]:
            d = draws[0][name].dim
            fits.add_exponent(f"{name} d = {d}", [each[name] for each in draws], (first, last * d // widest.dim))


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


def claims(results: Results, fits: FitTable, criteria: Settings) -> Iterator[Claim]:
    widest, gaps = results["widths"][-1][0], []
    for name, spectrum in widest.items():
        key = f"{name} d = {spectrum.dim}"
        gaps.append(abs(fits.estimate(key).value - results["alpha"]))
        statement = f"{name} stays near the input's exponent (d = {spectrum.dim}, {fits.ranks(key)})."
        yield within(f"related.{name}", statement, fits.estimate(key), results["alpha"], criteria["exponent"])
    statement = "Not every activation preserves the tail (largest distance from the input's exponent)."
    yield at_least("not_every", statement, max(gaps), criteria["exponent"])
    yield from sampling_agrees(widest, results["sampled"], criteria["sampling"])
