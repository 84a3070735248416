"""The token spectrum under trained embeddings."""

from collections.abc import Iterator
from typing import TypedDict

import eigenlaw.experiment as ex
from eigenlaw.base.arrays import log_spaced
from eigenlaw.plots.labels import law, pretty
from eigenlaw.plots.panel import OVER_TRACE, Panel
from eigenlaw.plots.style import GREY, colour
from eigenlaw.study.figure_tools.common_claims import lecture_exponent
from eigenlaw.study.figure_tools.model_panels import featured, in_prose
from eigenlaw.study.figure_tools.text_spectra import UNDERLAY
from eigenlaw.study.jobs.embeddings import OneHot, embedded, one_hot, random_twin, tail_window, trained_embedding
from eigenlaw.study.jobs.texts import pretrained, subjects, tokens

ABOUT = ex.About(
    title="Training can flatten a table's bulk, and sharpen its cutoff",
    formula=r"$\lambda_j\left(E^{\top}(\mathrm{diag}(\pi)-\pi\pi^{\top})\,E\right)\propto j^{-\alpha}$",
    shows="This is the covariance of one embedded token, for a model's trained table $E$ and for a Gaussian table of "
    "the same width. The bulk is the long stretch after the first few ranks. The cutoff is the last ranks before the "
    "table's width, where any spectrum falls away. The lecture's window reaches into the cutoff, so we fit the bulk "
    "as well.",
    limits="These spectra are not single power laws, so each exponent describes its window only. A narrower table "
    "gets the lecture's window scaled to it, and is then not scored against the lecture.",
)
LECTURE_ALPHA, LECTURE_WINDOW = 2.14, (100, 700)
BULK_START = 5  # a trained table's first few eigenvalues stand apart


class TokenSpectra(TypedDict):
    spectrum: ex.Spectrum
    random: ex.Spectrum
    one_hot: OneHot


class Results(TypedDict):
    models: dict[str, TokenSpectra]
    pretrained: list[str]


def needs(study: ex.Study, *, window: ex.Window, window_width: ex.Count) -> Results:
    study.require_window(window, window_width)
    models: dict[str, TokenSpectra] = {
        subject.name: {
            "spectrum": embedded(study, tokens(study, subject), trained_embedding(study, subject)),
            "random": random_twin(study, subject),
            "one_hot": one_hot(study, tokens(study, subject)),
        }
        for subject in subjects(study)
    }
    return {"models": models, "pretrained": pretrained(study)}


