"""Deep random MLPs with residual connections, normalisation and other weight scales."""

from collections.abc import Iterator
from typing import TypedDict, cast

from eigenlaw.base.arrays import log_spaced
from eigenlaw.plots.labels import law, pretty
from eigenlaw.plots.panel import OVER_TOP
from eigenlaw.plots.style import BLUE, BROWN, GREY, INK, ORANGE, PURPLE, SKY, colour, spare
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
from eigenlaw.study.layer_fits import drift, fit_networks, preserved
from eigenlaw.study.layer_panels import depth_panel
from eigenlaw.study.wording import span

ABOUT = About(
    title="Which architectures keep the exponent through depth?",
    slides=("One-block stability can propagate through depth", OPEN_QUESTIONS),
    formula=r"$\mathrm{plain:}\;H \mapsto f(W^\top H) \qquad \mathrm{residual:}\;H \mapsto H + g\,f(W^\top H)$",
    question="A small change in each block can add up. Which architectures keep the input's exponent through depth?",
    shows="One random MLP with options, on Gaussian inputs. Within a draw every variant has the same weights and rows. "
    "The scale is the root mean square of the pre-activations, and is 1 unless named. A norm acts before each layer. "
    "The gain $g$ makes each residual branch add the input's variance. The linear network is the control: its drift "
    "comes from finite width alone, and the window ends before its cutoff. Left: the change in the exponent at the "
    "last layer. Right: the spectra of the non-linear networks that moved least and most.",
    limits="The networks are untrained, have one width and have no biases. Deep spectra bend, so the exponent "
    "describes its window only.",
)
NORMS = {"none": "", "layer": "LayerNorm", "rms": "RMSNorm"}
GROUPS = {
    "plain": "Plain networks",
    "residual": "Residual networks without a norm",
    "normalised": "Networks with a norm",
}


class NamedVariant(Variant):
    name: Name


class Results(TypedDict):
    spectra: Layers
    layers: list[int]
    variants: dict[str, Variant]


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
    if all(_group(each) != "control" for each in options.values()):
        options["linear control"] = Variant(activation="linear")
    study.require_window(window, min(width, samples - 1))
    layers, inputs = sorted({0, depth, *log_spaced(1, depth, 5).tolist()}), gaussian_input(study, width)
    return {
        "spectra": mlp_layers(
            study, "variants", inputs, options, width=width, depth=depth, samples=samples, draws=draws, layers=layers
        ),
        "layers": layers,
        "variants": options,
    }


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    fit_networks(fits, results["spectra"], window, results["layers"])


def _group(variant: Variant) -> str:
    if variant.get("norm", "none") != "none":
        return "normalised"
    return "residual" if variant.get("residual") else "control" if variant["activation"] == "linear" else "plain"


def _label(variant: Variant) -> str:
    scale = variant.get("scale", 1)
    options = ("residual" * variant.get("residual", False), NORMS[variant.get("norm", "none")])
    extras = (f"scale {scale:g}" * (scale != 1), "the control" * (_group(variant) == "control"))
    return ", ".join(filter(None, (pretty(variant["activation"]), *options, *extras)))


def _drifts(results: Results, fits: FitTable) -> dict[str, Estimate]:
    """The smallest first."""
    drifts = {name: drift(fits, name, results["layers"][-1]) for name in results["spectra"]}
    return dict(sorted(drifts.items(), key=lambda item: abs(item[1].value)))


def _members(results: Results, fits: FitTable, *groups: str) -> list[str]:
    return [name for name in _drifts(results, fits) if _group(results["variants"][name]) in groups]


def _extremes(results: Results, fits: FitTable) -> tuple[str, str]:
    """The networks that moved least and most, apart from the control."""
    names = _members(results, fits, *GROUPS) or list(results["spectra"])
    return names[0], names[-1]


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    if sheet.size == "column":  # stacked panels share a margin, and the bars' names need half the width
        _changes(sheet, results, fits)
        return
    sheet.layout(2, widths=(4, 5.2))
    _changes(sheet, results, fits)
    _spectra(sheet, results, fits)


