import numpy as np

from eigenlaw.theory.log_correction import theorem_curve
from study.plants.tools import AS_IS, agrees_to, both, exponent, fitted, law, moved, stored, tilted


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


def tail(alpha):
    return stored("draws/*/*/*", lambda old: np.arange(1.0, old.shape[1] + 1)[None] ** -alpha)


def transferred(error):
    return both(*(fitted(f"* = {alpha}", alpha + error) for alpha in (0.68, 1.31)))


AUTHORS = stored("protocol", [1.31, 1000, 2000, 20, 0])
SAMPLED = (AS_IS, stored("sampled/*", tilted(0.1)))


PLANTS = {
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
    "finite_width.authors.*": tuple(both(AUTHORS, agrees_to("cases", "y^2", [rank])) for rank in (28, 29)),
    "finite_width.predicted.*": (measured_is("predicted"), measured_is("predicted", 0.2)),
    "exponent_transfer.*": (transferred(0), transferred(0.3)),
    "input_universality.*": moved("* gaussian"),
    "activation_tails.*": (tail(1.31), tail(1.0)),
}
