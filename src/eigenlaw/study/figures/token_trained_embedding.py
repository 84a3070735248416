"""The token spectrum under trained embeddings."""

from collections.abc import Iterator
from typing import TypedDict

from eigenlaw.plots.labels import law, pretty
from eigenlaw.plots.panel import OVER_TRACE
from eigenlaw.plots.style import colour
from eigenlaw.study.jobs.embeddings import OneHot, embedded, one_hot, random_twin, tail_window, trained_embedding
from eigenlaw.study.jobs.texts import pretrained, subjects, tokens
from eigenlaw.study.kit import (
    About,
    Answer,
    Claim,
    Count,
    FitTable,
    Positive,
    Sheet,
    Spectrum,
    Study,
    Window,
    at_least,
)
from eigenlaw.study.shared_claims import lecture_exponent
from eigenlaw.study.shared_panels import fit_line
from eigenlaw.study.shared_text import UNDERLAY, featured

ABOUT = About(
    title="What does training do to the token spectrum?",
    slides=("Zipf frequencies determine token covariance",),
    formula=r"$\lambda_j\left(E^{\top}(\mathrm{diag}(p)-pp^{\top})\,E\right)\propto j^{-\alpha}$",
    shows="The covariance of an embedded token, for a model's trained table $E$ and for a Gaussian table of the same "
    "width, each divided by its trace. The lecture fits the tail close to the table's width, where any spectrum falls "
    "away, so the random table is the yardstick. A narrower table gets the window scaled to it, and is then not "
    "scored against the lecture.",
)
LECTURE_ALPHA, LECTURE_WINDOW = 2.14, (100, 700)


class TokenSpectra(TypedDict):
    spectrum: Spectrum
    random: Spectrum
    one_hot: OneHot


class Results(TypedDict):
    models: dict[str, TokenSpectra]
    pretrained: list[str]


def needs(study: Study, *, window: Window, window_width: Count) -> Results:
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


def fit(fits: FitTable, results: Results, *, window: Window, window_width: Count) -> None:
    for name, model in results["models"].items():
        ranks = tail_window(model["spectrum"].rank, window, window_width)
        fits.add_exponent(name, model["spectrum"], ranks)
        fits.add_exponent(f"{name} random", model["random"], ranks)
        fits.add_crossover(name, model["spectrum"], (1, ranks[1]))


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    shown = featured(results["pretrained"], results["models"])
    sheet.layout(len(shown))
    for name in shown:
        model, last = results["models"][name], fits.window(name)[1]
        panel = sheet.panel(f"{pretty(name)}, width {model['spectrum'].dim}", y=OVER_TRACE)
        panel.spectrum("sorted frequencies", model["one_hot"]["frequencies"], UNDERLAY, last=last, weight=3)
        label = f"random embedding: {law(fits.estimate(f'{name} random').value)}"
        panel.spectrum(label, model["random"], colour("random"), over="trace", last=last)
        panel.spectrum("trained embedding", model["spectrum"], colour(name), over="trace", last=last)
        lecture = LECTURE_ALPHA if fits.window(name) == LECTURE_WINDOW else None
        fit_line(panel, fits, name, model["spectrum"], colour(name), lecture=lecture, over="trace", lift=1.7)
        panel.legend(corner="lower left")
        panel.ax.sharey(sheet.panels[0].ax)
    sheet.panels[0].ax.autoscale(axis="y")
    sheet.panels[0].ax.set_ylim(bottom=0.6 * sheet.panels[0].ax.get_ylim()[0])  # room for the legends


def details(sheet: Sheet, results: Results, fits: FitTable) -> None:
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


def claims(results: Results, fits: FitTable, *, lecture: Positive, exponent: Positive) -> Iterator[Claim]:
    for name in results["pretrained"]:
        what = f"The tail of the token spectrum of {pretty(name)}"
        claim = lecture_exponent(f"lecture.{name}", what, fits, name, LECTURE_ALPHA, lecture)
        yield claim.unless(fits.window(name) != LECTURE_WINDOW, "not the lecture's ranks, 100–700")
    for name in results["models"]:
        statement = f"The table of {pretty(name)} has a steeper tail than a random one ({fits.ranks(name)})."
        yield at_least(f"steeper.{name}", statement, fits.difference(name, f"{name} random"), exponent)


def answer(results: Results, fits: FitTable) -> Answer:
    first, *others = featured(results["pretrained"], results["models"])
    trained, random = (fits.estimate(name).value for name in (first, f"{first} random"))
    more = [
        f"For {pretty(name)} the exponents are {fits.estimate(name)} and {fits.estimate(f'{name} random')}, on "
        f"{fits.ranks(name)}."
        for name in others
    ]
    return Answer(
        f"The trained embedding of {pretty(first)} has a token tail of {law(trained)}, against {law(random)} for a "
        f"random one of its width (lecture, trained: {law(LECTURE_ALPHA)}).",
        " ".join(
            [
                f"Both are fitted on {fits.ranks(first)} and are exact for this text, so width and sampling are ruled "
                "out as causes of their difference.",
                *more,
                "The experiment on the anatomy of a table looks for one that has the lecture's tail.",
            ]
        ),
    )
