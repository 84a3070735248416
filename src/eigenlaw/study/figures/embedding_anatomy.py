"""Which part of an embedding table sets the context exponent."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

import eigenlaw.experiment as ex
from eigenlaw.plots.labels import pretty
from eigenlaw.plots.panel import OVER_TRACE, Panel
from eigenlaw.plots.style import BROWN, GREEN, GREY, INK, RED, colour
from eigenlaw.study.figure_tools.common_claims import off_protocol
from eigenlaw.study.figure_tools.model_panels import featured, in_prose, name_rows
from eigenlaw.study.figure_tools.text_spectra import band_note, label_at, median_spectrum, spectra_of
from eigenlaw.study.jobs.anatomy import (
    LECTURE_TAIL,
    Part,
    Profile,
    Shrunk,
    Table,
    part_of,
    predict,
    row_lengths,
    shrunk_rows,
)
from eigenlaw.study.jobs.contexts import context_cost, context_draws, text_and_table
from eigenlaw.study.jobs.embeddings import embedded, random_twin, tail_window
from eigenlaw.study.jobs.texts import pretrained, subjects

ABOUT = ex.About(
    title="The shorter the rows of rare tokens, the steeper a context's tail",
    formula=r"$e_t=\mu+r_t\,\hat e_t,\qquad r_t=\|e_t-\mu\|,\qquad\mu=\sum_t \pi_t\,e_t$",
    question="The lecture's trained table steepens the context spectrum. Which part of a table can do that?",
    shows="A table has one row $e_t$ for each token. Seen from the mean token, that row has a length $r_t$ and a "
    r"direction $\hat e_t$. The left panel shows how the length depends on the token's frequency $\pi_t$. The right "
    "one gives the context exponent of five tables. Two of them keep only one part of the trained table: its "
    "directions, or its lengths. The last is synthetic. It has random directions and the lengths "
    r"$\pi_t/(\pi_t+\pi_0)$, so that tokens rarer than $\pi_0$ have short rows. We choose $\pi_0$ to give the "
    "lecture's token exponent, and look at no context in doing so. The details predict each context exponent from "
    "the token spectrum alone.",
    limits="The lecture's table is not public. Short rare rows are one way to get both of its numbers, which does not "
    "show that it has them, or what in training would cause them. It also read other text, "
    "which moves every exponent. Lengths and directions need not act independently.",
)
LECTURE_RANDOM, LECTURE_TRAINED = 0.43, 0.91
PARTS: tuple[Part, ...] = ("directions", "lengths")
KINDS = {  # the label and marker of each kind of table
    "random": ("random\ntable", "v"),
    "whole": ("trained\ntable", "o"),
    "directions": ("trained\ndirections\nonly", "s"),
    "lengths": ("trained\nlengths\nonly", "D"),
    "shrunk": ("synthetic\ntable", "^"),
}
_ALPHA = r"context exponent $\alpha$"


class Results(TypedDict):
    tables: dict[str, Table]  # by "MODEL KIND"
    predicted: dict[str, ex.Spectrum]
    profiles: dict[str, Profile]  # by model
    shrunk: Shrunk
    shown: list[str]


def needs(study: ex.Study, *, window: ex.Window, token_window: ex.Window, window_width: ex.Count) -> Results:
    contexts = study.shared["contexts"]
    sizes = length, dim, _ = contexts["length"], contexts["projection"], contexts["draws"]
    study.require_window(window, length * dim)
    study.require_window(token_window, window_width, "fit.token_window")
    by_name = {subject.name: subject for subject in subjects(study)}
    shown = featured(by_name, pretrained(study))[:2]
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
            tables[f"{name} {part}"] = job(text, table, part, *sizes, ex.RNG)
    tables[f"{shown[0]} shrunk"] = shrunk = shrunk_rows(study, by_name[shown[0]], token_window, window_width)
    predicted = study.job("spectra", "context_predicted_draws", predict)(tables, length, dim, ex.RNG)
    return {"tables": tables, "predicted": predicted, "profiles": profiles, "shrunk": shrunk, "shown": shown}


def fit(
    fits: ex.FitTable, results: Results, *, window: ex.Window, token_window: ex.Window, window_width: ex.Count
) -> None:
    for name, table in results["tables"].items():
        fits.add_exponent(name, spectra_of(table["contexts"]), window)
        fits.add_exponent(f"{name} predicted", results["predicted"][name], window)
        fits.add_exponent(f"{name} token", table["token"], tail_window(table["token"].rank, token_window, window_width))


def _change(fits: ex.FitTable, model: str, kind: str) -> float:
    return fits.estimate(f"{model} {kind}").value - fits.estimate(f"{model} random").value


def _worst_prediction(results: Results, fits: ex.FitTable) -> float:
    return max(abs(fits.estimate(name).value - fits.estimate(f"{name} predicted").value) for name in results["tables"])


def _profiles(sheet: ex.Sheet, results: Results, names: list[str], *, legend: bool) -> Panel:
    panel = sheet.panel("Length of a token's row", r"token frequency $\pi_t$", "relative length $r_t$", log="x")
    curves = [(pretty(name), results["profiles"][name], colour(name)) for name in names]
    for label, profile, shade in [*curves, ("synthetic table", results["shrunk"]["profile"], BROWN)]:
        panel.line(label, profile["frequency"], profile["length"], shade, legend=legend)
    panel.level("random table", 1, colour("random"), "--", legend=legend)
    panel.ax.set_ylim(0, 1.08 * panel.ax.get_ylim()[1])
    return panel


def _exponents(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> tuple[Panel, dict[str, float]]:
    """The panel of every table's context exponent, and each table's place on its x axis."""
    shown, note = results["shown"], band_note(results["shrunk"]["contexts"], "Bars")
    panel, places = sheet.panel(f"Context tail, {fits.ranks(f'{shown[0]} whole')}", note, _ALPHA, log=""), {}
    for k, (model, marker) in enumerate(zip(shown, "os", strict=False)):
        for x, kind in enumerate(KINDS):
            if (name := f"{model} {kind}") in results["tables"]:
                places[name] = x if kind == "shrunk" else x + 0.44 * (k - (len(shown) - 1) / 2)
                shade = BROWN if kind == "shrunk" else colour(model)
                label, (value, low, high) = f"{pretty(model)}: {_words(kind)}", fits.estimate(name)
                panel.line(label, [places[name]] * 3, [low, value, high], shade, legend=False)
                panel.line(label, [places[name]], [value], shade, marker, legend=False, weight=1.5)
    panel.line("lecture", [0, 1], [LECTURE_RANDOM, LECTURE_TRAINED], RED, "*", legend=False, weight=2.2)
    panel.ticks(range(len(KINDS)), [label for label, _ in KINDS.values()])
    panel.ax.set_xlim(-0.5, len(KINDS) - 0.5)
    panel.ax.grid(False, axis="x")
    return panel, places


def _words(kind: str) -> str:
    return KINDS[kind][0].replace("\n", " ")


def draw(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(2)
    name, shrunk = results["shown"][0], results["shrunk"]["profile"]
    lengths, profile = _profiles(sheet, results, [name], legend=False), results["profiles"][name]
    label_at(lengths, pretty(name), (profile["frequency"][0], profile["length"][0]), colour(name), (0, 0.3))
    label_at(lengths, "random table", (shrunk["frequency"][0], 1), colour("random"), (0, -0.4))
    lengths.text("short rare rows", 0.5, 0.1, BROWN, transform=lengths.ax.transAxes)
    rows = {
        "lengths": ("trained lengths,\nrandom directions", colour(name)),
        "whole": (f"table of {pretty(name)}", colour(name)),
        "directions": ("equal lengths,\ntrained directions", colour(name)),
        "random": ("random table", colour("random")),
        "shrunk": ("short rare rows,\nrandom directions", BROWN),
    }
    panel = sheet.panel(f"Context tail, {fits.ranks(f'{name} whole')}", _ALPHA, "", log="")
    for row, (kind, (_, shade)) in enumerate(rows.items()):
        value, low, high = fits.estimate(f"{name} {kind}")
        panel.line(f"{_words(kind)}, range", [low, high], [row, row], shade, legend=False)
        panel.line(_words(kind), [value], [row], shade, "o", legend=False, weight=1.6)
        label_at(panel, f"{value:.2f}", (value, row), shade, (0, 0.5), "center")
    name_rows(panel, [words for words, _ in rows.values()], [shade for _, shade in rows.values()], 0.06)
    panel.mark("lecture's trained table", LECTURE_TRAINED, GREY, legend=False)
    if note := band_note(results["shrunk"]["contexts"], "Bars"):
        panel.ax.set_xlabel(f"{_ALPHA}\n{note}")
    panel.ax.set_xlim(0.85 * panel.ax.get_xlim()[0], 1.05 * panel.ax.get_xlim()[1])
    words = f"lecture's trained\ntable: {LECTURE_TRAINED}"
    label_at(panel, words, (LECTURE_TRAINED, 0.3), GREY, (-0.3, 0), "right")


def details(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(5, columns=2)
    first, tables = results["shown"][0], results["tables"]
    tokens = sheet.panel(f"Token spectra, {pretty(first)}", y=OVER_TRACE)
    contexts = sheet.panel("Their contexts; thin steps are predicted", y=OVER_TRACE)
    for kind, shade in zip(KINDS, (colour("random"), colour(first), GREEN, RED, BROWN), strict=True):
        name, label = f"{first} {kind}", _words(kind)
        last = fits.window(f"{name} token")[1]
        tokens.spectrum(fits.label(f"{name} token", label), tables[name]["token"], shade, over="trace", last=last)
        contexts.spectrum(fits.label(name, label), median_spectrum(spectra_of(tables[name]["contexts"])), shade)
        contexts.spectrum(
            f"{label}, predicted", results["predicted"][name], shade, over="trace", legend=False, weight=0.4
        )
    _profiles(sheet, results, list(results["profiles"]), legend=True)
    panel = sheet.panel("Does the token tail alone decide?", "token tail exponent", _ALPHA, log="")
    for name in tables:
        model, kind = name.split()
        point = [fits.estimate(f"{name} token").value], [fits.estimate(name).value]
        panel.line(_words(kind), *point, colour(model), KINDS[kind][1], legend=model == first)
    panel.line("lecture", [LECTURE_TAIL], [LECTURE_TRAINED], RED, "*", weight=2)
    panel.legend("Colours: the models, as on the left")
    panel, places = _exponents(sheet, results, fits)
    predicted = [fits.estimate(f"{name} predicted").value for name in places]
    marks = panel.line("predicted from the token spectrum alone", np.add([*places.values()], 0.14), predicted, INK, "x")
    marks.set_markeredgewidth(marks.get_markersize() / 4)
    panel.legend(panel.ax.get_xlabel())
    panel.ax.set_xlabel("")


def claims(results: Results, fits: ex.FitTable, *, lecture: ex.Positive, exponent: ex.Positive) -> Iterator[ex.Claim]:
    statement = f"The token spectrum predicts the context exponent (largest gap over {len(results['tables'])} tables)."
    yield ex.at_most("predicted", statement, _worst_prediction(results, fits), exponent)
    shown = results["shown"]
    change = r"change from a random table in the median $\alpha$"
    statement = f"Trained lengths alone flatten the context spectrum (the least favourable {change})."
    yield ex.at_most("lengths", statement, max(_change(fits, name, "lengths") for name in shown), -exponent)
    statement = f"Trained directions alone preserve the context exponent (the largest {change})."
    yield ex.within(
        "directions", statement, max((_change(fits, name, "directions") for name in shown), key=abs), 0, exponent
    )
    name = f"{shown[0]} shrunk"
    statement = "A random table shrunk to the lecture's token tail has the lecture's context exponent (the median)."
    claim = ex.within("shrunk", statement, fits.estimate(name).value, LECTURE_TRAINED, lecture)
    missed = abs(fits.estimate(f"{name} token").value - LECTURE_TAIL) > lecture
    claim = claim.unless(missed, "no shrinking gave the lecture's token tail")
    yield claim.unless(off_protocol(results["shrunk"]["contexts"], fits, name), "not the lecture's protocol")


def answer(results: Results, fits: ex.FitTable) -> ex.Answer:
    first = results["shown"][0]
    alpha = {kind: fits.estimate(f"{first} {kind}").value for kind in KINDS}
    lengths = results["profiles"][first]["length"]
    return ex.Answer(
        f"The context exponent is {alpha['random']:.2f} for a random table, {alpha['lengths']:.2f} with the row "
        f"lengths of {in_prose(first)}, and {alpha['shrunk']:.2f} if rare tokens have short rows (the lecture's "
        f"trained table: {LECTURE_TRAINED}).",
        f"In that model the rarest tokens' rows are {lengths[0] / lengths[-1]:.1f} times as long as the most frequent "
        f"ones. Its whole table gives {alpha['whole']:.2f}, and its directions alone {alpha['directions']:.2f}. "
        "The token spectrum alone predicts the context exponent "
        f"of all {len(results['tables'])} tables to within {_worst_prediction(results, fits):.2f}, which bounds the "
        f"part of word order. The synthetic table's rare rows were shrunk (below a frequency of "
        f"{results['shrunk']['knee']:.1g}) only to give a token tail of {fits.estimate(f'{first} shrunk token')}, for "
        f"the lecture's {LECTURE_TAIL}, so its context exponent is a prediction.",
    )
