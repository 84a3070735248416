"""Pieces that several figures draw from a table of fits."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from eigenlaw.plots.panel import Panel
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study.fit_table import Estimate, FitTable


def mark_crossover(panel: Panel, fits: FitTable, name: str, colour: str) -> None:
    if (rank := fits.crossover_rank(name)) is not None:
        head, tail = (fits.estimate(name, quantity).value for quantity in ("alpha_head", "alpha_tail"))
        panel.mark(f"crossover at {rank:.0f}: α {head:.2f} → {tail:.2f}", rank.value, colour)
    else:
        panel.remark(f"{name}: {fits.verdict(name)}")


def estimates(
    panel: Panel, label: str, x: Any, values: Sequence[Estimate], colour: str, style: str = "o-", *, legend: bool = True
) -> None:
    """A curve of estimates with its band."""
    middle, low, high = np.reshape(values, (-1, 3)).T
    panel.line(label, x, middle, colour, style, band=(low, high), legend=legend)


def sampled_points(panel: Panel, spectrum: Spectrum, colour: str) -> None:
    ranks = np.unique(np.geomspace(1, spectrum.rank, 24).astype(int))
    panel.line(f"sampled, n = {spectrum.n_samples:,}", ranks, spectrum.eigenvalues[ranks - 1], colour, "x")
