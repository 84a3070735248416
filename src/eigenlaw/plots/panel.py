"""Axes that remember the numbers drawn on them."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from eigenlaw.base.arrays import Array, log_spaced
from eigenlaw.plots.style import GREY, INK, literal
from eigenlaw.spectra.spectrum import Spectrum

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_POINTS = 300  # per curve: every rank of the head, then log-spaced


class Panel:
    def __init__(self, ax: "Axes", title: str, x: str, y: str, log: str) -> None:
        """`log` names the logarithmic axes: "xy", "x", "y" or ""."""
        self.ax, self.title = ax, title
        self.rows: list[dict[str, Any]] = []
        ax.set(title=literal(title), xlabel=literal(x), ylabel=literal(y))
        ax.set(xscale="log" if "x" in log else "linear", yscale="log" if "y" in log else "linear")
        for name in log:
            getattr(ax, f"{name}axis").set_minor_formatter(partial(_minor_label, getattr(ax, f"get_{name}lim")))

    def line(
        self,
        label: str,
        x: Any,
        y: Any,
        colour: str,
        style: str = "-",
        *,
        band: tuple[Any, Any] | None = None,
        legend: bool = True,
    ) -> None:
        """One series. `style` is a matplotlib format such as "--" or "o-"; `band` is (low, high)."""
        self.ax.plot(x, y, style, color=colour, label=literal(label) if legend else None, markersize=5)
        columns = {"x": x, "y": y}
        if band is not None:
            self.ax.fill_between(x, *band, color=colour, alpha=0.2, linewidth=0)
            columns |= {"low": band[0], "high": band[1]}
        self._record(label, columns)

    def draws(self, label: str, x: Any, values: Any, colour: str, style: str = "-", *, legend: bool = True) -> None:
        """The median of `values` (draws, len(x)), and the band from the lowest draw to the highest."""
        values = np.asarray(values, dtype=np.float64)
        band = (values.min(axis=0), values.max(axis=0)) if len(values) > 1 else None
        self.line(label, x, np.median(values, axis=0), colour, style, band=band, legend=legend)

    def spectrum(
        self,
        label: str,
        spectra: Spectrum | Sequence[Spectrum],
        colour: str,
        style: str = "-",
        *,
        normalise: bool = False,
        legend: bool = True,
    ) -> None:
        """λ_j against j for one spectrum or several draws, divided by the trace if `normalise`."""
        draws = [spectra] if isinstance(spectra, Spectrum) else spectra
        ranks = log_spaced(1, min(draw.rank for draw in draws), _POINTS)
        values = [draw.eigenvalues[ranks - 1] / (draw.eigenvalues.sum() if normalise else 1) for draw in draws]
        self.draws(label, ranks, values, colour, style, legend=legend)

    def points(self, label: str, x: Any, y: Any, colour: str, *, band: tuple[Any, Any], marker: str = "o") -> None:
        """Separate values with error bars from `band` = (low, high)."""
        self.ax.vlines(x, *band, color=colour)
        self.ax.plot(x, y, marker, color=colour, label=literal(label))
        self._record(label, {"x": x, "y": y, "low": band[0], "high": band[1]})

    def window(self, ranks: Sequence[int], name: str = "fit window") -> None:
        self.ax.axvspan(ranks[0], ranks[1], color=GREY, alpha=0.15, lw=0, label=f"{name}, ranks {ranks[0]}–{ranks[1]}")
        self._record(name, {"x": ranks})

    def level(self, label: str, y: float, colour: str = INK, style: str = ":") -> None:
        self.ax.axhline(y, color=colour, linestyle=style, linewidth=1.3, label=literal(label))
        self._record(label, {"y": [y]})

    def mark(self, label: str, x: float, colour: str = INK, style: str = ":") -> None:
        self.ax.axvline(x, color=colour, linestyle=style, linewidth=1.3, label=literal(label))
        self._record(label, {"x": [x]})

    def remark(self, text: str) -> None:
        """A line in the legend with no curve."""
        self.ax.plot([], [], " ", label=literal(text))

    def heatmap(
        self, label: str, matrix: Array, limits: tuple[float, float], *, log: bool = True, first: int = 1
    ) -> None:
        """`matrix[y − first, x − first]`; values outside `limits` take the end colours."""
        from matplotlib.colors import LogNorm, Normalize

        norm = (LogNorm if log else Normalize)(*limits)
        edge = first - 0.5
        extent = (edge, matrix.shape[1] + edge, matrix.shape[0] + edge, edge)
        image = self.ax.imshow(np.clip(matrix, *limits), norm=norm, cmap="viridis", extent=extent, aspect="auto")
        self.ax.grid(False)
        self.whole_ticks("xy")
        self.ax.figure.colorbar(image, ax=self.ax, label=literal(label))
        y, x = np.indices(matrix.shape) + first
        self._record(label, {"x": x.ravel(), "y": y.ravel(), "value": matrix.ravel()})

    def words(self, words: Sequence[Sequence[str]], shares: Array, colours: tuple[str, str]) -> None:
        """A grid of words with their shares, in the first colour if positive and the second if negative."""
        for (row, column), share in np.ndenumerate(shares):
            text = literal(f"{words[row][column]} {abs(share):.0%}")
            self.ax.text(
                column + 0.55, row + 1, text, color=colours[int(share < 0)], fontsize=9, va="center", clip_on=True
            )
            self._record(words[row][column], {"x": [column + 1], "y": [row + 1], "value": [share]})
        self.ax.set(
            xlim=(0.5, shares.shape[1] + 0.7),
            ylim=(len(shares) + 0.5, 0.5),
            xticks=[],
            yticks=range(1, len(shares) + 1),
        )
        self.ax.grid(False)

    def ticks(self, positions: Any, labels: Sequence[str] | None = None, rotation: float = 0) -> None:
        """Exactly these ticks on the x axis."""
        texts = [literal(label) for label in labels or [f"{position:g}" for position in positions]]
        self.ax.set_xticks(positions, texts, rotation=rotation, ha="right" if rotation else "center")
        self.ax.set_xticks([], minor=True)

    def whole_ticks(self, axes: str = "x") -> None:
        from matplotlib.ticker import MaxNLocator

        for name in axes:
            getattr(self.ax, f"{name}axis").set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 4, 5, 10]))

    def _record(self, series: str, columns: dict[str, Any]) -> None:
        for values in zip(*(np.asarray(column).tolist() for column in columns.values()), strict=True):
            self.rows.append({"panel": self.title, "series": series, **dict(zip(columns, values, strict=True))})


def _minor_label(limits: Any, value: float, position: Any) -> str:
    """Labels 2 and 5 on a logarithmic axis that is too short for its decades to say enough."""
    low, high = sorted(limits())
    digit = round(value / 10 ** np.floor(np.log10(value) + 1e-9))
    return f"{value:g}" if (high < 30 * low and digit in (2, 5)) or high < 3 * low else ""