def _changes(sheet: Sheet, results: Results, fits: FitTable) -> None:
    drifts, depth, variants = _drifts(results, fits), results["layers"][-1], results["variants"]
    least = next(iter(drifts))
    draws = len(results["spectra"][least])
    x = f"change in α, {fits.ranks(f'{least} layer 0')}" + f"\n(black lines span {draws} draws)" * (draws > 1)
    panel = sheet.panel(f"After {depth} layers", x, "", log="")
    for row, (name, change) in enumerate(drifts.items()):
        panel.ax.barh(row, change.value, 0.7, color=colour(variants[name]["activation"]))
        panel.line(_label(variants[name]), [change.low, change.value, change.high], [row] * 3, INK, legend=False)
    panel.ax.set_yticks(range(len(drifts)), [_label(variants[name]) for name in drifts])
    panel.ax.set_ylim(len(drifts) - 0.4, -0.6)
    panel.ax.grid(False, axis="y")
    panel.ax.locator_params("x", nbins=4)
    panel.mark("no change", 0, INK, "-", legend=False)


def _spectra(sheet: Sheet, results: Results, fits: FitTable) -> None:
    (least, most), variants = _extremes(results, fits), results["variants"]
    draws = len(results["spectra"][least])
    panel = sheet.panel("The smallest and the largest change", y=OVER_TOP)
    window = fits.window(f"{least} layer 0")
    curves = [("input", least, 0, GREY), (_label(variants[least]), least, -1, BLUE)]
    for label, name, index, shade in curves + [(_label(variants[most]), most, -1, ORANGE)] * (most != least):
        spectra = [draw[index] for draw in results["spectra"][name]]
        alpha = fits.estimate(f"{name} layer {results['layers'][index]}").value
        panel.spectrum(f"{label}: {law(alpha)}", spectra, shade, over="top", last=3 * window[1], weight=1.6)
        panel.law(f"{label}, fit", spectra, window, alpha, over="top", legend=False, weight=0.7)
    low, high = panel.ax.get_ylim()
    panel.ax.set_ylim(low * (low / high) ** 0.42, high)
    panel.legend("dashed: fits" + "; bands span the draws" * (draws > 1), "lower left")


def details(sheet: Sheet, results: Results, fits: FitTable) -> None:
    variants, control = results["variants"], _members(results, fits, "control")[0]
    others = {name: each for name, each in variants.items() if name != control} or variants
    families = list(dict.fromkeys(each["activation"] for each in others.values()))
    sheet.layout(2 * len(families), columns=2)
    for family in families:
        own = [name for name, each in others.items() if each["activation"] == family]
        shades = dict(zip(own, [colour(family), BLUE, PURPLE, SKY, ORANGE, BROWN, *map(spare, own)], strict=False))
        looks = {name: (_label(variants[name]), shade) for name, shade in (shades | {control: GREY}).items()}
        depth_panel(sheet, f"{pretty(family)}, layer by layer", fits, looks, results["layers"])
        panel = sheet.panel(f"{pretty(family)}, layer {results['layers'][-1]}", y=OVER_TOP)
        for name, (label, shade) in looks.items():
            panel.spectrum(label, [draw[-1] for draw in results["spectra"][name]], shade, over="top", legend=False)
        panel.window(fits.window(f"{control} layer 0"))
        panel.ax.set_ylim(1e-5, 2)


def claims(results: Results, fits: FitTable, *, exponent: Positive) -> Iterator[Claim]:
    drifts, name = _drifts(results, fits), _members(results, fits, "control")[0]
    keep = f"the input's exponent to layer {results['layers'][-1]}"
    change, control = f"change in α, {fits.ranks(f'{name} layer 0')}", drifts[name]
    yield within("control", f"Control: a linear network keeps {keep} ({change}).", control, 0, exponent)
    for group, words in GROUPS.items():
        for worst in _members(results, fits, group)[-1:]:
            statement = f"{words} keep {keep} (the largest {change}: {_label(results['variants'][worst])})."
            yield preserved(f"preserved.{group}", statement, drifts[worst], control, exponent)


def answer(results: Results, fits: FitTable) -> Answer:
    drifts, control = _drifts(results, fits), _members(results, fits, "control")[0]
    least, most = (
        f"{drifts[name].value:+z.2f} ({_label(results['variants'][name])})" for name in _extremes(results, fits)
    )
    groups = "; ".join(
        f"{words.lower()}, {span((drifts[name].value for name in names), '+.2f')}"
        for group, words in GROUPS.items()
        if (names := _members(results, fits, group))
    )
    return Answer(
        f"After {results['layers'][-1]} random layers, α = {fits.estimate(f'{control} layer 0').value:.2f} has changed "
        f"least by {least} and most by {most}.",
        f"The changes by kind are: {groups or 'none but the control'}. The linear control, which feels finite width "
        f"alone, changes by {drifts[control].value:+z.2f}.",
    )
