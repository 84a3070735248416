"""One head of causal self-attention with Gaussian weights, and rotary position encoding."""

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.device import fetch, library, move


class RandomAttention:
    """softmax(QKᵀ/√k, causal) V for tokens whose embeddings are rows of `table`.

    The rows are normalised as a LayerNorm without gain would, and the weights are N(0, 1/m), so that queries and
    keys have entries of size 1 whatever the table's own scale. `sharpness` multiplies the scores.
    """

    def __init__(
        self, table: Array, key_dim: int, value_dim: int, rng: np.random.Generator, sharpness: float = 1
    ) -> None:
        rows = (table - table.mean(axis=1, keepdims=True)).astype(np.float32)
        rows /= np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-30)
        self.queries, self.keys, self.values = (
            rows @ rng.standard_normal((rows.shape[1], dim), dtype=np.float32) for dim in (key_dim, key_dim, value_dim)
        )
        self.queries *= sharpness

    def __call__(self, windows: Array) -> Array:
        """From row numbers (n, L) to the outputs at all positions, side by side, (n, L·value_dim)."""
        q, k, v = (move(table[windows]) for table in (self.queries, self.keys, self.values))
        xp, future = library(q), np.tril(np.full((windows.shape[1],) * 2, -np.inf, np.float32), -1)
        scores = k @ q.swapaxes(1, 2)  # (n, keys, queries), since NumPy is slow to reduce a short last axis
        scores /= q.shape[-1] ** 0.5
        scores += move(future)
        scores -= xp.amax(scores, 1)[:, None]
        weights = xp.exp(scores, out=scores)
        return fetch(weights.swapaxes(1, 2) @ v / weights.sum(1)[..., None]).reshape(len(windows), -1)


def rotary_matrix(length: int, dim: int, base: float = 10_000) -> Array:
    """RoPE (Su et al., 2021) on a whole window: coordinates 2i and 2i + 1 at position a turn by a·base^(−2i/dim)."""
    matrix, pairs = np.eye(length * dim), 2 * np.arange(dim // 2)
    first = (np.arange(length)[:, None] * dim + pairs).ravel()
    angle = np.outer(np.arange(length), base ** (-pairs / dim)).ravel()
    matrix[first, first] = matrix[first + 1, first + 1] = np.cos(angle)
    matrix[first + 1, first], matrix[first, first + 1] = np.sin(angle), -np.sin(angle)
    return matrix
