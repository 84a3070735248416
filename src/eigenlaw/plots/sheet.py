"""A figure made of panels, saved with the numbers that it plots."""

import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, cast

from eigenlaw.base.atomic import atomic
from eigenlaw.base.storage import FORMAT_VERSION
from eigenlaw.base.tables import write_csv
from eigenlaw.plots.panel import EIGENVALUE, RANK, Panel
from eigenlaw.plots.style import Size

COLUMNS = ("panel", "series", "x", "y", "low", "high", "value")
SLIDE_WIDTH, SLIDE_HEIGHT, SLIDE_TITLE = 40 / 3, 5.45, 0.55  # inches; the title stands above that height
_PANEL = {"details": (5.2, 4.1), "column": (3.4, 2.3)}  # inches, without the legend
_VERSION = f"eigenlaw format version {FORMAT_VERSION}"
_OPTIONS: dict[str, dict[str, Any]] = {
    ".png": {"metadata": {"Software": _VERSION}, "pil_kwargs": {"compress_level": 3}},
    ".pdf": {"metadata": {"Creator": _VERSION, "CreationDate": None}},
    ".svg": {"metadata": {"Creator": _VERSION, "Date": None}},
}


class Sheet:
    """A figure made of panels. Use it inside `style.theme` of the same `size`.

    On a slide the panels stand side by side. A single panel has its legend on the right, and several have theirs
    inside. A paper's column stacks the panels, and details are a grid; both put each legend under its panel.
    """

    def __init__(self, title: str, size: Size = "details") -> None:
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        self.figure = FigureCanvasAgg(Figure(layout="constrained")).figure  # one renderer keeps its measures of text
        self.title, self.size = title, size
        self.panels: list[Panel] = []
        self._grid = self.figure.add_gridspec(1, 1)
        self._shared: tuple[str, bool] | None = None

    def layout(self, count: int, columns: int = 3, widths: Iterable[float] | None = None) -> None:
        """Makes room for `count` panels, of these relative `widths` on a slide; call it before the first `panel`."""
        columns = 1 if self.size == "column" else min(count, columns)
        ratios = list(widths) if widths and self.size == "slide" else None
        self._grid = self.figure.add_gridspec(math.ceil(count / columns), columns, width_ratios=ratios)

    def panel(self, title: str = "", x: str = RANK, y: str = EIGENVALUE, log: str = "xy") -> Panel:
        """The next panel, row by row."""
        self.panels.append(Panel(self.figure.add_subplot(self._grid[len(self.panels)]), title, x, y, log))
        return self.panels[-1]

    def share_legend(self, note: str = "", *, below: bool = False) -> None:
        """One legend for all panels, with each label once: on the right of a slide, or `below`."""
        self._shared = note, below or self.size != "slide"

    def rows(self) -> Iterator[dict[str, Any]]:
        """The numbers that all panels have drawn, as rows of the figure's CSV table."""
        return (row for panel in self.panels for row in panel.rows)

    def save(self, paths: Iterable[Path]) -> None:
        """Writes each of `paths` as its suffix says: .png, .pdf, .svg or .csv."""
        for panel in self.panels:
            panel.thin_ticks()
        self._arrange_slide() if self.size == "slide" else self._arrange_grid()
        dpi = {"slide": 120, "column": 300, "details": 110}[self.size]
        # Left to itself, each file would lay the figure out again, and draw it once more for that.
        self.figure.set_dpi(dpi)
        cast(Any, self.figure.get_layout_engine()).execute(self.figure)
        self.figure.set_layout_engine(None)
        for path in paths:
            if path.suffix == ".csv":
                write_csv(path, COLUMNS, self.rows())
                continue
            with atomic(path) as scratch:
                self.figure.savefig(scratch, format=path.suffix[1:], dpi=dpi, **_OPTIONS[path.suffix])

    def _arrange_slide(self) -> None:
        height = SLIDE_HEIGHT + SLIDE_TITLE if self.title else SLIDE_HEIGHT
        self.figure.set_size_inches(SLIDE_WIDTH, height)
        self.figure.set_layout_engine("constrained", rect=(0, 0, 1, SLIDE_HEIGHT / height), w_pad=0.1, h_pad=0.06)
        self.figure.text(0.012, 1 - 0.1 / height, self.title, size="large", weight="bold", va="top")
        if self._shared:
            self._draw_shared_legend(*self._shared)
        for panel in [] if self._shared else filter(Panel.labels, self.panels):
            corner = panel.corner or ("outside" if len(self.panels) == 1 else "best")
            place: Any = (
                {"loc": "center left", "bbox_to_anchor": (1.01, 0.5)} if corner == "outside" else {"loc": corner}
            )
            panel.ax.legend(title=panel.note, ncols=panel.legend_columns, alignment="left", **place)

    def _arrange_grid(self) -> None:
        from matplotlib import rcParams
        from matplotlib.transforms import offset_copy

        rows, columns = self._grid.get_geometry()
        (width, height), line = _PANEL[self.size], rcParams["legend.fontsize"] * 0.021
        lines = [0] * rows
        for index, panel in enumerate([] if self._shared else self.panels):
            if labels := panel.labels():
                across = 2 if len(labels) > 4 and max(map(len, labels)) <= 22 else 1
                slanted = any(label.get_rotation() for label in panel.ax.get_xticklabels(which="major")[:1])
                below = offset_copy(panel.ax.transAxes, self.figure, y=-line * (5.8 if slanted else 3.1))
                place: Any = {"loc": "upper left", "bbox_to_anchor": (-0.04, 0), "bbox_transform": below}
                panel.ax.legend(title=panel.note, ncols=across, alignment="left", borderaxespad=0, **place)
                needed = math.ceil(len(labels) / across) + (3 if slanted else 0) + len(panel.note.splitlines())
                lines[index // columns] = max(lines[index // columns], needed)
        if self._shared:
            lines.append(self._draw_shared_legend(*self._shared))
        if self.title:
            self.figure.suptitle(self.title, fontweight="bold", wrap=True)
        least = 7 if self.size == "details" else 0
        self.figure.set_size_inches(max(width * columns, least), 0.4 + height * rows + line * sum(lines))

    def _draw_shared_legend(self, note: str, below: bool) -> int:
        """Draws one legend for all panels, and returns its number of lines."""
        entries: dict[str, Any] = {}
        for panel in self.panels:
            for handle, label in zip(*panel.ax.get_legend_handles_labels(), strict=True):
                entries.setdefault(label, handle)
        room = {"slide": 90, "column": 50, "details": 100}[self.size]  # characters in a line
        columns = max(1, min(len(entries), room // (max(map(len, entries)) + 5))) if below else 1
        place: Any = "outside lower center" if below else "outside right center"
        self.figure.legend(entries.values(), entries, title=note, ncols=columns, loc=place)
        return math.ceil(len(entries) / columns) + len(note.splitlines())
