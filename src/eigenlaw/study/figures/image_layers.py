"""Natural-image patches through iterated sketches and random MLPs."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated

import eigenlaw.experiment as ex
from eigenlaw.plots.labels import pretty
from eigenlaw.plots.panel import OVER_TOP, Panel
from eigenlaw.plots.style import BLUE, GREY, ORANGE, colour
from eigenlaw.study.figure_tools.fit_panels import estimates
from eigenlaw.study.figure_tools.layer_fits import drift, fit_sources
from eigenlaw.study.figure_tools.layer_panels import depth_panel, laws_outside, layer_labels, layers_panel, range_note
from eigenlaw.study.figure_tools.preservation import local_trend, preserved
from eigenlaw.study.jobs.images import image_patches, patch_spectrum
from eigenlaw.study.jobs.mlps import Layers, Variant, mlp_layers, network_layers, sketch_layers

WEAK = 0.25  # the root mean square of the weak tanh network's pre-activations
LECTURE = (1.30, 1.32)  # α in every layer of its tanh MLP, on CIFAR-10
ABOUT = ex.About(
    title="Almost linear layers keep the slope of images",
    formula=r"$\mathrm{sketch:}\;X \mapsto W^\top X \qquad \mathrm{layer:}\;X \mapsto f(W^\top X)$",
    question="Do random layers keep the exponent of natural images, which are far from Gaussian?",
    shows="Left: image patches pass through a random tanh MLP with small weights. Its pre-activations have root mean "
    f"square {WEAK}, where tanh is almost linear. Right: the change of the slope after each layer, beside that of a "
    "network with full weights, whose pre-activations have root mean square 1. The infinitely wide network reads "
    "Gaussian rows with the patches' covariance, and shows how much of the change is not due to the width. The "
    "details have the spectra with full weights, and a power-law covariance that passes through a chain of sketches. "
    "A sketch is a multiplication by a new Gaussian matrix $W$, with no activation.",
    limits="By default the patches come from four photographs, so the input's exponent is theirs and not that of "
    "natural images at large. The lecture used whole CIFAR-10 images, so only the changes can be compared. Its "
    "weights' scale is not known to us. A lower slope on so few ranks need not be a new exponent: the theorem's "
    "logarithms lower the slope too.",
)

Results = dict[str, Layers]  # by source


def needs(
    study: ex.Study,
    *,
    activations: list[ex.MlpActivation],
    sketches: Annotated[list[ex.Count], ex.least(2), {"uniqueItems": False}],
    patch: Annotated[int, ex.least(2)],
    patches: ex.Count,
    width: ex.Count,
    depth: ex.Repeats,
    samples: ex.Count,
    draws: ex.Repeats,
    inputs: ex.Count,
    window: ex.Window,
) -> Results:
    study.require_window(window, min(width, 3 * patch**2, samples - 1, patches - 1, *sketches))
    rows = image_patches(study, patch, patches)
    gaussian = study.job("spectra", "image_patches", patch_spectrum, ex.Cost(3, 1000 + 4e-5 * (3 * patch**2) ** 2))(
        rows
    )
    variants = {name: Variant(activation=name) for name in activations if name != "linear"}
    variants |= {"linear": Variant(activation="linear"), "weak tanh": Variant(activation="tanh", scale=WEAK)}
    first, layers = next(iter(variants)), partial(mlp_layers, width=width, depth=depth, samples=samples, draws=draws)
    return {
        "images": layers(study, "patches_images", rows, variants),
        "Gaussian": layers(study, "patches_gaussian", gaussian, {first: variants[first]}),
        "infinite": network_layers(
            study,
            "patches",
            gaussian,
            {first: variants[first]},
            layers=[*range(depth + 1)],
            top=window[1],
            inputs=inputs,
        ),
        "sketches": {"linear": sketch_layers(study, sketches, draws=1)},
    }


def fit(fits: ex.FitTable, results: Results, *, window: ex.Window) -> None:
    fit_sources(fits, results, window)


def _featured(results: Results) -> tuple[str, int]:
    """The main figure's activation, and the depth."""
    ((name, draws),) = results["Gaussian"].items()
    return name, len(draws[0]) - 1


def _label(name: str) -> str:
    return "tanh, small weights" if name == "weak tanh" else pretty(name)


def _sketched(results: Results) -> list[int]:
    return [len(each) for each in results["sketches"]["linear"][0]]


def _patches(sheet: ex.Sheet, results: Results, fits: ex.FitTable, name: str, layers: list[int]) -> Panel:
    title, draws = f"Patches: {_label(name)}", results["images"][name]
    return layers_panel(sheet, title, fits, f"images {name}", draws, layer_labels(layers), 5)


