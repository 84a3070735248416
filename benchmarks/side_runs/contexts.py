"""The rows on tokens and contexts in the table "What these findings survive"."""

from pathlib import Path

import numpy as np

import eigenlaw as el
from benchmarks.side_runs.common import bible, exponent, show, show_exponents, side_stream, stored
from eigenlaw.study.figure_tools.text_spectra import spectra_of, stable_rank
from eigenlaw.study.jobs.contexts import context_spectra, unprojected_context
from eigenlaw.study.jobs.embeddings import draw_table, read_table
from eigenlaw.study.jobs.texts import apply_tokenizer

LENGTH, PROJECTION, DIRECTIONS, TAIL = 32, 32, 64, (50, 500)  # the study's protocol
TABLES = {"random": "random_embedding_tokens_gpt2", "GPT-2": "embedding_gpt2", "Pythia": "embedding_pythia"}


def refits(results: Path) -> None:
    for table, name in TABLES.items():
        whole = stored(results, f"spectra/unprojected_{name}")["spectrum"]
        shares = whole.eigenvalues / whole.eigenvalues[0]
        show(f"{table}, ranks above 3/4 and 1/2 of the top", f"{np.sum(shares >= 0.75)}, {np.sum(shares >= 0.5)}")
        show(f"{table}, stable rank without the top four", f"{stable_rank(el.Spectrum(shares[4:])):.1f}")
        projected = spectra_of(stored(results, f"spectra/context_{name}_L{LENGTH}_m{PROJECTION}_draws"))
        show_exponents(f"{table}, unprojected", [whole], [(200, 800), (40, 150)])
        show_exponents(f"{table}, projected", projected, [(200, 800), (40, 150)])
    for model in ("gpt2", "pythia"):
        for table, name in (("trained", f"embedding_{model}"), ("random", f"sketch_like_{model}")):
            show_exponents(f"{model} tokens, {table}", [stored(results, f"spectra/{name}")], [(10, 50), (20, 200)])


def on_the_speeches(results: Path) -> None:
    text = stored(results, "data/tokens_gpt2")
    narrow = unprojected_context(text, draw_table(text, 192, side_stream("narrow table")), 16, DIRECTIONS)
    show("random of width 192, stable rank at L = 16", f"{stable_rank(narrow['spectrum']):.1f}")
    table = stored(results, f"representations/{TABLES['random']}")
    streams = [side_stream(f"projection {draw}") for draw in range(12)]
    draws = spectra_of(context_spectra(text, table, LENGTH, PROJECTION, False, streams))
    alphas = sorted(exponent([draw], TAIL) for draw in draws)
    show("random, twelve more projections", ", ".join(f"{alpha:.3f}" for alpha in alphas))


def on_the_bible(results: Path) -> None:
    model = stored(results, "data/model_gpt2")
    text = apply_tokenizer(bible(), None, model)
    tables = {"random": draw_table(text, 768, side_stream("table for the Bible")), "GPT-2": read_table(text, model)}
    for name, table in tables.items():
        whole = unprojected_context(text, table, LENGTH, DIRECTIONS)["spectrum"]
        streams = [side_stream(f"projection of {name} on the Bible {draw}") for draw in range(3)]
        projected = spectra_of(context_spectra(text, table, LENGTH, PROJECTION, False, streams))
        show(f"the Bible, {name}, stable rank", f"{stable_rank(whole):.1f}")
        show_exponents(f"the Bible, {name}, unprojected", [whole], [TAIL])
        show_exponents(f"the Bible, {name}, projected", projected, [TAIL])


def run(results: Path) -> None:
    refits(results)
    on_the_speeches(results)
    on_the_bible(results)
