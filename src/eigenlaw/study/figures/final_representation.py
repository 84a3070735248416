"""The state that the output head reads."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from eigenlaw.base.arrays import log_spaced
from eigenlaw.plots.style import INK, colour
from eigenlaw.study.jobs.texts import subjects
from eigenlaw.study.jobs.transformers import SiteSpectra, require_site_window, site_spectra, site_window
from eigenlaw.study.kit import (
    About,
    Claim,
    Count,
    Factor,
    FitTable,
    Fraction,
    Positive,
    Sheet,
    Spectrum,
    Study,
    at_least,
)
from eigenlaw.study.shared_claims import lecture_exponent
from eigenlaw.study.shared_panels import estimates

ABOUT = About(
    title="The final representation is anisotropic",
    slides=("The final representation remains strongly anisotropic",),
    shows="The hidden state after the final norm, not the logits. The lecture's 0.68 belongs to an unreleased model "
    "of width 2624 on other text, so it is a comparison and not a target. Standardising each channel (dashed) shows "
    "how much of an exponent is owed to a few large channels. The other panels show how far α moves with the window "
    "and with the number of rows. The norm's null direction is round-off and is left out.",
)
LECTURE_ALPHA = 0.68


class SiteWindow(TypedDict):
    first: int
    fraction: float
    least_last: int


class Results(TypedDict):
    models: dict[str, SiteSpectra]
    window: SiteWindow


def needs(study: Study, *, first: Count, fraction: Fraction, least_last: Count) -> Results:
    require_site_window(study, first, least_last)
    models = {subject.name: site_spectra(study, subject) for subject in subjects(study)}
    return {"models": models, "window": {"first": first, "fraction": fraction, "least_last": least_last}}


def _last_ranks(spectrum: Spectrum, first: int) -> list[int]:
    return log_spaced(first + 9, max(first + 9, spectrum.rank * 3 // 4), 8).tolist()


def _by_rows(result: SiteSpectra, last: int) -> list[Spectrum]:
    return [each for each in [*result["fewer_rows"], result["sites"]["final"]] if each.rank >= last]


def fit(fits: FitTable, results: Results, *, first: Count, fraction: Fraction, least_last: Count) -> None:
    for name, result in results["models"].items():
        final = result["sites"]["final"]
        window = site_window(final, first, fraction, least_last)
        fits.add_exponent(name, final, window)
        fits.add_exponent(f"{name} standardised", result["standardised"], window)
        for last in _last_ranks(final, window[0]):
            fits.add_exponent(f"{name} to rank {last}", final, (window[0], last))
        for each in _by_rows(result, window[1]):
            fits.add_exponent(f"{name} n = {each.n_samples}", each, window)


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(3)
    spectra = sheet.panel("After the final norm", y="λⱼ / trace")
    windows = sheet.panel("Against the window", f"last rank (the first is {results['window']['first']})", "α", log="x")
    rows = sheet.panel("Against the sample size", "rows n", "α", log="x")
    for name, result in results["models"].items():
        final, shade, (first, last) = result["sites"]["final"], colour(name), fits.window(name)
        spectra.spectrum(f"{fits.label(name)}, {fits.ranks(name)}", final, shade, over="trace")
        spectra.spectrum(fits.label(f"{name} standardised"), result["standardised"], shade, "--", over="trace")
        lasts = _last_ranks(final, first)
        estimates(windows, name, lasts, [fits.estimate(f"{name} to rank {each}") for each in lasts], shade)
        sizes = [each.n_samples for each in _by_rows(result, last)]
        estimates(rows, name, sizes, [fits.estimate(f"{name} n = {n}") for n in sizes], shade)
    name, result = next(iter(results["models"].items()))
    values, first = result["sites"]["final"].eigenvalues, fits.window(name)[0]
    ends = np.array([1, len(values)])
    line = values[first - 1] / values.sum() * (ends / first) ** -LECTURE_ALPHA
    spectra.line(f"the lecture's slope, {LECTURE_ALPHA}", ends, line, INK, ":")
    spectra.window(fits.window(name), f"{name}'s window")
    for panel in (windows, rows):
        panel.level(f"the lecture's {LECTURE_ALPHA}", LECTURE_ALPHA)


def claims(results: Results, fits: FitTable, *, lecture: Positive, anisotropy: Factor) -> Iterator[Claim]:
    for name, result in results["models"].items():
        what = f"The final state of {name}"
        yield lecture_exponent(f"lecture.{name}", what, fits, name, LECTURE_ALPHA, lecture)
        values = result["sites"]["final"].eigenvalues
        statement = f"{what} is strongly anisotropic (largest eigenvalue over the mean one)."
        yield at_least(f"anisotropic.{name}", statement, values[0] / values.mean(), anisotropy)
