"""Layer-by-layer spectra of random MLPs."""

from collections.abc import Iterator
from typing import Literal, NotRequired, TypedDict

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.progress import progress
from eigenlaw.data.gaussian import gaussian_batches
from eigenlaw.data.text import Text
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study.engine.job import RNG, Cost, threads_for
from eigenlaw.study.planning import Study
from eigenlaw.study.schema import MlpActivation, Positive


class Variant(TypedDict):
    """The options of `MLP`."""

    activation: MlpActivation
    residual: NotRequired[bool]
    norm: NotRequired[Literal["none", "layer", "rms"]]
    scale: NotRequired[Positive]


Source = Spectrum | tuple[Text, Array] | Array  # a Gaussian input; a text and its embedding; or rows to draw from
Layers = dict[str, list[list[Spectrum]]]  # by variant, draw and layer


def mlp_layers(
    study: Study,
    name: str,
    source: Source,
    variants: dict[str, Variant],
    *,
    width: int,
    depth: int,
    samples: int,
    draws: int,
    layers: list[int] | None = None,
) -> Layers:
    """The spectra at `layers`, or at all. One job takes all draws, since importing torch costs as much as one."""
    seconds = 6e-11 * width**2 * depth * samples * draws * len(variants)
    cost = Cost(5 + seconds, 1500 + 2e-5 * depth * width**2, threads_for(seconds), accelerated=True)
    job = study.job("representations", f"mlp_{name}", layer_spectra, cost)
    return job(source, variants, layers, width, depth, samples, draws, RNG)


def input_batches(source: Source, samples: int, rng: np.random.Generator) -> Iterator[Array]:
    if isinstance(source, Spectrum):
        yield from gaussian_batches(source.eigenvalues, samples, rng)
        return
    for size in (min(4096, samples - start) for start in range(0, samples, 4096)):
        if isinstance(source, np.ndarray):
            yield rng.choice(source, size)
        else:
            text, table = source
            yield table[rng.choice(text.tokens, size)]


def layer_spectra(
    source: Source,
    variants: dict[str, Variant],
    layers: list[int] | None,
    width: int,
    depth: int,
    samples: int,
    draws: int,
    rng: np.random.Generator,
) -> Layers:
    from eigenlaw.representations.mlp import MLP, as_input, layer_covariances

    spectra: Layers = {name: [] for name in variants}
    for seed, name in progress([(seed, name) for seed in rng.integers(2**63, size=draws) for name in variants], "MLPs"):
        draw = np.random.default_rng(seed)  # within a draw, every variant gets the same weights and rows
        calibration = next(input_batches(source, 2048, draw))
        mlp = MLP(calibration.shape[1], width, depth, rng=draw, **variants[name])
        mlp.calibrate(as_input(calibration))
        covariances = layer_covariances(mlp, input_batches(source, samples, draw), layers)
        spectra[name].append([covariance.spectrum() for covariance in covariances])
    return spectra
