"""The context covariance of self-attention outputs."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, TypedDict

import numpy as np

from eigenlaw.base.errors import InputError
from eigenlaw.base.progress import progress
from eigenlaw.data.text import Text
from eigenlaw.plots.style import GREY, INK, colour
from eigenlaw.representations.attention import RandomAttention
from eigenlaw.representations.contexts import block_coupling, by_lag
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.study.jobs.embeddings import random_embedding, trained_embedding
from eigenlaw.study.jobs.texts import subjects, tokens
from eigenlaw.study.kit import (
    OPEN_QUESTIONS,
    RNG,
    About,
    Answer,
    Array,
    Claim,
    Cost,
    Count,
    FitTable,
    Positive,
    Sheet,
    Spectrum,
    Study,
    Window,
    least,
    threads_for,
    within,
)
from eigenlaw.study.wording import changes, span, spread

ABOUT = About(
    title="Contexts after attention",
    slides=(OPEN_QUESTIONS,),
    question="What does causal self-attention do to the context spectrum, and how much of that is owed to word order?",
    shows="One head with Gaussian weights reads disjoint windows of normalised embeddings, random or trained, and its "
    "outputs at all positions are laid side by side. The control shuffles the text's tokens and keeps the weights. "
    "Attention averages over earlier positions, so it couples them even in shuffled text.",
    limits="Only the embedding is trained: the head is random and has no position encoding. The course notes do not "
    "fix the scale of the weights, which sets how sharp attention is, so their exponents are a loose comparison.",
)
NOTES, NOTES_PROTOCOL = {"random": 0.84, "trained": 0.58}, [128, 128, 32, 1, 1000]
ORDERS = ("ordered", "shuffled")


class Attended(TypedDict):
    spectrum: Spectrum
    coupling: Array  # by lag


class Results(TypedDict):
    draws: dict[str, list[dict[str, Attended]]]  # by embedding, draw and order
    model: str
    protocol: list[int]


def needs(
    study: Study,
    *,
    length: Annotated[int, least(2)],
    key_dim: Count,
    value_dim: Count,
    windows: Count,
    draws: Count,
    window: Window,
) -> Results:
    main, dim = subjects(study)[0], length * value_dim
    text = tokens(study, main)
    study.require_window(window, min(dim, windows - 1))
    seconds = 2 + 6e-11 * windows * dim**2 + 2e-10 * dim**3
    cost = Cost(seconds, 600 + 7e-5 * dim**2, threads_for(seconds), accelerated=True)
    tables = {"random": random_embedding(study, text), "trained": trained_embedding(study, main)}
    attended = {
        name: [
            study.job("spectra", f"attention_{name}_draw{draw}", attend, cost)(
                text, table, length, key_dim, value_dim, windows, RNG
            )
            for draw in range(draws)
        ]
        for name, table in tables.items()
    }
    return {"draws": attended, "model": main.name, "protocol": [length, key_dim, value_dim, *window]}


def attend(
    text: Text, table: Array, length: int, key_dim: int, value_dim: int, windows: int, rng: np.random.Generator
) -> dict[str, Attended]:
    head, text = RandomAttention(table, key_dim, value_dim, rng), replace(text, vocabulary=np.arange(len(table)))
    result: dict[str, Attended] = {}
    for order in ORDERS:
        runs = rng.permutation((text if order == "ordered" else text.shuffled(rng)).sequences(length))[:windows]
        if len(runs) < 2:
            raise InputError(f"the text holds {len(runs)} windows of {length} tokens; lower attention_context's length")
        covariance = Covariance(groups=1)
        for start in progress(range(0, len(runs), 32), order):
            covariance.update(head(runs[start : start + 32]))
        result[order] = {
            "spectrum": covariance.spectrum(),
            "coupling": by_lag(block_coupling(covariance.matrix, length)),
        }
    return result


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    for name, draws in results["draws"].items():
        for order in ORDERS:
            fits.add_exponent(f"{name} {order}", [draw[order]["spectrum"] for draw in draws], window)


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(3)
    shades = {"random": colour("random"), "trained": colour(results["model"])}
    for name, draws in results["draws"].items():
        title = "Random embedding" if name == "random" else f"{results['model']}'s embedding"
        spectrum, (first, last) = draws[0]["ordered"]["spectrum"], fits.window(f"{name} ordered")
        panel = sheet.panel(f"{title}, n = {spectrum.n_samples:,}", y="λⱼ / trace")
        for order, shade in zip(ORDERS, (shades[name], GREY), strict=True):
            spectra = [draw[order]["spectrum"] for draw in draws]
            panel.spectrum(
                fits.label(f"{name} {order}", order), spectra, shade, "--" if shade == GREY else "-", over="trace"
            )
        ends, middle = np.array([first, last]), (first + last) // 4 + 1
        line = spectrum.eigenvalues[middle - 1] / spectrum.eigenvalues.sum() * (ends / middle) ** -NOTES[name]
        panel.line(f"the course notes' slope, {NOTES[name]}", ends, line, INK, ":")
        panel.window((first, last))
    panel = sheet.panel("Coupling between positions", "lag", "‖Γ_ab‖ / √(‖Γ_aa‖ ‖Γ_bb‖)", log="x")
    for name, draws in results["draws"].items():
        for order, style in zip(ORDERS, ("-", "--"), strict=True):
            values = [draw[order]["coupling"] for draw in draws]
            panel.draws(f"{name}, {order}", np.arange(1, len(values[0]) + 1), values, shades[name], style)


def claims(results: Results, fits: FitTable, *, lecture: Positive, exponent: Positive) -> Iterator[Claim]:
    for name, alpha in NOTES.items():
        key = f"{name} ordered"
        statement = f"With the {name} embedding, the exponent is the course notes' ({fits.ranks(key)})."
        claim = within(f"notes.{name}", statement, fits.estimate(key), alpha, lecture)
        yield claim.unless(results["protocol"] != NOTES_PROTOCOL, "not the notes' sizes")
        statement = f"With the {name} embedding, word order leaves the exponent alone (ordered minus shuffled)."
        yield within(f"order.{name}", statement, fits.difference(key, f"{name} shuffled"), 0, exponent)


def answer(results: Results, fits: FitTable) -> Answer:
    alphas = {name: fits.estimate(f"{name} ordered") for name in NOTES}
    shifts = {name: fits.difference(f"{name} shuffled", f"{name} ordered") for name in NOTES}
    sentences = [
        f"With the {name} embedding α is {alphas[name]}, where the course notes have {NOTES[name]}; when the text is "
        f"shuffled it {changes(shifts[name])}."
        for name in NOTES
    ]
    return Answer(
        f"α is {span(each.value for each in alphas.values())}; shuffling shifts it by "
        f"{span((each.value for each in shifts.values()), '+.2f')}",
        " ".join([*sentences, spread(len(results["draws"]["random"]))]),
    )
