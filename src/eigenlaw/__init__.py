"""Power-law covariance spectra. The names in `__all__` are supported; everything else is internal."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from eigenlaw.fits.crossover import crossover
    from eigenlaw.fits.dimensions import effective_dimensions
    from eigenlaw.fits.exponent import fit
    from eigenlaw.plots.single import plot
    from eigenlaw.representations.contexts import context_covariance
    from eigenlaw.representations.kernels import feature_kernel
    from eigenlaw.representations.tokens import token_spectrum
    from eigenlaw.spectra.covariance import Covariance
    from eigenlaw.spectra.samples import spectrum
    from eigenlaw.spectra.spectrum import Spectrum, load

__version__ = "0.1.0"

__all__ = [
    "Covariance",
    "Spectrum",
    "context_covariance",
    "crossover",
    "effective_dimensions",
    "feature_kernel",
    "fit",
    "load",
    "plot",
    "spectrum",
    "token_spectrum",
]

# Loaded on first use, so that a job or a command pays only for what it calls.
_HOMES = {
    "Covariance": "spectra.covariance",
    "Spectrum": "spectra.spectrum",
    "context_covariance": "representations.contexts",
    "crossover": "fits.crossover",
    "effective_dimensions": "fits.dimensions",
    "feature_kernel": "representations.kernels",
    "fit": "fits.exponent",
    "load": "spectra.spectrum",
    "plot": "plots.single",
    "spectrum": "spectra.samples",
    "token_spectrum": "representations.tokens",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'eigenlaw' has no attribute {name!r}")
    return getattr(import_module(f"eigenlaw.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