def _changes(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    name, depth = _featured(results)
    y_label = f"change of slope, {fits.ranks('images linear layer 0')}"
    panel = sheet.panel("Layer by layer (below 0 is flatter)", "layer", y_label, log="")
    spread, width = LECTURE[1] - LECTURE[0], results["images"]["linear"][0][-1].dim
    panel.ax.axhspan(-spread, spread, color=GREY, alpha=0.35, lw=0, label=f"lecture's tanh: within ±{spread:.2f}")
    for network, label, shade, style in (
        ("images weak tanh", "tanh, small weights: almost linear", BLUE, "o-"),
        (f"infinite {name}", f"{pretty(name)}, full weights, infinite width", colour(name), "o:"),
        (f"images {name}", f"{pretty(name)}, full weights, width {width}", colour(name), "o-"),
    ):
        changes = [drift(fits, network, layer) for layer in range(1, depth + 1)]
        estimates(panel, label, range(depth + 1), [ex.Estimate(0, 0, 0), *changes], shade, style)
    low, high = panel.ax.get_ylim()
    panel.ax.set_ylim(low - 0.6 * (high - low), high)  # room for the legend
    panel.whole_ticks()
    panel.legend(range_note(len(results["images"][name])), "lower left")


def _sketches(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    dims = _sketched(results)
    labels = {0: f"input: {dims[0]:,}"} | {k: f"then {dim:,}" for k, dim in enumerate(dims[1:], 1)}
    panel = layers_panel(sheet, "Linear sketches", fits, "sketches linear", results["sketches"]["linear"], labels)
    panel.legend("dimensions", "lower left")


def draw(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(2)
    _, depth = _featured(results)
    panel, curves = sheet.panel("Image patches, tanh with small weights", y=OVER_TOP), {}
    for layer, label, shade, weight in ((0, "input", GREY, 1.7), (depth, f"after layer {depth}", BLUE, 0.8)):
        spectra = [each[layer] for each in results["images"]["weak tanh"]]
        panel.spectrum(label, spectra, shade, over="top", weight=weight)
        curves[f"images weak tanh layer {layer}"] = spectra, shade
    laws_outside(panel, fits, curves, "top", 5)
    panel.legend("dashed: fits, shifted", "lower left")
    _changes(sheet, results, fits)


def details(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    name, depth = _featured(results)
    others = [each for each in results["images"] if each != "weak tanh"][:7]
    sheet.layout(len(others) + 2)
    _sketches(sheet, results, fits)
    for each in others:
        _patches(sheet, results, fits, each, sorted({round(depth * k / 4) for k in range(5)}))
    looks = {
        f"images {each}": (_label(each), BLUE if each == "weak tanh" else colour(each)) for each in results["images"]
    }
    looks |= {f"Gaussian {name}": (f"{pretty(name)}, Gaussian rows", ORANGE)}
    depth_panel(sheet, "Layer by layer", fits, looks, range(depth + 1))


def claims(results: Results, fits: ex.FitTable, *, exponent: ex.Positive) -> Iterator[ex.Claim]:
    (name, depth), sketches = _featured(results), len(_sketched(results)) - 1
    change = f"its change on {fits.ranks('images linear layer 0')}"
    statement = f"Linear sketches, which add no logarithm, keep the input's slope ({change}, after {sketches})."
    yield ex.within("sketches", statement, drift(fits, "sketches linear", sketches), 0, exponent, "statement")
    statement = f"With small weights, {depth} tanh layers keep the images' slope, as on the lecture's slide ({change})."
    yield ex.within("weak-tanh", statement, drift(fits, "images weak tanh", depth), 0, exponent)
    statement = f"Images and Gaussian rows of equal covariance agree after {depth} {pretty(name)} layers (gap in α)."
    gap = fits.difference(f"images {name} layer {depth}", f"Gaussian {name} layer {depth}")
    yield ex.within(f"gaussian.{name}", statement, gap, 0, exponent)
    (source, *_, output), last = results["infinite"][name][0], fits.window("images linear layer 0")[1]
    statement = (
        f"On the fitted ranks, {depth} infinitely wide {pretty(name)} layers cannot be told from a map that keeps the "
        "exponent of the images' covariance."
    )
    claim = preserved(f"preserved.{name}", statement, local_trend(output, last), local_trend(source, last))
    yield claim.unless(bool(output.notes), "too few inputs were sampled for these ranks")


def answer(results: Results, fits: ex.FitTable) -> ex.Answer:
    (name, depth), sketches = _featured(results), len(_sketched(results)) - 1

    def moved(network: str, layer: int = depth) -> str:
        return f"{drift(fits, network, layer).value:+z.2f}"

    return ex.Answer(
        f"On image patches, {depth} tanh layers with small weights change the slope by {moved('images weak tanh')}. "
        f"With full weights, {pretty(name)} layers change it by {moved(f'images {name}')}.",
        f"The patches start with a slope of {fits.estimate('images linear layer 0').value:.2f} on "
        f"{fits.ranks('images linear layer 0')}. On the lecture's slide it stays between {LECTURE[0]:.2f} and "
        f"{LECTURE[1]:.2f} in every layer, at a scale of the weights that the slide does not give. Gaussian rows of "
        f"equal covariance change by {moved(f'Gaussian {name}')}, or by {moved(f'infinite {name}')} at infinite width. "
        f"In {sketches} linear sketches the slope changes by {moved('sketches linear', sketches)}.",
    )
