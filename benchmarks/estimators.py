"""Bias, coverage and crossover rates where the truth is known, beside other tools (docs/estimators.md).

    python -m benchmarks.estimators [--draws 50] [--seed 1] [--cases gaussian,cutoff,...]

Each line gives means over draws. The cases gpt2 and pythia read the model and the real text, and fashion reads
Fashion-MNIST from the folder $FASHION_MNIST; the others need no download. A case that ends in "named" passes `groups`.
"""

import argparse
import time
import warnings
from functools import partial

import numpy as np

import eigenlaw as el
from benchmarks import estimator_questions as questions
from benchmarks.estimator_cases import BREAKS, groups_of, sample
from benchmarks.estimator_questions import RNG, Rows, covers
from eigenlaw.base.streams import stream
from eigenlaw.fits.slopes import slope
from eigenlaw.fits.window import Window, log_points

# The ratios n/D of each case, and its share of the draws.
FITS: dict[str, tuple[tuple[float, ...], float]] = {
    "gaussian": ((0.5, 2, 10), 1),
    "cutoff": ((0.5, 2, 10), 0.6),
    **dict.fromkeys(("student", "documents", "ar"), ((0.5, 2, 10), 0.4)),
    "documents-named": ((0.5, 2, 10), 0.4),
    **dict.fromkeys(("long", "long-named", "unequal", "unequal-named"), ((2, 6), 0.6)),
    **dict.fromkeys(("sorted-10", "sorted-50", "sorted-10-named", "sorted-50-named"), ((2, 10), 0.2)),
    **dict.fromkeys(("copies-2", "copies-8"), ((2,), 0.3)),
    "top-50": ((0.5,), 0.4),
    **dict.fromkeys((*BREAKS, "white"), ((2,), 0.4)),
    "gaussian-16384": ((0.0625,), 0.1),
    "gaussian-4096": ((2,), 0.04),
    "fashion-sorted-named": ((2, 10), 0.1),
    **dict.fromkeys(("gpt2", "pythia"), ((0.5, 2), 0.6)),
    **dict.fromkeys(("gpt2-text", "pythia-text", "gpt2-text-named", "pythia-text-named"), ((1, 4), 0.3)),
}
QUESTIONS = ("comparisons", "signals", "spectra", "plans", "sizes")


def powerlaw_alpha(spectrum: el.Spectrum, window: Window) -> float:
    """A density exponent a over the window's eigenvalues is a rank exponent 1/(a − 1)."""
    import powerlaw

    values = spectrum.eigenvalues[window[0] - 1 : window[1]] / spectrum.eigenvalues[window[1] - 1]
    with warnings.catch_warnings(action="ignore"):
        result = powerlaw.Fit(values, xmin=1, xmax=values[0], parameter_ranges={"alpha": [1, 20]}, verbose=False)
        return float(1 / (result.power_law.alpha - 1))


def trial(case: str, ratio: float, rng: RNG) -> dict[str, float]:
    rows, truth = sample(case, rng.uniform(0.5, 1.5), ratio, rng)
    spectrum, found = el.spectrum(rows, groups=groups_of(case, len(rows))), dict[str, float]()
    if case.startswith("copies"):
        found["warned"] = any(note.code == "repeated_rows" for note in spectrum.notes)
        spectrum = el.spectrum(rows, unique=True)
    if case == "top-50":
        spectrum = el.Spectrum(spectrum.eigenvalues[:50], spectrum.n_samples, spectrum.dim)
    start = time.process_time()
    fit = el.fit(spectrum)
    found["fit s"], test = time.process_time() - start, el.crossover(spectrum)
    true = slope(truth, fit.ranks)
    error, plain = fit.alpha - true, slope(spectrum.eigenvalues, fit.ranks) - true
    found |= {"bias": error, "|error|": abs(error), "bias plain": plain, "|error| plain": abs(plain)}
    found |= {"covers": covers(fit.interval, true), "±": np.ptp(fit.interval or 0) / 2, "crossover": test.found}
    if "sorted" in case:
        found["|from shuffled|"] = abs(fit.alpha - el.fit(el.spectrum(rng.permutation(rows))).alpha)
    if case == "gaussian":
        from piecewise_regression.davies import davies_test

        found["bias weighted"] = slope(spectrum.eigenvalues, fit.ranks, weighted=True) - true
        found["bias powerlaw"] = powerlaw_alpha(spectrum, fit.ranks) - true
        found["crossover piecewise-regression"] = davies_test(*log_points(spectrum.eigenvalues, test.ranks)) < 0.05
    if case in BREAKS:
        found["rank covered"] = covers(test.rank_interval, BREAKS[case][2])
    return found | {"no power law": test.verdict == "no power law"}


def rows_of(case: str) -> Rows:
    if case in QUESTIONS:
        yield from getattr(questions, case)()
    else:
        yield from ((f"n/D {ratio}", FITS[case][1], partial(trial, case, ratio)) for ratio in FITS[case][0])


def mean_in_words(name: str, values: np.ndarray) -> str:
    """The mean over the draws. The bias also gets its standard error."""
    if name == "bias":
        return f"bias {values.mean():.3f} (s.e. {values.std() / np.sqrt(len(values)):.3f})"
    return f"{name} {values.mean():.3f}"


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=50, help="costly cases take a share of them")
    parser.add_argument("--seed", type=int, default=1, help="the docs report seeds 1 and 2, so develop on others")
    parser.add_argument("--cases", type=lambda text: text.split(","), default=(*FITS, *QUESTIONS))
    options = parser.parse_args(arguments)
    for case in options.cases:
        for name, share, run in rows_of(case):
            count = max(1, round(share * options.draws))
            trials = [
                run(stream(options.seed, f"{case.removesuffix('-named')} {name} {draw}")) for draw in range(count)
            ]
            values = {key: np.array([each[key] for each in trials], dtype=float) for key in trials[0]}
            texts = [mean_in_words(key, each) for key, each in values.items()]
            print(f"{case} {name}, {count} draws: {', '.join(texts)}", flush=True)


if __name__ == "__main__":
    main()
