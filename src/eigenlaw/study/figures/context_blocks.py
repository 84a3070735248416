"""The blocks of the context covariance."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from eigenlaw.data.zipf import ZipfSource
from eigenlaw.plots.style import INK, colour
from eigenlaw.representations.contexts import block_coupling, by_lag, project
from eigenlaw.study.jobs.contexts import ContextSpectra, context, projection_stream, real_contexts
from eigenlaw.study.jobs.embeddings import random_embedding
from eigenlaw.study.jobs.texts import ZipfLaw, subjects, zipf_source, zipf_text
from eigenlaw.study.kit import (
    About,
    Array,
    Claim,
    Estimate,
    Factor,
    FitTable,
    Sheet,
    Study,
    at_least,
    at_most,
    within_factor,
)
from eigenlaw.study.limits import require

ABOUT = About(
    title="Off-diagonal blocks measure dependence between tokens",
    slides=("Context covariance exposes token dependence",),
    shows="Each cell is the size of one block, ‖Γ_ab‖ / √(‖Γ_aa‖ ‖Γ_bb‖) in the Frobenius norm. Independent and "
    "shuffled tokens leave only sampling noise. The dependent Zipf text has a closed form, which tests the "
    "computation. In real text the dependence falls quickly over the first lags and then slowly. Bands span the draws "
    "of the projection.",
)
LECTURE_RANDOM, LECTURE_TRAINED = 0.090, 0.184
TITLES = {
    "real": "Real text",
    "shuffled": "Shuffled text",
    "independent": "Independent Zipf",
    "dependent": "Dependent Zipf",
}


class Results(TypedDict):
    texts: dict[str, list[ContextSpectra]]
    trained: dict[str, list[ContextSpectra]]
    closed_form: Array


def needs(study: Study) -> Results:
    length, dim = study.shared["contexts"]["length"], study.shared["contexts"]["projection"]
    require(length < study.shared["zipf"]["length"], "contexts.length", "must be less than zipf.length")
    texts = {"real": real_contexts(study, None), "shuffled": real_contexts(study, None, draws=1, shuffle=True)}
    for name in ("independent", "dependent"):
        text = zipf_text(study, dependent=name == "dependent")
        texts[name] = [context(study, text, random_embedding(study, text))]
    table = random_embedding(study, zipf_text(study, dependent=True))
    return {
        "texts": texts,
        "trained": {subject.name: real_contexts(study, subject) for subject in subjects(study)},
        "closed_form": study.job("spectra", "context_closed_form", closed_form)(
            zipf_source(study, dependent=True), table, length, dim, projection_stream(study, table, dim, 0)
        ),
    }


def closed_form(source: ZipfLaw, table: Array, length: int, dim: int, rng: np.random.Generator) -> Array:
    return block_coupling(ZipfSource(**source).context_covariance(project(table, dim, rng), length), length)


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(6)
    floor = min(draws[0]["noise"] for draws in results["texts"].values()) / 2
    for name, draws in results["texts"].items():
        panel = sheet.panel(TITLES[name], "position b", "position a", log="")
        panel.heatmap("relative size of Γ_ab", draws[0]["coupling"], (floor, 1))
    lags = np.arange(1, len(results["closed_form"]))
    panel = sheet.panel("By lag, random embedding", "lag", "relative size", log="y")
    for name, draws in results["texts"].items():
        panel.draws(TITLES[name], lags, [by_lag(each["coupling"]) for each in draws], colour(name))
    exact = by_lag(results["closed_form"])
    panel.line("closed form", lags[exact > floor], exact[exact > floor], INK, ":")
    panel = sheet.panel("By lag, real text", "lag", "relative size")
    for name, draws in ({"random": results["texts"]["real"]} | results["trained"]).items():
        profiles = np.array([by_lag(each["coupling"]) for each in draws])
        panel.draws(f"{name}: {np.median(profiles[:, 0]):.3f} at lag 1", lags, profiles, colour(name))


def _lag_one(draws: list[ContextSpectra]) -> Estimate:
    return Estimate.of(by_lag(each["coupling"])[0] for each in draws)


def claims(results: Results, fits: FitTable, *, lecture_factor: Factor, noise_factor: Factor) -> Iterator[Claim]:
    texts = results["texts"]
    for name in ("independent", "shuffled"):
        largest = np.triu(texts[name][0]["coupling"], 1).max() / texts[name][0]["noise"]
        statement = f"Off-diagonal blocks vanish for {name} tokens (the largest, in units of sampling noise)."
        yield at_most(f"vanish.{name}", statement, largest, noise_factor)
    dependent = texts["dependent"][0]
    error = np.abs(dependent["coupling"] - results["closed_form"]).max() / dependent["noise"]
    statement = "The dependent Zipf text matches its closed form (largest gap, in units of sampling noise)."
    yield at_most("closed_form", statement, error, noise_factor)
    random = _lag_one(texts["real"])
    statement = "Neighbouring tokens of real text are dependent (lag 1, in units of sampling noise)."
    yield at_least("dependent", statement, random.value / texts["real"][0]["noise"], noise_factor)
    statement = "The lag-1 block of a random embedding has the lecture's size."
    yield within_factor("lecture.random", statement, random, LECTURE_RANDOM, lecture_factor)
    for name, draws in results["trained"].items():
        statement = f"The lag-1 block of {name}'s embedding has the lecture's size."
        yield within_factor(f"lecture.{name}", statement, _lag_one(draws), LECTURE_TRAINED, lecture_factor)
        statement = f"Training strengthens the lag-1 block ({name}, against the largest draw of the random embedding)."
        yield at_least(f"stronger.{name}", statement, _lag_one(draws), random.high)
