"""Deep random MLPs with residual connections and normalisation, at a finite and at an infinite width."""

from collections.abc import Iterator
from typing import TypedDict, cast

import numpy as np

import eigenlaw.experiment as ex
from eigenlaw.plots.labels import pretty
from eigenlaw.plots.panel import OVER_TOP
from eigenlaw.plots.style import BLUE, GREEN, GREY, INK, ORANGE, PALETTE, PURPLE, RED, SKY
from eigenlaw.study.figure_tools.layer_fits import fit_sources
from eigenlaw.study.figure_tools.layer_panels import depth_panel
from eigenlaw.study.jobs.features import gaussian_input
from eigenlaw.study.jobs.mlps import Layers, Variant, mlp_layers, network_layers
from eigenlaw.theory.architecture import Architecture, options_in_words

ABOUT = ex.About(
    title="At infinite width, residuals raise ReLU's slope; LayerNorm lowers it",
    formula=r"$\mathrm{plain:}\;H \mapsto f(W^\top H) \qquad \mathrm{residual:}\;H \mapsto H + g\,f(W^\top H)$",
    question="Once the effect of width is taken away, do residual connections and normalisation matter?",
    shows="One deep random MLP with options, on Gaussian inputs. Each row is one choice of options, and shows the "
    "slope of the last layer's spectrum. A filled dot is the infinitely wide network, so its distance from the "
    "input's slope is the work of the layers. An open dot is a network of finite width, with the range of its draws, "
    "so the link between the dots is the work of the width. A residual layer adds its input to its output, and the "
    "gain $g$ gives every branch the same variance. A norm acts before each layer: RMSNorm rescales the features to "
    "mean square 1, and LayerNorm first subtracts their mean. The details show the spectra, and the slope layer by "
    "layer.",
    limits="The networks are untrained and have no biases. A slope describes its window only, so this figure compares "
    "architectures and does not test whether one keeps the exponent. A residual connection needs equal widths, so the "
    "first layer has one at the finite width and none at infinite width. An odd activation such as tanh has no mean "
    "to subtract, so LayerNorm hardly affects it.",
)
WIDTHS = ("finite", "infinite")
_SHADES = (RED, BLUE, PURPLE, SKY, GREEN, *PALETTE)


class NamedVariant(Variant):
    name: ex.Name


class Results(TypedDict):
    spectra: dict[str, Layers]  # by `WIDTHS`
    layers: list[int]
    variants: dict[str, Variant]


