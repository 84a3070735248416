"""The parts of benchmarks/estimators.py beyond one fit: comparisons, repeats, corrected spectra, planning, size."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product

import numpy as np

import eigenlaw as el
from benchmarks.estimator_cases import DIM, sample
from eigenlaw.base.arrays import Array
from eigenlaw.data.planted import noisy_repeats, planted_rows
from eigenlaw.fits.slopes import slope

RNG = np.random.Generator
Trial = Callable[[RNG], dict[str, float]]
Rows = Iterator[tuple[str, float, Trial]]  # a name, its share of the draws, and one trial


def covers(interval: tuple[float, float] | None, truth: float) -> bool:
    return interval is not None and interval[0] - 1e-9 <= truth <= interval[1] + 1e-9


def comparisons() -> Rows:
    def trial(kind: str, n: int, correlation: float, rng: RNG) -> dict[str, float]:
        x, y = np.hsplit(planted_rows(kind, np.ones(300), n, rng), 2)
        j, y = np.arange(1, 151), correlation * x + np.sqrt(1 - correlation**2) * y
        a, b, found = el.spectrum(x * j**-0.45), el.spectrum(y * j**-0.35), dict[str, float]()
        for name in ("paired", "unpaired"):
            result = el.compare(a, b, paired=name == "paired")
            found |= {f"{name} covers": covers(result.interval, 0.2), f"{name} ±": np.ptp(result.interval or 0) / 2}
        return {"bias": result.difference - 0.2} | found

    for n, correlation in product((300, 1500), (0, 0.9)):
        yield f"gaussian n {n} r {correlation}", 4, partial(trial, "gaussian", n, correlation)
    for kind in ("student", "documents"):
        yield f"{kind} n 600 r 0.9", 1.2, partial(trial, kind, 600, 0.9)


def cvpca(repeats: Array, window: tuple[int, int]) -> float:
    """The covariance of two repeats along the principal components of the first, fitted with weights 1/j."""
    first, second = repeats - repeats.mean(axis=1, keepdims=True)
    directions = np.linalg.eigh(first.T @ first)[1][:, ::-1]
    return slope(np.abs(np.sum((first @ directions) * (second @ directions), axis=0)), window, weighted=True)


def signals() -> Rows:
    def trial(alpha: float, ratio: float, noise_alpha: float, outlier: float, kind: str, rng: RNG) -> dict[str, float]:
        j = np.arange(1.0, 301)
        truth = j**-alpha * np.where(j == 1, outlier, 1)
        noise = j**-noise_alpha * ratio * truth.sum() / np.sum(j**-noise_alpha)
        repeats = noisy_repeats(planted_rows(kind, truth, 600, rng), noise, rng)
        spectrum = el.signal_spectrum(repeats)
        fit = el.fit(spectrum)
        found = {"bias": fit.alpha - alpha, "covers": covers(fit.interval, alpha), "±": np.ptp(fit.interval or 0) / 2}
        return found | {"bias cvPCA": cvpca(repeats, fit.ranks) - alpha}

    for settings in ((1, 1, 1), (4, 0, 1), (4, 1, 1), (4, 0, 10), (4, 1, 10)):
        for alpha in (0.5, 1.0, 1.5):
            name = "α {} noise ×{} ~ j^-{} top ×{}".format(alpha, *settings)
            yield name, 1, partial(trial, alpha, *settings, "gaussian")
    yield "α 1.0 noise ×1 ~ j^-0 student", 1, partial(trial, 1.0, 1, 0, 1, "student")


def spectra() -> Rows:
    def trial(case: str, ratio: float, rng: RNG) -> dict[str, float]:
        import nonlinshrink

        rows, truth = sample(case, 1.0, ratio, rng)
        spectrum = el.spectrum(rows)
        result, last = el.correct_spectrum(spectrum), int(0.9 * spectrum.rank)
        curves = {"corrected": result.eigenvalues, "sample": spectrum.eigenvalues}
        if case != "gpt2":  # it refuses a covariance with a nearly null direction
            curves["shrinkage"] = np.linalg.eigvalsh(nonlinshrink.shrink_cov(rows.astype(float)))[::-1]
        found = {name: np.sqrt(np.mean(np.log(each[:last] / truth[:last]) ** 2)) for name, each in curves.items()}
        return found | {
            "band covers": np.mean((result.low[:last] <= truth[:last]) & (truth[:last] <= result.high[:last]))
        }

    for case, ratio in (*product(("gaussian", "cutoff", "student"), (0.5, 2)), ("gpt2", 2)):
        yield f"{case} n/D {ratio}", 0.1 if case == "gpt2" else 0.2, partial(trial, case, ratio)


def plans() -> Rows:
    def trial(case: str, ratio: float, half_width: float, rng: RNG) -> dict[str, float]:
        n = el.samples_needed(el.spectrum(sample(case, 1.0, ratio, rng)[0]), half_width, ranks=(8, 40))
        fit = el.fit(el.spectrum(sample(case, 1.0, n / DIM, rng)[0]), ranks=(8, 40))
        return {"rows": n, "half-width over the wish": np.ptp(fit.interval or 0) / 2 / half_width}

    for case, ratio, half_width in (
        ("gaussian", 0.5, 0.02),
        ("gaussian", 8, 0.1),
        ("student", 4, 0.04),
        ("documents", 4, 0.04),
    ):
        yield f"{case} pilot n/D {ratio} wish ±{half_width}", 0.16, partial(trial, case, ratio, half_width)


def sizes() -> Rows:
    """The typical spectrum stands in for a sample where an eigensolve would take minutes."""

    def trial(dim: int, rng: RNG) -> dict[str, float]:
        alpha, n = rng.uniform(0.5, 1.5), round(dim * rng.choice([0.5, 2, 4]))
        values = el.predict_spectrum(np.arange(1.0, dim + 1) ** -alpha, "y", width=n).eigenvalues[:dim]
        spectrum = el.Spectrum(values, n + 1, dim)
        return {
            "error": abs(el.fit(spectrum).alpha - alpha),
            "one regime": el.crossover(spectrum).verdict == "one regime",
        }

    for dim in (4096, 10_000, 16_384):
        yield f"typical D {dim}", 0.2, partial(trial, dim)
