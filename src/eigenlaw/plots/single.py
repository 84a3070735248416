"""One spectrum, with its fit."""

from typing import TYPE_CHECKING

from eigenlaw.fits.exponent import Fit
from eigenlaw.fits.window import as_spectrum
from eigenlaw.plots.labels import law, literal, pretty
from eigenlaw.plots.panel import EIGENVALUE, RANK, Panel
from eigenlaw.plots.style import BLUE, PALETTE, theme
from eigenlaw.spectra.spectrum import Spectrum

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SPECTRUM = "eigenlaw-spectrum"  # marks the curves that have taken a colour


def plot(spectrum: Spectrum, fit: Fit | None = None, *, ax: "Axes | None" = None, label: str | None = None) -> "Axes":
    """Draws λ_j against j on log-log axes.

    Parameters
    ----------
    spectrum : Spectrum, or array of eigenvalues
        What to draw.
    fit : Fit, optional
        Adds its line, window and exponent.
    ax : matplotlib Axes, optional
        By default those of a new pyplot figure. Each further spectrum on the same axes gets another colour.
    label : str, optional
        Its name in the legend.

    Returns
    -------
    matplotlib Axes
        `.figure.savefig(path)` saves the picture.

    Examples
    --------
    >>> import numpy as np
    >>> import eigenlaw as el
    >>> spectrum = el.Spectrum(1 / np.arange(1, 101))
    >>> ax = el.plot(spectrum, el.fit(spectrum), label="before")
    >>> ax = el.plot(spectrum.eigenvalues**2, ax=ax, label="after")
    >>> [text.get_text() for text in ax.get_legend().get_texts()][::2]
    ['before', 'after']
    """
    with theme():
        if ax is None:
            from matplotlib import pyplot

            ax = pyplot.subplots(layout="constrained")[1]
        earlier = sum(line.get_gid() == _SPECTRUM for line in ax.lines)
        panel = Panel(ax, ax.get_title(), RANK, EIGENVALUE, "xy")
        name = label if label is not None else f"spectrum {earlier + 1}" if earlier else "spectrum"
        draw_fit(panel, as_spectrum(spectrum), fit, literal(str(name)), PALETTE[earlier % len(PALETTE)])
        ax.legend(loc="lower left")  # a falling curve leaves that corner free
    return ax


def draw_fit(panel: Panel, spectrum: Spectrum, fit: Fit | None, label: str = "spectrum", colour: str = BLUE) -> None:
    """The fit is a dashed line over its window, in the spectrum's colour and a little above it."""
    panel.spectrum(label, spectrum, colour)
    panel.ax.lines[-1].set_gid(_SPECTRUM)
    if fit is not None:
        interval = " (95%: {:.2f} to {:.2f})".format(*fit.interval) if fit.interval else ""
        words = "{} on ranks {}–{}, {}".format(law(fit.alpha), *fit.ranks, pretty(fit.method))
        panel.law(words + interval, spectrum, fit.ranks, fit.alpha, colour, lift=1.4)
