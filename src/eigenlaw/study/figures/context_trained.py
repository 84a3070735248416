"""The context spectrum under trained embeddings."""

from collections.abc import Iterator

import numpy as np

from eigenlaw.plots.sheet import Sheet
from eigenlaw.plots.style import colour
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study import schema
from eigenlaw.study.catalogue import About
from eigenlaw.study.claims import Claim, at_least
from eigenlaw.study.engine.job import Results, Settings, Study
from eigenlaw.study.figures.context_random import off_protocol
from eigenlaw.study.fit_table import FitTable
from eigenlaw.study.jobs.contexts import real_contexts
from eigenlaw.study.jobs.texts import subjects
from eigenlaw.study.limits import require, require_window
from eigenlaw.study.shared_claims import largest_factor, lecture_exponent, two_regimes
from eigenlaw.study.shared_panels import mark_crossover

ABOUT = About(
    title="Training moves the context spectrum",
    slides=("Training changes the context-spectrum crossover",),
    shows="The previous measurement with each model's trained embedding and its own tokens, beside the random "
    "embedding. Each spectrum is divided by its trace, and bands span the draws of the projection. The dashed curves "
    "use the wider projection.",
)
SCHEMA = schema.entry(fit={"window": schema.WINDOW}, claims={"lecture": schema.POSITIVE, "rank_factor": schema.FACTOR})
LECTURE_ALPHA = 0.91


def needs(study: Study, measure: Settings) -> Results:
    length, dim = (study.config["contexts"][key] for key in ("length", "projection"))
    require_window("context_trained.fit.window", study.config["context_trained"]["fit"]["window"], length * dim)
    wide = study.config["context_random"]["measure"]["wide_projection"]
    if any(subject.trained_here for subject in subjects(study)):
        require(
            max(dim, wide) <= study.config["training"]["width"], "training.width", "is less than a context projection"
        )
    return {
        "random": real_contexts(study, None),
        "trained": {subject.name: real_contexts(study, subject) for subject in subjects(study)},
        "wide": {subject.name: real_contexts(study, subject, draws=1, dim=wide)[0] for subject in subjects(study)},
    }


def _spectra(draws: list[Results]) -> list[Spectrum]:
    return [each["spectrum"] for each in draws]


def fit(fits: FitTable, results: Results, settings: Settings) -> None:
    for name, draws in ({"random": results["random"]} | results["trained"]).items():
        fits.add_exponent(name, _spectra(draws), settings["window"])
        fits.add_crossover(name, _spectra(draws))
    for name, wide in results["wide"].items():
        fits.add_exponent(f"{name} wide", wide["spectrum"], settings["window"])


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(len(results["trained"]))
    for name, draws in results["trained"].items():
        panel = sheet.panel(f"{name}, L = {draws[0]['length']}", y="λⱼ / trace")
        for each, spectra in ((name, _spectra(draws)), ("random", _spectra(results["random"]))):
            panel.spectrum(fits.label(each), spectra, colour(each), normalise=True)
            mark_crossover(panel, fits, each, colour(each))
        wide = results["wide"][name]
        label = fits.label(f"{name} wide", f"{name}, projected to {wide['projection']}")
        panel.spectrum(label, wide["spectrum"], colour(name), "--", normalise=True)
        panel.window(fits.window(name))


def claims(results: Results, fits: FitTable, criteria: Settings) -> Iterator[Claim]:
    random = fits.crossover_rank("random")
    for name, draws in results["trained"].items():
        what = f"The context spectrum of {name}'s embedding"
        claim = lecture_exponent(f"lecture.{name}", what, fits, name, LECTURE_ALPHA, criteria["lecture"])
        yield claim.unless(off_protocol(draws, fits, name), "not the lecture's protocol")
        yield two_regimes(f"crossover.{name}", what, fits, name)
        rank, moved = fits.crossover_rank(name), None
        if rank is not None and random is not None:
            nearest = max(1, rank.low / random.high, random.low / rank.high)
            farthest = max(rank.high / random.low, random.high / rank.low)
            moved = (largest_factor(np.array(rank.value / random.value)), nearest, farthest)
        statement = f"Training moves the crossover ({name} against the random embedding, as a factor)."
        yield at_least(f"moves.{name}", statement, moved, criteria["rank_factor"])
