"""The context spectrum under trained embeddings."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from eigenlaw.plots.style import colour
from eigenlaw.study.jobs.contexts import ContextSpectra, real_contexts
from eigenlaw.study.jobs.texts import subjects
from eigenlaw.study.kit import (
    About,
    Claim,
    Count,
    Factor,
    FitTable,
    Positive,
    Sheet,
    Spectrum,
    Study,
    Window,
    at_least,
)
from eigenlaw.study.limits import require
from eigenlaw.study.shared_claims import largest_factor, lecture_exponent, off_protocol, two_regimes
from eigenlaw.study.shared_panels import mark_crossover

ABOUT = About(
    title="Training moves the context spectrum",
    slides=("Training changes the context-spectrum crossover",),
    shows="The previous measurement with each model's trained embedding and its own tokens, beside the random "
    "embedding. Each spectrum is divided by its trace, and bands span the draws of the projection. The dashed curves "
    "use the wider projection.",
)
LECTURE_ALPHA = 0.91


class Results(TypedDict):
    random: list[ContextSpectra]
    trained: dict[str, list[ContextSpectra]]
    wide: dict[str, ContextSpectra]


def needs(study: Study, *, wide_projection: Count, window: Window) -> Results:
    length, dim = study.shared["contexts"]["length"], study.shared["contexts"]["projection"]
    study.require_window(window, length * dim)
    if any(subject.trained_here for subject in subjects(study)):
        wide_enough = max(dim, wide_projection) <= study.shared["training"]["width"]
        require(wide_enough, "training.width", "is less than a context projection")
    return {
        "random": real_contexts(study, None),
        "trained": {subject.name: real_contexts(study, subject) for subject in subjects(study)},
        "wide": {each.name: real_contexts(study, each, draws=1, dim=wide_projection)[0] for each in subjects(study)},
    }


def _spectra(draws: list[ContextSpectra]) -> list[Spectrum]:
    return [each["spectrum"] for each in draws]


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    for name, draws in ({"random": results["random"]} | results["trained"]).items():
        fits.add_exponent(name, _spectra(draws), window)
        fits.add_crossover(name, _spectra(draws))
    for name, wide in results["wide"].items():
        fits.add_exponent(f"{name} wide", wide["spectrum"], window)


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(len(results["trained"]))
    for name, draws in results["trained"].items():
        panel = sheet.panel(f"{name}, L = {draws[0]['length']}", y="λⱼ / trace")
        for each, spectra in ((name, _spectra(draws)), ("random", _spectra(results["random"]))):
            panel.spectrum(fits.label(each), spectra, colour(each), over="trace")
            mark_crossover(panel, fits, each, colour(each))
        wide = results["wide"][name]
        label = fits.label(f"{name} wide", f"{name}, projected to {wide['projection']}")
        panel.spectrum(label, wide["spectrum"], colour(name), "--", over="trace")
        panel.window(fits.window(name))


def claims(results: Results, fits: FitTable, *, lecture: Positive, rank_factor: Factor) -> Iterator[Claim]:
    random = fits.crossover_rank("random")
    for name, draws in results["trained"].items():
        what = f"The context spectrum of {name}'s embedding"
        claim = lecture_exponent(f"lecture.{name}", what, fits, name, LECTURE_ALPHA, lecture)
        yield claim.unless(off_protocol(draws, fits, name), "not the lecture's protocol")
        yield two_regimes(f"crossover.{name}", what, fits, name)
        rank, moved = fits.crossover_rank(name), None
        if rank is not None and random is not None:
            nearest = max(1, rank.low / random.high, random.low / rank.high)
            farthest = max(rank.high / random.low, random.high / rank.low)
            moved = (largest_factor(np.array(rank.value / random.value)), nearest, farthest)
        statement = f"Training moves the crossover ({name} against the random embedding, as a factor)."
        yield at_least(f"moves.{name}", statement, moved, rank_factor)
