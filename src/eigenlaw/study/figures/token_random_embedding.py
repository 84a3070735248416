"""A random embedding as a sketch of the token covariance."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

import eigenlaw.experiment as ex
from eigenlaw.base.arrays import log_spaced
from eigenlaw.plots.labels import law
from eigenlaw.plots.panel import OVER_TRACE
from eigenlaw.plots.style import colour, ramp
from eigenlaw.study.figure_tools.common_claims import largest_factor
from eigenlaw.study.figure_tools.text_spectra import UNDERLAY
from eigenlaw.study.jobs.embeddings import OneHot, one_hot, sketched
from eigenlaw.study.jobs.texts import subjects, tokens

ABOUT = ex.About(
    title="A wide random embedding sketches the token spectrum",
    formula=r"$\mathrm{Cov}(e_T)=E^{\top}(\mathrm{diag}(\pi)-\pi\pi^{\top})\,E$",
    shows="An embedding gives each token a vector $e_T$, a row of the table $E$. Here the rows are independent "
    "Gaussian vectors of width $m$, and the spectrum is divided by its trace. Such rows are nearly orthogonal, so each "
    "frequent token keeps an eigenvalue of its own: the spectrum is a sketch, or compressed copy, of the frequencies. "
    "The many rare tokens must share $m$ directions, which lifts each eigenvalue by up to $1/m$. The dashed line "
    "is fitted to the frequencies.",
)
LECTURE_ALPHA = 0.90


class Results(TypedDict):
    one_hot: OneHot
    sketches: list[ex.Spectrum]


def needs(study: ex.Study, *, widths: Annotated[list[ex.Count], ex.least(2)], window: ex.Window) -> Results:
    study.require_window(window, min(widths))
    text = tokens(study, subjects(study)[0])
    sketches = [sketched(study, width) for width in sorted(widths)]
    return {"one_hot": one_hot(study, text), "sketches": sketches}


def fit(fits: ex.FitTable, results: Results, *, window: ex.Window) -> None:
    """`window` is the head. As in the lecture, the line runs over as many ranks as the widest embedding has."""
    frequencies, widest = results["one_hot"]["frequencies"], results["sketches"][-1]
    fits.add_exponent("frequencies", frequencies, window)
    for spectrum in results["sketches"]:
        fits.add_exponent(f"width {spectrum.dim}", spectrum, window)
    fits.add_exponent("all frequencies", frequencies, (1, widest.rank))
    fits.add_exponent("all of the widest", widest, (1, widest.rank))


def _ratio(spectrum: ex.Spectrum, results: Results, ranks: ex.Array) -> ex.Array:
    exact = results["one_hot"]["spectrum"].eigenvalues
    return spectrum.eigenvalues[ranks - 1] / spectrum.eigenvalues.sum() / (exact[ranks - 1] / exact.sum())


def _head_factors(results: Results, fits: ex.FitTable) -> list[float]:
    first, last = fits.window("frequencies")
    return [largest_factor(_ratio(each, results, np.arange(first, last + 1))) for each in results["sketches"]]


def draw(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    frequencies, widest = results["one_hot"]["frequencies"], results["sketches"][-1]
    panel = sheet.panel(y=f"frequency, or {OVER_TRACE}")
    panel.spectrum(r"sorted frequencies $\pi_{(j)}$", frequencies, UNDERLAY, last=widest.rank, weight=3)
    panel.spectrum(f"random embedding,\nwidth {widest.dim}", widest, colour("random"), over="trace")
    alpha, ranks = fits.estimate("all frequencies").value, fits.window("all frequencies")
    label = f"fit to the frequencies\non {ranks[0]}–{ranks[1]}: {law(alpha)}\n(lecture: {law(LECTURE_ALPHA)})"
    panel.law(label, frequencies, ranks, alpha, weight=0.7)


def details(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(2)
    spectra = sheet.panel("Each width", y=OVER_TRACE)
    ratios = sheet.panel("Over the one-hot spectrum", y="ratio")
    spectra.spectrum(fits.label("frequencies"), results["one_hot"]["frequencies"], UNDERLAY, weight=2.6)
    for spectrum, shade in zip(results["sketches"], ramp(len(results["sketches"])), strict=True):
        spectra.spectrum(fits.label(f"width {spectrum.dim}"), spectrum, shade, over="trace")
        ranks = log_spaced(1, spectrum.rank, 200)
        ratios.line(f"width {spectrum.dim}", ranks, _ratio(spectrum, results, ranks), shade)
    ratios.level("equal", 1)
    for panel in (spectra, ratios):
        panel.window(fits.window("frequencies"), "the head")


def claims(results: Results, fits: ex.FitTable, *, factor: ex.Factor) -> Iterator[ex.Claim]:
    errors, widest, ranks = _head_factors(results, fits), results["sketches"][-1].dim, fits.ranks("frequencies")
    statement = f"At width {widest} the head follows the one-hot spectrum (largest factor over {ranks})."
    yield ex.at_most("head", statement, errors[-1], factor, "statement")
    statement = "Each wider embedding is a closer sketch (largest change in that factor from one width to the next)."
    yield ex.at_most("wider", statement, np.diff(errors).max(), 0)


def answer(results: Results, fits: ex.FitTable) -> ex.Answer:
    errors, (narrowest, *_, widest) = _head_factors(results, fits), results["sketches"]
    everywhere = largest_factor(_ratio(widest, results, np.arange(1, widest.rank + 1)))
    p, values = (law(fits.estimate(name).value) for name in ("all frequencies", "all of the widest"))
    return ex.Answer(
        f"A random embedding of width {widest.dim} stays within {errors[-1] - 1:.0%} of the one-hot spectrum on "
        f"{fits.ranks('frequencies')}; the frequencies fall as {p} (lecture: {law(LECTURE_ALPHA)}).",
        f"At width {narrowest.dim} the gap on those ranks is {errors[0] - 1:.0%}. Over all its {widest.rank:,} ranks "
        f"the widest sketch is off by at most a factor {everywhere:.1f}, and falls as {values}. The exponent of the "
        "frequencies belongs to the text, and the lecture counted other text.",
    )
