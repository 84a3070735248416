"""Bias, coverage and crossover rates where the truth is known, beside other tools (docs/estimators.md).

    python -m benchmarks.estimators [--draws 100] [--cases gaussian,cutoff,...]

The GPT-2 cases read the model and the real text; the others need no download.
"""

import argparse
import time
import warnings
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import powerlaw
from piecewise_regression.davies import davies_test

import eigenlaw as el
from eigenlaw.base.arrays import Array
from eigenlaw.base.storage import write
from eigenlaw.base.streams import stream
from eigenlaw.data.planted import broken_law, planted_rows
from eigenlaw.fits.slopes import slope
from eigenlaw.fits.window import Window, log_points

DIM, ALPHAS, RATIOS = 1000, (0.5, 0.68, 1.0, 1.31, 1.5), (0.5, 2, 10)
BREAKS = {"break10": (0.5, 1.2, 10), "break100": (0.3, 1.0, 100)}
STATES = Path("results/benchmarks/gpt2_states.npz")
CASES = ("gaussian", "cutoff", "student", "documents", "gpt2", "gpt2-standardised", *BREAKS, "white")


def gpt2_states() -> Array:
    """The final states of 20,480 tokens of the real text, without each sequence's first."""
    import torch

    from eigenlaw.data.sotu import addresses
    from eigenlaw.representations.hub import locate
    from eigenlaw.representations.sequences import batches_of
    from eigenlaw.representations.tokenizing import load_tokenizer, tokenize
    from eigenlaw.representations.transformer import load_model

    folder = locate("openai-community/gpt2")[0]
    sequences = tokenize(load_tokenizer(folder), addresses("0.1.2")[::4]).sequences(128)
    model = load_model(folder)
    with torch.inference_mode():
        batches = batches_of(stream(0, "sequences").permutation(sequences)[:160])
        states = [model(torch.from_numpy(ids)).last_hidden_state[:, 1:].flatten(0, 1).numpy() for ids in batches]
    return np.concatenate(states)


@cache
def real_population(case: str) -> tuple[Array, Array]:
    if not STATES.exists():
        write(STATES, gpt2_states())
    states = el.load(STATES)
    states = states / (states.std(axis=0) if case.endswith("standardised") else 1)
    return states, el.spectrum(states, precision="double").eigenvalues


def sample(case: str, alpha: float, ratio: float, rng: np.random.Generator) -> tuple[Array, Array]:
    """Rows, and the spectrum of their population."""
    if case.startswith("gpt2"):
        states, truth = real_population(case)
        return states[rng.integers(len(states), size=round(ratio * states.shape[1]))], truth
    j = np.arange(1.0, DIM + 1)
    truth = broken_law(DIM, *BREAKS[case]) if case in BREAKS else j ** (0 if case == "white" else -alpha)
    if case == "cutoff":
        truth = truth * np.exp(-j / 300) * np.where(j == 1, 100, 1)
    return planted_rows(case if case in ("student", "documents") else "gaussian", truth, round(ratio * DIM), rng), truth


def powerlaw_alpha(spectrum: el.Spectrum, window: Window) -> float:
    """A density exponent a over the window's eigenvalues is a rank exponent 1/(a − 1)."""
    values = spectrum.eigenvalues[window[0] - 1 : window[1]] / spectrum.eigenvalues[window[1] - 1]
    with warnings.catch_warnings(action="ignore"):
        result = powerlaw.Fit(values, xmin=1, xmax=values[0], parameter_ranges={"alpha": [1, 20]}, verbose=False)
        return float(1 / (result.power_law.alpha - 1))


def trial(case: str, alpha: float, ratio: float, rng: np.random.Generator) -> dict[tuple[str, str], Any]:
    rows, truth = sample(case, alpha, ratio, rng)
    spectrum, start = el.spectrum(rows), time.perf_counter()
    fits = {"11-100": el.fit(spectrum, ranks=(11, 100))}
    found: dict[tuple[str, str], Any] = {("time", "fit s"): time.perf_counter() - start}
    fits["default"] = el.fit(spectrum)
    for name, fit in fits.items() if case not in BREAKS else ():
        true, (low, high) = slope(truth, fit.ranks), fit.interval or (np.nan, np.nan)
        found |= {(name, "bias"): fit.alpha - true, (name, "covers"): low - 1e-9 <= true <= high}
        found |= {(name, "half-width"): (high - low) / 2, (name, "warned"): bool(fit.warnings)}
        for method in ("ols", "weighted"):
            found[name, f"bias {method}"] = el.fit(spectrum, ranks=fit.ranks, method=method).alpha - true
        if case in ("gaussian", "cutoff"):
            found[name, "bias powerlaw"] = powerlaw_alpha(spectrum, fit.ranks) - true
    if case != "cutoff" and not case.startswith("gpt2"):
        start = time.perf_counter()
        test = el.crossover(spectrum)
        found["time", "crossover s"] = time.perf_counter() - start + found["time", "fit s"]  # they share the inversion
        found |= {("crossover", "found"): test.found, ("crossover", "no power law"): test.verdict == "no power law"}
        if case == "gaussian":
            found["crossover", "piecewise-regression"] = (
                davies_test(*log_points(spectrum.eigenvalues, test.ranks)) < 0.05
            )
        if case in BREAKS:
            low, high = test.rank_interval or (0, 0)
            found["crossover", "median rank"] = test.rank or np.nan
            found["crossover", "rank covered"] = low <= BREAKS[case][2] <= high
    return found


def report(case: str, ratio: float, draws: int) -> None:
    trials = [
        trial(case, ALPHAS[draw % len(ALPHAS)], ratio, stream(0, f"{case} {ratio} {draw}")) for draw in range(draws)
    ]
    lines = defaultdict(list)
    for line, quantity in trials[0]:
        values = np.array([each[line, quantity] for each in trials], dtype=float)
        text = f"{quantity} {np.nanmedian(values) if quantity == 'median rank' else values.mean():.3f}"
        if quantity == "bias":
            worst = max((values[k :: len(ALPHAS)].mean() for k in range(min(draws, len(ALPHAS)))), key=abs)
            text += f" ± {values.std() / np.sqrt(draws):.3f}" + f" (worst α {worst:.3f})" * (case in CASES[:4])
        lines[line].append(text)
    for line, texts in lines.items():
        print(f"{case:18} n/D {ratio:<4} {line:10} " + ", ".join(texts), flush=True)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--draws", type=int, default=100)
    parser.add_argument("--cases", type=lambda text: text.split(","), default=CASES)
    options = parser.parse_args(arguments)
    for case in options.cases:
        for ratio in RATIOS[case in BREAKS :]:
            report(case, ratio, options.draws)


if __name__ == "__main__":
    main()
