"""Exponents through the layers of an MLP."""

from collections.abc import Sequence

from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study.fit_table import Estimate, FitTable
from eigenlaw.study.jobs.mlps import Layers


def fit_layers(fits: FitTable, name: str, draws: list[list[Spectrum]], window: Sequence[int]) -> None:
    for layer, spectra in enumerate(zip(*draws, strict=True)):
        fits.add_exponent(f"{name} layer {layer}", spectra, window)


def fit_sources(fits: FitTable, sources: dict[str, Layers], window: Sequence[int]) -> None:
    """Names its fits "SOURCE VARIANT layer N"."""
    for source, variants in sources.items():
        for variant, draws in variants.items():
            fit_layers(fits, f"{source} {variant}", draws, window)


def layer_alphas(fits: FitTable, name: str, draws: list[list[Spectrum]]) -> list[Estimate]:
    return [fits.estimate(f"{name} layer {layer}") for layer in range(len(draws[0]))]


def drift(fits: FitTable, name: str, layer: int) -> Estimate:
    """α at `layer` minus α of the input, draw by draw."""
    return fits.difference(f"{name} layer {layer}", f"{name} layer 0")
