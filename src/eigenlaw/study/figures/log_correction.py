"""The logarithmic correction as a local slope."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

import eigenlaw.experiment as ex
from eigenlaw.base.arrays import log_spaced
from eigenlaw.fits.slopes import local_slopes, slope_weights
from eigenlaw.plots.labels import law, pretty
from eigenlaw.plots.panel import OVER_TOP
from eigenlaw.plots.style import BLUE, INK, RED, colour
from eigenlaw.study.figure_tools.fit_panels import fit_line
from eigenlaw.study.jobs.features import input_dim, kernels
from eigenlaw.study.jobs.predictions import Theory, references
from eigenlaw.theory.log_correction import slope_ratio, theorem_curve
from eigenlaw.theory.products import count_products

ABOUT = ex.About(
    title="A logarithm looks like a smaller exponent",
    formula=r"$\lambda_j \asymp \left(\frac{\log(j+1)}{j}\right)^{\alpha} \quad \Rightarrow \quad "
    r"\alpha_{\mathrm{local}}(j) = \alpha \left(1 - \frac{j}{(j+1)\log(j+1)}\right)$",
    shows=r"Left: the spectrum of $f(y) = y^2$ at infinite width looks like a clean power law, but a straight line "
    r"fitted to it has a smaller exponent than the input's $\alpha$. The logarithm is the cause. A finite width "
    "lowers the fit further, as the details show. Right: the local slope, which is minus the log–log slope at rank "
    r"$j$, as a share of $\alpha$. The lecture's formula for it is tested against the products $\lambda_r \lambda_s$ "
    "with $r < s$, which make up the spectrum at infinite width. They are counted exactly, with no use of the formula. "
    r"The slope approaches $\alpha$ so slowly that no real layer gets there.",
)
RETIRED = ("claims.digits", "claims.rank_factor", "claims.shift")
LIMIT = "y^2 at infinite width"
LECTURE = {"at_3000": (3000, "3000", 0.875), "five_percent": (np.exp(20), "$e^{20}$", 0.95)}  # rank, its name, share


class Curve(TypedDict):
    ranks: ex.Array
    ratio: ex.Array


class Results(TypedDict):
    curve: Curve
    draws: list[dict[str, ex.Spectrum]]
    theory: dict[str, Theory]
    alpha: float


def needs(
    study: ex.Study,
    *,
    degrees: list[Annotated[ex.Count, ex.most(12)]],
    width: ex.Count,
    draws: ex.Repeats,
    window: ex.Window,
) -> Results:
    study.require(2 in degrees, "measure.degrees", "log_correction needs 2")
    study.require_window(window, min(width, input_dim(study, width)))
    names, alpha = [f"y^{p}" for p in degrees], study.shared["gaussian"]["alpha"]
    return {
        "curve": study.job("spectra", "log_correction", counted_slopes)(),
        "draws": kernels(study, "monomials", names, width, draws),
        "theory": references(study, "monomials", names, alpha, width),
        "alpha": alpha,
    }


def counted_slopes() -> Curve:
    """The products (rs)^-α reach R^-α at rank N = #{r < s: rs ≤ R}, so their slope is α·Δlog R/Δlog N, by octaves."""
    log_ranks = np.log([count_products(2**octave) for octave in range(3, 30)])
    return {"ranks": np.exp((log_ranks[1:] + log_ranks[:-1]) / 2), "ratio": np.log(2) / np.diff(log_ranks)}


def fit(fits: ex.FitTable, results: Results, *, window: ex.Window) -> None:
    fits.add_exponent("y^2", [each["y^2"] for each in results["draws"]], window)
    fits.add_exponent(LIMIT, results["theory"]["y^2"]["population"], window)


def _counted(results: Results, rank: float) -> float:
    return float(np.interp(np.log(rank), np.log(results["curve"]["ranks"]), results["curve"]["ratio"]))


def _mimicked(results: Results, fits: ex.FitTable) -> float:
    """The plain slope of the theorem's curve over the fit's window."""
    window = fits.window("y^2")
    ranks = np.arange(window[0], window[1] + 1.0)
    return float(slope_weights(window) @ np.log(theorem_curve(ranks, results["alpha"], 2)))


