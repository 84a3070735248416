"""Natural-image patches through iterated sketches and random MLPs."""

from collections.abc import Iterator
from typing import Annotated

from eigenlaw.plots.style import INK, colour, ramp
from eigenlaw.study.jobs.images import image_patches, patch_spectrum
from eigenlaw.study.jobs.mlps import Layers, Source, Variant, mlp_layers
from eigenlaw.study.kit import (
    OPEN_QUESTIONS,
    About,
    Answer,
    Claim,
    Count,
    Estimate,
    FitTable,
    MlpActivation,
    Positive,
    Sheet,
    Study,
    Window,
    least,
    within,
)
from eigenlaw.study.layer_fits import drift, fit_sources, layer_alphas
from eigenlaw.study.shared_panels import estimates
from eigenlaw.study.wording import changes, spread

ABOUT = About(
    title="Images through random layers",
    slides=("Theory: weak preservation", OPEN_QUESTIONS),
    question="Do random layers keep the exponent of natural images, which are far from Gaussian?",
    shows="Random patches pass through iterated Gaussian sketches (a linear network) and through random MLPs. The "
    "control is Gaussian rows with the patches' covariance. The crosses are Paquette, Xiao and Zhu's values for whole "
    "CIFAR-10 images through ReLU layers, on ranks 1–100.",
    limits="By default the patches come from four photographs, so the input's exponent is theirs and not that of "
    "natural images at large. CIFAR-10 is other data of another size, and is drawn for orientation only.",
)
CIFAR = (1.29, 1.14, 1.05, 0.99, 0.95)


Results = dict[str, Layers]  # by source


def needs(
    study: Study,
    *,
    activations: list[MlpActivation],
    patch: Annotated[int, least(2)],
    patches: Count,
    width: Count,
    depth: Count,
    samples: Count,
    draws: Count,
    window: Window,
) -> Results:
    study.require_window(window, min(width, 3 * patch**2, samples - 1, patches - 1))
    rows = image_patches(study, patch, patches)
    control = study.job("spectra", "image_patches", patch_spectrum)(rows)
    sources: dict[str, Source] = {"images": rows, "Gaussian": control}
    variants = {name: Variant(activation=name) for name in activations}
    return {
        name: mlp_layers(
            study, f"patches_{name.lower()}", each, variants, width=width, depth=depth, samples=samples, draws=draws
        )
        for name, each in sources.items()
    }


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    fit_sources(fits, results, window)


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(len(results["images"]) + 1)
    for activation, draws in results["images"].items():
        panel, depth = sheet.panel(f"Patches, {activation} layers", y="λⱼ / trace"), len(draws[0]) - 1
        for layer, (spectrum, shade) in enumerate(zip(draws[0], ramp(depth + 1), strict=True)):
            label = fits.label(f"images {activation} layer {layer}", f"layer {layer}")
            panel.spectrum(label, spectrum, shade, over="trace", legend=layer in (0, 1, depth))
        panel.window(fits.window(f"images {activation} layer 0"))
        panel.ax.set_ylim(max(1e-8, panel.ax.get_ylim()[0]), 2)
    panel = sheet.panel("By depth", "layer", f"α, {fits.ranks(f'images {activation} layer 0')}", log="")
    for (source, variants), style in zip(results.items(), ("o-", "s--"), strict=True):
        for activation, draws in variants.items():
            alphas = layer_alphas(fits, f"{source} {activation}", draws)
            estimates(panel, f"{activation}, {source}", range(depth + 1), alphas, colour(activation), style)
    panel.line("relu, CIFAR-10", range(len(CIFAR)), CIFAR, INK, "x")
    panel.whole_ticks()


def _outcomes(results: Results, fits: FitTable) -> Iterator[tuple[str, int, Estimate, Estimate]]:
    """The activation, the depth, the drift of α, and its distance from the control's."""
    for name, draws in results["images"].items():
        depth = len(draws[0]) - 1
        gap = fits.difference(f"images {name} layer {depth}", f"Gaussian {name} layer {depth}")
        yield name, depth, drift(fits, f"images {name}", depth), gap


def claims(results: Results, fits: FitTable, *, exponent: Positive) -> Iterator[Claim]:
    for name, depth, change, gap in _outcomes(results, fits):
        statement = f"{depth} {name} layers keep the patches' exponent (change in α)."
        yield within(f"preserved.{name}", statement, change, 0, exponent)
        statement = f"After them, patches and Gaussian rows of equal covariance agree ({name}; difference in α)."
        yield within(f"gaussian.{name}", statement, gap, 0, exponent)


def answer(results: Results, fits: FitTable) -> Answer:
    outcomes = list(_outcomes(results, fits))
    name, depth, change, _ = max(outcomes, key=lambda outcome: abs(outcome[2].value))
    start = fits.estimate(f"images {name} layer 0")
    sentences = [
        f"Through {depth} {each} layers it {changes(moved)}, and differs from the Gaussian control's by {gap:+.2f}."
        for each, depth, moved, gap in outcomes
    ]
    return Answer(
        f"α = {start.value:.2f} moves by {change.value:+.2f} in {depth} {name} layers",
        " ".join([f"The patches have α = {start}.", *sentences, spread(len(results["images"][name]))]),
    )
