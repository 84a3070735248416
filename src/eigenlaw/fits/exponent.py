"""The exponent α of λ_j ~ j^-α."""

from collections.abc import Sequence
from dataclasses import dataclass

from eigenlaw.base.errors import InputError
from eigenlaw.fits.slopes import slope
from eigenlaw.fits.window import Window, as_spectrum, choose_window
from eigenlaw.spectra.spectrum import Spectrum

METHODS = ("ols", "weighted")


@dataclass(frozen=True)
class Fit:
    """An exponent over the window `ranks`. `interval` is None where the method gives none."""

    alpha: float
    interval: tuple[float, float] | None
    ranks: Window
    method: str
    warnings: tuple[str, ...]


def fit(spectrum: Spectrum, *, ranks: Sequence[int] | None = None, method: str | None = None) -> Fit:
    """The log-log slope over `ranks` = (first, last): plain (`"ols"`) or with weights 1/j (`"weighted"`)."""
    spectrum, method = as_spectrum(spectrum), method or "ols"
    if method not in METHODS:
        raise InputError(f"unknown method {method!r}; choose from {', '.join(METHODS)}")
    window = choose_window(spectrum, ranks, least=3)
    return Fit(slope(spectrum.eigenvalues, window, method == "weighted"), None, window, method, spectrum.notes)
