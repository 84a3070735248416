"""Context spectra after one random head of causal self-attention."""

from copy import deepcopy
from dataclasses import replace
from typing import TypedDict

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError
from eigenlaw.base.progress import progress
from eigenlaw.data.text import Text
from eigenlaw.representations.attention import RandomAttention
from eigenlaw.representations.contexts import block_energy, by_lag
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.spectra.solve import single_eigenvalues
from eigenlaw.spectra.spectrum import Spectrum

_WINDOWS_AT_ONCE = 8


class Attended(TypedDict):
    spectrum: Spectrum
    coupling: Array  # the block energy at each lag


def attend(
    text: Text, table: Array, length: int, key_dim: int, value_dim: int, windows: int, rng: np.random.Generator
) -> dict[str, Attended]:
    """One head on the ordered text and on the shuffled one."""
    head = RandomAttention(table, key_dim, value_dim, rng)
    result: dict[str, Attended] = {}
    for order in ("ordered", "shuffled"):
        result[order] = _outputs(head, text if order == "ordered" else text.shuffled(rng), length, windows, order, rng)
    return result


def vary_head(
    text: Text, table: Array, length: int, key_dim: int, value_dim: int, windows: int, rng: np.random.Generator
) -> dict[str, Spectrum]:
    """The weights and ordered windows that `attend` draws from the same `rng`, with one thing changed."""
    mean = (text.counts / len(text.tokens)).astype(table.dtype) @ table
    spectra = {}
    for name, rows, sharpness in (("centred", table - mean, 1), ("sharper", table, 2)):
        same = deepcopy(rng)
        head = RandomAttention(rows, key_dim, value_dim, same, sharpness)
        spectra[name] = _outputs(head, text, length, windows, name, same)["spectrum"]
    return spectra


def _outputs(
    head: RandomAttention, text: Text, length: int, windows: int, label: str, rng: np.random.Generator
) -> Attended:
    runs = rng.permutation(replace(text, vocabulary=np.arange(len(text.vocabulary))).sequences(length))[:windows]
    if len(runs) < 2:
        raise InputError(f"the text holds {len(runs)} windows of {length} tokens; lower attention_context's length")
    covariance = Covariance(groups=1)
    for start in progress(range(0, len(runs), _WINDOWS_AT_ONCE), label):
        covariance.update(head(runs[start : start + _WINDOWS_AT_ONCE]))
    matrix = covariance.matrix
    spectrum = Spectrum(single_eigenvalues(matrix)[: len(runs) - 1], len(runs), len(matrix))
    return {"spectrum": spectrum, "coupling": by_lag(block_energy(matrix, length))}
