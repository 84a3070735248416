"""The context spectrum under a random embedding."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

from eigenlaw.plots.style import INK, colour, ramp
from eigenlaw.study.jobs.contexts import ContextSpectra, real_contexts
from eigenlaw.study.kit import (
    About,
    Claim,
    Count,
    Estimate,
    Factor,
    FitTable,
    Positive,
    Sheet,
    Spectrum,
    Study,
    Window,
    at_least,
    at_most,
    least,
    within,
)
from eigenlaw.study.shared_claims import largest_factor, lecture_exponent, off_protocol, two_regimes
from eigenlaw.study.shared_panels import mark_crossover

ABOUT = About(
    title="Context spectra start flat",
    slides=("Context spectra begin with a flatter phase",),
    shows="The spectrum of a window of L tokens, each embedded at random and projected by one shared orthogonal map. "
    "Without the off-diagonal blocks, or with shuffled tokens, each token eigenvalue is simply repeated L times. That "
    "staircase makes most of the flat head, so the crossover should move with L. The exponent depends on the "
    "projection: bands span its draws, and a wider one is drawn too.",
)
LECTURE_ALPHA = 0.43


class Results(TypedDict):
    draws: list[ContextSpectra]
    shuffled: ContextSpectra
    wide: ContextSpectra
    lengths: list[ContextSpectra]


def needs(
    study: Study,
    *,
    lengths: Annotated[list[Annotated[int, least(2)]], least(2)],
    wide_projection: Count,
    window: Window,
) -> Results:
    length, dim = study.shared["contexts"]["length"], study.shared["contexts"]["projection"]
    study.require_window(window, length * dim)
    study.require(wide_projection > dim, "measure.wide_projection", f"must be more than {dim}")
    return {
        "draws": real_contexts(study, None),
        "shuffled": real_contexts(study, None, draws=1, shuffle=True)[0],
        "wide": real_contexts(study, None, draws=1, dim=wide_projection)[0],
        "lengths": [real_contexts(study, None, draws=1, length=each)[0] for each in sorted(lengths)],
    }


def _curves(results: Results) -> dict[str, list[Spectrum]]:
    return {
        "real text": [each["spectrum"] for each in results["draws"]],
        "diagonal blocks only": [results["draws"][0]["block_diagonal"]],
        "shuffled": [results["shuffled"]["spectrum"]],
        f"projected to {results['wide']['projection']}": [results["wide"]["spectrum"]],
    }


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    for name, spectra in _curves(results).items():
        fits.add_exponent(name, spectra, window)
    fits.add_crossover("real text", _curves(results)["real text"])
    for each in results["lengths"]:
        fits.add_crossover(f"L = {each['length']}", each["spectrum"])


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(2)
    first = results["draws"][0]
    panel = sheet.panel(f"L = {first['length']}, projected to {first['projection']}")
    looks = [(colour("random"), "-"), (INK, ":"), (colour("shuffled"), "-"), (colour("random"), "--")]
    for (name, spectra), (shade, style) in zip(_curves(results).items(), looks, strict=True):
        panel.spectrum(fits.label(name), spectra, shade, style)
    mark_crossover(panel, fits, "real text", colour("random"))
    panel.window(fits.window("real text"))
    panel = sheet.panel("Other lengths")
    for each, shade in zip(results["lengths"], ramp(len(results["lengths"])), strict=True):
        name = f"L = {each['length']}"
        panel.spectrum(name, each["spectrum"], shade)
        mark_crossover(panel, fits, name, shade)


def claims(
    results: Results, fits: FitTable, *, lecture: Positive, change: Positive, growth: Positive, control_factor: Factor
) -> Iterator[Claim]:
    what = "The context spectrum of a random embedding"
    claim = lecture_exponent("lecture", what, fits, "real text", LECTURE_ALPHA, lecture)
    yield claim.unless(off_protocol(results["draws"], fits, "real text"), "not the lecture's protocol")
    yield two_regimes("crossover", what, fits, "real text")
    steepening = np.subtract(fits.values("real text", "alpha_tail"), fits.values("real text", "alpha_head"))
    yield at_least("flatter", "The head is flatter than the tail (α_tail − α_head).", Estimate.of(steepening), change)
    ranks = {each["length"]: fits.crossover_rank(f"L = {each['length']}") for each in results["lengths"]}
    found = np.log([(length, rank.value) for length, rank in ranks.items() if rank is not None])
    slope = np.polyfit(found[:, 0], found[:, 1], 1)[0] if len(found) > 1 else None
    statement = "The crossover rank grows in proportion to L (log-log slope)."
    yield within("follows_length", statement, slope, 1, growth)
    diagonal = results["draws"][0]["block_diagonal"]
    ratios = results["shuffled"]["spectrum"].eigenvalues[: diagonal.rank] / diagonal.eigenvalues[: diagonal.rank]
    statement = "Shuffling the tokens does what removing the off-diagonal blocks does (largest factor at any rank)."
    yield at_most("controls", statement, largest_factor(ratios), control_factor)
