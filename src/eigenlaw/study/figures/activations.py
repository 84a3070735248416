"""Random features beyond monomials, by the lecture's protocol."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

import numpy as np

import eigenlaw.experiment as ex
from eigenlaw.plots.labels import law, pretty
from eigenlaw.plots.panel import OVER_TOP, Panel
from eigenlaw.plots.style import INK, colour
from eigenlaw.study.figure_tools.claims import Kind
from eigenlaw.study.figure_tools.common_claims import largest_factor, sampling_agrees
from eigenlaw.study.figure_tools.end_labels import label_ends
from eigenlaw.study.figure_tools.fit_panels import labelled_window, sampled_points
from eigenlaw.study.figure_tools.phrases import span
from eigenlaw.study.jobs.features import input_dim, kernels, sampled_kernels

ABOUT = ex.About(
    title="At this width, ReLU and tanh are no flatter than the square",
    formula=r"$\lambda_j / \lambda_1 \text{ of } \mathrm{Cov}_X\, f(W^\top X), \quad X \sim N(0, \Sigma), \quad "
    r"\Sigma = \mathrm{diag}(j^{-\alpha}), \quad W_{ra} \sim N(0, 1)$",
    shows=r"Each curve is the exact covariance spectrum of $d$ random features $f(W^\top X)$, divided by its largest "
    "eigenvalue, as the median over draws of $W$. Each is drawn ten times lower than the one before, with its own "
    "dotted line of the input's slope. As in the lecture, the input has $d$ coordinates and is not rescaled, and the "
    "features are centred. The theorem covers the monomials and none of the others. Even a monomial's slope is not "
    "the input's, because of the logarithm and the finite width. So the others are compared with $y^2$. The "
    "details have the monomials above $y^3$, whose slopes rise with the degree and can pass the input's. That is an "
    "effect of the width. A feature $y^p$ has a variance proportional to the $p$-th power of its pre-activation's "
    "variance, which differs between the columns of $W$. At a high degree a few features therefore hold most of the "
    "variance, and the spectrum follows the features' sorted variances.",
    limits="A slope at one width cannot show that an exponent is kept. The figure on tails follows it as the width "
    "grows, and finds that ReLU loses it. The lecture's width is 10,000, and its values are drawn as rings only at "
    "that width, since a narrower layer has a higher tail.",
)
LECTURE_ALPHA, LECTURE_WIDTH = 1.31, 10_000
LECTURE = {  # λ_j/λ_1 by rank, read off the slide
    "y^2": {100: 4.2e-3, 1000: 4.4e-4, 5000: 9.6e-5},
    "step": {100: 4.5e-3, 1000: 5.4e-4, 5000: 2.6e-4},
    "bump": {2: 0.34, 10: 0.09, 100: 0.0125, 1000: 0.005},
}
YARDSTICK, DETAILS_ONLY = "y^2", ("erf", "gelu")
HIGHEST_SHOWN = 3  # at higher degrees the slope is mostly that of the features' unequal variances


class Results(TypedDict):
    widths: list[list[dict[str, ex.Spectrum]]]  # draws at each width, the widest last
    sampled: dict[str, ex.Spectrum]
    monomials: list[str]
    others: list[str]
    alpha: float


def needs(
    study: ex.Study,
    *,
    degrees: list[Annotated[ex.Count, ex.most(12)]],
    names: list[ex.Activation],
    widths: list[ex.Count],
    sampled: Annotated[list[ex.Activation], ex.least(0)],
    draws: ex.Repeats,
    samples: Annotated[int, ex.least(2)],
    window: ex.Window,
) -> Results:
    width, monomials = max(widths), [f"y^{p}" for p in degrees]
    study.require(2 in degrees, "measure.degrees", "needs 2, with which the other activations are compared")
    study.require_window(window, min(width, input_dim(study, width)))
    enough = window[1] * min(widths) // width >= window[0] + 2
    study.require(enough, "measure.widths", "the narrowest leaves nothing of activations.fit.window")
    study.require(set(sampled) <= set(names), "measure.sampled", "must be among the names")
    everything = list(dict.fromkeys([*monomials, *names]))
    return {
        "widths": [kernels(study, "activations", everything, d, draws, lecture=True) for d in sorted(widths)],
        "sampled": sampled_kernels(study, "activations", sampled, width, samples, lecture=True),
        "monomials": monomials,
        "others": names,
        "alpha": study.shared["gaussian"]["alpha"],
    }


def fit(fits: ex.FitTable, results: Results, *, window: ex.Window) -> None:
    first, last = window
    for name, widest in results["widths"][-1][0].items():
        for draws in results["widths"]:
            d = len(draws[0][name])
            fits.add_exponent(f"{name} d = {d}", [each[name] for each in draws], (first, last * d // len(widest)))


def _width(results: Results) -> int:
    return len(results["widths"][-1][0][YARDSTICK])


def _key(results: Results, name: str) -> str:
    return f"{name} d = {_width(results)}"


def _featured(results: Results) -> list[str]:
    return [name for name in results["others"] if name not in DETAILS_ONLY] or results["others"]


def _low_degrees(results: Results) -> list[str]:
    return [name for name in results["monomials"] if int(name.removeprefix("y^")) <= HIGHEST_SHOWN]


def _comparable(results: Results, name: str) -> dict[int, float]:
    """The slide's values, if they are for our width and input."""
    if (_width(results), results["alpha"]) != (LECTURE_WIDTH, LECTURE_ALPHA):
        return {}
    return LECTURE.get(name, {})