def needs(
    study: ex.Study,
    *,
    variants: list[NamedVariant],
    width: ex.Count,
    depth: ex.Repeats,
    samples: ex.Count,
    draws: ex.Repeats,
    inputs: ex.Count,
    window: ex.Window,
) -> Results:
    options = {each["name"]: cast(Variant, {k: v for k, v in each.items() if k != "name"}) for each in variants}
    study.require(len(options) == len(variants), "measure.variants", "each name may appear once")
    study.require_window(window, min(width, samples - 1))
    layers, source = sorted({0, depth // 3, depth}), gaussian_input(study, width)
    finite = mlp_layers(
        study, "variants", source, options, width=width, depth=depth, samples=samples, draws=draws, layers=layers
    )
    infinite = network_layers(study, "variants", source, options, layers=layers, top=window[1], inputs=inputs)
    return {"spectra": {"finite": finite, "infinite": infinite}, "layers": layers, "variants": options}


def fit(fits: ex.FitTable, results: Results, *, window: ex.Window) -> None:
    fit_sources(fits, results["spectra"], window, results["layers"])


def _label(results: Results, name: str) -> str:
    variant = results["variants"][name]
    return ", ".join([pretty(variant["activation"]), *options_in_words(Architecture(**variant))])


def _slope(results: Results, fits: ex.FitTable, width: str, name: str) -> ex.Estimate:
    return fits.estimate(f"{width} {name} layer {results['layers'][-1]}")


def _limit(results: Results, name: str) -> ex.Spectrum:
    """The last layer at infinite width."""
    return results["spectra"]["infinite"][name][0][-1]


def _input(results: Results) -> str:
    """The name of the input's fit."""
    return f"infinite {next(iter(results['variants']))} layer 0"


def _width(results: Results) -> str:
    return f"width {next(iter(results['spectra']['finite'].values()))[0][-1].dim}"


def _effects(results: Results, fits: ex.FitTable, option: str, value: object) -> dict[str, float]:
    """For each nonlinear variant with this option, its slope at infinite width less that of the variant without."""
    networks = {name: Architecture(**each) for name, each in results["variants"].items()}
    effects = {}
    for name, network in networks.items():
        if getattr(network, option) != value or network.activation == "linear":
            continue
        without = Architecture(**cast(Variant, {k: v for k, v in results["variants"][name].items() if k != option}))
        for other in (other for other in networks if networks[other] == without):
            effects[name] = _slope(results, fits, "infinite", name).value
            effects[name] -= _slope(results, fits, "infinite", other).value
    return effects


def draw(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    names = sorted(results["variants"], key=lambda name: -_slope(results, fits, "infinite", name).value)
    x_label = f"slope on {fits.ranks(_input(results))} after {results['layers'][-1]} layers"
    panel, rows = sheet.panel("", x_label, "", log=""), range(len(names))
    finite, infinite = ([_slope(results, fits, width, name) for name in names] for width in WIDTHS)
    for row, name, narrow, wide in zip(rows, names, finite, infinite, strict=True):
        panel.line(_label(results, name), [narrow.value, wide.value], [row, row], GREY, ":", legend=False, weight=0.6)
        panel.line(f"{_label(results, name)}, range", [narrow.low, narrow.high], [row, row], ORANGE, legend=False)
        doubt = "?" if _limit(results, name).notes else ""
        place = {"ha": "center", "va": "bottom", "bbox": {"color": "white", "pad": 0}}
        panel.text(f"{wide.value:.2f}{doubt}", wide.value, row - 0.2, BLUE, **place)
    panel.line("infinite width", [each.value for each in infinite], rows, BLUE, "o", weight=1.8)
    dots = panel.line(_width(results), [each.value for each in finite], rows, ORANGE, "o", weight=1.5)
    dots.set(markerfacecolor="white", markeredgewidth=dots.get_markersize() / 5)
    panel.mark("the input's slope", fits.estimate(_input(results)).value, INK, "--")
    panel.ax.set_yticks(rows, [_label(results, name) for name in names])
    panel.ax.set_ylim(len(names) - 0.5, -0.8)
    panel.ax.grid(False, axis="y")
    panel.legend("?: too few sampled inputs" if any(_limit(results, name).notes for name in names) else "")


def details(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(4, columns=2)
    linear = [name for name, each in results["variants"].items() if each["activation"] == "linear"]
    others = [name for name in results["variants"] if name not in linear]
    shades = dict.fromkeys(linear, GREY) | {name: _SHADES[k % len(_SHADES)] for k, name in enumerate(others)}
    for width, title in (("infinite", "Infinite width"), ("finite", _width(results).capitalize())):
        looks = {f"{width} {name}": (_label(results, name), shade) for name, shade in shades.items()}
        depth_panel(sheet, f"{title}, layer by layer", fits, looks, results["layers"])
        panel = sheet.panel(f"{title}, layer {results['layers'][-1]}", y=OVER_TOP)
        window = fits.window(_input(results))
        for name, shade in shades.items():
            spectra = [each[-1] for each in results["spectra"][width][name]]
            panel.spectrum(_label(results, name), spectra, shade, over="top", last=window[1], legend=False)


def _width_effects(results: Results, fits: ex.FitTable) -> list[float]:
    """For each variant, its slope at infinite width less that at the finite width."""
    names = results["variants"]
    return [_slope(results, fits, "infinite", n).value - _slope(results, fits, "finite", n).value for n in names]


def claims(results: Results, fits: ex.FitTable, *, exponent: ex.Positive) -> Iterator[ex.Claim]:
    ranks, doubt = fits.ranks(_input(results)), "too few inputs were sampled for these ranks"
    statement = f"The slope at {_width(results)} is not that of infinite width (the median distance, {ranks})."
    yield ex.at_least("width", statement, float(np.median(np.abs(_width_effects(results, fits)))), exponent)
    for name, effect in _effects(results, fits, "residual", True).items():
        statement = f"At infinite width, residual connections raise the slope ({_label(results, name)}; {ranks})."
        yield ex.at_least(f"residual.{name}", statement, effect, exponent).unless(
            bool(_limit(results, name).notes), doubt
        )
    for name, effect in _effects(results, fits, "norm", "layer").items():
        statement = f"At infinite width, LayerNorm lowers the slope ({_label(results, name)}; {ranks})."
        yield ex.at_most(f"norm.{name}", statement, effect, -exponent).unless(bool(_limit(results, name).notes), doubt)


def answer(results: Results, fits: ex.FitTable) -> ex.Answer:
    names = [name for name, each in results["variants"].items() if each["activation"] != "linear"]
    slopes = [
        f"{_slope(results, fits, 'infinite', name).value:.2f} ({_label(results, name)})"
        for name in names or results["variants"]
    ]
    effects = _width_effects(results, fits)
    text = f"At {_width(results)} the slopes differ from these by {-max(effects):+z.2f} to {-min(effects):+z.2f}."
    if slopes[3:]:
        text = f"The other networks have {', '.join(slopes[3:])}. {text}"
    return ex.Answer(
        f"After {results['layers'][-1]} infinitely wide layers, the input's slope of "
        f"{fits.estimate(_input(results)).value:.2f} on {fits.ranks(_input(results))} has become "
        f"{', '.join(slopes[:3])}.",
        text,
    )
