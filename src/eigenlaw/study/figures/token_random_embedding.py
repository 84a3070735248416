"""A random embedding as a sketch of the token covariance."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

from eigenlaw.base.arrays import log_spaced
from eigenlaw.data.text import Text
from eigenlaw.plots.style import INK, ramp
from eigenlaw.representations.tokens import sketch_spectrum
from eigenlaw.study.jobs.embeddings import OneHot, one_hot
from eigenlaw.study.jobs.texts import subjects, tokens
from eigenlaw.study.kit import (
    RNG,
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
    Window,
    at_most,
    least,
)
from eigenlaw.study.shared_claims import largest_factor

ABOUT = About(
    title="A wide random embedding sketches the token spectrum",
    slides=("Zipf frequencies determine token covariance",),
    shows="The real text's tokens get Gaussian vectors of width m, and each spectrum is divided by its trace. The "
    "head follows the frequencies. The many rare tokens must share m directions, which lifts every eigenvalue by up to "
    "1/m, so the sketch leaves the frequencies where they fall to that level.",
)


class Results(TypedDict):
    one_hot: OneHot
    sketches: list[Spectrum]


def needs(study: Study, *, widths: Annotated[list[Count], least(2)], window: Window) -> Results:
    study.require_window(window, min(widths))
    text = tokens(study, subjects(study)[0])
    sketches = [
        study.job("spectra", f"sketch_m{m}", sketch, Cost(m**2 / 6e5, 500 + 5e-5 * m**2))(text, m, RNG)
        for m in sorted(widths)
    ]
    return {"one_hot": one_hot(study, text), "sketches": sketches}


def sketch(text: Text, width: int, rng: np.random.Generator) -> Spectrum:
    return sketch_spectrum(text.counts / len(text.tokens), width, rng)


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    fits.add_exponent("frequencies", results["one_hot"]["frequencies"], window)
    for spectrum in results["sketches"]:
        fits.add_exponent(f"width {spectrum.dim}", spectrum, window)


def _ratio(spectrum: Spectrum, results: Results, ranks: Array) -> Array:
    exact = results["one_hot"]["spectrum"].eigenvalues
    return spectrum.eigenvalues[ranks - 1] / spectrum.eigenvalues.sum() / (exact[ranks - 1] / exact.sum())


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(2)
    spectra = sheet.panel("Spectra", y="λⱼ / trace")
    ratios = sheet.panel("Against the one-hot spectrum", y="ratio")
    for spectrum, shade in zip(results["sketches"], ramp(len(results["sketches"])), strict=True):
        spectra.spectrum(fits.label(f"width {spectrum.dim}"), spectrum, shade, over="trace")
        ranks = log_spaced(1, spectrum.rank, 200)
        ratios.line(f"width {spectrum.dim}", ranks, _ratio(spectrum, results, ranks), shade)
    spectra.spectrum(fits.label("frequencies"), results["one_hot"]["frequencies"], INK, ":")
    ratios.level("equal", 1)
    for panel in (spectra, ratios):
        panel.window(fits.window("frequencies"))


def claims(results: Results, fits: FitTable, *, factor: Factor) -> Iterator[Claim]:
    first, last = fits.window("frequencies")
    errors = [largest_factor(_ratio(each, results, np.arange(first, last + 1))) for each in results["sketches"]]
    widest = results["sketches"][-1].dim
    statement = f"At width {widest} the head follows the one-hot spectrum (largest factor over ranks {first}–{last})."
    yield at_most("head", statement, errors[-1], factor)
    statement = "Each wider embedding is a closer sketch (largest change in that factor from one width to the next)."
    yield at_most("wider", statement, np.diff(errors).max(), 0)
