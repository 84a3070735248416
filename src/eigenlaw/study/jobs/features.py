"""Gaussian inputs, frozen random weights, and the spectra of their kernels."""

from collections.abc import Sequence

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.progress import progress
from eigenlaw.data.gaussian import gaussian_batches, power_law
from eigenlaw.representations.activations import as_function
from eigenlaw.representations.kernels import kernel_from_gram, preactivation_gram
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.spectra.solve import matrix_spectrum
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study.engine.job import RNG, Cost, threads_for
from eigenlaw.study.planning import Study


def gaussian_input(study: Study, dim: int) -> Spectrum:
    """The population spectrum, which defines the input: rows are drawn where they are used."""
    return study.job("data", f"gaussian_v{dim}", input_spectrum)(dim, study.shared["gaussian"]["alpha"])


def input_dim(study: Study, width: int) -> int:
    return max(1, round(study.shared["random_features"]["inputs_per_feature"] * width))


def feature_weights(study: Study, width: int, draw: int) -> Array:
    dim = input_dim(study, width)
    job = study.job("representations", f"weights_d{width}_draw{draw}", draw_weights, Cost(1, 300 + 8e-6 * dim * width))
    return job(dim, width, RNG)


def kernels(study: Study, family: str, activations: Sequence[str], width: int, draws: int) -> list[dict[str, Spectrum]]:
    """One job for each draw of W, holding a spectrum for each activation."""
    dim, seconds = input_dim(study, width), 1 + len(activations) * (width / 2000) ** 3
    cost = Cost(seconds, 300 + 1e-6 * width * (20 * dim + 32 * width), threads_for(seconds), accelerated=True)
    return [
        study.job("spectra", f"{family}_d{width}_draw{draw}", kernel_spectra, cost)(
            gaussian_input(study, dim), feature_weights(study, width, draw), list(activations)
        )
        for draw in range(draws)
    ]


def sampled_kernels(study: Study, family: str, activations: list[str], width: int, samples: int) -> dict[str, Spectrum]:
    """The first draw's spectra again, estimated from `samples` rows."""
    seconds = 1e-10 * samples * width**2
    cost = Cost(seconds, 600 + 1e-6 * width**2 * (60 + 24 * len(activations)), threads_for(seconds), accelerated=True)
    inputs, weights = gaussian_input(study, input_dim(study, width)), feature_weights(study, width, 0)
    job = study.job("spectra", f"{family}_d{width}_sampled", sampled_spectra, cost)
    return job(inputs, weights, activations, samples, RNG)


def input_spectrum(dim: int, alpha: float) -> Spectrum:
    return Spectrum(power_law(dim, alpha))


def draw_weights(dim: int, width: int, rng: np.random.Generator) -> Array:
    return rng.standard_normal((dim, width), dtype=np.float32)


def kernel_spectra(inputs: Spectrum, weights: Array, activations: list[str]) -> dict[str, Spectrum]:
    gram = preactivation_gram(inputs.eigenvalues, weights)
    return {name: matrix_spectrum(kernel_from_gram(gram, name)) for name in progress(activations, "kernels")}


def sampled_spectra(
    inputs: Spectrum, weights: Array, activations: list[str], samples: int, rng: np.random.Generator
) -> dict[str, Spectrum]:
    moments = {name: Covariance(center=False, groups=1) for name in activations}
    for batch in progress(gaussian_batches(inputs.eigenvalues, samples, rng), "sampling", -(-samples // 4096)):
        preactivations = batch @ weights
        for name, moment in moments.items():
            moment.update((as_function(name)(preactivations) / np.sqrt(weights.shape[1])).astype(np.float32))
    return {name: moment.spectrum() for name, moment in moments.items()}
