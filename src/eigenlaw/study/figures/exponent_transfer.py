"""From the input's exponent to the features', and back."""

from collections.abc import Iterator
from typing import Annotated, TypedDict

from eigenlaw.plots.style import INK, colour
from eigenlaw.study.jobs.features import input_dim
from eigenlaw.study.jobs.predictions import Draws, kernel_draws, measured
from eigenlaw.study.kit import (
    About,
    Activation,
    Claim,
    Count,
    Estimate,
    FitTable,
    Positive,
    Sheet,
    Spectrum,
    Study,
    Window,
    least,
    most,
    within,
)
from eigenlaw.study.shared_panels import estimates

ABOUT = About(
    title="The input's exponent, fitted and recovered",
    slides=("The exponent survives monomial random features", "Log corrections mimic new exponents"),
    argument="The theorem needs α > 1, which the slide leaves out. For α ≤ 1 the trace sits in the far tail, and at "
    "any real width the floor that it makes swamps the head. Most exponents of language are below 1. The prediction "
    "of the previous figure includes that floor, so it can be run backwards: find the input α whose predicted "
    "spectrum matches the measured one.",
    shows="The plain slope of the kernel's spectrum against the input's α, and the error of the α recovered through "
    "the prediction. Bands span the draws of W.",
    status="Preservation is proved for monomials and α > 1, up to the logarithm, as d grows. Everything in this "
    "figure is measured.",
)
RECOVERED = "finite width"


class Results(TypedDict):
    alphas: list[float]
    draws: list[Draws]  # by α
    names: list[str]
    dim: int


def needs(
    study: Study,
    *,
    activations: list[Activation],
    alphas: Annotated[list[Annotated[Positive, most(3.5)]], least(2)],
    width: Annotated[int, least(16)],
    draws: Count,
    window: Window,
) -> Results:
    dim, alphas = input_dim(study, width), sorted(alphas)
    study.require_window(window, min(width, dim))
    spectra = [kernel_draws(study, "transfer", activations, alpha, width, draws) for alpha in alphas]
    return {"alphas": alphas, "draws": spectra, "names": activations, "dim": dim}


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    from eigenlaw.fits.input_exponent import recover_exponent

    for name in results["names"]:
        for alpha, jobs in zip(results["alphas"], results["draws"], strict=True):
            spectra = [Spectrum(values) for values in measured(jobs, name)]
            fits.add_exponent(f"{name} α = {alpha:g}", spectra, window)
            for draw, spectrum in enumerate(spectra):
                recovered = recover_exponent(spectrum, name, input_dim=results["dim"])
                fits.add_fit(f"{name} α = {alpha:g}", draw, spectrum, recovered)


def _error(fits: FitTable, name: str, alpha: float, method: str | None = None) -> Estimate:
    return Estimate.of(value - alpha for value in fits.values(f"{name} α = {alpha:g}", method=method))


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(2)
    alphas, ranks = results["alphas"], fits.ranks(f"{results['names'][0]} α = {results['alphas'][0]:g}")
    plain = sheet.panel("A plain fit", "α of the input", f"α of the kernel, {ranks}", log="")
    back = sheet.panel("Through the prediction", "α of the input", "recovered α − true α", log="")
    for name in results["names"]:
        estimates(plain, name, alphas, [fits.estimate(f"{name} α = {alpha:g}") for alpha in alphas], colour(name))
        estimates(back, name, alphas, [_error(fits, name, alpha, RECOVERED) for alpha in alphas], colour(name))
    plain.line("preserved", alphas, alphas, INK, "--")
    back.level("exact", 0, style="--")
    for panel in (plain, back):
        panel.mark("α = 1", 1)


def claims(results: Results, fits: FitTable, *, exponent: Positive, recovered: Positive) -> Iterator[Claim]:
    for name in results["names"]:
        for side, alphas in (
            ("above", [alpha for alpha in results["alphas"] if alpha > 1]),
            ("below", [alpha for alpha in results["alphas"] if alpha <= 1]),
        ):
            if alphas:
                worst = max((_error(fits, name, alpha) for alpha in alphas), key=lambda error: abs(error.value))
                statement = f"A plain fit to {name} returns the input's α, for α {side} 1 (largest error)."
                yield within(f"plain.{name}.{side}", statement, worst, 0, exponent)
        errors = [_error(fits, name, alpha, RECOVERED) for alpha in results["alphas"]]
        statement = f"The prediction recovers the input's α from {name} (largest error over all α)."
        worst = max(errors, key=lambda error: abs(error.value))
        yield within(f"recovered.{name}", statement, worst, 0, recovered)
