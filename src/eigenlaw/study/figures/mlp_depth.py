"""Spectra through the layers of random MLPs."""

from collections.abc import Iterator

from eigenlaw.plots.style import colour, ramp
from eigenlaw.study.jobs.embeddings import random_embedding
from eigenlaw.study.jobs.features import gaussian_input
from eigenlaw.study.jobs.mlps import Layers, Source, Variant, mlp_layers
from eigenlaw.study.jobs.texts import zipf_text
from eigenlaw.study.kit import About, Claim, Count, FitTable, MlpActivation, Positive, Sheet, Study, Window, within
from eigenlaw.study.layer_fits import drift, fit_sources, layer_alphas
from eigenlaw.study.shared_panels import estimates

ABOUT = About(
    title="Does the exponent survive depth?",
    slides=("Theory: weak preservation", "One-block stability can propagate through depth"),
    shows="Σ_ℓ layer by layer, divided by its trace, for Gaussian inputs and for embedded tokens of Zipf text. Each "
    "layer is rescaled so that its pre-activations have mean square 1; at a smaller scale tanh is almost linear and "
    "preserves a spectrum trivially. The linear network is the control: all of its drift comes from finite width. "
    "Bands span the draws of the weights.",
)


Results = dict[str, Layers]  # by source


def needs(
    study: Study,
    *,
    activations: list[MlpActivation],
    width: Count,
    depth: Count,
    samples: Count,
    draws: Count,
    window: Window,
) -> Results:
    study.require_window(window, min(width, samples - 1, study.shared["random_embedding"]["width"]))
    text = zipf_text(study, dependent=False)
    sources: dict[str, Source] = {
        "Gaussian": gaussian_input(study, width),
        "Zipf": (text, random_embedding(study, text)),
    }
    variants = {name: Variant(activation=name) for name in activations}
    return {
        name: mlp_layers(study, name.lower(), source, variants, width=width, depth=depth, samples=samples, draws=draws)
        for name, source in sources.items()
    }


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    fit_sources(fits, results, window)


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    columns = len(results["Gaussian"]) + 1
    sheet.layout(2 * columns, columns)
    for source, variants in results.items():
        for activation, draws in variants.items():
            name, depth = f"{source} {activation}", len(draws[0]) - 1
            panel = sheet.panel(f"{source} input, {activation}", y="λⱼ / trace")
            for layer, (spectrum, shade) in enumerate(zip(draws[0], ramp(depth + 1), strict=True)):
                label = fits.label(f"{name} layer {layer}", f"layer {layer}")
                panel.spectrum(label, spectrum, shade, over="trace", legend=layer in (0, 1, depth))
            panel.window(fits.window(f"{name} layer 0"))
            panel.ax.set_ylim(bottom=max(1e-8, panel.ax.get_ylim()[0]))
        panel = sheet.panel(f"{source} input, by depth", "layer", f"α, {fits.ranks(f'{name} layer 0')}", log="")
        for activation, draws in variants.items():
            alphas = layer_alphas(fits, f"{source} {activation}", draws)
            estimates(panel, activation, range(depth + 1), alphas, colour(activation))
        panel.whole_ticks()


def claims(results: Results, fits: FitTable, *, exponent: Positive) -> Iterator[Claim]:
    for source, variants in results.items():
        for activation, draws in variants.items():
            name = f"{source} {activation}"
            for layer in sorted({1, len(draws[0]) - 1}):
                statement = (
                    f"With {activation} layers on {source} input, layer {layer} keeps the input's exponent "
                    f"(change in α, {fits.ranks(f'{name} layer 0')})."
                )
                id = f"preserved.{source.lower()}.{activation}.{layer}"
                yield within(id, statement, drift(fits, name, layer), 0, exponent)
