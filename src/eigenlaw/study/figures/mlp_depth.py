"""Spectra through the layers of random MLPs, at a finite and at an infinite width."""

from collections.abc import Iterator
from functools import partial
from typing import Annotated, TypedDict

import numpy as np

import eigenlaw.experiment as ex
from eigenlaw.plots.labels import pretty
from eigenlaw.plots.panel import OVER_TOP, RANK
from eigenlaw.plots.style import GREY, INK, ORANGE, PURPLE, colour
from eigenlaw.study.figure_tools.end_labels import label_ends
from eigenlaw.study.figure_tools.fit_panels import estimates, labelled_window
from eigenlaw.study.figure_tools.fit_table import Estimate
from eigenlaw.study.figure_tools.layer_fits import drift, fit_networks, layer_alphas
from eigenlaw.study.figure_tools.layer_panels import depth_panel, layer_labels, layers_panel, range_note
from eigenlaw.study.figure_tools.preservation import Trend, band, local_trend, preserved
from eigenlaw.study.jobs.embeddings import random_embedding
from eigenlaw.study.jobs.features import gaussian_input
from eigenlaw.study.jobs.mlps import Layers, PowerLaw, Variant, mlp_layers, network_layers
from eigenlaw.study.jobs.texts import zipf_text

ABOUT = ex.About(
    title="Narrow networks flatten the early ranks more than infinite ones",
    formula=r"$H^{(\ell)} = f(W^{(\ell)\top} H^{(\ell-1)}),\quad \Sigma_\ell = \mathrm{Cov}(H^{(\ell)}),\quad "
    r"\lambda_j(\Sigma_\ell) \asymp j^{-\alpha}\;?$",
    shows="If every layer kept the exponent, then by induction the whole network would. Here Gaussian inputs pass "
    "through an MLP with random weights $W$ and the activation $f$, and each layer's pre-activations have mean square "
    "1. The slope is the exponent of a straight line through some ranks. Left: the last layer's spectrum at three "
    "widths. Right: the slope after each layer. At infinite width only the layers themselves can change it. One "
    "layer of $y^2$ provably keeps the exponent, and yet its logarithm lowers the slope too. The details test "
    "infinitely wide networks, on this input and on a steeper one. There a grey band holds the slopes that the "
    "theorem's logarithms can explain, up to those of $y^3$. The details also have any other activations, and "
    "embedded tokens of Zipf text.",
    limits="A finite width flattens the early ranks and steepens those near the width, so its effect depends on the "
    "window. The infinitely wide networks read an input with more coordinates than the others do, so that its last "
    "eigenvalue lies beyond the ranks shown. The test describes only these ranks. For ReLU it is proved that the "
    "slope leaves α for good, so a ReLU network that passes has only not yet shown its loss.",
)
CONTROLS = ("y^2", "y^3")  # one layer of each provably keeps the exponent
MOST_INPUTS, WIDEST = 1536, 8192  # they keep the predicted networks within 5 GB
INPUTS = ("infinite", "steep")  # the study's own exponent and the steeper one, both at infinite width


class Results(TypedDict):
    networks: dict[str, Layers]  # "Gaussian" and "Zipf" at `width`, "wider", and `INPUTS`
    controls: dict[str, Layers]  # by `INPUTS`
    alphas: dict[str, float]  # by `INPUTS`


