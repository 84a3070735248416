"""Deep random MLPs with residual connections, normalisation and other weight scales."""

from collections.abc import Iterator
from typing import TypedDict, cast

from eigenlaw.base.arrays import log_spaced
from eigenlaw.plots.style import BLUE, BROWN, GREY, INK, PURPLE, SKY, colour, spare
from eigenlaw.study.jobs.features import gaussian_input
from eigenlaw.study.jobs.mlps import Layers, Variant, mlp_layers
from eigenlaw.study.kit import (
    OPEN_QUESTIONS,
    About,
    Answer,
    Claim,
    Count,
    Estimate,
    FitTable,
    Name,
    Positive,
    Sheet,
    Study,
    Window,
    within,
)
from eigenlaw.study.layer_fits import drift
from eigenlaw.study.shared_panels import estimates
from eigenlaw.study.wording import span, spread

ABOUT = About(
    title="Depth, residuals and norms",
    slides=("One-block stability can propagate through depth", OPEN_QUESTIONS),
    question="A small change in each block can add up. Which architectures keep the input's exponent through depth?",
    shows="One random MLP with options, on Gaussian inputs. Within a seed every variant has the same weights and rows. "
    "The scale is the root mean square of the pre-activations (1 unless named), a norm acts before each layer and has "
    "no gain, and each residual branch adds the input's variance. The linear network is the control: its drift comes "
    "from finite width alone.",
    limits="Untrained networks at one width, without biases. Depth over width matters, as the control shows, and α "
    "describes the window only: deep spectra bend.",
)


class NamedVariant(Variant):
    name: Name


class Results(TypedDict):
    spectra: Layers
    layers: list[int]
    activations: dict[str, str]


def needs(
    study: Study,
    *,
    variants: list[NamedVariant],
    width: Count,
    depth: Count,
    samples: Count,
    draws: Count,
    window: Window,
) -> Results:
    options = {each["name"]: cast(Variant, {k: v for k, v in each.items() if k != "name"}) for each in variants}
    study.require(len(options) == len(variants), "measure.variants", "each name may appear once")
    study.require_window(window, min(width, samples - 1))
    layers, inputs = sorted({0, depth, *log_spaced(1, depth, 5).tolist()}), gaussian_input(study, width)
    return {
        "spectra": mlp_layers(
            study, "variants", inputs, options, width=width, depth=depth, samples=samples, draws=draws, layers=layers
        ),
        "layers": layers,
        "activations": {each["name"]: each["activation"] for each in variants},
    }


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    for name, draws in results["spectra"].items():
        for layer, spectra in zip(results["layers"], zip(*draws, strict=True), strict=True):
            fits.add_exponent(f"{name} layer {layer}", spectra, window)


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    layers, kinds = results["layers"], results["activations"]
    families = [kind for kind in dict.fromkeys(kinds.values()) if kind != "linear"] or ["linear"]
    sheet.layout(2 * len(families), columns=2)
    for family in families:
        own = [name for name, kind in kinds.items() if kind == family]
        shades = dict(zip(own, [colour(family), BLUE, PURPLE, SKY, INK, BROWN, *map(spare, own)], strict=False))
        shades |= {name: GREY for name, kind in kinds.items() if kind == "linear"}
        key = f"{own[0]} layer 0"
        depth = sheet.panel(f"{family}, by depth", "layer", f"α, {fits.ranks(key)}", log="")
        spectra = sheet.panel(f"{family}, layer {layers[-1]}", y="λⱼ / trace")
        for name, shade in shades.items():
            estimates(depth, name, layers, [fits.estimate(f"{name} layer {layer}") for layer in layers], shade)
            last = [draw[-1] for draw in results["spectra"][name]]
            spectra.spectrum(fits.label(f"{name} layer {layers[-1]}", name), last, shade, over="trace")
        depth.level("input", fits.estimate(key).value)
        depth.whole_ticks()
        spectra.window(fits.window(key))
        spectra.ax.set_ylim(max(1e-7, spectra.ax.get_ylim()[0]), 1)


def _drifts(results: Results, fits: FitTable) -> dict[str, Estimate]:
    depth = results["layers"][-1]
    return {name: drift(fits, name, depth) for name in results["spectra"]}


def claims(results: Results, fits: FitTable, *, exponent: Positive) -> Iterator[Claim]:
    for name, change in _drifts(results, fits).items():
        statement = f"{name} keeps the input's exponent to layer {results['layers'][-1]} (change in α)."
        yield within(f"preserved.{name}", statement, change, 0, exponent)


def answer(results: Results, fits: FitTable) -> Answer:
    drifts, depth = _drifts(results, fits), results["layers"][-1]
    ordered = sorted(drifts, key=lambda name: abs(drifts[name].value))
    listing = "; ".join(f"{name} {drifts[name]:+.2f}" for name in ordered)
    return Answer(
        f"by layer {depth}, α moves by {span((each.value for each in drifts.values()), '+.2f')}; "
        f"least for {ordered[0]}",
        f"The change in α from the input to layer {depth}, smallest first: {listing}. "
        f"{spread(len(results['spectra'][ordered[0]]))}",
    )
