"""The context covariance of self-attention outputs."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

import eigenlaw.experiment as ex
from eigenlaw.plots.labels import law, pretty
from eigenlaw.plots.panel import OVER_TRACE
from eigenlaw.plots.style import BROWN, GREEN, GREY, INK, RED, colour
from eigenlaw.study.figure_tools.claims import Kind
from eigenlaw.study.figure_tools.common_claims import largest_factor
from eigenlaw.study.figure_tools.model_panels import in_prose
from eigenlaw.study.figure_tools.text_spectra import UNDERLAY, median_spectrum
from eigenlaw.study.jobs.anatomy import shrunk_rows, shrunk_table
from eigenlaw.study.jobs.attention import Attended, Change, attend, vary_head
from eigenlaw.study.jobs.contexts import text_and_table
from eigenlaw.study.jobs.texts import subjects

ABOUT = ex.About(
    title="A formula nearly fits mild attention; sharp attention is flatter",
    formula=r"$\mathrm{Cov}(o_1,\ldots,o_L)\approx M\otimes\mathrm{Cov}(\text{value}),\qquad "
    r"M_{st}=1/\max(s,t)\ \ (s\neq t),\qquad M_{tt}=\mathbb{E}\sum_b a_{tb}^2$",
    question="What is the spectrum of a context after causal self-attention, and what sets its exponent?",
    shows="One attention head with Gaussian weights turns each embedding into a query and a key of $d_k$ coordinates, "
    "and a value. Position $t$ gives each position $b$ up to its own the score "
    r"$\text{query}_t\cdot\text{key}_b/\sqrt{d_k}$, and a softmax turns the "
    "scores into weights $a_{tb}$. The output $o_t$ is the weighted mean of the values, and we lay a window's outputs "
    "side by side. Attention is mild if the scores have a size of about 1, and sharp if they are so large that a few "
    "positions take all the weight. The closed form treats scores and values as independent, and fits nothing. We "
    "follow the lecturer's written notes, which scale the whole table to entries of mean square 1. The synthetic table "
    "is random, but gives rare tokens short rows. That scaling therefore makes its frequent rows long, and its "
    "attention sharp. The right panel shows one head on that table, as it is and with its scores scaled down. The "
    "details have a trained table too.",
    limits="The head is random and has no position encoding. The notes' trained table is not public. Sharp attention "
    "shows how an exponent like theirs can arise, and does not rule out other causes. The notes' window starts at "
    "rank 1 and the spectra bend inside it, so each exponent is an average slope and no law.",
)
NOTES_RANDOM, NOTES_TRAINED, NOTES_PROTOCOL = 0.84, 0.58, [128, 128, 32, 1, 1000]
CHANGES: dict[str, list[Change]] = {"trained": ["shuffled"], "synthetic": ["mild", "equal rows"]}


class Results(TypedDict):
    draws: dict[str, list[Attended]]  # by table: random, trained or synthetic
    varied: dict[str, dict[str, ex.Spectrum]]  # by table and change, for the head of the first draw
    model: str
    pretrained: bool
    protocol: list[int]


def needs(
    study: ex.Study,
    *,
    length: Annotated[int, ex.least(2)],
    key_dim: ex.Count,
    value_dim: ex.Count,
    windows: ex.Count,
    draws: ex.Repeats,
    token_window: ex.Window,
    window_width: ex.Count,
    window: ex.Window,
) -> Results:
    main, dim, sizes = subjects(study)[0], length * value_dim, (length, key_dim, value_dim, windows)
    study.require_window(window, min(dim, windows - 1))
    study.require_window(token_window, window_width, "measure.token_window")
    seconds = 2 + 6e-11 * windows * dim**2 + 2e-10 * dim**3
    cost = ex.Cost(seconds, 600 + 7e-5 * dim**2 + 0.2 * key_dim, ex.threads_for(seconds), accelerated=True)
    text, trained = text_and_table(study, main)
    shrunk = shrunk_rows(study, main, token_window, window_width)
    tables = {
        "random": text_and_table(study, main, trained=False)[1],
        "trained": trained,
        "synthetic": study.job("representations", "shrunk_embedding", shrunk_table)(text, shrunk, ex.RNG),
    }
    attended = {
        name: [
            study.job("spectra", f"attention_{name}_draw{k}", attend, cost)(text, table, *sizes, ex.RNG)
            for k in range(draws)
        ]
        for name, table in tables.items()
    }
    varied = {
        name: study.job("spectra", f"attention_{name}_varied", vary_head, cost)(
            text, tables[name], changes, *sizes, study.stream(f"attention_{name}_draw0")
        )
        for name, changes in CHANGES.items()
    }
    return {
        "draws": attended,
        "varied": varied,
        "model": main.name,
        "pretrained": not main.trained_here,
        "protocol": [length, key_dim, value_dim, *window],
    }


def _spectra(results: Results, name: str) -> list[ex.Spectrum]:
    return [draw["spectrum"] for draw in results["draws"][name]]


def _closed_forms(results: Results) -> list[ex.Spectrum]:
    return [draw["closed_form"] for draw in results["draws"]["random"]]


def fit(fits: ex.FitTable, results: Results, *, window: ex.Window) -> None:
    for name in results["draws"]:
        fits.add_exponent(name, _spectra(results, name), window)
    fits.add_exponent("closed form", _closed_forms(results), window)
    for name, spectra in results["varied"].items():
        for change, spectrum in spectra.items():
            fits.add_exponent(f"{name} {change}", spectrum, window)


def _closed_form_miss(results: Results, fits: ex.FitTable) -> float:
    """The largest factor between a random table's spectrum and its closed form, over the window and the heads."""
    first, last = fits.window("random")
    return max(
        largest_factor(measured.eigenvalues[first - 1 : last] / predicted.eigenvalues[first - 1 : last])
        for measured, predicted in zip(_spectra(results, "random"), _closed_forms(results), strict=True)
    )


