"""One spectrum, with its fit."""

from typing import TYPE_CHECKING

import numpy as np

from eigenlaw.fits.exponent import Fit
from eigenlaw.fits.window import as_spectrum, log_points
from eigenlaw.plots.panel import Panel
from eigenlaw.plots.style import BLUE, INK, theme
from eigenlaw.spectra.spectrum import Spectrum

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def plot(spectrum: Spectrum, fit: Fit | None = None, *, ax: "Axes | None" = None) -> "Axes":
    """Draws λ_j against j on log-log axes.

    Parameters
    ----------
    spectrum : Spectrum, or array of eigenvalues
        What to draw.
    fit : Fit, optional
        Adds its line, window and exponent.
    ax : matplotlib Axes, optional
        By default those of a new pyplot figure.

    Returns
    -------
    matplotlib Axes
        `.figure.savefig(path)` saves the picture.

    Examples
    --------
    >>> import numpy as np
    >>> import eigenlaw as el
    >>> spectrum = el.Spectrum(1 / np.arange(1, 101))
    >>> ax = el.plot(spectrum, el.fit(spectrum))
    >>> ax.get_xscale(), ax.get_yscale()
    ('log', 'log')
    """
    with theme():
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(layout="constrained")[1]
        draw_fit(Panel(ax, ax.get_title(), "rank j", "eigenvalue λⱼ", "xy"), as_spectrum(spectrum), fit)
        ax.legend(loc="lower left")  # a falling curve leaves that corner free
    return ax


def draw_fit(panel: Panel, spectrum: Spectrum, fit: Fit | None) -> None:
    panel.spectrum("spectrum", spectrum, BLUE)
    if fit is not None:
        x, y = log_points(spectrum.eigenvalues, fit.ranks)
        line = np.exp(y.mean() - fit.alpha * (x[[0, -1]] - x.mean()))
        interval = f" [{fit.interval[0]:.3f}, {fit.interval[1]:.3f}]" if fit.interval else ""
        panel.line(f"α = {fit.alpha:.3f}{interval}, {fit.method}", fit.ranks, line, INK, "--")
        panel.window(fit.ranks)
