"""Step 4 of the proof: estimating a covariance from d samples."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

from eigenlaw.plots.style import INK, ramp
from eigenlaw.study.kit import RNG, About, Array, Claim, Count, Factor, FitTable, Sheet, Study, at_least, at_most, least
from eigenlaw.study.shared_claims import largest_factor
from eigenlaw.theory.tensor_samples import FEATURES

ABOUT = About(
    title="Width is a sample size",
    slides=("Width becomes sample size in tensor space",),
    argument="Keep the k largest directions in tensor space and divide each by its standard deviation. That turns φ "
    "into a vector ξ with covariance I_k and coordinates w_r w_s. If the sample covariance of d such vectors is within "
    "δ of I_k in operator norm, then the k eigenvalues of that head are within a factor 1 ± δ of the products. What "
    "remains is to ask how large k may be for a given d.",
    shows="That error, for the k pairs of smallest product and for Gaussian vectors, whose error is known to be "
    "about 2√(k/d) + k/d. The tensor features need more samples for the same error. Bands span the draws.",
    status="The Gaussian rate is a theorem. For tensor features the proof gives a small error up to k ≍ d/log³d with "
    "an unknown constant; the errors here are measured.",
)


class Results(TypedDict):
    heads: list[int]
    widths: list[int]
    errors: dict[str, Array]


def needs(study: Study, *, heads: list[Count], widths: Annotated[list[Count], least(2)], draws: Count) -> Results:
    heads, widths = sorted(heads), sorted(widths)
    found = study.job("spectra", "width_as_samples", errors)(heads, widths, draws, RNG)
    return {"heads": heads, "widths": widths, "errors": found}


def errors(heads: list[int], widths: list[int], draws: int, rng: np.random.Generator) -> dict[str, Array]:
    """For each kind of feature, (widths, draws, heads)."""
    found = {kind: np.empty((len(widths), draws, len(heads))) for kind in FEATURES}
    for kind, features in FEATURES.items():
        for i, draw in np.ndindex(len(widths), draws):
            xi = features(heads[-1], widths[i], rng)
            gap = xi.T @ xi / widths[i] - np.eye(heads[-1])
            found[kind][i, draw] = [np.abs(np.linalg.eigvalsh(gap[:k, :k])).max() for k in heads]
    return found


def _gaussian_rate(ratio: Array) -> Array:
    return 2 * np.sqrt(ratio) + ratio


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(2)
    heads, widths = np.array(results["heads"]), results["widths"]
    ratios, highest = np.geomspace(heads[0] / widths[-1], heads[-1] / widths[0], 50), 0.0
    for kind, found in results["errors"].items():
        panel = sheet.panel(f"{kind[0].upper()}{kind[1:]} vectors", "k / d", "‖sample covariance − I‖")
        for d, values, shade in zip(widths, found, ramp(len(widths)), strict=True):
            panel.draws(f"d = {d}", heads / d, values, shade, "o-")
        panel.line("2√(k/d) + k/d", ratios, _gaussian_rate(ratios), INK, "--")
        highest = max(highest, found.max())
        panel.ax.set_ylim(_gaussian_rate(ratios)[0] / 2, 1.2 * highest)


def claims(results: Results, fits: FitTable, *, factor: Factor) -> Iterator[Claim]:
    k, widths = results["heads"][-1], np.array(results["widths"])
    tensor, gaussian = (np.median(results["errors"][kind][:, :, -1], axis=1) for kind in FEATURES)
    statement = f"Gaussian vectors have the error 2√(k/d) + k/d (largest factor over the widths, k = {k})."
    yield at_most("gaussian", statement, largest_factor(gaussian / _gaussian_rate(k / widths)), factor)
    statement = f"Tensor features have a larger error than Gaussian ones (smallest ratio over the widths, k = {k})."
    yield at_least("tensor", statement, (tensor / gaussian).min(), 1)
    statement = f"Their error still falls with the width (largest ratio from one width to the next, k = {k})."
    yield at_most("falls", statement, (tensor[1:] / tensor[:-1]).max(), 1)
