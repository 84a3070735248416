"""Synthetic text with Zipf frequencies and a known dependence between tokens."""

from dataclasses import dataclass

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.data.text import Text


@dataclass(frozen=True)
class ZipfSource:
    """A stationary chain with marginal p_j ∝ (j + shift)^-exponent. Token j belongs to class j mod `classes`.

    With probability `persistence` the next token is drawn from p within the current class, and otherwise from p.
    Persistence 0 gives independent tokens.
    """

    vocabulary: int
    exponent: float
    shift: float
    classes: int
    persistence: float

    @property
    def probabilities(self) -> Array:
        weights = (np.arange(1, self.vocabulary + 1) + float(self.shift)) ** -self.exponent
        return weights / weights.sum()

    @property
    def labels(self) -> Array:
        return np.arange(self.vocabulary) % self.classes

    def sample(self, documents: int, length: int, rng: np.random.Generator) -> Text:
        p, labels, n = self.probabilities, self.labels, documents * length
        tokens = rng.choice(self.vocabulary, n, p=p)
        fresh = rng.random(n) >= self.persistence
        fresh[::length] = True
        current = labels[tokens[np.maximum.accumulate(np.where(fresh, np.arange(n), 0))]]
        for label in range(self.classes):
            members = np.flatnonzero(labels == label)
            kept = np.flatnonzero(~fresh & (current == label))
            tokens[kept] = rng.choice(members, len(kept), p=p[members] / p[members].sum())
        return Text(tokens.astype(np.int32), np.full(documents, length), np.arange(self.vocabulary))

    def context_covariance(self, embedding: Array, length: int) -> Array:
        """The population covariance of a window, (L·m, L·m).

        Γ_aa is the token covariance, and Γ_ab is persistence^|a−b| times the covariance of the class-mean embedding.
        """
        p = self.probabilities
        centred = embedding - p @ embedding
        membership = (self.labels == np.arange(self.classes)[:, None]) * p
        sums = membership @ centred
        between = sums.T @ (sums / membership.sum(axis=1)[:, None])
        lags = np.abs(np.subtract.outer(np.arange(length), np.arange(length)))
        within = centred.T @ (centred * p[:, None]) - between
        return np.kron(float(self.persistence) ** lags, between) + np.kron(np.eye(length), within)
