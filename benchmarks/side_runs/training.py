"""The refits of `training_dynamics` in "Depth, training and other inputs"."""

from pathlib import Path

from benchmarks.side_runs.common import show_exponents, stored

WINDOWS = [(5, 20), (20, 80), (40, 120)]


def run(results: Path) -> None:
    first, *_, last = stored(results, "spectra/training_dynamics_seed0")["final"]
    show_exponents("the small transformer's final state, before training", [first], WINDOWS)
    show_exponents("the small transformer's final state, after training", [last], WINDOWS)
