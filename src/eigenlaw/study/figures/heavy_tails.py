"""Step 4 of the proof, continued: why the Gaussian theorem does not apply."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np
import scipy

from eigenlaw.plots.style import BLUE, GREY, INK, ORANGE
from eigenlaw.study.kit import (
    RNG,
    About,
    Array,
    Claim,
    Count,
    Estimate,
    FitTable,
    Positive,
    Sheet,
    Study,
    at_least,
    at_most,
)
from eigenlaw.theory.tensor_samples import FEATURES, pair_features

ABOUT = About(
    title="The tensor features are heavy-tailed",
    slides=("The tensor features are heavy-tailed",),
    argument="A projection ⟨ξ, u⟩ is a quadratic form in Gaussians. Hypercontractivity bounds its L^q norm by q − 1 "
    "times its L² norm: linear growth in q, which means an exponential tail. A Gaussian's norm grows only as √q. So "
    "one sample with a large w₁ can dominate the sample covariance, and d ≍ k samples are not known to suffice. The "
    "proof uses a bound for sums of heavy-tailed random matrices instead (Jirak et al., 2026), which costs the factor "
    "log³d.",
    shows="Tails and norm ratios for one coordinate, w₁w₂, and for a direction spread evenly over the first pairs; "
    "and the share of the total squared length that the largest of d samples holds.",
    status="The bound q − 1 is a theorem, and E|w₁w₂|^q = (E|w|^q)² is exact. The rest is measured; sampled high "
    "moments run low, since they rest on rare values.",
)
ORDERS, LEVELS, SPREAD = np.arange(2.0, 9), np.linspace(0, 10, 41), 16


class Sampled(TypedDict):
    tails: dict[str, Array]
    norms: dict[str, Array]
    shares: dict[str, Array]


class Results(TypedDict):
    found: Sampled
    heads: list[int]
    samples: int
    width: int
    draws: int


def needs(study: Study, *, heads: list[Count], samples: Count, width: Count, draws: Count) -> Results:
    found = study.job("spectra", "heavy_tails", sample)(samples, heads, width, draws, RNG)
    return {"found": found, "heads": heads, "samples": samples, "width": width, "draws": draws}


def sample(samples: int, heads: list[int], width: int, draws: int, rng: np.random.Generator) -> Sampled:
    xi = pair_features(SPREAD, samples, rng)
    sizes = {"w₁w₂": np.abs(xi[:, 0]), f"spread over {SPREAD} pairs": np.abs(xi.sum(axis=1)) / np.sqrt(SPREAD)}

    def largest_share(rows: Array) -> float:
        return float(np.vecdot(rows, rows).max() / np.sum(rows**2))

    return {
        "tails": {name: np.array([np.mean(size > level) for level in LEVELS]) for name, size in sizes.items()},
        "norms": {name: np.array([np.mean(size**q) ** (1 / q) for q in ORDERS]) for name, size in sizes.items()},
        "shares": {
            kind: np.array([[largest_share(features(k, width, rng)) for k in heads] for _ in range(draws)])
            for kind, features in FEATURES.items()
        },
    }


def _gaussian_norms() -> Array:
    return (2 ** (ORDERS / 2) * scipy.special.gamma((ORDERS + 1) / 2) / np.sqrt(np.pi)) ** (1 / ORDERS)


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(3)
    found = results["found"]
    tails = sheet.panel("Tails", "t", "P(|⟨ξ, u⟩| > t)", log="y")
    norms = sheet.panel("Growth of the norms", "q", "L^q norm / L² norm", log="")
    for (name, tail), shade in zip(found["tails"].items(), (BLUE, ORANGE), strict=True):
        tails.line(name, LEVELS[tail > 0], tail[tail > 0], shade)
        norms.line(name, ORDERS, found["norms"][name] / found["norms"][name][0], shade, "o")
    tails.line("Gaussian", LEVELS[LEVELS <= 5], scipy.special.erfc(LEVELS[LEVELS <= 5] / np.sqrt(2)), GREY)
    norms.line("w₁w₂, exact", ORDERS, _gaussian_norms() ** 2, BLUE)
    norms.line("Gaussian", ORDERS, _gaussian_norms(), GREY)
    norms.line("the bound q − 1", ORDERS, ORDERS - 1, INK, "--")
    panel = sheet.panel(f"The largest of d = {results['width']} samples", "head size k", "share of Σ‖ξ‖²")
    for (kind, shares), shade in zip(found["shares"].items(), (BLUE, GREY), strict=True):
        panel.draws(kind, results["heads"], shares, shade, "o-")
    panel.level("an equal share, 1/d", 1 / results["width"])


def claims(results: Results, fits: FitTable, *, moments: Positive) -> Iterator[Claim]:
    ratios = np.array([norms / norms[0] for norms in results["found"]["norms"].values()])
    statement = "The L^q norm is at most q − 1 times the L² norm (largest share of that bound, q = 3…8)."
    yield at_most("bound", statement, (ratios / (ORDERS - 1))[:, 1:].max(), 1)
    statement = "E|w₁w₂|^q = (E|w|^q)² (largest relative error of the sampled norm, q = 2…4)."
    error = np.abs(results["found"]["norms"]["w₁w₂"] / _gaussian_norms() ** 2 - 1)[:3].max()
    yield at_most("exact", statement, error, moments)
    statement = "The norms grow faster than a Gaussian's (smallest ratio at q = 8)."
    yield at_least("heavier", statement, ratios[:, -1].min() / _gaussian_norms()[-1], 1)
    tensor, gaussian = (results["found"]["shares"][kind][:, np.argmax(results["heads"])] for kind in FEATURES)
    statement = (
        f"The largest tensor sample weighs more than the largest Gaussian one (ratio, k = {max(results['heads'])})."
    )
    yield at_least("dominates", statement, Estimate.of(tensor / gaussian), 1)
