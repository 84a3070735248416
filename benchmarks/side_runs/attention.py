"""The rows on attention in the table "What these findings survive"."""

from pathlib import Path

import numpy as np

from benchmarks.side_runs.common import bible, show, show_exponents, side_stream, stored
from eigenlaw.base.arrays import Array
from eigenlaw.data.text import Text
from eigenlaw.representations.attention import RandomAttention
from eigenlaw.study.figure_tools.common_claims import largest_factor
from eigenlaw.study.jobs.anatomy import LECTURE_TAIL, shrink_to, shrunk_table
from eigenlaw.study.jobs.attention import attend, output_spectrum
from eigenlaw.study.jobs.embeddings import draw_table
from eigenlaw.study.jobs.texts import apply_tokenizer

LENGTH, KEY_DIM, VALUE_DIM, WINDOWS, RANKS = 128, 128, 32, 8192, (1, 1000)  # the study's protocol


def refits(results: Path) -> None:
    sharp = stored(results, "spectra/attention_synthetic_draw0")["spectrum"]
    mild = stored(results, "spectra/attention_synthetic_varied")["mild"]
    show_exponents("synthetic, scores of 1", [mild], [(10, 100), (100, 1000)])
    show_exponents("synthetic, scores as they are", [sharp], [(10, 100), (100, 1000)])
    for table in ("random", "trained"):
        for draw in range(2):
            spectrum = stored(results, f"spectra/attention_{table}_draw{draw}")["spectrum"]
            show_exponents(f"{table}, head {draw}", [spectrum], [(1, 30)])


def synthetic_table(text: Text, width: int, rng: np.random.Generator) -> Array:
    """A table that is tuned as the study's is. The contexts that `shrink_to` also measures are kept tiny."""
    shrunk = shrink_to(text, np.zeros((1, width)), LECTURE_TAIL, (100, 700), 768, length=2, dim=2, draws=1, rng=rng)
    return shrunk_table(text, shrunk, rng)


def vary_scores(label: str, text: Text, table: Array, sizes: list[float]) -> None:
    """Prints the α of one new head, with its scores as they are and then scaled to each of the `sizes`."""
    head = RandomAttention(table, KEY_DIM, VALUE_DIM, side_stream(f"head: {label}"))
    for size in [head.score_size(text.counts), *sizes]:
        head.queries *= size / head.score_size(text.counts)
        spectrum = output_spectrum(head, text, LENGTH, WINDOWS, side_stream(f"windows: {label}"))
        show_exponents(f"{label}, scores of {size:.0f}", [spectrum], [RANKS])


def run(results: Path) -> None:
    refits(results)
    speeches, rng = stored(results, "data/tokens_gpt2"), side_stream("tables for attention")
    vary_scores("synthetic, another head", speeches, stored(results, "representations/shrunk_embedding"), [8, 3, 1])
    vary_scores("synthetic of width 384", speeches, synthetic_table(speeches, 384, rng), [1])
    text = apply_tokenizer(bible(), None, stored(results, "data/model_gpt2"))
    vary_scores("the Bible, synthetic", text, synthetic_table(text, 768, rng), [1])
    found = attend(text, draw_table(text, 192, rng), LENGTH, KEY_DIM, VALUE_DIM, WINDOWS, rng)
    ratios = found["spectrum"].eigenvalues[: RANKS[1]] / found["closed_form"].eigenvalues[: RANKS[1]]
    show_exponents("the Bible, random of width 192", [found["spectrum"]], [RANKS])
    show("the Bible, random of width 192, largest factor from the closed form", f"{largest_factor(ratios):.2f}")
