"""Step 4 of the proof, continued: why the Gaussian theorem does not apply."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np
import scipy

import eigenlaw.experiment as ex
from eigenlaw.plots.style import BLUE, GREY, INK, ORANGE
from eigenlaw.theory.tensor_samples import FEATURES, pair_features

ABOUT = ex.About(
    title="The tensor features are heavy-tailed",
    formula=r"$\Vert\langle\xi, u\rangle\Vert_{L^m} \leq (m - 1)\,\Vert\langle\xi, u\rangle\Vert_{L^2},\quad m \geq 2$",
    argument=r"The coordinates of $\xi$ are products $w_r w_s$ of Gaussians. Project it on a unit vector $u$. The "
    r"$L^m$ norm of that projection is the $m$-th root of the mean of its $m$-th absolute power. "
    r"Hypercontractivity bounds it by $m - 1$ times the $L^2$ norm. Linear growth in $m$ means an exponential "
    r"tail; a Gaussian's norm grows only as $\sqrt{m}$. So one sample can dominate the sample covariance, and the "
    r"Gaussian theorem, for which $d \asymp k$ samples suffice, does not apply. The proof uses a bound for sums of "
    r"heavy-tailed random matrices (Jirak et al., 2026), which costs the factor $\log^3 d$.",
    shows=r"Two projections, each of variance 1: the coordinate $w_1 w_2$, and an even mix of the first coordinates. "
    "Left: their tails. An exponential tail is a straight line here. Right: the growth of their norms.",
    status=r"The bound $m - 1$ is a theorem, and the norms of $w_1 w_2$ are known exactly. The rest is measured. "
    "Sampled high moments tend to run low, since they rest on rare values.",
)
ORDERS, LEVELS, SPREAD = np.arange(2.0, 9), np.linspace(0, 10, 41), 16
LOOKS = (("one coordinate, $w_1 w_2$", BLUE), (f"mix of {SPREAD} coordinates", ORANGE))
FAR = 4.0  # standard deviations; one of LEVELS


class Sampled(TypedDict):
    tails: dict[str, ex.Array]
    norms: dict[str, ex.Array]
    shares: dict[str, ex.Array]


class Results(TypedDict):
    found: Sampled
    heads: list[int]
    samples: int
    width: int
    draws: int


def needs(study: ex.Study, *, heads: list[ex.Count], samples: ex.Count, width: ex.Count, draws: ex.Repeats) -> Results:
    seconds = 1 + 1e-6 * samples + 4e-8 * draws * width * sum(heads)
    cost = ex.Cost(seconds, 600 + 4e-4 * samples + 3e-5 * width * max(heads))
    found = study.job("spectra", "heavy_tails", sample, cost)(samples, heads, width, draws, ex.RNG)
    return {"found": found, "heads": heads, "samples": samples, "width": width, "draws": draws}


def sample(samples: int, heads: list[int], width: int, draws: int, rng: np.random.Generator) -> Sampled:
    """The tail probabilities and moments of pair features, and the longest row's share of a sample's sum of squares."""
    xi = pair_features(SPREAD, samples, rng)
    sizes = {"w₁w₂": np.abs(xi[:, 0]), f"spread over {SPREAD} pairs": np.abs(xi.sum(axis=1)) / np.sqrt(SPREAD)}

    def largest_share(rows: ex.Array) -> float:
        return float(np.vecdot(rows, rows).max() / np.sum(rows**2))

    return {
        "tails": {name: np.array([np.mean(size > level) for level in LEVELS]) for name, size in sizes.items()},
        "norms": {name: np.array([np.mean(size**q) ** (1 / q) for q in ORDERS]) for name, size in sizes.items()},
        "shares": {
            kind: np.array([[largest_share(features(k, width, rng)) for k in heads] for _ in range(draws)])
            for kind, features in FEATURES.items()
        },
    }


def _gaussian_norms() -> ex.Array:
    return (2 ** (ORDERS / 2) * scipy.special.gamma((ORDERS + 1) / 2) / np.sqrt(np.pi)) ** (1 / ORDERS)


def _gaussian_tail(levels: ex.Array) -> ex.Array:
    return scipy.special.erfc(levels / np.sqrt(2))


def draw(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(2)
    found, floor = results["found"], min(0.01, 10 / results["samples"])  # rarer values are too few to count
    tails = sheet.panel(
        r"Tails of a projection $\langle\xi, u\rangle$",
        "$t$, in standard deviations",
        r"chance that $|\langle\xi, u\rangle| > t$",
        log="y",
    )
    norms = sheet.panel("Growth of its norms", "order $m$", "$L^m$ norm over $L^2$ norm", log="")
    for (name, tail), (label, shade) in zip(found["tails"].items(), LOOKS, strict=True):
        tails.line(label, LEVELS[tail >= floor], tail[tail >= floor], shade)
        norms.line(label, ORDERS, found["norms"][name] / found["norms"][name][0], shade, "o-")
    tails.line("Gaussian", LEVELS[LEVELS <= 6], _gaussian_tail(LEVELS[LEVELS <= 6]), GREY)
    tails.ax.set(xlim=(0, LEVELS[-1]), ylim=(floor, 1.5))
    tails.legend(corner="upper right")
    norms.line("Gaussian", ORDERS, _gaussian_norms(), GREY, "o-")
    norms.line("the bound $m - 1$", ORDERS, ORDERS - 1, INK, ":")
    norms.legend(corner="upper left")


def details(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(2)
    found = results["found"]
    panel = sheet.panel(f"The longest of $d$ = {results['width']} samples", "head size $k$", "share of squared length")
    for shares, label, shade in zip(found["shares"].values(), ("tensor", "Gaussian"), (BLUE, GREY), strict=True):
        panel.draws(label, results["heads"], shares, shade, "o-")
    panel.level("an equal share, $1/d$", 1 / results["width"])
    panel.legend("bands span the draws")
    panel = sheet.panel("Control: the norms of $w_1 w_2$", "order $m$", "$L^m$ norm", log="")
    panel.line(f"from {results['samples']:,} samples", ORDERS, found["norms"]["w₁w₂"], BLUE, "o")
    panel.line("exact", ORDERS, _gaussian_norms() ** 2, INK)


def _growth(results: Results) -> ex.Array:
    """The norm of each order over the L² norm, (projections, ORDERS)."""
    return np.array([norms / norms[0] for norms in results["found"]["norms"].values()])


def _dominance(results: Results) -> ex.Estimate:
    tensor, gaussian = (results["found"]["shares"][kind][:, np.argmax(results["heads"])] for kind in FEATURES)
    return ex.Estimate.of(tensor / gaussian)


def claims(results: Results, fits: ex.FitTable, *, moments: ex.Positive, factor: ex.Factor) -> Iterator[ex.Claim]:
    growth = _growth(results)
    statement = "The $L^m$ norm is at most $m - 1$ times the $L^2$ norm (largest share of that bound, orders 3 to 8)."
    yield ex.at_most("bound", statement, (growth / (ORDERS - 1))[:, 1:].max(), 1, "identity")
    statement = "The norms grow faster than a Gaussian's (smallest ratio to it at order 8)."
    yield ex.at_least("heavier", statement, growth[:, -1].min() / _gaussian_norms()[-1], factor, "identity")
    statement = f"The longest tensor sample outweighs the longest Gaussian one (ratio, $k$ = {max(results['heads'])})."
    yield ex.at_least("dominates", statement, _dominance(results), factor, "statement")
    statement = "Control: the sampled norms of $w_1 w_2$ are the exact ones (largest relative error, orders 2 to 4)."
    error = np.abs(results["found"]["norms"]["w₁w₂"] / _gaussian_norms() ** 2 - 1)[:3].max()
    yield ex.at_most("exact", statement, error, moments)


def answer(results: Results, fits: ex.FitTable) -> ex.Answer:
    far, growth = np.searchsorted(LEVELS, FAR), _growth(results)[0, -1]
    odds = results["found"]["tails"]["w₁w₂"][far] / _gaussian_tail(LEVELS)[far]
    return ex.Answer(
        f"The tensor coordinate $w_1 w_2$ passes {FAR:g} standard deviations {odds:.0f} times as often as a Gaussian; "
        f"its $L^8$ norm is {growth:.1f} times its $L^2$ norm, where the bound is {ORDERS[-1] - 1:g}.",
        f"For a Gaussian that ratio is {_gaussian_norms()[-1]:.1f}. Among {results['width']} samples on "
        f"{max(results['heads'])} directions, the longest tensor sample holds {_dominance(results).value:.1f} times "
        "the share of squared length that the longest Gaussian one does.",
    )
