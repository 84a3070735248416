"""Context spectra after one random head of causal self-attention."""

from copy import deepcopy
from dataclasses import replace
from typing import Literal, TypedDict

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.base.progress import progress
from eigenlaw.data.text import Text
from eigenlaw.representations.attention import RandomAttention, attention_closed_form
from eigenlaw.representations.tokens import token_spectrum
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.spectra.solve import single_eigenvalues
from eigenlaw.spectra.spectrum import Spectrum

Change = Literal["shuffled", "mild", "equal rows"]
_WINDOWS_AT_ONCE = 8


class Attended(TypedDict):
    spectrum: Spectrum
    closed_form: Spectrum  # meant for a random table
    score_size: float


def attend(
    text: Text, table: Array, length: int, key_dim: int, value_dim: int, windows: int, rng: np.random.Generator
) -> Attended:
    """The spectrum of one head's outputs over `windows` disjoint windows of the text, and its closed form."""
    head = RandomAttention(table, key_dim, value_dim, rng)
    spectrum, size = output_spectrum(head, text, length, windows, rng), head.score_size(text.counts)
    values = token_spectrum(text.counts, head.values).eigenvalues
    closed_form = Spectrum(attention_closed_form(values, length, size, rng))
    return {"spectrum": spectrum, "closed_form": closed_form, "score_size": size}


def vary_head(
    text: Text,
    table: Array,
    changes: list[Change],
    length: int,
    key_dim: int,
    value_dim: int,
    windows: int,
    rng: np.random.Generator,
) -> dict[str, Spectrum]:
    """The spectrum of the head that `attend` draws from the same `rng`, after each of the `changes` in turn.

    "shuffled" shuffles the text. "mild" scales the scores to size 1. "equal rows" gives all rows of the table one
    length, and keeps the size of the scores.
    """
    size = RandomAttention(table, key_dim, value_dim, deepcopy(rng)).score_size(text.counts)
    spectra: dict[str, Spectrum] = {}
    for change in changes:
        same, rows = deepcopy(rng), table
        if change == "equal rows":
            rows = table / np.maximum(np.linalg.norm(table, axis=1, keepdims=True), 1e-30)
        head = RandomAttention(rows, key_dim, value_dim, same)
        head.queries *= (1 if change == "mild" else size) / head.score_size(text.counts)
        read = text.shuffled(same) if change == "shuffled" else text
        spectra[change] = output_spectrum(head, read, length, windows, same)
    return spectra


def output_spectrum(head: RandomAttention, text: Text, length: int, windows: int, rng: np.random.Generator) -> Spectrum:
    """The spectrum of the head's outputs on at most `windows` random windows of the text, each of `length` tokens."""
    runs = rng.permutation(replace(text, vocabulary=np.arange(len(text.vocabulary))).sequences(length))[:windows]
    if len(runs) < 2:
        raise InputError(f"the text holds {len(runs)} windows of {length} tokens; lower attention_context's length")
    covariance = Covariance(groups=1)
    for start in progress(range(0, len(runs), _WINDOWS_AT_ONCE), "windows"):
        covariance.update(head(runs[start : start + _WINDOWS_AT_ONCE]))
    return Spectrum(single_eigenvalues(covariance.matrix)[: len(runs) - 1], len(runs), covariance.dim)
