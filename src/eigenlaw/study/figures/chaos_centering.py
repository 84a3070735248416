"""Step 1 of the proof: centring removes one rank."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

from eigenlaw.base.arrays import log_spaced
from eigenlaw.plots.style import INK, colour
from eigenlaw.representations.kernels import kernel_from_gram, preactivation_gram
from eigenlaw.spectra.solve import matrix_spectrum
from eigenlaw.study.jobs.features import feature_weights, gaussian_input, input_dim
from eigenlaw.study.kit import About, Array, Claim, FitTable, Sheet, Spectrum, Study, at_most, least
from eigenlaw.theory.chaos import wick_decomposition

ABOUT = About(
    title="Centring isolates the second chaos",
    slides=("The proof is a tensor covariance argument", "Centering isolates the pure second chaos"),
    argument="The proof has four steps: centre the activation, write the kernel as a Gram matrix of tensors, count "
    "the eigenvalues in tensor space, and carry them back to finite width. Take f(y) = y². Feature a sees the "
    "Gaussian g = wᵀX of variance q, and g² = q + (g² − q). The bracket, written :g²:, has mean zero and is the "
    "second chaos. By Isserlis' theorem E[g_a² g_b²] = q_a q_b + 2G_ab² with G = WᵀΣW, so the kernel is qqᵀ/d plus "
    "the chaos kernel 2G∘G/d. Adding one rank moves each eigenvalue by at most one place, so the two have the same "
    "tail.",
    shows="Both spectra for one draw of W, and the spectrum of their difference. The raw kernel has one extra large "
    "eigenvalue, the features' mean; from then on it follows the chaos kernel one rank behind.",
    status="Both statements are exact identities, at every width. The figure checks them to round-off.",
)
ROUND_OFF = 1e-12


class Comparison(TypedDict):
    raw: Spectrum
    chaos: Spectrum
    difference: Array
    formula_error: float


class Results(TypedDict):
    kernels: Comparison


def needs(study: Study, *, width: Annotated[int, least(8)]) -> Results:
    inputs, weights = gaussian_input(study, input_dim(study, width)), feature_weights(study, width, 0)
    return {"kernels": study.job("spectra", "chaos_centering", compare)(inputs, weights)}


def compare(inputs: Spectrum, weights: Array) -> Comparison:
    gram = preactivation_gram(inputs.eigenvalues, weights)
    raw, chaos, mean = (
        kernel_from_gram(gram, "y^2"),
        2 * gram**2 / len(gram),
        wick_decomposition("y^2", np.diag(gram))[0],
    )
    return {
        "raw": matrix_spectrum(raw),
        "chaos": matrix_spectrum(chaos),
        "difference": np.sort(np.abs(np.linalg.eigvalsh(raw - chaos)))[::-1],
        "formula_error": np.abs(raw - chaos - np.outer(mean, mean) / len(gram)).max() / raw.max(),
    }


def fit(fits: FitTable, results: Results) -> None:
    for name in ("raw", "chaos"):
        fits.add_exponent(name, results["kernels"][name], None)


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(2)
    found = results["kernels"]
    panel = sheet.panel(f"f = y², d = {found['raw'].dim}")
    panel.spectrum(fits.label("raw", "raw kernel"), found["raw"], colour("y^2"))
    panel.spectrum(fits.label("chaos", "chaos kernel, 2G∘G/d"), found["chaos"], INK, "--")
    panel.window(fits.window("raw"))
    panel = sheet.panel("Their difference", y="|eigenvalue|")
    ranks = log_spaced(1, np.count_nonzero(found["difference"]), 40)
    panel.line("raw − chaos: one eigenvalue, then round-off", ranks, found["difference"][ranks - 1], INK, "o")


def claims(results: Results, fits: FitTable) -> Iterator[Claim]:
    found = results["kernels"]
    yield at_most("formula", "K_raw = (qqᵀ + 2G∘G)/d (largest relative error).", found["formula_error"], ROUND_OFF)
    statement = "The two kernels differ by one rank (second over first eigenvalue of the difference)."
    yield at_most("rank_one", statement, found["difference"][1] / found["difference"][0], ROUND_OFF)
    raw, chaos = found["raw"].eigenvalues, found["chaos"].eigenvalues
    outside = np.sum(chaos > raw + ROUND_OFF * raw[0]) + np.sum(raw[1:] > chaos[:-1] + ROUND_OFF * raw[0])
    yield at_most("interlacing", "Their spectra interlace (ranks that do not).", outside, 0)
