"""results/sweep/sweep.csv and its plot: the fits and claims of all variants, side by side."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, TypedDict

import numpy as np

from eigenlaw.base.tables import write_csv
from eigenlaw.plots.labels import literal
from eigenlaw.plots.panel import Panel
from eigenlaw.plots.sheet import Sheet
from eigenlaw.plots.style import GREEN, GREY, PALETTE, RED, theme
from eigenlaw.study.figure_tools import fit_table
from eigenlaw.study.figure_tools.fit_table import FitTable
from eigenlaw.study.settings.keys import shown

_VERDICTS = {"holds": GREEN, "differs": RED, "inconclusive": GREY}
# Each curve has an open marker of its own shape, so that curves which coincide all stay visible.
_MARKERS = {
    "markers": True,
    "dashes": False,
    "fillstyle": "none",
    "markeredgecolor": "auto",
    "markeredgewidth": 1.5,
    "markersize": 11,
}


class Variant(TypedDict):
    """What the summary reads of one variant. `claims` is the path of its claims.json."""

    values: str  # of the swept keys, as JSON
    tables: dict[str, list[dict[str, Any]]]  # each figure's fits
    claims: Path


def write_table(outputs: list[Path], variants: dict[str, Variant]) -> None:
    """Writes sweep.csv, with a row for each fitted number and each claim of every variant."""
    keys = list(json.loads(next(iter(variants.values()))["values"]))
    columns = ["variant", *(f"sweep.{key}" for key in keys), "record", *fit_table.COLUMNS]
    write_csv(outputs[0], [*columns, "claim", "expected", "statement", "criterion"], _rows(variants))


def _rows(variants: dict[str, Variant]) -> Iterator[dict[str, Any]]:
    for name, variant in variants.items():
        lead: dict[str, Any] = {"variant": name}
        for key, value in json.loads(variant["values"]).items():
            lead[f"sweep.{key}"] = json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else value
        for figure, rows in variant["tables"].items():
            yield from (row | lead | {"record": "fit", "figure": figure} for row in rows)
        for claim in _claims(variant):
            yield claim | lead | {"record": "claim", "claim": claim["id"], "value": claim["measured"]}


def draw_sweep(outputs: list[Path], variants: dict[str, Variant]) -> None:
    """Draws a panel for each figure whose exponents differ between the variants, and one of the verdicts."""
    import pandas as pd
    import seaborn

    values = [json.loads(variant["values"]) for variant in variants.values()]
    keys, positions = ", ".join(values[0]), _positions(values)
    placed = dict(zip(positions, variants.values(), strict=True))
    exponents = pd.DataFrame(_exponents(placed), columns=["x", "figure", "spectrum", "alpha", "bound"])
    verdicts = pd.DataFrame(_verdict_counts(placed), columns=["x", "verdict", "count"])
    estimates = exponents[~exponents["bound"]]
    distinct = estimates.groupby(["figure", "spectrum"], sort=False)["alpha"].nunique()
    moved = list(dict.fromkeys(figure for (figure, _), count in distinct.items() if count > 1))
    with_claims = verdicts["count"].any() or not moved  # a sheet needs one panel
    with theme():
        sheet = Sheet(f"Fitted exponents against {keys}" if moved else f"No exponent changes with {keys}")
        sheet.layout(len(moved) + 1 if with_claims else len(moved))
        for figure in moved:
            table = exponents[exponents["figure"] == figure]
            names = list(table["spectrum"].unique())
            chosen = [names[i] for i in np.linspace(0, len(names) - 1, min(len(names), len(PALETTE))).astype(int)]
            title = figure if chosen == names else f"{figure} ({len(chosen)} of {len(names)} spectra)"
            panel = _panel(sheet, title, "fitted α", values)
            panel.legend("Bands: range over draws, or one fit's 95% interval")
            # Each point has three rows: the estimate, which is their median, and the ends of its band.
            seaborn.lineplot(
                table[table["spectrum"].isin(chosen)],
                x="x",
                y="alpha",
                hue="spectrum",
                palette=list(PALETTE[: len(chosen)]),
                style="spectrum",
                estimator="median",
                errorbar=("pi", 100),
                ax=panel.ax,
                **_MARKERS,
            )
        if with_claims:
            panel = _panel(sheet, "Verdicts on the claims", "number of claims", values)
            seaborn.lineplot(
                verdicts, x="x", y="count", hue="verdict", palette=_VERDICTS, style="verdict", ax=panel.ax, **_MARKERS
            )
            panel.whole_ticks("y")
        sheet.save(outputs)


def _positions(values: list[dict[str, Any]]) -> list[float]:
    """Where each variant stands on the x axis: at its value if one number is swept, and else at its index."""
    swept = [value for each in values for value in each.values()]
    if len(swept) == len(values) and all(type(value) in (int, float) for value in swept):
        return swept
    return list(range(len(values)))


def _panel(sheet: Sheet, title: str, y: str, values: list[dict[str, Any]]) -> Panel:
    positions = _positions(values)
    is_wide = max(positions) >= 8 * min(positions) > 0
    panel = sheet.panel(title, ", ".join(values[0]), y, log="x" if is_wide else "")
    labels = [literal(", ".join(map(shown, each.values()))) for each in values]
    panel.ticks(positions, labels, rotation=30 if sum(map(len, labels)) > 40 else 0)
    return panel


def _exponents(variants: dict[float, Variant]) -> Iterator[tuple[float, str, str, float, bool]]:
    """Rows of position, figure, spectrum, α, and whether that α is an end of the band around an estimate."""
    for x, variant in variants.items():
        for figure, rows in variant["tables"].items():
            table = FitTable(rows)
            for name in dict.fromkeys(row["spectrum"] for row in rows if row["quantity"] == "alpha"):
                label = literal(f"{name}{_window(figure, name, variants.values())}")
                middle, *ends = table.estimate(name)
                yield x, figure, label, middle, False
                if np.isfinite(ends).all():
                    yield from ((x, figure, label, end, True) for end in ends)


def _verdict_counts(variants: dict[float, Variant]) -> Iterator[tuple[float, str, int]]:
    for x, variant in variants.items():
        counts = Counter(claim["verdict"] for claim in _claims(variant))
        yield from ((x, verdict, counts[verdict]) for verdict in _VERDICTS)


def _window(figure: str, name: str, variants: Iterable[Variant]) -> str:
    """The fitted ranks as the end of a label, if all variants fit the same ones."""
    rows = [row for variant in variants for row in variant["tables"].get(figure, [])]
    fitted = [row for row in rows if (row["spectrum"], row["quantity"]) == (name, "alpha")]
    windows = {(row["first_rank"], row["last_rank"]) for row in fitted}
    return ", ranks {}–{}".format(*windows.pop()) if len(windows) == 1 else ""


def _claims(variant: Variant) -> list[dict[str, Any]]:
    return list(json.loads(variant["claims"].read_text(encoding="utf-8")))