def _shuffling(fits: ex.FitTable) -> float:
    return fits.estimate("trained shuffled").value - fits.values("trained")[0]


def draw(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(2)
    last, note = fits.window("random")[1], f"average slopes on {fits.ranks('random')}"
    panel = sheet.panel("Mild attention on a random table", y=OVER_TRACE)
    label = f"measured: {law(fits.estimate('random').value)} (lecture's notes: {law(NOTES_RANDOM)})"
    panel.spectrum(label, median_spectrum(_spectra(results, "random")), colour("random"), last=last, weight=1.8)
    shares = [  # of the measured trace, so that an error of height would show
        draw["closed_form"].eigenvalues / draw["spectrum"].eigenvalues.sum() for draw in results["draws"]["random"]
    ]
    closed_form = ex.Spectrum(np.median(shares, axis=0))
    panel.spectrum("closed form, with nothing fitted", closed_form, INK, last=last, weight=0.6)
    panel.legend(note, "lower left")
    panel = sheet.panel("A table whose rare tokens have short rows", y=OVER_TRACE)
    head = results["draws"]["synthetic"][0]  # the one whose scores were scaled down
    label = f"mild, with scores of size 1: {law(fits.estimate('synthetic mild').value)}"
    panel.spectrum(label, results["varied"]["synthetic"]["mild"], GREEN, over="trace", last=last, weight=1.4)
    label = f"sharp, with scores of size {head['score_size']:.0f}: {law(fits.values('synthetic')[0])}"
    panel.spectrum(label, head["spectrum"], BROWN, over="trace", last=last, weight=1.4)
    panel.legend(f"lecture's notes, trained table: {law(NOTES_TRAINED)}", "lower left")
    limits = [limit for each in sheet.panels for limit in each.ax.get_ylim()]
    for each in sheet.panels:
        each.ax.set_ylim(min(limits) / 4, max(limits))


def details(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(3)
    model, last = results["model"], fits.window("random")[1]
    panel = sheet.panel("Random table, measured over closed form", y="ratio")
    pairs = zip(_spectra(results, "random"), _closed_forms(results), strict=True)
    ratios = [measured.eigenvalues[:last] / predicted.eigenvalues[:last] for measured, predicted in pairs]
    panel.draws(f"median and range of {len(ratios)} heads", np.arange(1, last + 1), ratios, colour("random"))
    panel.level("equal", 1, GREY)
    looks = {
        "shuffled": ("shuffled text", UNDERLAY),
        "mild": ("scores scaled to size 1", GREEN),
        "equal rows": ("rows of one length, as sharp", RED),
    }
    for name, title, shade in (("trained", pretty(model), colour(model)), ("synthetic", "Short rare rows", BROWN)):
        panel = sheet.panel(f"{title}: one head, varied", y=OVER_TRACE)
        for change, spectrum in results["varied"][name].items():
            label = f"{looks[change][0]}: α = {fits.estimate(f'{name} {change}').value:.2f}"
            panel.spectrum(label, spectrum, looks[change][1], over="trace", weight=2)
        panel.spectrum(f"as it is: α = {fits.values(name)[0]:.2f}", _spectra(results, name)[0], shade, over="trace")
        panel.window(fits.window(name))


def claims(
    results: Results, fits: ex.FitTable, *, lecture: ex.Positive, exponent: ex.Positive, factor: ex.Factor
) -> Iterator[ex.Claim]:
    ranks, other_sizes = fits.ranks("random"), results["protocol"] != NOTES_PROTOCOL
    statement = f"With a random table the spectrum follows the closed form (largest factor on {ranks})."
    yield ex.at_most("closed_form", statement, _closed_form_miss(results, fits), factor)
    statement = "With the trained table, word order leaves the exponent alone (shuffled minus ordered, one head)."
    yield ex.within("order.trained", statement, _shuffling(fits), 0, exponent)
    statement = "Sharp attention flattens the synthetic table's spectrum (α with scores of size 1, minus α as it is)."
    yield ex.at_least("sharp", statement, fits.estimate("synthetic mild").value - fits.values("synthetic")[0], exponent)
    expected = {"random": NOTES_RANDOM, "synthetic": NOTES_TRAINED}
    if results["pretrained"]:
        expected["trained"] = NOTES_TRAINED
    for name, alpha in expected.items():
        statement = f"With the {name} table, the exponent is the {alpha} of the lecture's notes ({ranks})."
        kind: Kind = "hypothesis" if name == "synthetic" else "number"
        claim = ex.within(f"notes.{name}", statement, fits.estimate(name), alpha, lecture, kind)
        yield claim.unless(other_sizes, "not the notes' sizes")


def answer(results: Results, fits: ex.FitTable) -> ex.Answer:
    random, trained, synthetic = (fits.estimate(name).value for name in ("random", "trained", "synthetic"))
    model = in_prose(results["model"])
    return ex.Answer(
        f"With a random table, a formula with nothing fitted gives the spectrum within a factor of "
        f"{_closed_form_miss(results, fits):.1f}. With short rows for rare tokens, one head's α is "
        f"{fits.estimate('synthetic mild').value:.2f} with mild attention, and "
        f"{fits.values('synthetic')[0]:.2f} with sharp attention.",
        f"Each α is an average slope on {fits.ranks('random')}. The random table has {random:.2f}, where the "
        f"lecture's notes have {NOTES_RANDOM}. For their trained table the notes have {NOTES_TRAINED}. We compare that "
        f"with the table of {model}, which has {trained:.2f}, and with short rare rows, which have {synthetic:.2f}. "
        "The details hold two controls. The first keeps the size of the scores but gives all rows one length, and "
        f"its α is {fits.estimate('synthetic equal rows').value:.2f}. The second shuffles the text, which changes the "
        f"α of {model} by {_shuffling(fits):+z.2f}.",
    )
