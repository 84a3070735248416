"""The context spectrum under a random embedding."""

from collections.abc import Iterator

import numpy as np

from eigenlaw.plots.sheet import Sheet
from eigenlaw.plots.style import INK, colour, ramp
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study import schema
from eigenlaw.study.catalogue import About
from eigenlaw.study.claims import Claim, at_least, at_most, within
from eigenlaw.study.engine.job import Results, Settings, Study
from eigenlaw.study.fit_table import Estimate, FitTable
from eigenlaw.study.jobs.contexts import real_contexts
from eigenlaw.study.limits import require, require_window
from eigenlaw.study.shared_claims import largest_factor, lecture_exponent, two_regimes
from eigenlaw.study.shared_panels import mark_crossover

ABOUT = About(
    title="Context spectra start flat",
    slides=("Context spectra begin with a flatter phase",),
    shows="The spectrum of a window of L tokens, each embedded at random and projected by one shared orthogonal map. "
    "Without the off-diagonal blocks, or with shuffled tokens, each token eigenvalue is simply repeated L times. That "
    "staircase makes most of the flat head, so the crossover should move with L. The exponent depends on the "
    "projection: bands span its draws, and a wider one is drawn too.",
)
SCHEMA = schema.entry(
    measure={"lengths": schema.several(schema.at_least(2), 2), "wide_projection": schema.COUNT},
    fit={"window": schema.WINDOW},
    claims={
        "lecture": schema.POSITIVE,
        "change": schema.POSITIVE,
        "growth": schema.POSITIVE,
        "control_factor": schema.FACTOR,
    },
)
LECTURE_ALPHA = 0.43
PROTOCOL = (32, 32, 50, 500)  # the lecture's length, projection and window


def needs(study: Study, measure: Settings) -> Results:
    length, dim = (study.config["contexts"][key] for key in ("length", "projection"))
    require_window("context_random.fit.window", study.config["context_random"]["fit"]["window"], length * dim)
    require(measure["wide_projection"] > dim, "context_random.measure.wide_projection", f"must be more than {dim}")
    return {
        "draws": real_contexts(study, None),
        "shuffled": real_contexts(study, None, draws=1, shuffle=True)[0],
        "wide": real_contexts(study, None, draws=1, dim=measure["wide_projection"])[0],
        "lengths": [real_contexts(study, None, draws=1, length=each)[0] for each in sorted(measure["lengths"])],
    }


def _curves(results: Results) -> dict[str, list[Spectrum]]:
    return {
        "real text": [each["spectrum"] for each in results["draws"]],
        "diagonal blocks only": [results["draws"][0]["block_diagonal"]],
        "shuffled": [results["shuffled"]["spectrum"]],
        f"projected to {results['wide']['projection']}": [results["wide"]["spectrum"]],
    }


def fit(fits: FitTable, results: Results, settings: Settings) -> None:
    for name, spectra in _curves(results).items():
        fits.add_exponent(name, spectra, settings["window"])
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


def off_protocol(draws: list[Results], fits: FitTable, name: str) -> bool:
    return (draws[0]["length"], draws[0]["projection"], *fits.window(name)) != PROTOCOL


def claims(results: Results, fits: FitTable, criteria: Settings) -> Iterator[Claim]:
    what = "The context spectrum of a random embedding"
    claim = lecture_exponent("lecture", what, fits, "real text", LECTURE_ALPHA, criteria["lecture"])
    yield claim.unless(off_protocol(results["draws"], fits, "real text"), "not the lecture's protocol")
    yield two_regimes("crossover", what, fits, "real text")
    change = np.subtract(fits.values("real text", "alpha_tail"), fits.values("real text", "alpha_head"))
    yield at_least(
        "flatter", "The head is flatter than the tail (α_tail − α_head).", Estimate.of(change), criteria["change"]
    )
    ranks = {each["length"]: fits.crossover_rank(f"L = {each['length']}") for each in results["lengths"]}
    found = np.log([(length, rank.value) for length, rank in ranks.items() if rank is not None])
    growth = np.polyfit(found[:, 0], found[:, 1], 1)[0] if len(found) > 1 else None
    statement = "The crossover rank grows in proportion to L (log-log slope)."
    yield within("follows_length", statement, growth, 1, criteria["growth"])
    diagonal = results["draws"][0]["block_diagonal"]
    ratios = results["shuffled"]["spectrum"].eigenvalues[: diagonal.rank] / diagonal.eigenvalues[: diagonal.rank]
    statement = "Shuffling the tokens does what removing the off-diagonal blocks does (largest factor at any rank)."
    yield at_most("controls", statement, largest_factor(ratios), criteria["control_factor"])
