"""Step 3 of the proof: the eigenvalues in tensor space are products."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

from eigenlaw.base.arrays import log_spaced
from eigenlaw.fits.slopes import local_slopes
from eigenlaw.plots.style import GREY, INK, colour
from eigenlaw.study.kit import (
    About,
    Array,
    Claim,
    Factor,
    FitTable,
    Positive,
    Sheet,
    Spectrum,
    Study,
    Window,
    at_most,
    least,
    within,
)
from eigenlaw.theory.log_correction import slope_ratio, theorem_curve
from eigenlaw.theory.products import count_products, distinct_index_spectrum

ABOUT = About(
    title="Tensor eigenvalues are products of the input's",
    slides=("Tensor eigenvalues are pair products",),
    argument="Over the draw of w, the coordinates 2√(λ_r λ_s) w_r w_s of φ are uncorrelated, with variances 4λ_r λ_s. "
    "These are the main eigenvalues in tensor space. With λ_r = r^-α, one of them is at least ε exactly when "
    "rs ≤ (4/ε)^(1/α). To rank the eigenvalues is therefore to count the lattice points under a hyperbola. Degree p "
    "gives (p!)² times a product of p of them.",
    shows="The lattice points for one bound; the sorted products for distinct indices, beside the theorem's curve "
    "with its free constant set in the window; and their local slopes over one octave. Higher degrees reach their "
    "curve much later.",
    status="The products and the count are exact. That they follow the curve up to constants is proved for large j; "
    "how closely they do at these ranks is measured.",
)
DEGREES, DRAWN_BOUND, LECTURE_RANK, LECTURE_RATIO = (2, 3, 4), 24, 3000, 0.875


class Products(TypedDict):
    spectra: dict[str, Spectrum]
    above: Array
    lattice: Array


class Results(TypedDict):
    products: Products
    alpha: float


def needs(study: Study, *, top: Annotated[int, least(4500)], window: Window) -> Results:
    study.require_window(window, top)
    alpha = study.shared["gaussian"]["alpha"]
    return {"products": study.job("spectra", "pair_products", products)(alpha, top), "alpha": alpha}


def products(alpha: float, top: int) -> Products:
    lam = np.arange(1.0, top + 5) ** -alpha  # long enough that no product among the top ones is cut off
    spectra = {f"p = {p}": distinct_index_spectrum(lam, p, top=top) for p in DEGREES}
    bounds = log_spaced(2, int((4 / spectra["p = 2"].eigenvalues[-1]) ** (1 / alpha)) - 2, 50) + 0.5
    above = [np.sum(spectra["p = 2"].eigenvalues >= 4 * bound**-alpha) for bound in bounds]
    return {"spectra": spectra, "above": np.array(above), "lattice": np.array([count_products(R) for R in bounds])}


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    for name, spectrum in results["products"]["spectra"].items():
        fits.add_exponent(name, spectrum, window)


def _over_theorem(results: Results, fits: FitTable, p: int) -> Array:
    first, last = fits.window(f"p = {p}")
    values = results["products"]["spectra"][f"p = {p}"].eigenvalues
    return values[first - 1 : last] / theorem_curve(np.arange(first, last + 1), results["alpha"], p)


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(3)
    lattice = sheet.panel(f"r < s with rs ≤ {DRAWN_BOUND}", "s", "r", log="")
    s, r = np.array([(s, r) for s in range(DRAWN_BOUND + 1) for r in range(1, s) if r * s <= DRAWN_BOUND]).T
    lattice.line(f"{len(r)} lattice points", s, r, colour("y^2"), "o")
    x = np.linspace(DRAWN_BOUND**0.5, DRAWN_BOUND + 1, 80)
    lattice.line(f"rs = {DRAWN_BOUND}", x, DRAWN_BOUND / x, INK)
    lattice.line("r = s", [0, x[0]], [0, x[0]], GREY, ":")
    curves, slopes = sheet.panel("Sorted products"), sheet.panel("Local slopes", y="local slope / α", log="x")
    for p in DEGREES:
        spectrum, shade = results["products"]["spectra"][f"p = {p}"], colour(f"y^{p}")
        curves.spectrum(fits.label(f"p = {p}"), spectrum, shade)
        ranks = log_spaced(20, int(spectrum.rank / 1.42), 50)
        constant = np.exp(np.log(_over_theorem(results, fits, p)).mean())
        curves.line(f"p = {p}, theorem", ranks, constant * theorem_curve(ranks, results["alpha"], p), shade, "--")
        slopes.line(f"p = {p}", ranks, local_slopes(spectrum.eigenvalues, ranks) / results["alpha"], shade)
        slopes.line(f"p = {p}, theorem", ranks, slope_ratio(ranks, p), shade, "--")
    curves.window(fits.window("p = 2"))


def claims(results: Results, fits: FitTable, *, factor: Factor, slope: Positive) -> Iterator[Claim]:
    found = results["products"]
    statement = "The number of eigenvalues above ε is the number of lattice points (largest gap over many ε)."
    yield at_most("lattice", statement, np.abs(found["above"] - found["lattice"]).max(), 0)
    ratio = local_slopes(found["spectra"]["p = 2"].eigenvalues, np.array([LECTURE_RANK]))[0] / results["alpha"]
    statement = f"Near rank {LECTURE_RANK} the pair products have the curve's local slope (as a share of α)."
    yield within("slope", statement, ratio, LECTURE_RATIO, slope)
    for p in DEGREES:
        ratios = _over_theorem(results, fits, p)
        statement = f"Products of {p} follow the curve (largest over smallest ratio, {fits.ranks(f'p = {p}')})."
        yield at_most(f"curve.{p}", statement, ratios.max() / ratios.min(), factor)
