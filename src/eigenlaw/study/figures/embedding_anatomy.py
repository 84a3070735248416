"""Which part of an embedding table sets the context exponent."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from eigenlaw.plots.labels import pretty
from eigenlaw.plots.panel import OVER_TRACE
from eigenlaw.plots.style import BROWN, GREEN, INK, RED, colour
from eigenlaw.study.jobs.anatomy import Part, Profile, Shrunk, Table, part_of, predict, row_lengths, shrink_to
from eigenlaw.study.jobs.contexts import context_cost, context_draws, text_and_table
from eigenlaw.study.jobs.embeddings import embedded, random_twin, tail_window
from eigenlaw.study.jobs.texts import pretrained, subjects
from eigenlaw.study.kit import (
    RNG,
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
    at_most,
    within,
)
from eigenlaw.study.shared_claims import off_protocol
from eigenlaw.study.shared_text import band_note, featured, median_spectrum, spectra_of

ABOUT = About(
    title="Which part of a trained table sets the context exponent?",
    slides=("Training changes the context-spectrum crossover",),
    formula=r"$e_t=\mu+r_t\,u_t,\qquad r_t=\|e_t-\mu\|,\qquad\mu=\sum_t p_t\,e_t$",
    question="The lecture's trained table steepens the context spectrum. What does a table need for that, and what do "
    "public models' tables have?",
    shows="Each row $e_t$ of a table has a length $r_t$ and a direction $u_t$, seen from the mean token. One new table "
    "keeps the directions and makes all lengths equal. Another keeps the lengths and draws the directions at random. "
    "A third is random, with the lengths $p_t/(p_t+p_0)$, where $p_0$ is set to give the lecture's token tail. Each "
    "context exponent is also token-spectrum prediction alone: project it, and repeat each eigenvalue "
    "$L$ times.",
    limits="The lecture's table is not public. Short rare rows are one way to get both of its numbers, which does not "
    "show that it has them, or what in training would cause them. It also read other text, "
    "which moves every exponent. Lengths and directions need not act independently.",
)
LECTURE_TAIL, LECTURE_RANDOM, LECTURE_TRAINED = 2.14, 0.43, 0.91
PARTS: tuple[Part, ...] = ("directions", "lengths")
KINDS = {  # the label and marker of each kind of table
    "random": ("random\ntable", "v"),
    "whole": ("trained\ntable", "o"),
    "directions": ("directions\nonly", "s"),
    "lengths": ("lengths\nonly", "D"),
    "shrunk": ("rare rows\nshrunk", "^"),
}
_ALPHA = r"context exponent $\alpha$"


class Results(TypedDict):
    tables: dict[str, Table]  # by "MODEL KIND"
    predicted: dict[str, Spectrum]
    profiles: dict[str, Profile]  # by model
    shrunk: Shrunk
    shown: list[str]


def needs(study: Study, *, window: Window, token_window: Window, window_width: Count) -> Results:
    contexts = study.shared["contexts"]
    sizes = length, dim, _ = contexts["length"], contexts["projection"], contexts["draws"]
    study.require_window(window, length * dim)
    study.require_window(token_window, window_width, "fit.token_window")
    by_name = {subject.name: subject for subject in subjects(study)}
    shown = featured(pretrained(study), by_name)
    tables: dict[str, Table] = {}
    profiles = {}
    for name, subject in by_name.items():
        text, table = text_and_table(study, subject)
        random = context_draws(study, *text_and_table(study, subject, trained=False))
        tables[f"{name} random"] = {"token": random_twin(study, subject), "contexts": random}
        tables[f"{name} whole"] = {"token": embedded(study, text, table), "contexts": context_draws(study, text, table)}
        profiles[name] = study.job("spectra", f"embedding_{name}_row_lengths", row_lengths)(text, table)
        for part in PARTS if name in shown else ():
            job = study.job("spectra", f"context_{part}_of_{name}_draws", part_of, context_cost(*sizes))
            tables[f"{name} {part}"] = job(text, table, part, *sizes, RNG)
    job_shrunk = study.job("spectra", "context_shrunk_rows_draws", shrink_to, context_cost(*sizes))
    text, table = text_and_table(study, by_name[shown[0]])
    tables[f"{shown[0]} shrunk"] = shrunk = job_shrunk(
        text, table, LECTURE_TAIL, token_window, window_width, *sizes, RNG
    )
    predicted = study.job("spectra", "context_predicted_draws", predict)(tables, length, dim, RNG)
    return {"tables": tables, "predicted": predicted, "profiles": profiles, "shrunk": shrunk, "shown": shown}


def fit(fits: FitTable, results: Results, *, window: Window, token_window: Window, window_width: Count) -> None:
    for name, table in results["tables"].items():
        fits.add_exponent(name, spectra_of(table["contexts"]), window)
        fits.add_exponent(f"{name} predicted", results["predicted"][name], window)
        fits.add_exponent(f"{name} token", table["token"], tail_window(table["token"].rank, token_window, window_width))


def _change(fits: FitTable, model: str, kind: str) -> float:
    return fits.estimate(f"{model} {kind}").value - fits.estimate(f"{model} random").value


def _worst_prediction(results: Results, fits: FitTable) -> float:
    return max(abs(fits.estimate(name).value - fits.estimate(f"{name} predicted").value) for name in results["tables"])


def _profiles(sheet: Sheet, results: Results, names: list[str]) -> None:
    panel = sheet.panel("Lengths of the rows", "token frequency $p_t$", "relative length $r_t$", log="x")
    curves = [(pretty(name), results["profiles"][name], colour(name)) for name in names]
    for label, profile, shade in [*curves, ("rare rows shrunk", results["shrunk"]["profile"], BROWN)]:
        panel.line(label, profile["frequency"], profile["length"], shade)
    panel.level("random table", 1, colour("random"), "--")
    panel.ax.set_ylim(bottom=0)


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(2, widths=(2, 3))
    shown, tables = results["shown"], results["tables"]
    _profiles(sheet, results, shown)
    panel = sheet.panel(f"Context tail, {fits.ranks(f'{shown[0]} whole')}", "", _ALPHA, log="")
    places = {
        f"{model} {kind}": x + (0.44 * (k - (len(shown) - 1) / 2) if kind != "shrunk" else 0)
        for k, model in enumerate(shown)
        for x, kind in enumerate(KINDS)
        if f"{model} {kind}" in tables
    }
    groups = [(pretty(model), colour(model), [f"{model} {kind}" for kind in list(KINDS)[:-1]]) for model in shown]
    for label, shade, names in [*groups, ("rare rows shrunk", BROWN, [f"{shown[0]} shrunk"])]:
        value, low, high = np.transpose([fits.estimate(name) for name in names])
        panel.points(label, [places[name] for name in names], value, shade, band=(low, high))
        panel.ax.lines[-1].set_markersize(1.5 * panel.ax.lines[-1].get_markersize())
    predicted = [fits.estimate(f"{name} predicted").value for name in places]
    panel.line("token-spectrum prediction", np.add(list(places.values()), 0.12), predicted, INK, "x", weight=1.3)
    panel.ax.lines[-1].set_markeredgewidth(panel.ax.lines[-1].get_markersize() / 4)
    panel.line("lecture", [0, 1], [LECTURE_RANDOM, LECTURE_TRAINED], RED, "*", weight=2.2)
    panel.ticks(range(len(KINDS)), [label for label, _ in KINDS.values()])
    panel.ax.set_xlim(-0.5, len(KINDS) - 0.5)
    sheet.share_legend(band_note(results["shrunk"]["contexts"], "Bars"), below=True)


def details(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(4, columns=2)
    first, tables = results["shown"][0], results["tables"]
    tokens = sheet.panel(f"Token spectra, {pretty(first)}", y=OVER_TRACE)
    contexts = sheet.panel("Their contexts; thin steps are predicted", y=OVER_TRACE)
    for (kind, (label, _)), shade in zip(
        KINDS.items(), (colour("random"), colour(first), GREEN, RED, BROWN), strict=True
    ):
        name, label = f"{first} {kind}", label.replace("\n", " ")
        last = fits.window(f"{name} token")[1]
        tokens.spectrum(fits.label(f"{name} token", label), tables[name]["token"], shade, over="trace", last=last)
        contexts.spectrum(fits.label(name, label), median_spectrum(spectra_of(tables[name]["contexts"])), shade)
        contexts.spectrum(
            f"{label}, predicted", results["predicted"][name], shade, over="trace", legend=False, weight=0.4
        )
    _profiles(sheet, results, list(results["profiles"]))
    panel = sheet.panel("Does the token tail alone decide?", "token tail exponent", _ALPHA, log="")
    for name in tables:
        model, kind = name.split()
        label, marker = KINDS[kind]
        point = [fits.estimate(f"{name} token").value], [fits.estimate(name).value]
        panel.line(label.replace("\n", " "), *point, colour(model), marker, legend=model == first)
    panel.line("lecture", [LECTURE_TAIL], [LECTURE_TRAINED], RED, "*", weight=2)
    panel.legend("Colours: the models, as on the left")


def claims(results: Results, fits: FitTable, *, lecture: Positive, exponent: Positive) -> Iterator[Claim]:
    statement = f"The token spectrum predicts the context exponent (largest gap over {len(results['tables'])} tables)."
    yield at_most("predicted", statement, _worst_prediction(results, fits), exponent)
    shown = results["shown"]
    change = r"change from a random table in the median $\alpha$"
    statement = f"Trained lengths alone flatten the context spectrum (the least favourable {change})."
    yield at_most("lengths", statement, max(_change(fits, name, "lengths") for name in shown), -exponent)
    statement = f"Trained directions alone preserve the context exponent (the largest {change})."
    yield within(
        "directions", statement, max((_change(fits, name, "directions") for name in shown), key=abs), 0, exponent
    )
    name = f"{shown[0]} shrunk"
    statement = "A random table shrunk to the lecture's token tail has the lecture's context exponent (the median)."
    claim = within("shrunk", statement, fits.estimate(name).value, LECTURE_TRAINED, lecture)
    missed = abs(fits.estimate(f"{name} token").value - LECTURE_TAIL) > lecture
    claim = claim.unless(missed, "no shrinking gave the lecture's token tail")
    yield claim.unless(off_protocol(results["shrunk"]["contexts"], fits, name), "not the lecture's protocol")


def answer(results: Results, fits: FitTable) -> Answer:
    first = results["shown"][0]
    alpha = {kind: fits.estimate(f"{first} {kind}").value for kind in KINDS}
    lengths = results["profiles"][first]["length"]
    return Answer(
        f"The context exponent, {alpha['random']:.2f} for a random table, is {alpha['lengths']:.2f} with the row "
        f"lengths of {pretty(first)} and {alpha['directions']:.2f} with its directions; short rare rows give "
        f"{alpha['shrunk']:.2f} (lecture: {LECTURE_TRAINED}).",
        f"In that model the rarest tokens' rows are {lengths[0] / lengths[-1]:.1f} times as long as the most frequent "
        f"ones, and the whole table gives {alpha['whole']:.2f}. The token spectrum alone predicts the context exponent "
        f"of all {len(results['tables'])} tables to within {_worst_prediction(results, fits):.2f}, which bounds the "
        f"part of word order. The rare rows were shrunk (below a frequency of {results['shrunk']['knee']:.1g}) only to "
        f"give a token tail of {fits.estimate(f'{first} shrunk token')}, for the lecture's {LECTURE_TAIL}, so their "
        "context exponent is a prediction.",
    )
