"""The refits and side runs in "Depth and width"."""

from pathlib import Path

import eigenlaw as el
from benchmarks.side_runs.common import show, show_exponents, side_stream, stored
from eigenlaw.study.figure_tools.preservation import local_trend, preserved
from eigenlaw.study.jobs.mlps import Variant, predicted_spectra

WINDOWS = [(3, 30), (10, 100), (30, 200)]
RELU = Variant(activation="relu")


def network(
    layer: Variant, alpha: float, depths: list[int], *, dim: int = 2048, width: int | None = None, top: int = 200
) -> list[el.Spectrum]:
    """The first `top` eigenvalues after each of `depths` layers, for an input with `dim` coordinates.

    Networks that differ only in their `layer` read the same sampled inputs.
    """
    inputs = 384 if width is None else 4096
    rng = side_stream(f"network {alpha} {dim} {width}")
    found = predicted_spectra({"dim": dim, "alpha": alpha}, {"network": layer}, [0, *depths], width, top, inputs, rng)
    spectra = found["network"][0][1:]
    for depth, spectrum in zip(depths, spectra, strict=True):
        for note in spectrum.notes:
            show(f"warning for {layer} at depth {depth}", note)
    return spectra


def show_test(label: str, spectrum: el.Spectrum, alpha: float, last: int = 1024) -> None:
    """Prints the verdict of the test of preservation on the ranks up to `last`, after the slopes that it judges."""
    trend = local_trend(spectrum, last)
    show_exponents(label, [spectrum], trend.windows)
    claim = preserved("side_run", label, trend, alpha).unless(bool(spectrum.notes), "too few inputs were sampled")
    show("    verdict", claim.verdict)


def widths(results: Path) -> None:
    for name, width in (("mlp_gaussian", "512"), ("network_wider", "2048"), ("network_infinite", "infinite")):
        draws = stored(results, f"representations/{name}")["relu"]
        show_exponents(f"refit, width {width}, depth 6", [layers[-1] for layers in draws], WINDOWS)
    infinite = stored(results, "representations/network_infinite")["relu"][0]
    show_exponents("refit, width infinite, depth 3", [infinite[3]], WINDOWS)
    show_test("refit, width infinite, depth 6, ranks to 300", infinite[6], 1.31, 300)
    for size in (384, 512, 768, 1024):
        for depth, spectrum in zip([3, 6], network(RELU, 1.31, [3, 6], dim=512, width=size), strict=True):
            show_exponents(f"width {size}, depth {depth}", [spectrum], WINDOWS)
    for dim in (512, 8000):
        show_exponents(f"width infinite, depth 6, {dim} coordinates", network(RELU, 1.31, [6], dim=dim), WINDOWS)


def steep_inputs(results: Path) -> None:
    _, first, sixth = stored(results, "representations/network_steep")["relu"][0]
    show_test("refit, α = 2.5, one ReLU layer", first, 2.5)
    show_test("refit, α = 2.5, six ReLU layers", sixth, 2.5)
    show_test("refit, α = 2.5, six ReLU layers, ranks to 200", sixth, 2.5, 200)
    for name, draws in stored(results, "representations/network_steep_controls").items():
        show_test(f"refit, α = 2.5, one layer of {name}", draws[0][1], 2.5)
    square, cube = Variant(activation="y^2"), Variant(activation="y^3")
    show_test("α = 2.5, two layers of y^2", network(square, 2.5, [2], top=1024)[0], 2.5)
    for scale in (0.25, 1):
        tanh = Variant(activation="tanh", scale=scale)
        show_test(f"α = 2.5, six tanh layers at scale {scale}", network(tanh, 2.5, [6], top=1024)[0], 2.5)
    for alpha in (2, 4):
        show_test(f"α = {alpha}, six ReLU layers", network(RELU, alpha, [6], top=1024)[0], alpha)
        show_test(f"α = {alpha}, one layer of y^3, the control", network(cube, alpha, [1], top=1024)[0], alpha)
    for dim in (200, 8000):
        show_test(f"α = 2.5, six ReLU layers, {dim} coordinates", network(RELU, 2.5, [6], dim=dim, top=1024)[0], 2.5)
    for depth, spectrum in zip([1, 3, 6], network(RELU, 3, [1, 3, 6]), strict=True):
        show_exponents(f"α = 3, ReLU, depth {depth}", [spectrum], [(20, 200)])
    show_exponents("α = 3, one layer of y^2", network(square, 3, [1]), [(20, 200)])


def architectures() -> None:
    for activation, alpha, depth in (("relu", 1.31, 12), ("relu", 2.5, 6), ("erf", 1.31, 12)):
        layers = {"plain": Variant(activation=activation), "LayerNorm": Variant(activation=activation, norm="layer")}
        if activation == "relu":
            layers["residual"] = Variant(activation=activation, residual=True)
        else:
            layers["RMSNorm"] = Variant(activation=activation, norm="rms")
        for name, layer in layers.items():
            show_exponents(f"α = {alpha}, {depth} {activation} layers, {name}", network(layer, alpha, [depth]), WINDOWS)


def run(results: Path) -> None:
    widths(results)
    steep_inputs(results)
    architectures()
