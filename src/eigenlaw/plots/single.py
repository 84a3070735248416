"""One spectrum, with its fit."""

from typing import TYPE_CHECKING

from eigenlaw.base.arrays import log_spaced
from eigenlaw.fits.corrected import Corrected
from eigenlaw.fits.exponent import Fit
from eigenlaw.fits.window import as_spectrum
from eigenlaw.plots.labels import law, literal, pretty
from eigenlaw.plots.panel import EIGENVALUE, RANK, Panel, Scale
from eigenlaw.plots.style import BLUE, PALETTE, theme
from eigenlaw.spectra.spectrum import Spectrum

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SPECTRUM = "eigenlaw-spectrum"  # marks the curves that have taken a colour


def plot(
    spectrum: Spectrum | Corrected, fit: Fit | None = None, *, ax: "Axes | None" = None, label: str | None = None
) -> "Axes":
    """Draws λ_j against j on log-log axes.

    Parameters
    ----------
    spectrum : Spectrum, array of eigenvalues, or the result of `correct_spectrum`
        What to draw. A corrected spectrum gets its 95% band.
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
        name, colour = f"spectrum {earlier + 1}" if earlier else "spectrum", PALETTE[earlier % len(PALETTE)]
        if isinstance(spectrum, Corrected):
            ranks = log_spaced(1, len(spectrum.eigenvalues), 300)
            ax.fill_between(ranks, spectrum.low[ranks - 1], spectrum.high[ranks - 1], color=colour, alpha=0.2, lw=0)
            name, spectrum = "population, with its 95% band", Spectrum(spectrum.eigenvalues)
        draw_fit(panel, as_spectrum(spectrum), fit, name if label is None else literal(str(label)), colour)
        ax.legend(loc="lower left")  # a falling curve leaves that corner free
    return ax


def draw_fit(
    panel: Panel, spectrum: Spectrum, fit: Fit | None, label: str = "spectrum", colour: str = BLUE, over: Scale = None
) -> None:
    """The fit is a dashed line over its window, in the spectrum's colour and a little above it."""
    panel.spectrum(label, spectrum, colour, over=over).set_gid(_SPECTRUM)
    if fit is not None:
        interval = " (95%: {:.2f} to {:.2f})".format(*fit.interval) if fit.interval else ""
        words = "{} on ranks {}–{}, {}".format(law(fit.alpha), *fit.ranks, pretty(fit.method))
        panel.law(words + interval, spectrum, fit.ranks, fit.alpha, colour, over=over, lift=1.4)
