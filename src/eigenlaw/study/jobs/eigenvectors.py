"""The measurements of the figure on eigenvectors."""

from pathlib import Path
from typing import Any

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.data.text import Text
from eigenlaw.representations.attention import rotary_matrix
from eigenlaw.representations.contexts import block_coupling, by_lag, context_covariance, orthogonal_projection, project
from eigenlaw.representations.eigenvectors import block_similarity, subspace_overlaps, token_loadings
from eigenlaw.spectra.solve import matrix_spectrum
from eigenlaw.study.engine.job import Results, Settings
from eigenlaw.study.jobs.texts import folder_of


def rotated_contexts(text: Text, table: Array, length: int, dim: int, draws: int, rng: np.random.Generator) -> Results:
    """For the plain context covariance and two rotations of it, a list over draws."""
    result: dict[str, list[dict[str, Any]]] = {"plain": [], "RoPE": [], "random rotation": []}
    for _ in range(draws):
        plain, size = context_covariance(text.documents, project(table, dim, rng), length), length * dim
        rotations = (np.eye(size), rotary_matrix(length, dim), orthogonal_projection(size, size, rng))
        for name, rotation in zip(result, rotations, strict=True):
            turned = rotation @ plain @ rotation.T
            result[name].append(
                {
                    "spectrum": matrix_spectrum(turned),
                    "coupling": by_lag(block_coupling(turned, length)),
                    "similarity": block_similarity(plain, turned, length),
                }
            )
    return result


def leading_tokens(text: Text, table: Array, model: Path | Settings, directions: int, count: int) -> Results:
    """For each leading direction, the tokens that supply most of its variance and their signed shares."""
    from eigenlaw.representations.tokenizing import load_tokenizer

    loadings, tokenizer = (
        token_loadings(text.counts / len(text.tokens), table, directions),
        load_tokenizer(folder_of(model)),
    )
    top = np.argsort(-np.abs(loadings), axis=1, kind="stable")[:, :count]
    words = [[tokenizer.decode([id], skip_special_tokens=False) for id in row] for row in text.vocabulary[top].tolist()]
    return {"words": words, "shares": np.take_along_axis(loadings, top, axis=1)}


def layer_overlaps(twins: dict[str, Results], rank: int) -> Results:
    result = {state: subspace_overlaps([u[:, :rank] for u in each["directions"]]) for state, each in twins.items()}
    width = len(twins["trained"]["directions"][0])
    return result | {"chance": min(rank, width) / width, "rank": rank}
