"""For every claim, a change to the tiny study's results that makes it true, and one that makes it false.

A plant is a function of (results, fits). `AS_IS` says that the tiny study's own measurement already holds.
"""

from fnmatch import fnmatch

import numpy as np

from eigenlaw import Spectrum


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


def scaled(path, factor):
    return stored(path, lambda old: old * factor)


def agrees_to(cases, name, ranks):
    """Each case's draws follow the population spectrum to its rank, and then leave it."""

    def plant(results, fits):
        for case, rank in zip(results[cases], ranks, strict=False):
            values = case["theory"][name]["population"].eigenvalues
            case["draws"] = [
                {**job, name: values[None] * np.where(np.arange(len(values)) < rank, 1, 2)} for job in case["draws"]
            ]

    return plant


def moved(pattern):
    """All exponents equal, or those that match apart from the rest."""
    return fitted("*", 1.0), both(fitted("*", 1.0), fitted(pattern, 2.0))
