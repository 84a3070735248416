"""The one theme, and one colour for each thing."""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# seaborn's "colorblind" palette.
BLUE, ORANGE, GREEN, RED, PURPLE = "#0173b2", "#de8f05", "#029e73", "#d55e00", "#cc78bc"
BROWN, PINK, GREY, SKY, INK = "#ca9161", "#fbafe4", "#949494", "#56b4e9", "#222222"

# Things that never share a panel may share a colour.
_COLOURS = {
    "reference": INK,
    "control": GREY,
    "gpt2": BLUE,
    "pythia": ORANGE,
    "small": GREEN,
    "random": PURPLE,
    "real": RED,
    "shuffled": GREY,
    "independent": SKY,
    "dependent": BROWN,
    "linear": GREY,
    "y": GREY,
    "y^1": GREY,
    "y^2": BLUE,
    "y^3": ORANGE,
    "y^4": BROWN,
    "y^5": SKY,
    "y^6": PINK,
    "relu": RED,
    "tanh": GREEN,
    "step": PURPLE,
    "erf": SKY,
    "gelu": BROWN,
    "bump": PINK,
}
_SPARE = ["#7b1e3c", "#4b3f99", "#6b6b00", "#00585e", "#8c4a00", "#c2185b", "#33691e"]


def colour(thing: str) -> str:
    """The colour of a named thing; a user's own names get a dark one that depends on the name alone."""
    return _COLOURS.get(thing) or spare(thing)


def spare(thing: str) -> str:
    return _SPARE[zlib.crc32(thing.encode()) % len(_SPARE)]


def ramp(count: int) -> list[str]:
    """Colours for ordered things, such as layers or widths, from light to dark."""
    from matplotlib import colormaps, colors

    return [colors.to_hex(colormaps["viridis_r"](0.15 + 0.82 * k / max(1, count - 1))) for k in range(count)]


def seaborn_settings() -> dict[str, Any]:
    import seaborn

    return {**seaborn.axes_style("ticks"), **seaborn.plotting_context("notebook")}


@contextmanager
def theme(base: dict[str, Any] | None = None) -> Iterator[None]:
    """`base` is `seaborn_settings()`. The study stores it once, since importing seaborn takes as long as a figure."""
    import matplotlib

    settings: Any = {
        **(base or seaborn_settings()),
        "image.cmap": "viridis",  # seaborn's own exists only once it is imported
        "font.sans-serif": ["DejaVu Sans"],
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.grid": True,
        "grid.color": "#ececec",
        "legend.frameon": False,
        "legend.fontsize": 10,
        "lines.linewidth": 1.8,
        "pdf.fonttype": 42,
    }
    with matplotlib.rc_context(settings):
        yield


def literal(text: str) -> str:
    """`text` as it is: matplotlib would read dollar signs as mathematics, and hide a label that starts with _."""
    escaped = text.replace("$", r"\$")
    return " " + escaped if escaped.startswith("_") else escaped