def fit(fits: ex.FitTable, results: Results, *, window: ex.Window, window_width: ex.Count) -> None:
    for name, model in results["models"].items():
        ranks = tail_window(model["spectrum"].rank, window, window_width)
        bulk = min(BULK_START, max(1, ranks[0] // 4)), max(ranks[0], 3)
        for key, each in ((name, ranks), (f"{name} bulk", bulk)):
            fits.add_exponent(key, model["spectrum"], each)
            fits.add_exponent(f"{key} random", model["random"], each)
        fits.add_crossover(name, model["spectrum"], (1, ranks[1]))


def _zoom(panel: Panel, model: TokenSpectra, fits: ex.FitTable, name: str, key: str) -> None:
    """Both tables' spectra on the window of the fit `key`, each with its fitted line."""
    first, last = fits.window(key)
    ranks = log_spaced(first, last, 200)
    for words, fitted, spectrum, shade in (
        ("random", f"{key} random", model["random"], colour("random")),
        ("trained", key, model["spectrum"], colour(name)),
    ):
        alpha, shares = fits.estimate(fitted).value, spectrum.eigenvalues / spectrum.eigenvalues.sum()
        panel.line(f"{words}: {law(alpha)}", ranks, shares[ranks - 1], shade, weight=1.4)
        panel.law(f"fit to {words}", spectrum, (first, last), alpha, over="trace", legend=False, weight=0.6)
    panel.legend(corner="lower left")


def draw(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(3)
    name = featured(results["models"], results["pretrained"])[0]  # the details have the others
    model, (first, last) = results["models"][name], fits.window(name)
    panel = sheet.panel(f"{pretty(name)}, width {model['spectrum'].dim}", y=OVER_TRACE)
    panel.spectrum("frequencies", model["one_hot"]["frequencies"], UNDERLAY, last=last, weight=3)
    panel.spectrum("random table", model["random"], colour("random"), over="trace", last=last)
    panel.spectrum("trained table", model["spectrum"], colour(name), over="trace", last=last, weight=1.4)
    panel.legend(corner="lower left")
    _zoom(sheet.panel(f"Bulk, {fits.ranks(f'{name} bulk')}", y=""), model, fits, name, f"{name} bulk")
    panel = sheet.panel(f"Cutoff, {fits.ranks(name)}", y="")
    _zoom(panel, model, fits, name, name)
    if (first, last) == LECTURE_WINDOW:
        start = model["spectrum"].eigenvalues[first - 1] / model["spectrum"].eigenvalues.sum()
        heights = [start, start * (last / first) ** -LECTURE_ALPHA]
        panel.line(f"lecture: {law(LECTURE_ALPHA)}", [first, last], heights, GREY, ":")


def details(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(2)
    whole = sheet.panel("Every model, to its last rank", y=OVER_TRACE)
    ratios = sheet.panel("Over a random table of the same width", y="ratio")
    for name, model in results["models"].items():
        label = f"{fits.label(name, pretty(name))} on {fits.ranks(name)}, {fits.verdict(name)}"
        whole.spectrum(label, model["spectrum"], colour(name), over="trace")
        last = fits.window(name)[1]
        trained, random = (
            each.eigenvalues[:last] / each.eigenvalues.sum() for each in (model["spectrum"], model["random"])
        )
        ratios.line(pretty(name), range(1, last + 1), trained / random, colour(name))
    ratios.level("equal", 1)


def claims(results: Results, fits: ex.FitTable, *, lecture: ex.Positive, exponent: ex.Positive) -> Iterator[ex.Claim]:
    for name in results["pretrained"]:
        what = f"The tail of the token spectrum of {in_prose(name)}"
        claim = lecture_exponent(f"lecture.{name}", what, fits, name, LECTURE_ALPHA, lecture)
        yield claim.unless(fits.window(name) != LECTURE_WINDOW, "not the lecture's ranks, 100–700")
    for name in results["models"]:
        statement = (
            f"Near its edge, the spectrum of {in_prose(name)} is steeper than a random table's ({fits.ranks(name)})."
        )
        yield ex.at_least(f"steeper.{name}", statement, fits.difference(name, f"{name} random"), exponent)
    shown = featured(results["models"], results["pretrained"])[:2]
    gap, name = min((fits.difference(f"{name} bulk random", f"{name} bulk"), name) for name in shown)
    where = f"the least gap in α: {in_prose(name)}, {fits.ranks(f'{name} bulk')}"
    yield ex.at_least(
        "flatter",
        f"In the bulk, the table of {' and of '.join(map(pretty, shown))} is flatter than a random one ({where}).",
        gap,
        exponent,
    )


def _moves(fits: ex.FitTable, key: str) -> str:
    random, trained = (f"{fits.estimate(each).value:.2f}" for each in (f"{key} random", key))
    return f"from {random} to {trained} on {fits.ranks(key)}"


def answer(results: Results, fits: ex.FitTable) -> ex.Answer:
    first, *others = featured(results["models"], results["pretrained"])[:2]
    bulk, edge = (fits.difference(key, f"{key} random").value for key in (f"{first} bulk", first))
    more = [
        f"For {in_prose(name)}, α goes {_moves(fits, f'{name} bulk')}, and {_moves(fits, name)}." for name in others
    ]
    return ex.Answer(
        f"Training takes the token exponent of {in_prose(first)} {_moves(fits, f'{first} bulk')}, and "
        f"{_moves(fits, first)}, which reach the cutoff (lecture: {LECTURE_ALPHA}).",
        " ".join(
            [
                f"So the bulk is {'steeper' if bulk > 0 else 'flatter'} than that of a random table of the same width, "
                f"and the fall towards the edge is {'steeper' if edge > 0 else 'flatter'}; both spectra are exact for "
                "this text.",
                *more,
            ]
        ),
    )
