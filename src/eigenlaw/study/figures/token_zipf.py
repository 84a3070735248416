"""Token frequencies and the spectrum of the one-hot covariance."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

import eigenlaw.experiment as ex
from eigenlaw.data.zipf import ZipfSource
from eigenlaw.plots.labels import law, pretty
from eigenlaw.plots.panel import Panel
from eigenlaw.plots.style import RED
from eigenlaw.study.figure_tools.common_claims import lecture_exponent
from eigenlaw.study.figure_tools.fit_panels import fit_line
from eigenlaw.study.figure_tools.text_spectra import UNDERLAY
from eigenlaw.study.jobs.embeddings import OneHot, one_hot
from eigenlaw.study.jobs.texts import ZipfLaw, subjects, tokens, zipf_source, zipf_text

ABOUT = ex.About(
    title="Token frequencies fix the token spectrum",
    formula=r"$\mathrm{Cov}(\chi_T)=\mathrm{diag}(\pi)-\pi\pi^{\top},\qquad \pi_{(j)}\geq\lambda_j\geq \pi_{(j+1)}$",
    shows=r"A one-hot token $\chi_T$ has a 1 at the token's place and 0 elsewhere. Its covariance is the diagonal "
    r"matrix of the frequencies $\pi$, less a matrix of rank one. That moves each eigenvalue by at most one place, so "
    r"the eigenvalues interlace the sorted frequencies $\pi_{(j)}$. The spectrum therefore inherits Zipf's law, that "
    "frequency falls as a power of rank. The steps at the far end are tokens that were seen only a few times.",
)
LECTURE_ALPHA, LECTURE_WINDOW = 0.90, (1, 4096)
_TOP, _Y = 10, "frequency or eigenvalue"
_FREQUENCIES, _EIGENVALUES = r"sorted frequencies $\pi_{(j)}$", r"eigenvalues $\lambda_j$"


class Results(TypedDict):
    texts: dict[str, OneHot]  # the main text first, and Zipf text last
    source: ZipfLaw


def needs(study: ex.Study, *, window: ex.Window) -> Results:
    source = zipf_source(study, dependent=False)
    study.require_window(window, source["vocabulary"] - 1)
    readers = [subject for subject in subjects(study) if subject.model == subjects(study)[0].model]
    texts = {each.name: tokens(study, each) for each in readers} | {"zipf": zipf_text(study, dependent=False)}
    return {"texts": {name: one_hot(study, text) for name, text in texts.items()}, "source": source}


def fit(fits: ex.FitTable, results: Results, *, window: ex.Window) -> None:
    first, last = window
    for name, text in results["texts"].items():
        ranks = (first, min(last, text["spectrum"].rank))  # a short text has fewer distinct tokens
        fits.add_exponent(f"{name} frequencies", text["frequencies"], ranks)
        fits.add_exponent(f"{name} spectrum", text["spectrum"], ranks)
    fits.add_exponent(
        "zipf law", ex.Spectrum(ZipfSource(**results["source"]).probabilities), fits.window("zipf spectrum")
    )


def _all_ranks(panel: Panel, fits: ex.FitTable, name: str, text: OneHot, lecture: float | None) -> None:
    panel.spectrum(_FREQUENCIES, text["frequencies"], UNDERLAY, weight=3)
    panel.spectrum(_EIGENVALUES, text["spectrum"], RED, weight=0.8)
    fit_line(panel, fits, f"{name} frequencies", text["frequencies"], lecture=lecture, lift=2)
    panel.legend(corner="lower left")


def draw(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    name, text = next(iter(results["texts"].items()))
    sheet.layout(2, widths=(2, 3))
    panel = sheet.panel("The top ranks interlace", y=_Y, log="")
    ranks = np.arange(1, min(_TOP, text["spectrum"].rank) + 1)
    frequencies, values = text["frequencies"].eigenvalues, text["spectrum"].eigenvalues
    label = r"from $\pi_{(j+1)}$ to $\pi_{(j)}$"
    for j in ranks:
        bar = panel.line(label, [j, j], frequencies[[j, j - 1]], UNDERLAY, weight=7, legend=j == 1)
        bar.set_solid_capstyle("butt")
    panel.line(_EIGENVALUES, ranks, values[ranks - 1], RED, "o")
    panel.ax.set_ylim(bottom=0)
    panel.whole_ticks()
    panel.legend(corner="upper right")
    panel = sheet.panel(f"All {text['frequencies'].rank:,} distinct tokens of the text", y=_Y)
    _all_ranks(panel, fits, name, text, LECTURE_ALPHA)


def details(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    texts = list(results["texts"].items())[-6:]
    sheet.layout(len(texts))
    for name, text in texts:
        kind = f"Zipf text drawn from {law(fits.estimate('zipf law').value)}" if name == "zipf" else pretty(name)
        _all_ranks(sheet.panel(f"{kind}: {text['tokens']:,} tokens", y=_Y), fits, name, text, None)


def _outside(text: OneHot) -> int:
    p, values = text["frequencies"].eigenvalues, text["spectrum"].eigenvalues
    return int(np.count_nonzero((values > p * (1 + 1e-12)) | (values < np.append(p[1:], 0) * (1 - 1e-12))))


def claims(results: Results, fits: ex.FitTable, *, lecture: ex.Positive, exponent: ex.Positive) -> Iterator[ex.Claim]:
    texts = results["texts"]
    statement = "The eigenvalues interlace the frequencies, in real and in Zipf text (ranks that do not)."
    yield ex.at_most("interlacing", statement, sum(map(_outside, texts.values())), 0, "identity")
    name = next(iter(texts))
    what = "The frequency curve of the real text"
    claim = lecture_exponent("lecture", what, fits, f"{name} frequencies", LECTURE_ALPHA, lecture)
    yield claim.unless(fits.window(f"{name} frequencies") != LECTURE_WINDOW, "not the lecture's ranks, 1–4096")
    statement = f"The spectrum of Zipf text has the exponent that it was drawn with ({fits.ranks('zipf spectrum')})."
    yield ex.within("planted", statement, fits.estimate("zipf spectrum"), fits.estimate("zipf law").value, exponent)


def answer(results: Results, fits: ex.FitTable) -> ex.Answer:
    name, text = next(iter(results["texts"].items()))
    where = f"all but {_outside(text):,} of" if _outside(text) else "all"
    p, values, drawn, found = (
        law(fits.estimate(each).value)
        for each in (f"{name} frequencies", f"{name} spectrum", "zipf law", "zipf spectrum")
    )
    return ex.Answer(
        f"One-hot eigenvalues interlace the token frequencies at {where} {len(text['spectrum']):,} ranks; the "
        f"frequencies fall as {p} (lecture: {law(LECTURE_ALPHA)}).",
        f"On {fits.ranks(f'{name} spectrum')} of these {text['tokens']:,} tokens the eigenvalues fall as {values}. "
        f"Text drawn from a law of {drawn} gives {found}. The exponent belongs to the text and its tokenizer, and the "
        "lecture counted other text.",
    )
