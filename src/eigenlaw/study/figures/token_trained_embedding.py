"""The token spectrum under trained embeddings."""

from collections.abc import Iterator
from typing import TypedDict

from eigenlaw.plots.style import INK, colour
from eigenlaw.study.jobs.embeddings import OneHot, embedded, one_hot, trained_embedding
from eigenlaw.study.jobs.texts import subjects, tokens
from eigenlaw.study.kit import (
    About,
    Claim,
    Count,
    FitTable,
    Positive,
    Sheet,
    Spectrum,
    Study,
    Window,
)
from eigenlaw.study.shared_claims import lecture_exponent, two_regimes
from eigenlaw.study.shared_panels import mark_crossover

ABOUT = About(
    title="Trained embeddings reshape the token spectrum",
    slides=("Zipf frequencies determine token covariance",),
    shows="The same covariance, Eᵀ(diag p − ppᵀ)E, for each model's own table and tokens, divided by its trace. The "
    "lecture's window lies close to the table's width, where any spectrum falls away, so that exponent depends "
    "strongly on the width. A narrower table gets the window scaled to it, and is then not compared with the lecture.",
)
LECTURE_ALPHA, LECTURE_WINDOW = 2.14, (100, 700)


class TokenSpectra(TypedDict):
    spectrum: Spectrum
    one_hot: OneHot


Results = dict[str, TokenSpectra]  # by subject


def needs(study: Study, *, window: Window, window_width: Count) -> Results:
    study.require_window(window, window_width)
    return {
        subject.name: {
            "spectrum": embedded(study, tokens(study, subject), trained_embedding(study, subject)),
            "one_hot": one_hot(study, tokens(study, subject)),
        }
        for subject in subjects(study)
    }


def fit(fits: FitTable, results: Results, *, window: Window, window_width: Count) -> None:
    for name, result in results.items():
        scale = min(1, result["spectrum"].rank / window_width)
        scaled = [max(1, round(rank * scale)) for rank in window]
        fits.add_exponent(name, result["spectrum"], scaled)
        fits.add_crossover(name, result["spectrum"], (1, scaled[1]))


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(len(results))
    for name, result in results.items():
        panel = sheet.panel(f"{name}, width {result['spectrum'].dim}", y="λⱼ / trace")
        panel.spectrum(fits.label(name, "trained embedding"), result["spectrum"], colour(name), over="trace")
        frequencies = result["one_hot"]["frequencies"].eigenvalues
        panel.spectrum("sorted frequencies p", Spectrum(frequencies[: result["spectrum"].dim]), INK, "--")
        mark_crossover(panel, fits, name, colour(name))
        panel.window(fits.window(name))


def claims(results: Results, fits: FitTable, *, lecture: Positive) -> Iterator[Claim]:
    for name in results:
        what = f"The token spectrum of {name}"
        claim = lecture_exponent(f"lecture.{name}", f"{what}'s tail", fits, name, LECTURE_ALPHA, lecture)
        yield claim.unless(fits.window(name) != LECTURE_WINDOW, "not the lecture's ranks, 100–700")
        yield two_regimes(f"crossover.{name}", what, fits, name)
