"""Context spectra and the coupling between their blocks."""

from typing import TypedDict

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
from eigenlaw.study.engine.job import Cost, job_of
from eigenlaw.study.jobs.embeddings import random_embedding, trained_embedding
from eigenlaw.study.jobs.texts import Subject, subjects, tokens
from eigenlaw.study.limits import require
from eigenlaw.study.planning import Study


class ContextSpectra(TypedDict):
    spectrum: Spectrum
    block_diagonal: Spectrum  # with the blocks between positions removed
    coupling: Array  # ‖Γ_ab‖ / √(‖Γ_aa‖ ‖Γ_bb‖), (length, length)
    noise: float  # the coupling that sampling alone gives
    length: int
    projection: int


def projection_stream(study: Study, table: Array, dim: int, draw: int) -> np.random.Generator:
    """One projection serves a draw's controls and all its lengths."""
    return study.stream(f"projection_{job_of(table).name}_{dim}_{draw}")


def context(
    study: Study, text: Text, table: Array, draw: int = 0, *, length: int = 0, dim: int = 0, shuffle: bool = False
) -> ContextSpectra:
    """One draw of the projection. `length` and `dim` default to the config's `contexts`."""
    length, dim = length or study.shared["contexts"]["length"], dim or study.shared["contexts"]["projection"]
    width = job_of(table).arguments.get("width", dim)
    require(dim <= width, "random_embedding.width", f"{width} is less than a context projection of {dim}")
    name = f"context_{job_of(table).name}_L{length}_m{dim}{'_shuffled' * shuffle}_draw{draw}"
    job = study.job("spectra", name, context_spectrum, Cost(length * dim / 250, 900 + 4e-5 * (length * dim) ** 2))
    return job(text, table, length, dim, shuffle, projection_stream(study, table, dim, draw))


def real_contexts(
    study: Study, subject: Subject | None, *, draws: int = 0, length: int = 0, dim: int = 0, shuffle: bool = False
) -> list[ContextSpectra]:
    """Draws for a subject's trained embedding, or for a random embedding of the main text."""
    text, draws = tokens(study, subject or subjects(study)[0]), draws or study.shared["contexts"]["draws"]
    table = trained_embedding(study, subject) if subject else random_embedding(study, text)
    return [context(study, text, table, draw, length=length, dim=dim, shuffle=shuffle) for draw in range(draws)]


def context_spectrum(
    text: Text, table: Array, length: int, dim: int, shuffle: bool, rng: np.random.Generator
) -> ContextSpectra:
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
