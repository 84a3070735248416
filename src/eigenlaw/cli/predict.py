"""`eigenlaw predict`."""

from argparse import Namespace
from pathlib import Path

from eigenlaw.base.atomic import write_text
from eigenlaw.base.errors import InputError
from eigenlaw.base.memory import require_memory
from eigenlaw.cli.outputs import as_json, require_folder, staged
from eigenlaw.cli.summary import warnings_json
from eigenlaw.data.gaussian import power_law
from eigenlaw.fits.slopes import slope
from eigenlaw.plots.labels import law, literal
from eigenlaw.plots.panel import OVER_TOP
from eigenlaw.plots.sheet import Sheet
from eigenlaw.plots.style import BLUE, GREY, theme
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.theory.architecture import Architecture, options_in_words
from eigenlaw.theory.network import network_spectrum

_SETTINGS = ("depth", "width", "residual", "norm", "scale", "inputs", "seed")


def run(options: Namespace) -> None:
    if not 0 <= options.alpha <= 20:
        raise InputError(f"--alpha must be between 0 and 20, not {options.alpha:g}")
    require_folder(options.out)
    require_memory(24 * options.input_dim, f"an input of {options.input_dim:,} coordinates", "lower --input-dim")
    source = Spectrum(power_law(options.input_dim, options.alpha))
    settings = {name: getattr(options, name) for name in _SETTINGS}
    spectrum = network_spectrum(source, options.activation, top=options.ranks[1] if options.ranks else 200, **settings)
    window = _window(options, spectrum)
    fitted = slope(spectrum.eigenvalues, window)
    result = {
        "settings": {"alpha": options.alpha, "input_dim": options.input_dim, "activation": options.activation}
        | settings,
        "ranks": window,
        "slope": fitted,
        "eigenvalues": spectrum.eigenvalues.tolist(),
        **warnings_json(spectrum.notes),
    }
    if options.out:
        with staged(options.out) as folder:
            spectrum.save(folder / "spectrum.npz")
            write_text(folder / "prediction.json", as_json(result) + "\n")
            _draw(_network(options), source, spectrum, window, fitted, folder)
    if options.json:
        print(as_json(result))
        return
    lines = [
        ("input", f"{options.input_dim:,} Gaussian coordinates with exponent {options.alpha:g}"),
        ("network", _network(options)),
        ("slope", f"{fitted:.2f} on ranks {window[0]}–{window[1]}, a change of {fitted - options.alpha:+z.2f}"),
        ("top eigenvalues", ", ".join(f"{value:.3g}" for value in spectrum.eigenvalues[:5])),
        *(("warning", note) for note in spectrum.notes),
    ]
    if options.out:
        lines.append(("saved", f"in {options.out}"))
    for label, text in lines:
        print(f"{label:20} {text}")


def _window(options: Namespace, spectrum: Spectrum) -> tuple[int, int]:
    """The default ends at a quarter of the width, before the spectrum's cutoff."""
    if spectrum.rank < 3:
        raise InputError(
            f"a slope needs 3 eigenvalues, and the layer has {spectrum.rank}; raise --width or --input-dim"
        )
    if options.ranks is None:
        last = min(100, spectrum.rank, max(3, options.width // 4) if options.width else 100)
        return max(1, last // 10), last
    if options.ranks[1] > spectrum.rank:
        raise InputError(f"the layer has only {spectrum.rank:,} eigenvalues; end --ranks there or earlier")
    return options.ranks[0], options.ranks[1]


def _network(options: Namespace) -> str:
    network = Architecture(options.activation, options.residual, options.norm, options.scale)
    width = f"width {options.width:,} (one draw)" if options.width else "infinite width"
    return ", ".join([options.activation, f"depth {options.depth}", width, *options_in_words(network)])


def _draw(
    title: str, source: Spectrum, spectrum: Spectrum, window: tuple[int, int], fitted: float, folder: Path
) -> None:
    with theme():
        sheet = Sheet(literal(title))
        panel = sheet.panel(y=OVER_TOP)
        panel.spectrum("input", source, GREY, over="top", last=spectrum.rank)
        panel.spectrum("last layer", spectrum, BLUE, over="top")
        panel.law(f"fit on {window[0]}–{window[1]}: {law(fitted)}", spectrum, window, fitted, over="top")
        sheet.save(folder / f"figure.{suffix}" for suffix in ("png", "pdf", "csv"))
