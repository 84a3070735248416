"""Panels of spectra and exponents through the layers of an MLP."""

from collections.abc import Mapping, Sequence

import numpy as np

from eigenlaw.plots.labels import law
from eigenlaw.plots.panel import OVER_TOP, Panel, Scale
from eigenlaw.plots.sheet import Sheet
from eigenlaw.plots.style import INK, ramp
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study.fit_table import FitTable
from eigenlaw.study.layer_fits import Draws, layer_alphas
from eigenlaw.study.shared_panels import estimates


def law_beside(
    panel: Panel, fits: FitTable, name: str, spectra: Sequence[Spectrum], colour: str, over: Scale, lift: float
) -> None:
    """The fit `name` as a dashed line a factor `lift` above or below its spectrum, with its law on the far side."""
    alpha, window = fits.estimate(name).value, fits.window(name)
    panel.law(f"fit: {law(alpha)}", spectra, window, alpha, colour, over=over, lift=lift, legend=False, weight=0.8)
    x, y = np.sqrt(np.prod(np.asarray(panel.ax.lines[-1].get_xydata()), axis=0))
    side = {"ha": "left", "va": "bottom"} if lift > 1 else {"ha": "right", "va": "top"}
    panel.text(law(alpha), x, y, colour, size="large", **side)


def layers_panel(sheet: Sheet, title: str, fits: FitTable, name: str, draws: Draws, labels: Mapping[int, str]) -> Panel:
    """λ_j/λ₁ at the layers that have `labels`, with the fits of the input and of the last."""
    panel, last = sheet.panel(title, y=OVER_TOP), max(labels)
    shades = dict(zip(labels, [INK, *ramp(len(labels) - 1)[::-1]], strict=True))
    for (layer, label), weight in zip(labels.items(), np.linspace(1.5, 0.8, len(labels)), strict=True):
        spectra = [draw[layer] for draw in draws]
        medians = np.median([each.eigenvalues / each.eigenvalues[0] for each in spectra], axis=0)
        panel.spectrum(label, Spectrum(medians), shades[layer], weight=weight)
    flatter = fits.estimate(f"{name} layer {last}").value < fits.estimate(f"{name} layer 0").value
    for layer, above in ((0, not flatter), (last, flatter)):
        spectra = [draw[layer] for draw in draws]
        law_beside(panel, fits, f"{name} layer {layer}", spectra, shades[layer], "top", 2 if above else 0.5)
    inputs = draws[0][0].eigenvalues[: min(draws[0][0].rank, max(each.rank for each in draws[0][1:]))]
    panel.ax.set(xlim=(0.85, 1.1 * len(inputs)), ylim=(inputs[len(inputs) // 2] / inputs[0] / 8, 4))
    panel.legend(corner="lower left")
    return panel


def depth_panel(
    sheet: Sheet, title: str, fits: FitTable, looks: Mapping[str, tuple[str, str]], layers: Sequence[int]
) -> Panel:
    """α against the layer. `looks` gives each network's label and colour."""
    first = f"{next(iter(looks))} layer 0"
    panel = sheet.panel(title, "layer", f"α on {fits.ranks(first)}", log="")
    for name, (label, shade) in looks.items():
        estimates(panel, label, layers, layer_alphas(fits, name, layers), shade)
    panel.level("the input's α", fits.estimate(first).value, legend=False)
    panel.whole_ticks()
    panel.legend(range_note(len(fits.values(first))), "lower left")
    return panel


def range_note(draws: int) -> str:
    return f"bands span {draws} draws" if draws > 1 else ""


def layer_labels(layers: Sequence[int]) -> dict[int, str]:
    return {layer: f"layer {layer}" if layer else "input" for layer in layers}
