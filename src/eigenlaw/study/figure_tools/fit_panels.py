"""Pieces that several figures draw from a table of fits."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlaw.plots.labels import law
from eigenlaw.plots.panel import Panel
from eigenlaw.plots.style import INK
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study.figure_tools.fit_table import Estimate, FitTable

if TYPE_CHECKING:
    from matplotlib.lines import Line2D


def fit_line(
    panel: Panel,
    fits: FitTable,
    name: str,
    spectra: Spectrum | Sequence[Spectrum],
    colour: str = INK,
    *,
    lecture: float | None = None,
    **options: Any,
) -> None:
    """The fit `name` as a dashed line labelled with its law, and with the lecture's. `options` go to `Panel.law`."""
    alpha, (first, last) = fits.estimate(name).value, fits.window(name)
    label = f"fit on {first}–{last}: {law(alpha)}" + ("" if lecture is None else f"\n(lecture: {law(lecture)})")
    panel.law(label, spectra, (first, last), alpha, colour, **options)


def labelled_window(panel: Panel, ranks: tuple[int, int]) -> None:
    """Shades the window of a fit, and names it at its top, where a falling spectrum leaves room."""
    first, last = ranks
    panel.window(ranks, legend=False)
    place: dict[str, Any] = {"transform": panel.ax.get_xaxis_transform(), "ha": "center", "va": "top"}
    panel.text(f"fit on ranks\n{first}–{last}", np.sqrt(first * last), 0.98, size="small", **place)


def estimates(
    panel: Panel, label: str, x: Any, values: Sequence[Estimate], colour: str, style: str = "o-", **options: Any
) -> "Line2D":
    """A curve of estimates with its band."""
    middle, low, high = np.reshape(values, (-1, 3)).T
    return panel.line(label, x, middle, colour, style, band=(low, high), **options)


def sampled_points(panel: Panel, spectrum: Spectrum, colour: str) -> None:
    """Draws a sampled spectrum as crosses, at a few ranks that are evenly spaced on the logarithmic axis."""
    ranks = np.unique(np.geomspace(1, spectrum.rank, 24).astype(int))
    panel.line(f"sampled, n = {spectrum.n_samples:,}", ranks, spectrum.eigenvalues[ranks - 1], colour, "x")
