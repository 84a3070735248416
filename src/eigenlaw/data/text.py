"""Tokenised text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.errors import InputError


@dataclass(frozen=True)
class Text:
    """Documents of tokens, laid end to end. `tokens` index `vocabulary`, which holds the tokenizer's own ids."""

    tokens: Array
    lengths: Array
    vocabulary: Array

    @classmethod
    def from_documents(cls, documents: Sequence[Array]) -> "Text":
        """Keeps only the ids that occur, so that no table needs rows for the others."""
        if not sum(map(len, documents)):
            raise InputError("the text has no tokens")
        vocabulary, tokens = np.unique(np.concatenate(documents), return_inverse=True)
        return cls(tokens.astype(np.int32), np.array([len(document) for document in documents]), vocabulary)

    @property
    def documents(self) -> list[Array]:
        return np.split(self.tokens, np.cumsum(self.lengths)[:-1])

    @property
    def counts(self) -> Array:
        return np.bincount(self.tokens, minlength=len(self.vocabulary))

    def shuffled(self, rng: np.random.Generator) -> "Text":
        """The same token counts and document lengths, with no dependence left."""
        return replace(self, tokens=rng.permutation(self.tokens))

    def sequences(self, length: int) -> Array:
        """Every document cut into disjoint runs of `length` tokenizer ids, (count, length). Remainders are dropped."""
        runs = [document[: len(document) // length * length].reshape(-1, length) for document in self.documents]
        return self.vocabulary[np.concatenate(runs)].astype(np.int64)
