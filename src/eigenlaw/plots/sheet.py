"""A figure made of panels, saved with the numbers that it plots."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from eigenlaw.base.atomic import atomic
from eigenlaw.base.storage import FORMAT_VERSION
from eigenlaw.base.tables import write_csv
from eigenlaw.plots.panel import Panel
from eigenlaw.plots.style import literal

COLUMNS = ("panel", "series", "x", "y", "low", "high", "value")
_WIDTH, _HEIGHT, _LEGEND_LINE = 5.2, 4.1, 0.21  # inches


class Sheet:
    """Use it inside `style.theme()`. Each legend goes under its panel, where it can hide no data."""

    def __init__(self, title: str) -> None:
        from matplotlib.figure import Figure

        self.figure = Figure(layout="constrained")
        self.figure.suptitle(literal(title), fontweight="bold")
        self.panels: list[Panel] = []
        self._grid = self.figure.add_gridspec(1, 1)

    def layout(self, count: int, columns: int = 3) -> None:
        """Makes room for `count` panels; call it before the first `panel`."""
        self._grid = self.figure.add_gridspec(math.ceil(count / columns), min(count, columns))

    def panel(self, title: str, x: str = "rank j", y: str = "eigenvalue λⱼ", log: str = "xy") -> Panel:
        """The next panel, row by row."""
        self.panels.append(Panel(self.figure.add_subplot(self._grid[len(self.panels)]), title, x, y, log))
        return self.panels[-1]

    def save(self, paths: Iterable[Path], dpi: int = 150) -> None:
        """Writes each of `paths` as its suffix says: .png, .pdf or .csv."""
        self._place_legends()
        version = f"eigenlaw format version {FORMAT_VERSION}"
        for path in paths:
            if path.suffix == ".csv":
                write_csv(path, COLUMNS, (row for panel in self.panels for row in panel.rows))
                continue
            metadata: Any = (
                {"Creator": version, "CreationDate": None} if path.suffix == ".pdf" else {"Software": version}
            )
            with atomic(path) as scratch:
                self.figure.savefig(scratch, format=path.suffix[1:], dpi=dpi, metadata=metadata)
            self.figure.set_layout_engine("none")  # the layout is slow, and holds for the other formats

    def _place_legends(self) -> None:
        from matplotlib.transforms import offset_copy

        rows, columns = self._grid.get_geometry()
        lines = [0] * rows
        for index, panel in enumerate(self.panels):
            labels = panel.ax.get_legend_handles_labels()[1]
            if labels:
                across = 2 if len(labels) > 4 and max(map(len, labels)) <= 22 else 1
                slanted = any(label.get_rotation() for label in panel.ax.get_xticklabels(which="major")[:1])
                below = offset_copy(panel.ax.transAxes, self.figure, y=-1.2 if slanted else -0.62)
                panel.ax.legend(
                    loc="upper left", bbox_to_anchor=(-0.04, 0), bbox_transform=below, ncols=across, borderaxespad=0
                )
                lines[index // columns] = max(lines[index // columns], math.ceil(len(labels) / across) + 3 * slanted)
        self.figure.set_size_inches(max(_WIDTH * columns, 7), 0.4 + _HEIGHT * rows + _LEGEND_LINE * sum(lines))
