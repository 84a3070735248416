import numpy as np

from eigenlaw import ridge_curve
from study.plants.tools import AS_IS, both, fitted


def simulated(method, errors):
    def plant(results, fits):
        for law in results["runs"]["laws"]:
            law[method]["simulated"] = errors(law, law[method])[None]

    return plant


def as_assumed(alpha):
    """Every target favours no direction of an exact power law, and its measured errors follow the formula."""

    def plant(results, fits):
        for found in results["representations"].values():
            values, n = np.arange(1.0, len(found["eigenvalues"]) + 1) ** -alpha, found["sizes"]
            errors = ridge_curve(values, values / values.sum(), n - 1, ridge=None, noise=0.1) * (1 + 1 / n)
            found["eigenvalues"] = values
            for task in found["tasks"].values():
                task.update(power=values / values.sum(), noise=0.1, measured=np.tile(errors, (3, 1)))

    return plant


def power_reversed(results, fits):
    for found in results["representations"].values():
        found["tasks"]["next"]["power"] = found["tasks"]["next"]["power"][::-1]


PLANTS = {
    "learning_curves.exponent.ridge": (
        simulated("ridge", lambda law, curve: curve["x"] ** (1.0 - law["alpha"])),
        simulated("ridge", lambda law, curve: curve["x"] ** (1 / law["alpha"] - 1)),  # SGD's law
    ),
    "learning_curves.exponent.sgd": (
        simulated("sgd", lambda law, curve: curve["x"] ** (1 / law["alpha"] - 1)),
        simulated("sgd", lambda law, curve: curve["x"] ** (1.0 - law["alpha"])),
    ),
    **{
        f"learning_curves.error.{method}": (
            simulated(method, lambda law, curve: 1.02 * curve["predicted"]),
            simulated(method, lambda law, curve: 1.3 * curve["predicted"]),
        )
        for method in ("ridge", "sgd")
    },
    "real_learning_curves.power.*": (AS_IS, both(as_assumed(1.5), power_reversed)),
    "real_learning_curves.alpha.*": (
        both(as_assumed(1.5), fitted("*", 0.3)),
        both(as_assumed(1.5), fitted("*", 1.5)),
    ),
}
