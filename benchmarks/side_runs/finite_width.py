"""The refits and the side run at width 300 in "At a finite width"."""

from pathlib import Path

import numpy as np

import eigenlaw as el
from benchmarks.side_runs.common import show, show_exponents, side_stream, stored
from eigenlaw.base.arrays import Array
from eigenlaw.fits.window import Window
from eigenlaw.study.figure_tools.common_claims import largest_factor
from eigenlaw.study.jobs.predictions import Theory, draw_spectra, theory
from eigenlaw.theory.agreement import agreement_range, median_ratio


def compare(label: str, draws: Array, references: Theory, windows: list[Window]) -> None:
    """Prints how far the draws follow the prediction, and the slopes wherever the population is known too."""
    predicted = references["predicted"].eigenvalues
    factor = largest_factor(median_ratio(draws, predicted))
    show(label, f"follows the prediction to rank {agreement_range(draws, predicted)}, largest factor {factor:.2f}")
    if "population" in references:
        show_exponents("    population", [references["population"]], windows)
        show_exponents("    measured", [el.Spectrum(np.median(draws, axis=0))], windows)
        show_exponents("    predicted", [references["predicted"]], windows)


def run(results: Path) -> None:
    for alpha in (1.31, 2):
        draws = stored(results, f"spectra/widths_alpha{alpha}_d1000_draw0")
        references = stored(results, f"spectra/widths_alpha{alpha}_d1000_theory")
        for name in ("y^2", "y^3", "relu", "tanh"):
            compare(f"refit, width 1000, α = {alpha}, {name}", draws[name], references[name], [(10, 100), (100, 450)])
    names, inputs, width = ["y^2", "relu"], 900, 300
    for alpha in (1.1, 1.31, 1.45, 1.6):
        references = theory(names, alpha, inputs, width)
        for batch in (1, 2):
            seed = int(side_stream(f"width 300, set {batch}").integers(1, 2**31))
            draws = draw_spectra(names, alpha, inputs, width, list(range(20)), seed)
            for name in names:
                compare(f"width 300, α = {alpha}, set {batch}, {name}", draws[name], references[name], [(10, 100)])
