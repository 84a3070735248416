"""Monomial random features against the theorem's curve."""

from collections.abc import Iterator

import numpy as np

from eigenlaw.base.arrays import Array, log_spaced
from eigenlaw.plots.sheet import Sheet
from eigenlaw.plots.style import INK, colour
from eigenlaw.study import schema
from eigenlaw.study.catalogue import About
from eigenlaw.study.claims import Claim, at_most
from eigenlaw.study.engine.job import Job, Results, Settings, Study
from eigenlaw.study.fit_table import FitTable
from eigenlaw.study.jobs.features import input_dim, kernels, sampled_kernels
from eigenlaw.study.limits import require, require_window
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
SCHEMA = schema.entry(
    measure={
        "degrees": schema.several(schema.COUNT | {"maximum": 12}),
        "sampled": schema.several(schema.ACTIVATION, 0),
        **dict.fromkeys(("width", "draws", "samples"), schema.at_least(1)),
    },
    fit={"window": schema.WINDOW},
    claims={"factor": schema.FACTOR, "sampling": schema.POSITIVE},
)


def monomial_kernels(study: Study) -> list[Job]:
    measure = study.config["monomials"]["measure"]
    return kernels(study, "monomials", [f"y^{p}" for p in measure["degrees"]], measure["width"], measure["draws"])


def needs(study: Study, measure: Settings) -> Results:
    rank = min(measure["width"], input_dim(study, measure["width"]))
    require_window("monomials.fit.window", study.config["monomials"]["fit"]["window"], rank)
    known = [f"y^{p}" for p in measure["degrees"]]
    require(set(measure["sampled"]) <= set(known), "monomials.measure.sampled", f"must be among {known}")
    return {
        "draws": monomial_kernels(study),
        "sampled": sampled_kernels(study, "monomials", measure["width"], measure),
        "alpha": study.config["gaussian"]["alpha"],
    }


def fit(fits: FitTable, results: Results, settings: Settings) -> None:
    for name in results["draws"][0]:
        fits.add_exponent(name, [each[name] for each in results["draws"]], settings["window"])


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


def claims(results: Results, fits: FitTable, criteria: Settings) -> Iterator[Claim]:
    for name, first in results["draws"][0].items():
        ratio = _over_theorem(results, fits, name)
        statement = (
            f"At d = {first.dim}, {name} follows the theorem's curve up to a constant "
            f"(largest over smallest ratio, {fits.ranks(name)})."
        )
        yield at_most(f"theorem.{name}", statement, ratio.max() / ratio.min(), criteria["factor"])
    yield from sampling_agrees(results["draws"][0], results["sampled"], criteria["sampling"])
