"""The measurements of the figure on eigenvectors."""

from typing import TypedDict

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.data.text import Text
from eigenlaw.representations.attention import rotary_matrix
from eigenlaw.representations.contexts import block_coupling, by_lag, context_covariance, orthogonal_projection, project
from eigenlaw.representations.eigenvectors import block_similarity, subspace_overlaps, token_loadings
from eigenlaw.spectra.solve import matrix_spectrum
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study.jobs.texts import ModelFiles, folder_of
from eigenlaw.study.jobs.transformers import SiteSpectra


class Rotated(TypedDict):
    spectrum: Spectrum
    coupling: Array  # by lag
    similarity: Array  # the cosine with the plain block, by lag


class LeadingTokens(TypedDict):
    words: list[list[str]]
    shares: Array


class Overlaps(TypedDict):
    trained: Array  # (layers, layers)
    untrained: Array
    chance: float
    rank: int


def rotated_contexts(
    text: Text, table: Array, length: int, dim: int, draws: int, rng: np.random.Generator
) -> dict[str, list[Rotated]]:
    """For the plain context covariance and two rotations of it, a list over draws."""
    result: dict[str, list[Rotated]] = {"plain": [], "RoPE": [], "random rotation": []}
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


def leading_tokens(text: Text, table: Array, model: ModelFiles, directions: int, count: int) -> LeadingTokens:
    """For each leading direction, the tokens that supply most of its variance and their signed shares."""
    from eigenlaw.representations.tokenizing import load_tokenizer

    loadings, tokenizer = (
        token_loadings(text.counts / len(text.tokens), table, directions),
        load_tokenizer(folder_of(model)),
    )
    top = np.argsort(-np.abs(loadings), axis=1, kind="stable")[:, :count]
    words = [[tokenizer.decode([id], skip_special_tokens=False) for id in row] for row in text.vocabulary[top].tolist()]
    return {"words": words, "shares": np.take_along_axis(loadings, top, axis=1)}


def layer_overlaps(trained: SiteSpectra, untrained: SiteSpectra, rank: int) -> Overlaps:
    after, before = (subspace_overlaps([u[:, :rank] for u in each["directions"]]) for each in (trained, untrained))
    width = len(trained["directions"][0])
    return {"trained": after, "untrained": before, "chance": min(rank, width) / width, "rank": rank}