def _medians(draws: list[dict[str, ex.Spectrum]]) -> dict[str, ex.Spectrum]:
    """Of λ_j/λ_1."""
    return {
        name: ex.Spectrum(np.median([each[name].eigenvalues / each[name].eigenvalues[0] for each in draws], axis=0))
        for name in draws[0]
    }


def _overlay(
    panel: Panel, results: Results, fits: ex.FitTable, names: list[str], draws: list[dict[str, ex.Spectrum]]
) -> None:
    d = len(draws[0][YARDSTICK])
    last = max(d // 2, fits.window(f"{YARDSTICK} d = {d}")[1])  # before the final plunge
    for name in names:
        label = f"{pretty(name)}: {law(fits.estimate(f'{name} d = {d}').value)}"
        weight = 1.7 if name in ("y^1", "relu") else 0.9  # these two lie under other curves
        panel.spectrum(label, [each[name] for each in draws], colour(name), over="top", last=last, weight=weight)
    panel.line(f"input: {law(results['alpha'])}", [1, last], [1, last ** -results["alpha"]], INK, "--")
    note = f"fits on {fits.ranks(f'{YARDSTICK} d = {d}')}"
    panel.legend(note, "lower left", columns=2 if len(names) > 4 else 1)


def _stack(panel: Panel, results: Results, fits: ex.FitTable, names: list[str]) -> None:
    """Each spectrum lies a decade below the one before."""
    medians, curves = _medians(results["widths"][-1]), {}
    last = max(_width(results) // 2, fits.window(_key(results, YARDSTICK))[1])  # before the final plunge
    for index, name in enumerate(names):
        shift, label = 10.0**-index, f"{pretty(name)}: {law(fits.estimate(_key(results, name)).value)}"
        shifted = ex.Spectrum(shift * medians[name].eigenvalues)
        curves[label] = panel.spectrum(label, shifted, colour(name), last=last, weight=1.2, legend=False)
        ends = [shift, shift * last ** -results["alpha"]]
        panel.line(f"input's slope beside {pretty(name)}", [1, last], ends, colour(name), ":", weight=0.8, legend=False)
        if values := _comparable(results, name):
            ring = panel.line(
                f"lecture's {pretty(name)}", [*values], shift * np.array([*values.values()]), colour(name), "o"
            )
            ring.set(markerfacecolor="white", markeredgewidth=2)
    panel.ax.set_xlim(1, last)
    panel.line(f"input: {law(results['alpha'])}", [], [], INK, ":", weight=0.8)
    labelled_window(panel, fits.window(_key(results, YARDSTICK)))
    panel.ax.set_ylim(top=3)  # room for the window's label
    panel.legend(corner="lower left")
    label_ends(panel, curves)


def draw(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(2)
    steepest_last = sorted(_featured(results), key=lambda name: fits.estimate(_key(results, name)).value)
    for title, names in (("Monomials", _low_degrees(results)), ("Beyond the theorem", steepest_last)):
        panel = sheet.panel(f"{title}, width {_width(results)}", y=f"{OVER_TOP}, shifted apart")
        _stack(panel, results, fits, names)


def details(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    shown, sampled = results["widths"][-2:], list(results["sampled"].items())
    sheet.layout(2 * len(shown) + 1 if sampled else 2 * len(shown))
    for title, names in (("Monomials", results["monomials"]), ("Other activations", results["others"])):
        for draws in shown:
            panel = sheet.panel(f"{title}, $d$ = {len(draws[0][YARDSTICK])}", y=OVER_TOP)
            _overlay(panel, results, fits, names, draws)
            if len(draws) > 1:
                panel.note += f"; bands: range over {len(draws)} draws"
    if sampled:
        panel = sheet.panel("Sampled rows against the exact kernel")
        for name, spectrum in sampled:
            panel.spectrum(f"{pretty(name)}, exact", shown[-1][0][name], colour(name))
            sampled_points(panel, spectrum, colour(name))


def _over_lecture(results: Results) -> list[float]:
    """Our median λ_j/λ_1 over the slide's."""
    return [
        float(median.eigenvalues[j - 1]) / value
        for name, median in _medians(results["widths"][-1]).items()
        for j, value in _comparable(results, name).items()
    ]


def claims(
    results: Results, fits: ex.FitTable, *, exponent: ex.Positive, lecture_factor: ex.Factor, sampling: ex.Positive
) -> Iterator[ex.Claim]:
    yardstick = _key(results, YARDSTICK)
    where = f"difference in exponent, {fits.ranks(yardstick)}"
    for name in [name for name in _featured(results) if name != "step"]:  # step turns flat only past the window
        gap = fits.difference(_key(results, name), yardstick)
        if name == "bump":
            statement = f"At this width, the spectrum of {pretty(name)} is flatter than that of $y^2$ ({where})."
            yield ex.at_most("flatter.bump", statement, gap, -exponent, "statement")
        else:
            statement = f"At this width, the spectrum of {pretty(name)} is no flatter than that of $y^2$ ({where})."
            kind: Kind = "statement" if name in ("relu", "tanh") else "hypothesis"
            yield ex.at_least(f"related.{name}", statement, gap, -exponent, kind)
    ratios = _over_lecture(results)
    statement = r"$\lambda_j/\lambda_1$ has the values on the lecture's slide (largest factor)."
    claim = ex.at_most(
        "slide", statement, largest_factor(np.array(ratios)) if ratios else None, lecture_factor, "number"
    )
    yield claim.unless(_width(results) != LECTURE_WIDTH, "the slide's width is 10,000 (config/activations.yaml)")
    yield from sampling_agrees(results["widths"][-1][0], results["sampled"], sampling)


def answer(results: Results, fits: ex.FitTable) -> ex.Answer:
    def alpha(name: str) -> float:
        return fits.estimate(_key(results, name)).value

    steepest_first = sorted(_featured(results), key=alpha, reverse=True)
    extremes = steepest_first if len(steepest_first) <= 4 else [steepest_first[0], steepest_first[-1]]
    text = (
        f"These are plain fits on {fits.ranks(_key(results, YARDSTICK))} at width {_width(results)}; even a monomial's "
        "need not be the input's, since the theorem speaks only of large ranks and allows a logarithm."
    )
    if high := [name for name in results["monomials"] if name not in _low_degrees(results)]:
        text += (
            f" The details have the higher degrees, which give {span(map(alpha, high))}. There a few features of "
            "large variance steepen the spectrum."
        )
    if ratios := _over_lecture(results):
        text += f" Our values are {span(ratios)} times those read off the lecture's slide."
    return ex.Answer(
        f"An input exponent of {results['alpha']:g} comes out as {span(map(alpha, _low_degrees(results)))} for "
        f"monomials of low degree, and as {', '.join(f'{alpha(name):.2f} for {pretty(name)}' for name in extremes)}.",
        text,
    )
