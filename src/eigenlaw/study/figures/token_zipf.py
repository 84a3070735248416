"""Token frequencies and the spectrum of the one-hot covariance."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from eigenlaw.data.zipf import ZipfSource
from eigenlaw.plots.style import INK, colour
from eigenlaw.study.jobs.embeddings import OneHot, one_hot
from eigenlaw.study.jobs.texts import ZipfLaw, subjects, tokens, zipf_source, zipf_text
from eigenlaw.study.kit import (
    About,
    Claim,
    FitTable,
    Positive,
    Sheet,
    Spectrum,
    Study,
    Window,
    at_most,
    within,
)
from eigenlaw.study.shared_claims import lecture_exponent

ABOUT = About(
    title="Token frequencies fix the token spectrum",
    slides=("Zipf frequencies determine token covariance",),
    shows="The covariance of a one-hot token is diag(p) − ppᵀ. Taking away one rank moves each eigenvalue by at most "
    "one place, so λⱼ lies between the frequencies of ranks j and j + 1, and the spectrum inherits Zipf's law. The "
    "steps at the far end are tokens that were seen only a few times.",
)
LECTURE_ALPHA = 0.90


class Results(TypedDict):
    texts: dict[str, OneHot]
    source: ZipfLaw


def needs(study: Study, *, window: Window) -> Results:
    source = zipf_source(study, dependent=False)
    study.require_window(window, source["vocabulary"] - 1)
    readers = [subject for subject in subjects(study) if subject.model == subjects(study)[0].model]
    texts = {"zipf": zipf_text(study, dependent=False)} | {each.name: tokens(study, each) for each in readers}
    return {"texts": {name: one_hot(study, text) for name, text in texts.items()}, "source": source}


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    first, last = window
    for name, text in results["texts"].items():
        ranks = (first, min(last, text["spectrum"].rank))  # a short text has fewer distinct tokens
        fits.add_exponent(f"{name} frequencies", text["frequencies"], ranks)
        fits.add_exponent(f"{name} spectrum", text["spectrum"], ranks)
    fits.add_exponent("zipf law", Spectrum(ZipfSource(**results["source"]).probabilities), fits.window("zipf spectrum"))


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(len(results["texts"]))
    for name, text in results["texts"].items():
        kind = "Zipf text" if name == "zipf" else f"Real text ({name})"
        panel = sheet.panel(f"{kind}, {text['tokens']:,} tokens", y="frequency or eigenvalue")
        shade = colour("independent" if name == "zipf" else "real")
        panel.spectrum(fits.label(f"{name} spectrum", "spectrum of diag(p) − ppᵀ"), text["spectrum"], shade)
        panel.spectrum(fits.label(f"{name} frequencies", "sorted frequencies p"), text["frequencies"], INK, ":")
        panel.window(fits.window(f"{name} spectrum"))


def claims(results: Results, fits: FitTable, *, lecture: Positive, exponent: Positive) -> Iterator[Claim]:
    for name, text in results["texts"].items():
        p, values = text["frequencies"].eigenvalues, text["spectrum"].eigenvalues
        outside = np.count_nonzero((values > p * (1 + 1e-12)) | (values < np.append(p[1:], 0) * (1 - 1e-12)))
        statement = f"The eigenvalues interlace the frequencies at all {len(p):,} ranks ({name}; ranks that do not)."
        yield at_most(f"interlacing.{name}", statement, outside, 0)
        statement = f"The spectrum has the exponent of the frequencies ({name}, {fits.ranks(f'{name} spectrum')})."
        expected = fits.estimate(f"{name} frequencies").value
        yield within(f"inherits.{name}", statement, fits.estimate(f"{name} spectrum"), expected, exponent)
        if name != "zipf":
            what = f"The real text's frequency curve ({name})"
            yield lecture_exponent(f"lecture.{name}", what, fits, f"{name} frequencies", LECTURE_ALPHA, lecture)
    statement = "Zipf text has the exponent of the law that it was drawn from."
    expected = fits.estimate("zipf law").value
    yield within("planted", statement, fits.estimate("zipf frequencies"), expected, exponent)
