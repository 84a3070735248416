"""Layer-by-layer spectra of random MLPs."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.progress import progress
from eigenlaw.data.gaussian import gaussian_batches
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study.engine.job import Cost, Job, Settings, Study, threads_for


def mlp_layers(
    study: Study, name: str, source: Any, variants: dict[str, Settings], size: Settings, layers: list[int] | None = None
) -> Job:
    """Holds, for each variant (the options of `MLP`), a list over draws of the spectra at `layers` (or all).

    `source` is a Gaussian input, {"text": …, "table": …} for the embedded tokens of a text, or {"rows": …}. One job
    takes all draws, since importing torch costs as much as one of them.
    """
    size = {key: size[key] for key in ("width", "depth", "samples", "draws")}
    seconds = 6e-11 * size["width"] ** 2 * size["depth"] * size["samples"] * size["draws"] * len(variants)
    cost = Cost(5 + seconds, 1500 + 2e-5 * size["depth"] * size["width"] ** 2, threads_for(seconds), accelerated=True)
    return study.job(
        "representations", name, layer_spectra, cost=cost, source=source, variants=variants, layers=layers, **size
    )


def input_batches(source: Any, samples: int, rng: np.random.Generator) -> Iterator[Array]:
    if isinstance(source, Spectrum):
        yield from gaussian_batches(source.eigenvalues, samples, rng)
        return
    for size in (min(4096, samples - start) for start in range(0, samples, 4096)):
        if "rows" in source:
            yield rng.choice(source["rows"], size)
        else:
            yield source["table"][rng.choice(source["text"].tokens, size)]


def layer_spectra(
    source: Any,
    variants: dict[str, Settings],
    layers: list[int] | None,
    width: int,
    depth: int,
    samples: int,
    draws: int,
    rng: np.random.Generator,
) -> dict[str, list[list[Spectrum]]]:
    from eigenlaw.representations.mlp import MLP, as_input, layer_covariances

    spectra: dict[str, list[list[Spectrum]]] = {name: [] for name in variants}
    for seed, name in progress([(seed, name) for seed in rng.integers(2**63, size=draws) for name in variants], "MLPs"):
        draw = np.random.default_rng(seed)  # within a draw, every variant gets the same weights and rows
        calibration = next(input_batches(source, 2048, draw))
        mlp = MLP(calibration.shape[1], width, depth, rng=draw, **variants[name])
        mlp.calibrate(as_input(calibration))
        covariances = layer_covariances(mlp, input_batches(source, samples, draw), layers)
        spectra[name].append([covariance.spectrum() for covariance in covariances])
    return spectra
