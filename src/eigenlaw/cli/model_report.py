"""The figure and the page of `eigenlaw model`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from eigenlaw.base.atomic import write_text
from eigenlaw.cli.summary import Summary
from eigenlaw.plots.labels import literal
from eigenlaw.plots.pages import STYLE, data_address, render
from eigenlaw.plots.sheet import Sheet
from eigenlaw.plots.style import BLUE, GREY, PURPLE, RED, SKY, ramp, theme

States = Mapping[str, Mapping[str, Summary]]

_EXACT = {"one_hot": RED, "token": SKY, "context": PURPLE}


def write_page(folder: Path, content: Mapping[str, Any], states: States) -> None:
    with theme():
        sheet = Sheet(literal(f"{content['model']} on {Path(content['text']).name}"))
        _draw(sheet, states)
        sheet.save([folder / f"figure.{suffix}" for suffix in ("png", "pdf", "csv")])
    template = Path(__file__).with_name("model.html.j2").read_text(encoding="utf-8")
    style, image = STYLE.read_text(encoding="utf-8"), data_address(folder / "figure.png")
    write_text(folder / "report.html", render(template, style, run=content, states=states, image=image))


def _draw(sheet: Sheet, states: States) -> None:
    sheet.layout(3)
    panel = sheet.panel("Tokens and contexts", y="λⱼ / trace")
    for state, summaries in states.items():
        for name in [name for name in _EXACT if name in summaries]:
            each, twin = summaries[name], state != "trained"
            label = "{}{}: α = {:.2f}, ranks {}–{}".format(name, ", untrained" * twin, each.fit.alpha, *each.fit.ranks)
            panel.spectrum(label, each.spectrum, _EXACT[name], "--" if twin else "-", over="trace")
    trained = states["trained"]
    sites, window = [name for name in trained if name not in _EXACT], trained["final"].fit.ranks
    panel = sheet.panel("Layers", y="λⱼ / trace")
    for index, (site, shade) in enumerate(zip(sites, ramp(len(sites)), strict=True)):
        shown = index in (0, len(sites) // 2, len(sites) - 2, len(sites) - 1)
        panel.spectrum(
            f"{site}: α = {trained[site].fit.alpha:.2f}", trained[site].spectrum, shade, over="trace", legend=shown
        )
    panel.window(window)
    panel = sheet.panel("Against depth", "layer", "α, about ranks {}–{}".format(*window), log="")
    for (state, summaries), shade in zip(states.items(), (BLUE, GREY), strict=False):
        fits = [summaries[site].fit for site in sites]
        alpha, low, high = np.array([(fit.alpha, *(fit.interval or (fit.alpha,) * 2)) for fit in fits]).T
        panel.line(state, range(len(sites) - 1), alpha[:-1], shade, "o-", band=(low[:-1], high[:-1]))
        label, band = f"{state}, after any final norm", (low[-1:], high[-1:])
        panel.points(label, [len(sites) - 1.6], alpha[-1:], shade, band=band, marker="D")
    panel.whole_ticks()
