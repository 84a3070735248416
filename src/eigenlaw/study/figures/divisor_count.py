"""Step 3 of the proof, continued: the count that brings the logarithm."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

from eigenlaw.plots.style import INK, colour
from eigenlaw.study.kit import About, Array, Claim, FitTable, Positive, Sheet, Study, at_most, least, most, within
from eigenlaw.theory.products import count_products

ABOUT = About(
    title="The divisor count creates the logarithm",
    slides=("The divisor count creates the logarithm",),
    argument="For each r there are about R/r values of s with rs ≤ R, and the sum of 1/r up to R is about log R. So "
    "there are about R log R ordered pairs, and half as many with r < s. The eigenvalue of rank j ≈ ½R log R is 4R^-α. "
    "Solving for R gives R ≈ 2j/log j, and so λ_j ≍ (log j / j)^α.",
    shows="The exact count, in integers. It approaches ½R log R only as 1/log R does. Dirichlet's next term, "
    "(γ − ½)R, and the ½√R pairs with r = s account for nearly all of the rest.",
    status="The asymptotic and a remainder of order √R are classical theorems. The counts are exact.",
)
PUBLISHED = {10**3: 3_519, 10**6: 6_984_517, 10**9: 10_438_833_006}  # OEIS A211264


class Table(TypedDict):
    bounds: Array
    counts: Array


class Results(TypedDict):
    table: Table


def needs(study: Study, *, decades: Annotated[int, least(3), most(16)]) -> Results:
    return {"table": study.job("spectra", "divisor_count", count)(decades)}


def count(decades: int) -> Table:
    bounds = np.array([round(10 ** (step / 6)) for step in range(6, 6 * decades + 1)])
    return {"bounds": bounds, "counts": np.array([count_products(int(bound)) for bound in bounds])}


def _terms(bounds: Array) -> tuple[Array, Array]:
    leading = 0.5 * bounds * np.log(bounds)
    return leading, leading + (np.euler_gamma - 0.5) * bounds - 0.5 * np.sqrt(bounds)


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(2)
    bounds, counts = results["table"]["bounds"], results["table"]["counts"]
    leading, refined = _terms(bounds)
    panel = sheet.panel("Pairs r < s with rs ≤ R", "bound R", "count / R", log="x")
    panel.line("exact count", bounds, counts / bounds, colour("y^2"), "o")
    panel.line("½ log R", bounds, leading / bounds, INK, "--")
    panel = sheet.panel("What each approximation misses", "bound R", "relative error")
    panel.line("½R log R", bounds, np.abs(leading / counts - 1), INK, "--")
    panel.line("with (γ − ½)R − ½√R added", bounds, np.abs(refined / counts - 1), colour("y^2"))


def claims(results: Results, fits: FitTable, *, leading: Positive) -> Iterator[Claim]:
    bounds, counts = results["table"]["bounds"], results["table"]["counts"]
    asymptote, refined = _terms(bounds)
    for bound, exact in zip(bounds.tolist(), counts, strict=True):
        if bound in PUBLISHED:
            statement = f"The count at R = {bound:,} is the published one (OEIS A211264)."
            yield within(f"published.{bound}", statement, exact, PUBLISHED[bound], 0)
    statement = f"The count is asymptotically ½R log R (their ratio at R = {bounds[-1]:.0e})."
    yield within("leading", statement, counts[-1] / asymptote[-1], 1, leading)
    statement = "With the next term, the remainder is of order √R (the largest, over √R)."
    yield at_most("remainder", statement, (np.abs(counts - refined) / np.sqrt(bounds)).max(), 1)
