"""From the input's exponent to the features', and back."""

from collections.abc import Iterator

from eigenlaw.plots.sheet import Sheet
from eigenlaw.plots.style import INK, colour
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study import schema
from eigenlaw.study.catalogue import About
from eigenlaw.study.claims import Claim, within
from eigenlaw.study.engine.job import Results, Settings, Study
from eigenlaw.study.fit_table import Estimate, FitTable
from eigenlaw.study.jobs.features import input_dim
from eigenlaw.study.jobs.predictions import kernel_draws, measured
from eigenlaw.study.limits import require_window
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
SCHEMA = schema.entry(
    measure={
        "activations": schema.several(schema.ACTIVATION),
        "alphas": schema.several(schema.POSITIVE | {"maximum": 3.5}, 2),
        "width": schema.at_least(16),
        "draws": schema.COUNT,
    },
    fit={"window": schema.WINDOW},
    claims={"exponent": schema.POSITIVE, "recovered": schema.POSITIVE},
)
RECOVERED = "finite width"


def needs(study: Study, measure: Settings) -> Results:
    width, dim, alphas = measure["width"], input_dim(study, measure["width"]), sorted(measure["alphas"])
    require_window("exponent_transfer.fit.window", study.config["exponent_transfer"]["fit"]["window"], min(width, dim))
    draws = [kernel_draws(study, "transfer", measure["activations"], a, width, measure["draws"]) for a in alphas]
    return {"alphas": alphas, "draws": draws, "names": measure["activations"], "dim": dim}


def fit(fits: FitTable, results: Results, settings: Settings) -> None:
    from eigenlaw.fits.input_exponent import recover_exponent

    for name in results["names"]:
        for alpha, jobs in zip(results["alphas"], results["draws"], strict=True):
            spectra = [Spectrum(values) for values in measured(jobs, name)]
            fits.add_exponent(f"{name} α = {alpha:g}", spectra, settings["window"])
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


def claims(results: Results, fits: FitTable, criteria: Settings) -> Iterator[Claim]:
    for name in results["names"]:
        for side, alphas in (
            ("above", [alpha for alpha in results["alphas"] if alpha > 1]),
            ("below", [alpha for alpha in results["alphas"] if alpha <= 1]),
        ):
            if alphas:
                worst = max((_error(fits, name, alpha) for alpha in alphas), key=lambda error: abs(error.value))
                statement = f"A plain fit to {name} returns the input's α, for α {side} 1 (largest error)."
                yield within(f"plain.{name}.{side}", statement, worst, 0, criteria["exponent"])
        errors = [_error(fits, name, alpha, RECOVERED) for alpha in results["alphas"]]
        statement = f"The prediction recovers the input's α from {name} (largest error over all α)."
        worst = max(errors, key=lambda error: abs(error.value))
        yield within(f"recovered.{name}", statement, worst, 0, criteria["recovered"])
