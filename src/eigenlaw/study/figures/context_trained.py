"""The context spectrum under trained embeddings."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from eigenlaw.base.arrays import log_spaced
from eigenlaw.plots.labels import law, pretty
from eigenlaw.plots.panel import OVER_TOP, OVER_TRACE
from eigenlaw.plots.style import GREY, colour
from eigenlaw.study.claims import Kind
from eigenlaw.study.jobs.contexts import ContextSpectra, context_draws, real_contexts, text_and_table
from eigenlaw.study.jobs.texts import pretrained, subjects
from eigenlaw.study.kit import (
    About,
    Answer,
    Claim,
    Count,
    Estimate,
    Factor,
    FitTable,
    Positive,
    Sheet,
    Study,
    Window,
    at_least,
)
from eigenlaw.study.limits import require
from eigenlaw.study.shared_claims import lecture_exponent, off_protocol
from eigenlaw.study.shared_contexts import (
    RANK_OVER_LENGTH,
    band_note,
    fit_contexts,
    flat_end,
    flatter_head,
    lecture_curves,
    spectra_of,
)

ABOUT = About(
    title="Does training move the end of the flat phase?",
    slides=("Training changes the context-spectrum crossover",),
    formula=r"$j_{\mathrm{end}}=\max\{j:\ \lambda_j(\Sigma_{\mathrm{context}})\geq\lambda_1/2\}$",
    shows="The context spectrum again, now with a model's trained table in place of the random one. The crossover, "
    r"where the flat phase gives way to the tail, is measured as the last rank $j_{\mathrm{end}}$ whose eigenvalue is "
    "at least half the largest. Each model is compared with a random table on its own tokens.",
)
LECTURE_ALPHA = 0.91
_LEVELS = (0.75, 0.5, 0.25)


class Model(TypedDict):
    trained: list[ContextSpectra]
    random: list[ContextSpectra]
    wide: ContextSpectra


class Results(TypedDict):
    models: dict[str, Model]
    shuffled: list[ContextSpectra]  # for the first of `_shown`
    pretrained: list[str]


def needs(study: Study, *, wide_projection: Count, window: Window) -> Results:
    length, dim = study.shared["contexts"]["length"], study.shared["contexts"]["projection"]
    study.require_window(window, length * dim)
    if any(subject.trained_here for subject in subjects(study)):
        wide_enough = max(dim, wide_projection) <= study.shared["training"]["width"]
        require(wide_enough, "training.width", "is less than a context projection")
    models: dict[str, Model] = {
        subject.name: {
            "trained": real_contexts(study, subject),
            "random": context_draws(study, *text_and_table(study, subject, trained=False)),
            "wide": real_contexts(study, subject, draws=1, dim=wide_projection)[0],
        }
        for subject in subjects(study)
    }
    first = min(subjects(study), key=lambda subject: subject.trained_here)
    shuffled = context_draws(study, *text_and_table(study, first), shuffle=True)
    return {"models": models, "shuffled": shuffled, "pretrained": pretrained(study)}


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    for name, model in results["models"].items():
        fit_contexts(fits, name, model["trained"], window)
        fits.add_exponent(f"{name} random", spectra_of(model["random"]), window)
        fits.add_exponent(f"{name} wide", model["wide"]["spectrum"], window)


def _shown(results: Results) -> list[str]:
    return (results["pretrained"] or list(results["models"]))[:2]


def _end(draws: list[ContextSpectra], level: float = 0.5) -> Estimate:
    return Estimate.of(flat_end(each, level) for each in spectra_of(draws))


def _moved(model: Model) -> Estimate:
    """By what factor, earlier or later. The range covers every pair of a trained and a random draw."""
    trained, random = _end(model["trained"]), _end(model["random"])
    ratios = (trained.value / random.value, trained.low / random.high, trained.high / random.low)
    return Estimate(*np.exp(abs(Estimate(*np.log(ratios)))))


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(2)
    models, shown = results["models"], _shown(results)
    first, length = shown[0], results["shuffled"][0]["length"]
    panel = sheet.panel(f"Table of {pretty(first)}, $L = {length}$", y=OVER_TRACE)
    lecture = LECTURE_ALPHA if results["pretrained"] else None
    lecture_curves(panel, fits, first, models[first]["trained"], results["shuffled"], colour(first), lecture)
    panel = sheet.panel("Trained against random", RANK_OVER_LENGTH, OVER_TOP)
    panel.level("half height", 0.5, GREY, legend=False)
    for name, draws in (
        {"random": models[first]["random"]} | {name: models[name]["trained"] for name in shown}
    ).items():
        ranks, end = log_spaced(1, draws[0]["spectrum"].rank, 300), _end(draws).value
        curves = [each.eigenvalues[ranks - 1] / each.eigenvalues[0] for each in spectra_of(draws)]
        label = "random table" if name == "random" else pretty(name)
        panel.draws(f"{label}: rank {end:.0f}", ranks / length, curves, colour(name))
        panel.line(f"end for {label}", [end / length], [0.5], colour(name), "o", legend=False, weight=1.7)
    panel.legend("Dots: the flat phase ends at", "lower left")


def details(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(3)
    models, wide = results["models"], next(iter(results["models"].values()))["wide"]["projection"]
    spectra = sheet.panel("Every model, with the crossover test", y=OVER_TRACE)
    wider = sheet.panel(f"Projected to {wide} dimensions", y=OVER_TRACE)
    ends = sheet.panel("The end of the flat phase, by definition", rf"last rank with {OVER_TOP} at least", "rank")
    for (name, model), shift in zip(models.items(), np.geomspace(0.95, 1.05, len(models)), strict=True):
        label = f"{fits.label(name, pretty(name))}, {fits.verdict(name)}"
        spectra.spectrum(label, spectra_of(model["trained"]), colour(name), over="trace")
        wider.spectrum(fits.label(f"{name} wide", pretty(name)), model["wide"]["spectrum"], colour(name), over="trace")
        for label, draws, marker, aside in (
            (pretty(name), model["trained"], "o", 1),
            ("a random table on its tokens", model["random"], "x", 1.015),
        ):
            value, low, high = np.transpose([_end(draws, level) for level in _LEVELS])
            ends.points(
                label, np.multiply(_LEVELS, shift * aside), value, colour(name), band=(low, high), marker=marker
            )
    ends.ticks(_LEVELS)
    spectra.legend(band_note(results["shuffled"], "Bands and brackets"))
    ends.legend(band_note(results["shuffled"], "Bars"))


def claims(
    results: Results, fits: FitTable, *, lecture: Positive, change: Positive, rank_factor: Factor
) -> Iterator[Claim]:
    first = _shown(results)[0]
    yield flatter_head("flatter", f"The context spectrum of the table of {pretty(first)}", fits, first, change)
    for name, model in results["models"].items():
        statement = f"Training moves the end of the flat phase ({pretty(name)} against a random table, as a factor)."
        kind: Kind = "statement" if name in results["pretrained"] else "hypothesis"
        yield at_least(f"moves.{name}", statement, _moved(model), rank_factor, kind)
    for name in results["pretrained"]:
        what = f"The context spectrum of the table of {pretty(name)}"
        claim = lecture_exponent(f"lecture.{name}", what, fits, name, LECTURE_ALPHA, lecture)
        yield claim.unless(off_protocol(results["models"][name]["trained"], fits, name), "not the lecture's protocol")


def answer(results: Results, fits: FitTable) -> Answer:
    first = _shown(results)[0]
    models, model = results["models"], results["models"][first]
    trained, random = (fits.estimate(name).value for name in (first, f"{first} random"))

    def move(model: Model, level: float = 0.5) -> str:
        return f"{_end(model['random'], level).value:.0f} to {_end(model['trained'], level).value:.0f}"

    others = [f"{move(each)} for {pretty(name)}" for name, each in models.items() if name != first]
    unclear = [pretty(name) for name, each in models.items() if _moved(each).low <= 1]
    verb = "flattens" if trained < random else "steepens"
    return Answer(
        f"From a random table to that of {pretty(first)}, the flat phase's end goes from rank {move(model)} and the "
        f"tail from {law(random)} to {law(trained)} (lecture, trained: {law(LECTURE_ALPHA)}).",
        f"The end goes from {', and from '.join(others)}. "
        * bool(others)
        + f"With three quarters of the top eigenvalue in place of half, it goes from {move(model, 0.75)} for "
        f"{pretty(first)}"
        + f"; for {' and '.join(unclear)} the move lies within the spread over projections" * bool(unclear)
        + f". This table {verb} the tail, and the experiment on the anatomy of a table asks why.",
    )
