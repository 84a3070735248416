"""Spectra while the small transformer trains."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal, TypedDict

import numpy as np

from eigenlaw.base.progress import progress
from eigenlaw.base.storage import read
from eigenlaw.data.text import Text
from eigenlaw.plots.style import GREEN, PURPLE, SKY, ramp
from eigenlaw.representations.sequences import batches_of, sample_sequences
from eigenlaw.representations.tokens import token_spectrum
from eigenlaw.study.jobs.contexts import context_spectrum
from eigenlaw.study.jobs.texts import tokens as tokens_of
from eigenlaw.study.jobs.training import small_subject, trained_model
from eigenlaw.study.kit import (
    OPEN_QUESTIONS,
    RNG,
    About,
    Answer,
    Claim,
    Cost,
    Count,
    Estimate,
    FitTable,
    Positive,
    Sheet,
    Spectrum,
    Study,
    Window,
    at_least,
    least,
)
from eigenlaw.study.limits import require
from eigenlaw.study.shared_panels import estimates
from eigenlaw.study.wording import changes, spread

ABOUT = About(
    title="Spectra during training",
    slides=("Training changes the context-spectrum crossover", OPEN_QUESTIONS),
    question="When does a language model's spectrum take its shape, and which representation moves?",
    shows="The small transformer at log-spaced steps; step 0, the untrained model, is the control. Every checkpoint "
    "reads the same sequences and uses the same projection of its contexts. The unigram model knows only how often "
    "each token occurs. A crossover is drawn only where the test finds one.",
    limits="One small model, trained briefly on one corpus and measured on that corpus. It does not say what long "
    "training or a larger model would do, nor that a change of spectrum causes the fall in loss. Where a spectrum "
    "bends inside the window, α summarises it and is no exponent.",
)
KINDS: dict[Literal["token", "context", "final"], str] = {
    "token": "Token embedding",
    "context": "Context",
    "final": "Final state",
}


class Run(TypedDict):
    """The lists have one entry for each checkpoint."""

    steps: list[int]
    held_out_losses: list[float]
    unigram_loss: float
    token: list[Spectrum]
    context: list[Spectrum]
    final: list[Spectrum]


class Results(TypedDict):
    runs: list[Run]


def needs(
    study: Study, *, tokens: Annotated[int, least(256)], seeds: Count, window: Window, context_window: Window
) -> Results:
    subject, plan = small_subject(study), study.shared["training"]
    length, dim = study.shared["contexts"]["length"], study.shared["contexts"]["projection"]
    require(dim <= plan["width"], "training.width", "is less than a context projection")
    study.require_window(window, plan["width"] - 1)
    study.require_window(context_window, length * dim, "fit.context_window")
    cost = Cost(10 + 4 * plan["checkpoints"], 2000, accelerated=True)
    runs = [
        study.job("spectra", f"training_dynamics_seed{seed}", follow, cost)(
            trained_model(study, subject.name, seed), tokens_of(study, subject), tokens, length, dim, RNG
        )
        for seed in range(seeds)
    ]
    return {"runs": runs}


def follow(model: Path, text: Text, probed: int, length: int, dim: int, rng: np.random.Generator) -> Run:
    from eigenlaw.representations.taps import Tap
    from eigenlaw.representations.transformer import embedding_rows, load_model, stream_activations

    run: Run = read(model / "training.json") | {"token": [], "context": [], "final": []}
    seed = rng.integers(2**63)
    for step in progress(run["steps"], "checkpoints"):
        network = load_model(model / "checkpoints" / f"step_{step}")
        table = embedding_rows(network, text.vocabulary)
        run["token"].append(token_spectrum(text.counts, table))
        run["context"].append(
            context_spectrum(text, table, length, dim, False, np.random.default_rng(seed))["spectrum"]
        )
        sequences = sample_sequences(text, probed, network.config.max_position_embeddings, np.random.default_rng(seed))
        run["final"].append(stream_activations(network, {"": Tap(network)}, batches_of(sequences), 1)[""].spectrum())
    return run


def fit(fits: FitTable, results: Results, *, window: Window, context_window: Window) -> None:
    for kind in KINDS:
        for index, step in enumerate(results["runs"][0]["steps"]):
            spectra = [run[kind][index] for run in results["runs"]]
            fits.add_exponent(f"{kind} step {step}", spectra, context_window if kind == "context" else window)
            fits.add_crossover(f"{kind} step {step}", spectra)


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(6)
    runs, steps = results["runs"], results["runs"][0]["steps"]
    for kind, title in KINDS.items():
        panel = sheet.panel(title, y="λⱼ / trace")
        for index, (step, shade) in enumerate(zip(steps, ramp(len(steps)), strict=True)):
            label, shown = fits.label(f"{kind} step {step}", f"step {step}"), index in (0, *range(len(steps))[-3:])
            panel.spectrum(label, runs[0][kind][index], shade, over="trace", legend=shown)
        panel.window(fits.window(f"{kind} step 0"))
    loss = sheet.panel("Held-out loss", "step", "nats per token", log="")
    loss.draws("transformer", steps, [run["held_out_losses"] for run in runs], GREEN, "o-")
    loss.level("unigram model", runs[0]["unigram_loss"])
    alphas, breaks = sheet.panel("Exponents", "step", "α", log=""), sheet.panel("Crossovers", "step", "rank", log="y")
    for (kind, title), shade in zip(KINDS.items(), (SKY, PURPLE, GREEN), strict=True):
        values = [fits.estimate(f"{kind} step {step}") for step in steps]
        estimates(alphas, f"{title.lower()}, {fits.ranks(f'{kind} step 0')}", steps, values, shade)
        found = {step: rank for step in steps if (rank := fits.crossover_rank(f"{kind} step {step}"))}
        middle, low, high = np.reshape(list(found.values()), (-1, 3)).T
        breaks.points(
            f"{title.lower()}: at {len(found)} of {len(steps)} steps", list(found), middle, shade, band=(low, high)
        )
    breaks.ax.set_ylim(1, runs[0]["context"][0].rank)
    for panel in (loss, alphas, breaks):
        panel.ax.set_xscale("symlog", linthresh=1, linscale=0.4)
        panel.ax.set_xlim(-0.4, 1.5 * steps[-1])


def _change(results: Results, fits: FitTable, kind: str) -> Estimate:
    return fits.difference(f"{kind} step {results['runs'][0]['steps'][-1]}", f"{kind} step 0")


def _gain(results: Results) -> Estimate:
    return Estimate.of(run["unigram_loss"] - run["held_out_losses"][-1] for run in results["runs"])


def claims(results: Results, fits: FitTable, *, loss_margin: Positive, change: Positive) -> Iterator[Claim]:
    statement = "The model learns from context (nats by which its held-out loss ends below the unigram model's)."
    yield at_least("learns", statement, _gain(results), loss_margin)
    for kind, title in KINDS.items():
        statement = (
            f"Training changes the {title.lower()}'s exponent (size of the change, {fits.ranks(f'{kind} step 0')})."
        )
        yield at_least(f"changes.{kind}", statement, abs(_change(results, fits, kind)), change)


def answer(results: Results, fits: FitTable) -> Answer:
    run = results["runs"][0]
    steps = run["steps"]
    alphas = [fits.estimate(f"final step {step}").value for step in steps]
    jump = int(np.abs(np.diff(alphas)).argmax())
    moves = "; ".join(f"{title.lower()}: α {changes(_change(results, fits, kind))}" for kind, title in KINDS.items())
    return Answer(
        f"the final state's α goes from {alphas[0]:.2f} to {alphas[-1]:.2f}",
        f"After {steps[-1]:,} steps the unigram model's loss is {run['unigram_loss']:.2f}, and the transformer gains "
        f"{_gain(results)} nats on it. From step 0 to the end, {moves}. The final state moves most between steps "
        f"{steps[jump]} and {steps[jump + 1]}, from {alphas[jump]:.2f} to {alphas[jump + 1]:.2f}. "
        f"{spread(len(results['runs']))}",
    )
