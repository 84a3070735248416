"""For every claim, a change to the tiny study's results that makes it true, and one that makes it false.

A plant is a function of (results, fits). `AS_IS` says that the tiny study's own measurement already holds.
"""

from fnmatch import fnmatch

import numpy as np

from eigenlaw import Spectrum
from eigenlaw.theory.log_correction import theorem_curve


def AS_IS(results, fits):
    pass


def fitted(pattern, value, quantity="alpha", window=None):
    """Sets fitted values, for the spectra whose names match."""

    def plant(results, fits):
        rows = [row for row in fits.rows if fnmatch(row["spectrum"], pattern) and row["quantity"] == quantity]
        assert rows, f"nothing matches {pattern}"
        for row in rows:
            row.update(value=value, low=None, high=None)
            if window:
                row.update(first_rank=window[0], last_rank=window[1])

    return plant


def stored(path, change):
    """Replaces the results at a path such as "draws/*/spectrum" by `change(old)`."""

    def visit(node, pattern, *rest):
        keys = [key for key in (node if isinstance(node, dict) else range(len(node))) if fnmatch(str(key), pattern)]
        assert keys, f"nothing matches {path}"
        for key in keys:
            if rest:
                visit(node[key], *rest)
            else:
                node[key] = change(node[key]) if callable(change) else change

    return lambda results, fits: visit(results, *path.split("/"))


def both(*plants):
    return lambda results, fits: [plant(results, fits) for plant in plants]


def tilted(power):
    return lambda old: Spectrum(old.eigenvalues * np.arange(1.0, len(old) + 1) ** -power, old.n_samples, old.dim)


def law(curve):
    return lambda old: Spectrum(curve(np.arange(1.0, len(old) + 1)), old.n_samples, old.dim)


def exponent(pattern, value, *first, window=None):
    return tuple(both(*first, fitted(pattern, each, window=window)) for each in (value, value + 0.6))


def found(pattern):
    return both(fitted(pattern, 1, "crossover_found"), fitted(pattern, 9, "crossover_rank")), fitted(
        pattern, 0, "crossover_found"
    )


def ranks(**by_name):
    plants = [
        (fitted(f"*{name[1:]}", 1, "crossover_found"), fitted(f"*{name[1:]}", rank, "crossover_rank"))
        for name, rank in by_name.items()
    ]
    return both(*(plant for pair in plants for plant in pair))


def coupled(path, value):
    return stored(f"{path}/*/coupling", lambda old: np.full_like(old, value))


def lecture_protocol(path):
    return both(stored(f"{path}/*/length", 32), stored(f"{path}/*/projection", 32))


SAMPLED = (AS_IS, stored("sampled/*", tilted(0.1)))

PLANTS = {
    "token_zipf.interlacing.*": (AS_IS, stored("texts/*/spectrum", tilted(0.01))),
    "token_zipf.inherits.*": (fitted("*", 1.0), fitted("* spectrum", 2.0)),
    "token_zipf.lecture.*": exponent("* frequencies", 0.9),
    "token_zipf.planted": (AS_IS, fitted("zipf frequencies", 2.0)),
    "token_random_embedding.head": (AS_IS, stored("sketches/1", tilted(0.5))),
    "token_random_embedding.wider": (AS_IS, stored("sketches", lambda old: old[::-1])),
    "token_trained_embedding.lecture.*": exponent("*", 2.14, window=(100, 700)),
    "token_trained_embedding.crossover.*": found("*"),
    "context_blocks.vanish.*": (AS_IS, coupled("texts/*", 0.1)),
    "context_blocks.closed_form": (AS_IS, stored("closed_form", lambda old: old * 1.2)),
    "context_blocks.dependent": (AS_IS, coupled("texts/real", 0.001)),
    "context_blocks.lecture.random": (coupled("texts/real", 0.09), coupled("texts/real", 0.184)),
    "context_blocks.lecture.small": (coupled("trained/*", 0.184), coupled("trained/*", 0.09)),
    "context_blocks.stronger.*": (coupled("trained/*", 0.9), coupled("trained/*", 0.001)),
    "context_random.lecture": exponent("real text", 0.43, lecture_protocol("draws"), window=(50, 500)),
    "context_random.crossover": found("real text"),
    "context_random.flatter": (fitted("real text", 3, "alpha_tail"), fitted("real text", 3, "alpha_head")),
    "context_random.follows_length": (ranks(L4=10, L8=20), ranks(L4=10, L8=10)),
    "context_random.controls": (AS_IS, stored("shuffled/spectrum", tilted(0.1))),
    "context_trained.lecture.*": exponent("small", 0.91, lecture_protocol("trained/*"), window=(50, 500)),
    "context_trained.crossover.*": found("small"),
    "context_trained.moves.*": (ranks(random=10, small=30), ranks(random=10, small=11)),
    "transformer_sites.lecture.*": exponent("*", 0.68),
    "final_representation.lecture.*": exponent("*", 0.68),
    "final_representation.anisotropic.*": tuple(
        stored("models/*/sites/final", law(lambda j, a=a: j**-a)) for a in (2, 0)
    ),
    "mlp_depth.preserved.*": (fitted("*", 1.0), fitted("* layer 0", 3.0)),
    "monomials.theorem.y^1": (AS_IS, stored("draws/*/y^1", tilted(1))),
    "monomials.theorem.y^2": (
        stored("draws/*/y^2", law(lambda j: theorem_curve(j, 1.31, 2))),
        stored("draws/*/y^2", tilted(1)),
    ),
    "monomials.sampled.*": SAMPLED,
    "activations.related.*": exponent("*", 1.31),
    "activations.not_every": exponent("*", 1.31)[::-1],
    "activations.sampled.*": SAMPLED,
    "log_correction.shifted": exponent("y^2", 1.0),
    "log_correction.[fa]*": (AS_IS, stored("curve/ratio", lambda old: old + 0.01)),
}
