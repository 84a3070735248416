"""Spectra through the layers of random MLPs."""

from collections.abc import Iterator

from eigenlaw.plots.sheet import Sheet
from eigenlaw.plots.style import colour, ramp
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study import schema
from eigenlaw.study.catalogue import About
from eigenlaw.study.claims import Claim, within
from eigenlaw.study.engine.job import Results, Settings, Study
from eigenlaw.study.fit_table import Estimate, FitTable
from eigenlaw.study.jobs.embeddings import random_embedding
from eigenlaw.study.jobs.features import gaussian_input
from eigenlaw.study.jobs.mlps import mlp_layers
from eigenlaw.study.jobs.texts import zipf_text
from eigenlaw.study.limits import require_window
from eigenlaw.study.shared_panels import estimates

ABOUT = About(
    title="Does the exponent survive depth?",
    slides=("Theory: weak preservation", "One-block stability can propagate through depth"),
    shows="Σ_ℓ layer by layer, divided by its trace, for Gaussian inputs and for embedded tokens of Zipf text. Each "
    "layer is rescaled so that its pre-activations have mean square 1; at a smaller scale tanh is almost linear and "
    "preserves a spectrum trivially. The linear network is the control: all of its drift comes from finite width. "
    "Bands span the draws of the weights.",
)
SCHEMA = schema.entry(
    measure={
        "activations": schema.several(schema.MLP_ACTIVATION),
        **dict.fromkeys(("width", "depth", "samples", "draws"), schema.COUNT),
    },
    fit={"window": schema.WINDOW},
    claims={"exponent": schema.POSITIVE},
)


def needs(study: Study, measure: Settings) -> Results:
    rank = min(measure["width"], measure["samples"] - 1, study.config["random_embedding"]["width"])
    require_window("mlp_depth.fit.window", study.config["mlp_depth"]["fit"]["window"], rank)
    text = zipf_text(study, dependent=False)
    sources = {
        "Gaussian": gaussian_input(study, measure["width"]),
        "Zipf": {"text": text, "table": random_embedding(study, text)},
    }
    variants: dict[str, Settings] = {name: {"activation": name} for name in measure["activations"]}
    return {
        name: mlp_layers(study, f"mlp_{name.lower()}", source, variants, measure) for name, source in sources.items()
    }


def fit_layers(fits: FitTable, name: str, draws: list[list[Spectrum]], window: list[int]) -> None:
    for layer, spectra in enumerate(zip(*draws, strict=True)):
        fits.add_exponent(f"{name} layer {layer}", spectra, window)


def layer_alphas(fits: FitTable, name: str, draws: list[list[Spectrum]]) -> list[Estimate]:
    return [fits.estimate(f"{name} layer {layer}") for layer in range(len(draws[0]))]


def drift(fits: FitTable, name: str, layer: int) -> Estimate:
    """α at `layer` minus α of the input, draw by draw."""
    return fits.difference(f"{name} layer {layer}", f"{name} layer 0")


def fit(fits: FitTable, results: Results, settings: Settings) -> None:
    for source, variants in results.items():
        for activation, draws in variants.items():
            fit_layers(fits, f"{source} {activation}", draws, settings["window"])


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    columns = len(results["Gaussian"]) + 1
    sheet.layout(2 * columns, columns)
    for source, variants in results.items():
        for activation, draws in variants.items():
            name, depth = f"{source} {activation}", len(draws[0]) - 1
            panel = sheet.panel(f"{source} input, {activation}", y="λⱼ / trace")
            for layer, (spectrum, shade) in enumerate(zip(draws[0], ramp(depth + 1), strict=True)):
                label = fits.label(f"{name} layer {layer}", f"layer {layer}")
                panel.spectrum(label, spectrum, shade, normalise=True, legend=layer in (0, 1, depth))
            panel.window(fits.window(f"{name} layer 0"))
            panel.ax.set_ylim(bottom=max(1e-8, panel.ax.get_ylim()[0]))
        panel = sheet.panel(f"{source} input, by depth", "layer", f"α, {fits.ranks(f'{name} layer 0')}", log="")
        for activation, draws in variants.items():
            alphas = layer_alphas(fits, f"{source} {activation}", draws)
            estimates(panel, activation, range(depth + 1), alphas, colour(activation))
        panel.whole_ticks()


def claims(results: Results, fits: FitTable, criteria: Settings) -> Iterator[Claim]:
    for source, variants in results.items():
        for activation, draws in variants.items():
            name = f"{source} {activation}"
            for layer in sorted({1, len(draws[0]) - 1}):
                statement = (
                    f"With {activation} layers on {source} input, layer {layer} keeps the input's exponent "
                    f"(change in α, {fits.ranks(f'{name} layer 0')})."
                )
                id = f"preserved.{source.lower()}.{activation}.{layer}"
                yield within(id, statement, drift(fits, name, layer), 0, criteria["exponent"])