def draw(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(2, widths=(1, 1.25))
    limit, alpha = results["theory"]["y^2"]["population"], results["alpha"]
    first, last = fits.window(LIMIT)[0], limit.rank
    panel = sheet.panel("$y^2$ at infinite width", y=OVER_TOP)
    panel.spectrum("exact spectrum", limit, BLUE, over="top", weight=1.6)
    fit_line(panel, fits, LIMIT, limit, over="top")
    start = limit.eigenvalues[first - 1] / limit.eigenvalues[0]
    panel.line(f"input's slope: {law(alpha)}", [first, last], [start, start * (last / first) ** -alpha], INK, ":")
    panel.legend(corner="lower left")

    panel = sheet.panel("Its slope creeps towards the input's", y=r"local slope / $\alpha$", log="x")
    panel.line(
        r"products $\lambda_r \lambda_s$, counted", results["curve"]["ranks"], results["curve"]["ratio"], BLUE, "o"
    )
    ranks = np.geomspace(10, 1e10, 200)
    panel.line("the lecture's formula", ranks, slope_ratio(ranks, 2), RED, weight=0.7)
    panel.level("a pure power law", 1, legend=False)
    panel.text("a pure power law", 12, 0.995, va="top")
    for (rank, name, share), side in zip(LECTURE.values(), ("left", "right"), strict=True):
        ours = _counted(results, rank)
        panel.ax.vlines(rank, ours - 0.06, ours, INK, linewidth=1)
        words = f"{ours:.3f} at $j$ = {name}\n(lecture: {share:g})"
        panel.text(words, rank * {"left": 0.4, "right": 20}[side], ours - 0.065, ha=side, va="top", size="small")
    panel.ax.set(xlim=(10, 1e10), ylim=(0.6, 1.02), xticks=10.0 ** np.arange(1, 11, 2))
    panel.legend(corner="lower right")


def details(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(3)
    draws = [each["y^2"] for each in results["draws"]]
    panel = sheet.panel("A finite width lowers the fit further")
    panel.spectrum(fits.label(LIMIT, "infinite width"), results["theory"]["y^2"]["population"], BLUE)
    panel.spectrum(fits.label("y^2", f"width {len(draws[0])}"), draws, RED)
    panel.window(fits.window("y^2"))
    panel = sheet.panel("The theorem's curve, by degree", y=r"local slope / $\alpha$", log="x")
    ranks = np.geomspace(10, 1e9, 200)
    for p in (2, 3, 4):
        panel.line(pretty(f"y^{p}"), ranks, slope_ratio(ranks, p), colour(f"y^{p}"), "--")
    panel.level(r"within 5% of $\alpha$", 0.95)
    first = results["draws"][0]
    panel = sheet.panel(f"Kernels at $d$ = {first['y^2'].dim}, by octaves", y=r"local slope / $\alpha$", log="x")
    last = max(2, first["y^2"].rank // 2)
    ranks = log_spaced(min(6, last), last, 40)
    for p in [p for p in (1, 2, 3) if f"y^{p}" in first]:
        name = f"y^{p}"
        slopes = [local_slopes(each[name].eigenvalues, ranks) / results["alpha"] for each in results["draws"]]
        panel.draws(f"{pretty(name)}, kernel", ranks, slopes, colour(name))
        panel.line(f"{pretty(name)}, theorem", ranks, slope_ratio(ranks, p), colour(name), "--")
    panel.legend("bands: range over the draws of $W$")


def claims(results: Results, fits: ex.FitTable, *, slope: ex.Positive, exponent: ex.Positive) -> Iterator[ex.Claim]:
    for id, (rank, name, share) in LECTURE.items():
        statement = rf"At rank {name} the exactly counted products fall with this share of $\alpha$."
        yield ex.within(id, statement, _counted(results, rank), share, slope, "identity")
    statement = (
        rf"At infinite width, a plain fit to $y^2$ returns the smaller slope of the theorem's curve, and not $\alpha$ "
        f"({fits.ranks(LIMIT)})."
    )
    claim = ex.within("shifted", statement, fits.estimate(LIMIT).value, _mimicked(results, fits), exponent, "statement")
    claim = claim.unless(results["alpha"] - claim.expected <= exponent, "α itself would pass too")
    yield claim.unless(results["alpha"] <= 1, "the theorem needs α > 1")


def answer(results: Results, fits: ex.FitTable) -> ex.Answer:
    (near, near_name, near_share), (far, far_name, far_share) = LECTURE.values()
    limit, finite = fits.estimate(LIMIT).value, fits.estimate("y^2").value
    return ex.Answer(
        f"Even at infinite width, an input exponent of {results['alpha']:g} reads as {limit:.2f} on "
        f"{fits.ranks(LIMIT)}; at width {results['draws'][0]['y^2'].dim} the same fit gives {finite:.2f}.",
        rf"At infinite width the local slope is {_counted(results, near):.3f} of $\alpha$ at rank {near_name} "
        f"(lecture: {near_share:g}), and {_counted(results, far):.3f} of it at rank {far_name} "
        f"(lecture: {far_share:g}).",
    )
