"""An embedding table taken apart into its rows' lengths and directions. `p` holds the tokens' frequencies."""

import numpy as np

from eigenlaw.base.arrays import Array


def split_rows(p: Array, table: Array) -> tuple[Array, Array]:
    """The lengths r (V,) and the unit directions u (V, m) of the table's rows, measured from their mean.

    Row t is e_t = μ + r_t ê_t, where μ = Σ π_t e_t. A shift of the whole table changes neither r nor ê.
    """
    rows = table - p.astype(table.dtype) @ table
    lengths = np.linalg.norm(rows, axis=1)
    return lengths, rows / np.maximum(lengths, 1e-30)[:, None]


def random_rows(lengths: Array, width: int, rng: np.random.Generator) -> Array:
    """Rows of these lengths, in independent uniformly random directions."""
    rows = rng.standard_normal((len(lengths), width), dtype=np.float32)
    return rows * (lengths / np.linalg.norm(rows, axis=1)).astype(np.float32)[:, None]


def shrunk_lengths(p: Array, knee: float) -> Array:
    """p/(p + knee): about 1 for frequent tokens, and in proportion to p for those rarer than `knee`."""
    return p / (p + knee)


def length_profile(p: Array, lengths: Array) -> tuple[Array, Array]:
    """For each octave of frequency: its mean p, and its rows' root mean square length over that of the whole text."""
    _, octave = np.unique(np.floor(np.log2(p / p.max())), return_inverse=True)
    mass, energy = np.bincount(octave, p), np.bincount(octave, p * lengths**2)
    return mass / np.bincount(octave), np.sqrt(energy / mass / energy.sum())
