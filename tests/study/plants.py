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


def scaled(path, factor):
    return stored(path, lambda old: old * factor)


def measured_is(reference, tilt=0):
    """Every draw of each kernel becomes its reference spectrum, tilted."""

    def plant(results, fits):
        for case in results["cases"]:
            for name, theory in case["theory"].items():
                values = theory[reference].eigenvalues
                case["draws"] = [
                    {**job, name: values[None] * np.arange(1.0, len(values) + 1) ** tilt} for job in case["draws"]
                ]

    return plant


def agrees_to(cases, name, ranks):
    """Each case's draws follow the population spectrum to its rank, and then leave it."""

    def plant(results, fits):
        for case, rank in zip(results[cases], ranks, strict=False):
            values = case["theory"][name]["population"].eigenvalues
            case["draws"] = [
                {**job, name: values[None] * np.where(np.arange(len(values)) < rank, 1, 2)} for job in case["draws"]
            ]

    return plant


def trials(outcome, value):
    return stored(f"trials/*/{outcome}", np.full((2, 200), value))


def moved(pattern):
    """All exponents equal, or those that match apart from the rest."""
    return fitted("*", 1.0), both(fitted("*", 1.0), fitted(pattern, 2.0))


def tail(alpha):
    return stored("draws/*/*/*", lambda old: np.arange(1.0, old.shape[1] + 1)[None] ** -alpha)


def transferred(error):
    return both(*(fitted(f"* = {alpha}", alpha + error) for alpha in (0.68, 1.31)))


AUTHORS = stored("protocol", [1.31, 1000, 2000, 20, 0])
NOTES = stored("protocol", [128, 128, 32, 1, 1000])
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
    "chaos_centering.formula": (AS_IS, stored("kernels/formula_error", 1e-3)),
    "chaos_centering.rank_one": (AS_IS, stored("kernels/difference", lambda old: old + 1e-3)),
    "chaos_centering.interlacing": (AS_IS, stored("kernels/chaos", tilted(0.2))),
    "tensor_gram.*": (AS_IS, stored("spectra/kernel", tilted(1))),
    "pair_products.lattice": (AS_IS, stored("products/above", lambda old: old + 1)),
    "pair_products.slope": (AS_IS, stored("products/spectra/*", tilted(0.1))),
    "pair_products.curve.*": (AS_IS, stored("products/spectra/*", tilted(1))),
    "divisor_count.published.*": (AS_IS, stored("table/counts", lambda old: old + 1)),
    "divisor_count.[lr]*": (AS_IS, scaled("table/counts", 1.1)),
    "width_as_samples.[gt]*": (AS_IS, scaled("errors/[gG]*", 9)),
    "width_as_samples.falls": (AS_IS, stored("errors/*", lambda old: old[::-1])),
    "heavy_tails.[be]*": (AS_IS, stored("found/norms/*", lambda old: old * np.arange(1, len(old) + 1))),
    "heavy_tails.heavier": (AS_IS, stored("found/norms/*", np.ones_like)),
    "heavy_tails.dominates": (AS_IS, scaled("found/shares/[gG]*", 99)),
    "two_logarithms.[as][ct][cr]*": (AS_IS, stored("populations/y^2", law(lambda j: j**-1.5))),
    **{
        f"two_logarithms.statistical.{name}": (agrees_to("widths", name, [5, 10]), agrees_to("widths", name, [10, 5]))
        for name in ("y^2", "y^3")
    },
    "finite_width.authors.*": tuple(both(AUTHORS, agrees_to("cases", "y^2", [rank])) for rank in (28, 29)),
    "finite_width.predicted.*": (measured_is("predicted"), measured_is("predicted", 0.2)),
    "exponent_transfer.*": (transferred(0), transferred(0.3)),
    "training_dynamics.learns": tuple(stored("runs/*/unigram_loss", loss) for loss in (99, 1)),
    "training_dynamics.changes.*": moved("* step 0")[::-1],
    "trained_weights.learns.*": (AS_IS, stored("*/errors/*", [1.0])),
    "trained_weights.same.*": moved("* trained *"),
    "depth_variants.*": moved("* layer 0"),
    "attention_context.notes.random": exponent("random *", 0.84, NOTES),
    "attention_context.notes.trained": exponent("trained *", 0.58, NOTES),
    "attention_context.order.*": moved("* shuffled"),
    "input_universality.*": moved("* gaussian"),
    "activation_tails.*": (tail(1.31), tail(1.0)),
    "image_layers.preserved.*": moved("* layer 0"),
    "image_layers.gaussian.*": moved("Gaussian *"),
    "eigenvectors.spectrum.*": (AS_IS, stored("contexts/plain/*/spectrum", tilted(0.01))),
    "eigenvectors.blocks.*": tuple(stored("contexts/*/*/similarity", np.full(8, cosine)) for cosine in (0.5, 1)),
    "eigenvectors.tokens": tuple(stored("tokens/shares", np.full((8, 4), share)) for share in (-0.2, 0.01)),
    "eigenvectors.layers": (AS_IS, scaled("overlaps/trained", 0.1)),
    "estimator_accuracy.coverage.*": (trials("covers corrected", True), trials("covers corrected", False)),
    "estimator_accuracy.false.*": (trials("break corrected", False), trials("break corrected", True)),
    "estimator_accuracy.bias.*": (trials("error corrected", 0.001), trials("error corrected", 0.1)),
    "estimator_accuracy.textbook": (trials("covers ols", False), trials("covers ols", True)),
    "regimes.cross_over": found("*"),
    "regimes.effective.*": tuple(fitted("*", ratio, "participation_ratio") for ratio in (1, 9999)),
}
