"""Context spectra and the coupling between their blocks."""

from typing import Any

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.data.text import Text
from eigenlaw.representations.contexts import (
    block_coupling,
    context_covariance,
    diagonal_blocks,
    project,
    window_count,
)
from eigenlaw.spectra.solve import eigenvalues, matrix_spectrum
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study.engine.job import Cost, Job, Stream, Study
from eigenlaw.study.jobs.embeddings import random_embedding, trained_embedding
from eigenlaw.study.jobs.texts import Subject, subjects, tokens
from eigenlaw.study.limits import require


def projection_stream(study: Study, table: Job, dim: int, draw: int) -> Stream:
    """One projection serves a draw's controls and all its lengths."""
    return study.stream(f"projection_{table.name}_{dim}_{draw}")


def context(
    study: Study, text: Job, table: Job, draw: int = 0, *, length: int = 0, dim: int = 0, shuffle: bool = False
) -> Job:
    """One draw of the projection. `length` and `dim` default to the config's `contexts`."""
    length, dim = length or study.config["contexts"]["length"], dim or study.config["contexts"]["projection"]
    width = table.arguments.get("width", dim)
    require(dim <= width, "random_embedding.width", f"{width} is less than a context projection of {dim}")
    return study.job(
        "spectra",
        f"context_{table.name}_L{length}_m{dim}{'_shuffled' * shuffle}_draw{draw}",
        context_spectrum,
        cost=Cost(length * dim / 250, 900 + 4e-5 * (length * dim) ** 2),
        text=text,
        table=table,
        length=length,
        dim=dim,
        shuffle=shuffle,
        rng=projection_stream(study, table, dim, draw),
    )


def real_contexts(study: Study, subject: Subject | None, *, draws: int = 0, **options: Any) -> list[Job]:
    """Draws for a subject's trained embedding, or for a random embedding of the main text."""
    text = tokens(study, subject or subjects(study)[0])
    table = trained_embedding(study, subject) if subject else random_embedding(study, text)
    return [context(study, text, table, draw, **options) for draw in range(draws or study.config["contexts"]["draws"])]


def context_spectrum(
    text: Text, table: Array, length: int, dim: int, shuffle: bool, rng: np.random.Generator
) -> dict[str, Any]:
    """The spectra are exact for this text, and carry no sample size: overlapping windows are not independent rows."""
    projected = project(table, dim, rng)
    covariance = context_covariance((text.shuffled(rng) if shuffle else text).documents, projected, length)
    blocks, windows = diagonal_blocks(covariance, length), window_count(text.lengths, length)
    return {
        "spectrum": matrix_spectrum(covariance),
        "block_diagonal": Spectrum(np.concatenate([eigenvalues(block) for block in blocks])),
        "coupling": block_coupling(covariance, length),
        # For independent tokens E‖Γ_ab‖² = (tr Γ_aa)²/n.
        "noise": np.trace(blocks[0]) / np.linalg.norm(blocks[0]) / np.sqrt(windows),
        "length": length,
        "projection": dim,
    }
