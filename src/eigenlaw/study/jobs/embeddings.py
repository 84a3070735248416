"""Embedding tables, with one row for each token of a text, and token spectra."""

from pathlib import Path
from typing import Any

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.data.text import Text
from eigenlaw.representations.tokens import token_spectrum
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study.engine.job import Cost, Job, Settings, Study
from eigenlaw.study.jobs.texts import Subject, folder_of, tokens
from eigenlaw.study.jobs.training import weights


def random_embedding(study: Study, text: Job) -> Job:
    width = study.config["random_embedding"]["width"]
    return study.job("representations", f"random_embedding_{text.name}", draw_table, text=text, width=width)


def trained_embedding(study: Study, subject: Subject) -> Job:
    arguments: dict[str, Any] = {"text": tokens(study, subject), "model": weights(study, subject)}
    return study.job("representations", f"embedding_{subject.name}", read_table, cost=Cost(10, 1500), **arguments)


def one_hot(study: Study, text: Job) -> Job:
    """Holds `frequencies` and `spectrum`, and the number of `tokens`."""
    return study.job("spectra", f"one_hot_{text.name}", one_hot_spectrum, text=text)


def embedded(study: Study, text: Job, table: Job) -> Job:
    return study.job("spectra", table.name, embedded_spectrum, text=text, table=table)


def draw_table(text: Text, width: int, rng: np.random.Generator) -> Array:
    return rng.standard_normal((len(text.vocabulary), width), dtype=np.float32) / np.float32(np.sqrt(width))


def read_table(text: Text, model: Path | Settings) -> Array:
    from eigenlaw.representations.transformer import embedding_rows, load_model

    return embedding_rows(load_model(folder_of(model)), text.vocabulary)


def one_hot_spectrum(text: Text) -> dict[str, Any]:
    n = len(text.tokens)
    return {"frequencies": Spectrum(text.counts / n), "spectrum": token_spectrum(text.counts), "tokens": n}


def embedded_spectrum(text: Text, table: Array) -> Spectrum:
    return token_spectrum(text.counts, table)