def needs(
    study: ex.Study,
    *,
    activations: list[ex.MlpActivation],
    width: ex.Count,
    depth: ex.Repeats,
    samples: ex.Count,
    draws: ex.Repeats,
    steep: ex.Exponent,
    top: Annotated[int, ex.least(40)] | None,
    window: ex.Window,
) -> Results:
    table_width = study.shared["random_embedding"]["width"]
    study.require_window(window, min(width, samples - 1, table_width))
    variants = {name: Variant(activation=name) for name in ["linear", *activations]}
    tested = {name: each for name, each in variants.items() if name != "linear"} or variants
    featured = dict(list(tested.items())[:1])
    source, text = gaussian_input(study, width), zipf_text(study, dependent=False)
    top = max(top or min(max(2 * width, 100), 4096), window[1])
    inputs, wider = min(3 * top // 8, MOST_INPUTS), min(4 * width, max(width, WIDEST))
    simulated = partial(mlp_layers, width=width, depth=depth, samples=samples, source_width=table_width)
    predicted, ends = partial(network_layers, study, top=top, inputs=inputs), sorted({0, 1, depth})
    alphas = {"infinite": study.shared["gaussian"]["alpha"], "steep": steep}
    laws = {name: PowerLaw(dim=2 * top, alpha=alpha) for name, alpha in alphas.items()}
    controls = {name: Variant(activation=name) for name in CONTROLS}
    return {
        "networks": {
            "Gaussian": simulated(study, "gaussian", source, variants, draws=draws),
            "Zipf": simulated(study, "zipf", (text, random_embedding(study, text)), featured, draws=1),
            "wider": predicted("wider", source, featured, layers=[0, depth], width=wider, inputs=2 * wider),
            "infinite": predicted("infinite", laws["infinite"], tested, layers=list(range(depth + 1))),
            "steep": predicted("steep", laws["steep"], tested, layers=ends),
        },
        "controls": {name: predicted(f"{name}_controls", laws[name], controls, layers=[0, 1]) for name in INPUTS},
        "alphas": alphas,
    }


def fit(fits: ex.FitTable, results: Results, *, window: ex.Window) -> None:
    depth = _depth(results)
    stored = {"wider": [0, depth], "steep": sorted({0, 1, depth})}
    for source, variants in results["networks"].items():
        fit_networks(fits, {f"{source} {name}": draws for name, draws in variants.items()}, window, stored.get(source))
    for source, variants in results["controls"].items():
        fit_networks(fits, {f"{source} control {name}": draws for name, draws in variants.items()}, window)


def _depth(results: Results) -> int:
    return len(results["networks"]["Gaussian"]["linear"][0]) - 1


def _tested(results: Results) -> list[str]:
    """The activations that run at infinite width. The main figure shows the first."""
    return list(results["networks"]["infinite"])


def _last_layer(results: Results, source: str, name: str) -> list[ex.Spectrum]:
    return [draw[-1] for draw in results["networks"][source][name]]


def _width(results: Results, source: str) -> str:
    return f"width {_last_layer(results, source, _tested(results)[0])[0].dim}"


def _trend(spectrum: ex.Spectrum) -> Trend:
    return local_trend(spectrum, spectrum.rank)


def _spectra(sheet: ex.Sheet, results: Results, fits: ex.FitTable, name: str) -> None:
    panel = sheet.panel(f"After {_depth(results)} {pretty(name)} layers", y=OVER_TOP)
    source, *_, infinite = results["networks"]["infinite"][name][0]
    panel.spectrum("input", source, GREY, over="top")
    for key, shade in (("Gaussian", ORANGE), ("wider", PURPLE)):
        if name in results["networks"][key]:
            panel.spectrum(_width(results, key), _last_layer(results, key, name), shade, over="top", last=len(source))
    panel.spectrum("infinite width", infinite, colour(name), over="top")
    labelled_window(panel, fits.window(f"Gaussian {name} layer 0"))
    panel.ax.set_ylim(source.eigenvalues[-1] / source.eigenvalues[0] / 2, 3)
    panel.legend(corner="upper right")


def _slopes(sheet: ex.Sheet, results: Results, fits: ex.FitTable, name: str) -> None:
    depth, alpha = _depth(results), results["alphas"]["infinite"]
    title, layers = f"Layer by layer, α = {alpha:g}", range(depth + 1)
    panel = sheet.panel(title, "layer", f"slope on {fits.ranks(f'Gaussian {name} layer 0')}", log="")
    narrow, infinite = (layer_alphas(fits, f"{source} {name}", layers) for source in ("Gaussian", "infinite"))
    curves = {}
    label = f"{_width(results, 'Gaussian')}: {narrow[-1].value:.2f}"
    curves[label] = estimates(panel, label, layers, narrow, ORANGE, legend=False)
    label = f"infinite width: {infinite[-1].value:.2f}"
    curves[label] = panel.line(label, layers, [each.value for each in infinite], colour(name), "o-", legend=False)
    square = fits.estimate("infinite control y^2 layer 1").value
    label = f"one $y^2$ layer: {square:.2f}"
    curves[label] = panel.line(label, [0, depth], [square, square], colour("y^2"), ":", legend=False, weight=0.8)
    if name in results["networks"]["wider"]:
        wider = fits.estimate(f"wider {name} layer {depth}").value
        label = f"{_width(results, 'wider')}: {wider:.2f}"
        curves[label] = panel.line(label, [depth], [wider], PURPLE, "o", legend=False)
    label_ends(panel, curves)
    note = range_note(len(results["networks"]["Gaussian"][name]))
    panel.text(note, 0.03, 0.03, ORANGE, transform=panel.ax.transAxes, size="small")
    panel.ticks(layers[:: max(1, round(depth / 5))] if depth > 6 else layers)


def _tails(sheet: ex.Sheet, results: Results, source: str, name: str) -> None:
    """The test of preservation: local slopes on successive windows, against the band that logarithms explain."""
    alpha, layers = results["alphas"][source], results["networks"][source][name][0]
    panel = sheet.panel(f"Infinite width, α = {alpha:g}", RANK, f"slope around {RANK}", log="x")
    windows = _trend(layers[-1]).windows
    ranks = np.sqrt(np.prod(windows, axis=1))
    limits = np.transpose([band(alpha, window) for window in windows])
    panel.line("α", ranks, [alpha] * len(ranks), GREY, band=(limits[0], limits[1]), legend=False)
    panel.text("  α", ranks[-1], alpha, INK, va="center")
    panel.text(" logarithms\n allow this", ranks[0], alpha * 0.99, INK, va="top", size="small")
    curves = [(pretty("y^2"), results["controls"][source]["y^2"][0][1], colour("y^2"), "--")]
    curves.append((f"1 {pretty(name)}", layers[1], colour(name), "o:"))
    if _depth(results) > 1:
        curves.append((f"{_depth(results)} {pretty(name)}", layers[-1], colour(name), "o-"))
    for words, spectrum, shade, style in curves:
        slopes = [each.value for each in local_trend(spectrum, windows[-1][1]).exponents]
        panel.line(words, ranks, slopes, shade, style, legend=False)
        panel.text(f"  {words}", ranks[-1], slopes[-1], shade, va="center")
    panel.ax.set_xlim(ranks[0] / 1.15, ranks[-1] * (ranks[-1] / ranks[0]) ** 0.55)
    panel.ticks(ranks, [f"{rank:.0f}" for rank in ranks])


def draw(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(2)
    name = _tested(results)[0]
    _spectra(sheet, results, fits, name)
    _slopes(sheet, results, fits, name)


def details(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    first, *others = _tested(results)[:3]
    depth = _depth(results)
    sheet.layout(4 + 3 * len(others), columns=3 if others else 2)
    _tails(sheet, results, "infinite", first)
    _tails(sheet, results, "steep", first)
    looks = {f"Gaussian {name}": (pretty(name), colour(name)) for name in results["networks"]["Gaussian"]}
    depth_panel(sheet, f"Gaussian input, {_width(results, 'Gaussian')}", fits, looks, range(depth + 1))
    draws, labels = results["networks"]["Zipf"][first], layer_labels(sorted({0, 1, depth // 2, depth}))
    layers_panel(sheet, f"Zipf input, {pretty(first)} layers", fits, f"Zipf {first}", draws, labels)
    for name in others:
        _spectra(sheet, results, fits, name)
        _slopes(sheet, results, fits, name)
        _tails(sheet, results, "steep", name)


def _preserved(results: Results, source: str, name: str) -> ex.Claim:
    alpha, spectrum = results["alphas"][source], _last_layer(results, source, name)[0]
    statement = (
        f"On the ranks that were computed, {_depth(results)} infinitely wide {pretty(name)} layers cannot be told from "
        f"a map that keeps the exponent α = {alpha:g}."
    )
    control = local_trend(results["controls"][source]["y^3"][0][1], spectrum.rank)
    claim = preserved(f"preserved.{source}.{name}", statement, _trend(spectrum), alpha, control=control)
    return claim.unless(bool(spectrum.notes), "too few inputs were sampled for these ranks")


def claims(results: Results, fits: ex.FitTable, *, exponent: ex.Positive) -> Iterator[ex.Claim]:
    depth = _depth(results)
    for source, alpha in results["alphas"].items():
        for name, ((_, spectrum),) in results["controls"][source].items():
            statement = f"Control: one layer of {pretty(name)} keeps the exponent α = {alpha:g}, as is proved."
            yield preserved(f"control.{source}.{name.replace('^', '')}", statement, _trend(spectrum), alpha)
        yield from (_preserved(results, source, name) for name in _tested(results))
    for name in _tested(results):
        statement = (
            f"After {depth} {pretty(name)} layers the slope is lower at {_width(results, 'Gaussian')} than at "
            f"infinite width (the gap, {fits.ranks(f'Gaussian {name} layer 0')})."
        )
        limit = fits.estimate(f"infinite {name} layer {depth}").value
        gap = Estimate.of(limit - value for value in fits.values(f"Gaussian {name} layer {depth}"))
        yield ex.at_least(f"width.{name}", statement, gap, exponent)


def answer(results: Results, fits: ex.FitTable) -> ex.Answer:
    depth, name, alphas = _depth(results), _tested(results)[0], results["alphas"]

    def change(network: str, layer: int = depth) -> str:
        return f"{drift(fits, network, layer).value:+z.2f}"

    steep = _trend(_last_layer(results, "steep", name)[0])
    first, last = steep.windows[-1]
    square = local_trend(results["controls"]["steep"]["y^2"][0][1], last).exponents[-1].value
    meanings = {
        "holds": "cannot be told from one that keeps the exponent",
        "differs": "moves further from α than the theorem's logarithms explain",
        "inconclusive": "neither passes nor fails the test of preservation",
    }
    verdicts = {source: meanings[_preserved(results, source, name).verdict] for source in INPUTS}
    return ex.Answer(
        f"For α = {alphas['infinite']:g}, {depth} {pretty(name)} layers change the slope on "
        f"{fits.ranks(f'Gaussian {name} layer 0')} by {change(f'Gaussian {name}')} at {_width(results, 'Gaussian')}, "
        f"and by {change(f'infinite {name}')} at infinite width.",
        f"One layer of $y^2$, which provably keeps the exponent, changes it by {change('infinite control y^2', 1)}. "
        f"The details test the infinitely wide network. On this input it {verdicts['infinite']}. "
        f"On an input with α = {alphas['steep']:g} "
        f"it {verdicts['steep']}: its slope on ranks {first}–{last} is {steep.exponents[-1].value:.2f}, where $y^2$ "
        f"has {square:.2f}.",
    )
