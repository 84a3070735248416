"""The exponent of a kernel's far tail, against the width: which activations keep the input's."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

import eigenlaw.experiment as ex
from eigenlaw.plots.labels import pretty
from eigenlaw.plots.panel import Panel
from eigenlaw.plots.style import INK, colour
from eigenlaw.representations.activations import as_polynomial
from eigenlaw.study.figure_tools.end_labels import label_ends
from eigenlaw.study.figure_tools.preservation import Trend, preserved
from eigenlaw.study.jobs.features import input_dim
from eigenlaw.study.jobs.predictions import Draws, kernel_draws, measured
from eigenlaw.study.jobs.tails import Unexplained, isotropic_tails, power_law_tails
from eigenlaw.study.settings.limits import require
from eigenlaw.theory.unexplained import isotropic_exponent, tail_exponents

ABOUT = ex.About(
    title="ReLU loses the input's exponent, and monomials approach it",
    formula=r"$\lambda_j \propto j^{-\eta} \quad \Rightarrow \quad "
    r"\mathrm{Var}(\text{a new feature} \mid n \text{ others}) \propto n^{1-\eta}$",
    question="The theorem covers monomials. Do ReLU, tanh and other activations keep the input's exponent too?",
    shows="Take $n$ random features, and predict a new one from them by linear regression. The variance that is left "
    r"belongs to the part of the spectrum past rank $n$, so its fall with $n$ gives the tail exponent $\eta$. An "
    r"activation that keeps the input's exponent $\alpha$ has a curve that climbs towards the dashed line, as those of "
    "$y^2$ and $y^3$ do. The input has infinitely many coordinates. The last panel tests the method on inputs with "
    r"only $v$ equal eigenvalues, for which ReLU has exactly $\eta = (v + 2)/(v - 1)$. Curves are medians over "
    "draws of $W$, and bands show their range.",
    argument=r"The known answer tends to 1 as $v$ grows. A power-law input behaves like one with ever more "
    r"dimensions, because more features resolve more of its weak directions. So ReLU's $\eta$ sinks towards 1, "
    r"whatever $\alpha$ is. The lecture's $\alpha$ of 1.31 leaves little room above 1, and there ReLU stays as near "
    r"to $\alpha$ as $y^2$ does at any practical width. That is why it looks preserved.",
    status=r"Proved for ReLU and the step, at infinite width: the variance past rank $j$ is at least a constant times "
    r"$(\log j)^{-3\alpha/2}$ and $(\log j)^{-\alpha/2}$, so no exponent above 1 can hold. The short proof is this "
    "study's own, in docs/methods.md, and has not been refereed. The curves are measured. It is a conjecture that "
    r"those two rates are exact, that erf and GELU keep every $\alpha$, and that tanh keeps it only above 2.",
    limits=r"At these widths the curves of tanh, erf and GELU are nearly level, below $\alpha$, so the measurement "
    "does not decide their limit. They also depend on the variance of the input, which the others do not.",
)
CONTROLS = ("y", "y^2", "y^3")
ROUGH = ("relu", "step")  # their exponents are known for isotropic inputs, and they provably lose a power law
ISOTROPIC_DIMS = (3, 4, 6)
LECTURE_INPUTS = 10_000
WIDTH, TAIL_EXPONENT = "width $n$", r"tail exponent $\eta$"


class Case(TypedDict):
    alpha: float
    draws: list[Unexplained]


class Middles(TypedDict):
    """Whole spectra at several widths, whose middle eigenvalues give a second estimate of η."""

    alpha: float
    widths: list[int]
    draws: list[Draws]  # by width


class Results(TypedDict):
    names: list[str]  # the controls, and then those under test
    features: int
    cases: list[Case]  # by rising α
    isotropic: list[list[Unexplained]]  # by ISOTROPIC_DIMS, and by draw
    middles: list[Middles]


def needs(
    study: ex.Study,
    *,
    activations: list[ex.Activation],
    alphas: list[Annotated[ex.Exponent, {"exclusiveMinimum": 1}]],
    features: Annotated[int, ex.least(128)],
    variance: ex.Positive,
    draws: ex.Repeats,
    widths: Annotated[list[Annotated[int, ex.least(16)]], ex.least(2)],
    steep_alpha: ex.Exponent,
) -> Results:
    widths, names = sorted(widths), list(dict.fromkeys([*CONTROLS, *activations]))
    require(input_dim(study, widths[0]) > widths[0] // 2, "random_features.inputs_per_feature", "leaves no rank d/2")

    def middles(family: str, alpha: float, widths: list[int]) -> Middles:
        # The lecture's unscaled trace. At trace 1, y²·exp(−y²) is degenerate: it has no term of degree 2.
        trace = round(float(np.sum(np.arange(1.0, LECTURE_INPUTS + 1) ** -alpha)), 6)
        spectra = [kernel_draws(study, family, names, alpha, d, draws, trace) for d in widths]
        return {"alpha": alpha, "widths": widths, "draws": spectra}

    return {
        "names": names,
        "features": features,
        "cases": [
            {"alpha": alpha, "draws": power_law_tails(study, names, alpha, variance, features, draws)}
            for alpha in sorted(alphas)
        ],
        "isotropic": [isotropic_tails(study, ROUGH, dim, features, draws) for dim in ISOTROPIC_DIMS],
        "middles": [
            middles("tails", study.shared["gaussian"]["alpha"], widths),
            middles("steep_tails", steep_alpha, widths[: max(3, len(widths) - 1)]),
        ],
    }


def fit(fits: ex.FitTable, results: Results) -> None:
    usual = results["middles"][0]
    for name in results["names"]:
        for d, draws in zip(usual["widths"], usual["draws"], strict=True):
            fits.add_exponent(
                f"{name} d = {d}", [ex.Spectrum(each) for each in measured(draws, name)], (d // 8, d // 2)
            )


def _widths(results: Results) -> ex.Array:
    """The widths at which η is taken, two to an octave. Each needs twice as many features."""
    last = results["features"] // 2
    first = min(64, last // 4)
    return np.round(np.geomspace(first, last, 1 + round(2 * np.log2(last / first)))).astype(int)


def _exponents(results: Results, draws: list[Unexplained], name: str) -> ex.Array:
    """(draws, widths)."""
    return tail_exponents(np.array([each[name] for each in draws]), _widths(results))


def _curves(panel: Panel, results: Results, case: Case, names: list[str]) -> None:
    widths, alpha = _widths(results), case["alpha"]
    curves = {
        pretty(name): panel.draws(
            pretty(name), widths, _exponents(results, case["draws"], name), colour(name), legend=False, weight=weight
        )
        for name in names
        for weight in [1.5 if name in ("relu", "y^2") else 0.8]
    }
    curves[r"input's $\alpha$"] = panel.line(r"input's $\alpha$", widths[[0, -1]], [alpha] * 2, INK, "--", legend=False)
    panel.ax.set(xlim=widths[[0, -1]], ylim=(1, alpha + 0.08 * (alpha - 1)))
    panel.ticks(widths[::-4][::-1])
    label_ends(panel, curves)


def _known(panel: Panel, results: Results, name: str) -> None:
    widths, curves = _widths(results), {}
    for dim, draws in zip(ISOTROPIC_DIMS, results["isotropic"], strict=True):
        label = f"$v$ = {dim}"
        curves[label] = panel.draws(label, widths, _exponents(results, draws, name), colour(name), legend=False)
        exact = [isotropic_exponent(name, dim)] * 2
        panel.line("exact", widths[[0, -1]], exact, INK, "--", legend=dim == ISOTROPIC_DIMS[0])
    panel.ax.set_xlim(widths[0], widths[-1])
    panel.ax.set_ylim(bottom=1)
    panel.ticks(widths[::-4][::-1])
    panel.legend(f"bands span {len(draws)} draws", "lower left")
    label_ends(panel, curves)


def draw(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    *flatter, steepest = results["cases"]
    cases = {"Steep input": steepest}
    if flatter:
        cases["Flatter input"] = flatter[0]
    sheet.layout(len(cases) + 1, widths=(1.3, *[1] * len(cases)))
    for words, case in cases.items():
        y = TAIL_EXPONENT if case is steepest or sheet.size != "slide" else ""
        panel = sheet.panel(rf"{words}, $\alpha$ = {case['alpha']:g}", WIDTH, y, "x")
        _curves(panel, results, case, [name for name in results["names"] if name != "y"])
    _known(sheet.panel("Check: ReLU, $v$ inputs", WIDTH, "", "x"), results, "relu")


def _middle_exponent(middles: Middles, name: str) -> ex.Estimate:
    """η in λ_{d/2} ∝ d^−η."""
    values = [
        measured(draws, name)[:, d // 2 - 1] for d, draws in zip(middles["widths"], middles["draws"], strict=True)
    ]
    return ex.Estimate.of(-np.polyfit(np.log(middles["widths"]), np.log(values), 1)[0])


def _second_estimate(sheet: ex.Sheet, results: Results, middles: Middles) -> None:
    names, widths = results["names"], middles["widths"]
    title = rf"Second estimate, $\alpha$ = {middles['alpha']:g}, widths {widths[0]}–{widths[-1]}"
    panel = sheet.panel(title, "", r"$\eta$ in $\lambda_{d/2} \propto d^{-\eta}$", "")
    for x, name in enumerate(names):
        exponent = _middle_exponent(middles, name)
        panel.points(
            pretty(name), [x], [exponent.value], colour(name), band=([exponent.low], [exponent.high]), legend=False
        )
    panel.level(r"input's $\alpha$", middles["alpha"], style="--")
    panel.ticks(range(len(names)), [pretty(name) for name in names], rotation=30)


def details(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(len(results["cases"]) + 1 + len(results["middles"]))
    for case in results["cases"]:
        panel = sheet.panel(rf"Input with $\alpha$ = {case['alpha']:g}", WIDTH, TAIL_EXPONENT, "x")
        _curves(panel, results, case, results["names"])
    _known(sheet.panel("Check: the step, $v$ inputs", WIDTH, TAIL_EXPONENT, "x"), results, "step")
    for middles in results["middles"]:
        _second_estimate(sheet, results, middles)


def _trend(results: Results, case: Case, name: str) -> Trend:
    windows = [(int(width) // 2, 2 * int(width)) for width in _widths(results)]
    return Trend(windows, [ex.Estimate.of(each) for each in _exponents(results, case["draws"], name).T])


def _climb(trend: Trend) -> float:
    return trend.exponents[-1].value - trend.exponents[0].value


def _last(results: Results, draws: list[Unexplained], name: str) -> ex.Estimate:
    return ex.Estimate.of(_exponents(results, draws, name)[:, -1])


def claims(results: Results, fits: ex.FitTable, *, exponent: ex.Positive) -> Iterator[ex.Claim]:
    last = _widths(results)[-1]
    errors = [
        _last(results, draws, name).value - isotropic_exponent(name, dim)
        for dim, draws in zip(ISOTROPIC_DIMS, results["isotropic"], strict=True)
        for name in ROUGH
    ]
    errors += [_last(results, case["draws"], "y").value - case["alpha"] for case in results["cases"]]
    statement = (
        rf"Control: the method returns the known $\eta$ of $y$, and of ReLU and the step on isotropic inputs "
        f"(largest error at width {last})."
    )
    yield (control := ex.within("control", statement, np.abs(errors).max(), 0, exponent))
    steep = results["cases"][-1]
    alpha, square = steep["alpha"], _trend(results, steep, "y^2")
    for name in results["names"][1:]:
        statement = rf"The tail of {pretty(name)} keeps the input's exponent, for $\alpha$ = {alpha:g}."
        polynomial = as_polynomial(name)
        degree = 3 if polynomial is None else polynomial.degree()
        trend, yardstick = _trend(results, steep, name), None if name == "y^2" else square
        claim = preserved(f"keeps.{name}", statement, trend, alpha, degree=degree, control=yardstick)
        if polynomial is None and claim.verdict == "holds":
            claim = claim.unless(_climb(trend) < _climb(square) / 2, "it climbs less than half as far as y²")
        yield claim.unless(control.verdict != "holds", "the method misses its controls at these widths")


def answer(results: Results, fits: ex.FitTable) -> ex.Answer:
    first, last = _widths(results)[[0, -1]]
    flat, steep = results["cases"][0], results["cases"][-1]
    tested = results["names"][len(CONTROLS) :] or ["y^3"]

    def course(name: str) -> str:
        exponents = np.median(_exponents(results, steep["draws"], name), axis=0)
        if np.isnan(exponents[[0, -1]]).any():
            return f"unmeasured for {pretty(name)}"
        return f"from {exponents[0]:.2f} to {exponents[-1]:.2f} for {pretty(name)}"

    text = f"On that input it goes {'; '.join(map(course, tested[1:]))}. " if len(tested) > 1 else ""
    if flat is not steep:
        square, other = (_last(results, flat["draws"], name).value for name in ("y^2", tested[0]))
        text += (
            rf"For $\alpha$ = {flat['alpha']:g} there is less room between $\alpha$ and 1: at width {last}, "
            f"$y^2$ has {square:.2f} and {pretty(tested[0])} has {other:.2f}."
        )
    return ex.Answer(
        rf"For an input with $\alpha$ = {steep['alpha']:g}, as the width grows from {first} to {last}, the tail "
        f"exponent goes {course('y^2')} and {course(tested[0])}.",
        text.strip(),
    )
