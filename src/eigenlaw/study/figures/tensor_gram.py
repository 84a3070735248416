"""Step 2 of the proof: the kernel is a Gram matrix of tensors."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

from eigenlaw.base.arrays import log_spaced
from eigenlaw.data.gaussian import gaussian_batches
from eigenlaw.plots.style import GREY, INK, ORANGE, colour
from eigenlaw.representations.kernels import preactivation_gram
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.spectra.solve import matrix_spectrum
from eigenlaw.study.jobs.features import gaussian_input
from eigenlaw.study.kit import (
    RNG,
    About,
    Array,
    Claim,
    FitTable,
    Positive,
    Sheet,
    Spectrum,
    Study,
    at_most,
    least,
    most,
)
from eigenlaw.theory.chaos import second_chaos_features

ABOUT = About(
    title="The chaos kernel is a Gram matrix in tensor space",
    slides=("Quadratic features live in symmetric tensor space", "Width becomes sample size in tensor space"),
    argument="Write X in the eigenbasis of Σ, with standard coordinates x_r. Then :g²: is a combination of the "
    "orthonormal functions (x_r² − 1)/√2 and x_r x_s for r < s. Its coefficients, √2 λ_r w_r² and 2√(λ_r λ_s) w_r w_s, "
    "form a vector φ of length v(v + 1)/2, and E[:g_a²: :g_b²:] = ⟨φ_a, φ_b⟩. So the chaos kernel is ΦᵀΦ/d. It has the "
    "same non-zero eigenvalues as ΦΦᵀ/d, which is the sample second moment of d independent vectors φ_a: the width has "
    "become a sample size.",
    shows="Φ built entry by entry at a small v. Three matrices, computed separately, have one spectrum; a fourth is "
    "estimated from samples of X, with no algebra at all.",
    status="An exact identity, at every v and d. The figure checks it to round-off.",
)
ROUND_OFF = 1e-12


class Results(TypedDict):
    spectra: dict[str, Spectrum]


def needs(
    study: Study,
    *,
    inputs: Annotated[int, least(3), most(100)],
    width: Annotated[int, least(3)],
    samples: Annotated[int, least(8)],
) -> Results:
    return {"spectra": study.job("spectra", "tensor_gram", lift)(gaussian_input(study, inputs), width, samples, RNG)}


def lift(inputs: Spectrum, width: int, samples: int, rng: np.random.Generator) -> dict[str, Spectrum]:
    weights = rng.standard_normal((len(inputs), width))
    phi, gram = second_chaos_features(inputs.eigenvalues, weights), preactivation_gram(inputs.eigenvalues, weights)
    sampled = Covariance(groups=1)
    for batch in gaussian_batches(inputs.eigenvalues, samples, rng):
        sampled.update((batch @ weights) ** 2 / np.sqrt(width))
    matrices = {"kernel": 2 * gram**2, "gram": phi.T @ phi, "tensor": phi @ phi.T}
    return {name: matrix_spectrum(matrix / width) for name, matrix in matrices.items()} | {
        "sampled": sampled.spectrum()
    }


def _gaps(spectra: dict[str, Spectrum], name: str) -> Array:
    kernel = spectra["kernel"].eigenvalues[: spectra["kernel"].rank]
    return np.abs(spectra[name].eigenvalues[: len(kernel)] - kernel) / kernel[0]


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(2)
    spectra = results["spectra"]
    panel = sheet.panel(f"d = {spectra['kernel'].dim}, tensor dimension {spectra['tensor'].dim}")
    gaps = sheet.panel("Distance from the chaos kernel's eigenvalues", y="|difference| / λ₁")
    panel.spectrum("chaos kernel, 2G∘G/d", spectra["kernel"], colour("y^2"))
    ranks = log_spaced(1, min(each.rank for each in spectra.values()), 25)
    looks = {"gram": ("ΦᵀΦ/d", ORANGE, "o"), "tensor": ("ΦΦᵀ/d", INK, "+"), "sampled": ("sampled over X", GREY, "x")}
    for name, (label, shade, marker) in looks.items():
        panel.line(label, ranks, spectra[name].eigenvalues[ranks - 1], shade, marker)
        gaps.line(label, ranks, np.maximum(_gaps(spectra, name)[ranks - 1], 1e-19), shade, marker)


def claims(results: Results, fits: FitTable, *, sampling: Positive) -> Iterator[Claim]:
    spectra = results["spectra"]
    for name, matrix in (("gram", "ΦᵀΦ/d"), ("tensor", "ΦΦᵀ/d")):
        statement = f"{matrix} has the chaos kernel's non-zero eigenvalues (largest gap, over λ₁)."
        yield at_most(name, statement, _gaps(spectra, name).max(), ROUND_OFF)
    statement = "So has the covariance of the squared features, sampled over X (largest gap, over λ₁)."
    yield at_most("sampled", statement, _gaps(spectra, "sampled").max(), sampling)
