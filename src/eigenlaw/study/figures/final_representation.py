"""The state that the output head reads."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

import eigenlaw.experiment as ex
from eigenlaw.base.arrays import log_spaced
from eigenlaw.plots.labels import law, pretty
from eigenlaw.plots.panel import OVER_TRACE, Panel
from eigenlaw.plots.style import INK, colour
from eigenlaw.study.figure_tools.common_claims import lecture_exponent
from eigenlaw.study.figure_tools.fit_panels import estimates
from eigenlaw.study.figure_tools.model_panels import (
    before_cutoff,
    break_inside,
    featured,
    in_prose,
)
from eigenlaw.study.figure_tools.phrases import span
from eigenlaw.study.figure_tools.text_spectra import label_at
from eigenlaw.study.jobs.texts import pretrained, subjects
from eigenlaw.study.jobs.transformers import (
    FinalState,
    SiteSpectra,
    final_state_on_code,
    require_site_window,
    site_spectra,
    site_window,
)

ABOUT = ex.About(
    title="A learned gain can steepen the final state's anisotropic spectrum",
    formula=r"$h = g\odot\hat h + b,\qquad \lambda_j(\mathrm{Cov}(h)) \propto j^{-\alpha}$; isotropy would be "
    r"$\alpha = 0$",
    shows="The final state $h$ is the vector that the output layer reads. The model's last LayerNorm makes it from a "
    r"normalised state $\hat h$: it multiplies each channel, or coordinate, by a learned gain $g$, and adds a bias "
    "$b$. We show the spectrum with that gain, and with it divided out. The output layer could take over the gain "
    "with no change to any prediction, so the gain's part of the exponent says nothing about what the model computes. "
    "In the details, the study's models also read a second, unlike text: Python code.",
    limits="The lecture's 0.68 belongs to an unreleased model of width 2624 on other text, so it is a comparison and "
    "no target. Two texts can show that an exponent depends on the text, but not how far it can move.",
)
LECTURE_ALPHA = 0.68
_PALE = 0.4  # the opacity of what is drawn without the gain


class Results(TypedDict):
    models: dict[str, SiteSpectra]
    code: dict[str, FinalState]  # on the second corpus
    pretrained: list[str]


def needs(study: ex.Study, *, first: ex.Count, least_last: ex.Count, last: ex.Count) -> Results:
    require_site_window(study, first, least_last)
    study.require(last >= first + 2, "fit.last", "leaves no window")
    models = {subject.name: site_spectra(study, subject) for subject in subjects(study)}
    listed = {model["name"] for model in study.shared["models"]}  # a model under `own` may not read code at all
    shown = listed.intersection(featured(models, pretrained(study)))
    code = {subject.name: final_state_on_code(study, subject) for subject in subjects(study) if subject.name in shown}
    return {"models": models, "code": code, "pretrained": pretrained(study)}


def _last_ranks(spectrum: ex.Spectrum, window: tuple[int, int]) -> list[int]:
    return log_spaced(min(3 * window[0], window[1]), max(window[1], before_cutoff(spectrum)), 8).tolist()


def _by_rows(result: SiteSpectra, last: int) -> list[ex.Spectrum]:
    """With fewer than a few rows for each rank, a fit is an extrapolation."""
    enough = [each for each in result["fewer_rows"] if each.rank >= last and (each.n_samples or 0) >= 6 * last]
    return [*enough, result["sites"]["final"]]


def fit(
    fits: ex.FitTable, results: Results, *, first: ex.Count, fraction: ex.Fraction, least_last: ex.Count, last: ex.Count
) -> None:
    for name, result in results["models"].items():
        final = result["sites"]["final"]
        early = site_window(final, first, fraction, least_last)
        window = first, last if last <= 0.6 * final.rank else max(early[1], (final.rank + 1) // 2)
        late = min(round(np.sqrt(np.prod(window))), window[1] - 2), window[1]
        for key, spectrum in ((name, final), (f"{name} without gain", result["without_gain"])):
            for suffix, ranks in (("", window), (" early", early), (" late", late)):
                fits.add_exponent(key + suffix, spectrum, ranks)
        if code := results["code"].get(name):
            ranks = first, min(window[1], code["spectrum"].rank)
            fits.add_exponent(f"{name} code", code["spectrum"], ranks)
            fits.add_exponent(f"{name} without gain code", code["without_gain"], ranks)
        fits.add_exponent(f"{name} standardised", result["standardised"], window)
        fits.add_crossover(name, final)
        for end in _last_ranks(final, window):
            fits.add_exponent(f"{name} to rank {end}", final, (first, end))
        for each in _by_rows(result, window[1]):
            fits.add_exponent(f"{name} n = {each.n_samples}", each, window)


def _by_alpha(results: Results, fits: ex.FitTable) -> list[str]:
    return sorted(featured(results["models"], results["pretrained"]), key=fits.estimate)


def _gain_effect(fits: ex.FitTable, name: str) -> float:
    return fits.estimate(name).value - fits.estimate(f"{name} without gain").value


def _most_gain(results: Results, fits: ex.FitTable) -> str:
    """The featured model whose exponent the gain moves most."""
    return max(featured(results["models"], results["pretrained"]), key=lambda name: abs(_gain_effect(fits, name)))


def _window_spread(fits: ex.FitTable, key: str) -> float:
    return abs(fits.estimate(f"{key} early").value - fits.estimate(f"{key} late").value)


def draw(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(3, widths=(5, 3, 4))
    lead = _most_gain(results, fits)
    _draw_spectra(sheet.panel(f"Final state of {pretty(lead)}", y=OVER_TRACE), results["models"][lead], fits, lead)
    _draw_gains(sheet.panel("Last LayerNorm's gain", "channel, largest first", "gain / median gain", log="x"), results)
    _draw_gain_effect(sheet.panel("Effect of the gain", "", r"exponent $\alpha$", log=""), results, fits)


def _draw_spectra(panel: Panel, result: SiteSpectra, fits: ex.FitTable, name: str) -> None:
    final, (first, last) = result["sites"]["final"], fits.window(name)
    hedge = "roughly " if break_inside(fits, name) else ""
    label = f"with the gain: {hedge}{law(fits.estimate(name).value)}"
    panel.spectrum(label, final, colour(name), over="trace", last=before_cutoff(final), weight=1.4)
    without, alpha = result["without_gain"], fits.estimate(f"{name} without gain").value
    drawn = panel.spectrum(
        f"without the gain: {law(alpha)}", without, colour(name), over="trace", last=before_cutoff(final), weight=2.2
    )
    drawn.set_alpha(_PALE)
    panel.law(f"fit on ranks {first}–{last}", without, (first, last), alpha, over="trace", weight=0.7)
    panel.ax.set_ylim(bottom=panel.ax.get_ylim()[0] / 30)  # room for the legend
    panel.legend(corner="lower left")


def _draw_gains(panel: Panel, results: Results) -> None:
    for name in featured(results["models"], results["pretrained"]):
        if (gain := results["models"][name]["gain"]) is not None:
            sizes = np.sort(np.abs(gain))[::-1]
            panel.line(pretty(name), np.arange(1, len(sizes) + 1), sizes / np.median(sizes), colour(name), weight=1.2)
    panel.ax.set_ylim(bottom=0)
    panel.ticks([10**power for power in range(int(np.log10(max(1, panel.ax.get_xlim()[1]))) + 1)])
    panel.legend(corner="upper right")


def _draw_gain_effect(panel: Panel, results: Results, fits: ex.FitTable) -> None:
    """One line for each model, from its exponent without the gain to that with it."""
    for name in featured(results["models"], results["pretrained"]):
        without, with_gain = fits.estimate(f"{name} without gain").value, fits.estimate(name).value
        panel.line(pretty(name), [0, 1], [without, with_gain], colour(name), "o-", weight=1.2)
        label_at(panel, f"{without:.2f}", (0, without), colour(name), (-0.3, 0.2), "right")
        label_at(panel, f"{with_gain:.2f}", (1, with_gain), colour(name), (0.3, 0.2))
    if results["pretrained"]:
        panel.level(f"lecture: {LECTURE_ALPHA}", LECTURE_ALPHA)
    panel.ticks([0, 1], ["without\nthe gain", "with\nthe gain"])
    panel.ax.set_xlim(-0.5, 1.5)
    low, high = panel.ax.get_ylim()
    panel.ax.set_ylim(low - 0.45 * (high - low), high + 0.1 * (high - low))  # room for the legend and the numbers
    panel.legend(corner="lower left")


def _draw_exponents(panel: Panel, results: Results, fits: ex.FitTable) -> None:
    """One line for each model, from the corpus to the code, and a pale one without the gain."""
    for name in featured(results["models"], results["pretrained"]):
        texts = ["", " code"] if name in results["code"] else [""]
        for key, words, opacity, aside in (
            (name, "with the gain", 1, 0),
            (f"{name} without gain", "without the gain", _PALE, 0.08),
        ):
            alphas, lows, highs = np.transpose([fits.estimate(key + text) for text in texts])
            places, label = np.array([aside, 1 - aside])[: len(texts)], f"{pretty(name)}, {words}"
            line = panel.line(label, places, alphas, colour(name), "o-", band=(lows, highs), shaded=False, legend=False)
            line.set_alpha(opacity)
            panel.ax.vlines(places, lows, highs, color=colour(name), alpha=opacity)
        label_at(
            panel, f"{fits.estimate(name).value:.2f}", (0, fits.estimate(name).value), colour(name), (-0.6, 0), "right"
        )
        if name in results["code"]:
            alpha = fits.estimate(f"{name} code").value
            label_at(panel, f"{alpha:.2f}", (1, alpha), colour(name), (0.6, 0))
    panel.line("with the gain", [], [], INK, "o-")
    panel.line("without the gain", [], [], INK, "o-").set_alpha(_PALE)
    if results["pretrained"]:
        panel.level(f"lecture: {LECTURE_ALPHA}", LECTURE_ALPHA)
    panel.ticks([0, 1], ["the corpus", "Python code"])
    panel.ax.set_xlim(-0.5, 1.5)
    panel.ax.set_ylim(0, 1.05 * panel.ax.get_ylim()[1])
    panel.legend("Bars: 95% intervals", "lower left")


def details(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(7)
    titles = ("With the gain", "Without the gain", "Every channel scaled to variance 1", "On Python code")
    spectra, without_gain, standardised, on_code = (sheet.panel(title, y=OVER_TRACE) for title in titles)
    windows = sheet.panel("Against the window", "last rank of the fit", r"$\alpha$", log="x")
    rows = sheet.panel("Against the sample size", "tokens $n$", r"$\alpha$", log="x")
    for name, result in results["models"].items():
        final, shade, window = result["sites"]["final"], colour(name), fits.window(name)
        curves = [
            (spectra, name, final),
            (without_gain, f"{name} without gain", result["without_gain"]),
            (standardised, f"{name} standardised", result["standardised"]),
        ]
        if name in results["code"]:
            curves.append((on_code, f"{name} code", results["code"][name]["spectrum"]))
        for panel, key, each in curves:
            label = f"{fits.label(key, pretty(name))}, {fits.ranks(key)}"
            panel.spectrum(label, each, shade, over="trace", last=before_cutoff(each))
        ends, sizes = _last_ranks(final, window), [each.n_samples for each in _by_rows(result, window[1])]
        estimates(windows, pretty(name), ends, [fits.estimate(f"{name} to rank {end}") for end in ends], shade)
        estimates(rows, pretty(name), sizes, [fits.estimate(f"{name} n = {n}") for n in sizes], shade)
    for panel in (windows, rows):
        panel.level(f"lecture: {LECTURE_ALPHA}", LECTURE_ALPHA)
        panel.legend("bands: 95% intervals")
    _draw_exponents(sheet.panel("Exponent on two texts", "", r"$\alpha$", log=""), results, fits)


def _anisotropy(results: Results, name: str) -> float:
    final = results["models"][name]["sites"]["final"]
    return float(final.eigenvalues[0] / final.eigenvalues.sum() * (final.dim or len(final)))


def claims(
    results: Results, fits: ex.FitTable, *, lecture: ex.Positive, anisotropy: ex.Factor, exponent: ex.Positive
) -> Iterator[ex.Claim]:
    names = featured(results["models"], results["pretrained"])
    statement = "Every final state is strongly anisotropic (the least ratio of the largest eigenvalue to the mean one)."
    yield ex.at_least(
        "anisotropic", statement, min(_anisotropy(results, name) for name in names), anisotropy, "statement"
    )
    for name in results["pretrained"]:
        what = f"The final state of {in_prose(name)}"
        whole, tail = (
            lecture_exponent(f"lecture.{name}", what, fits, key, LECTURE_ALPHA, lecture)
            for key in (name, f"{name} late")
        )
        doubtful = whole.verdict == "differs" and tail.verdict != "differs"
        yield whole.unless(doubtful, f"but it is not ruled out on {fits.ranks(f'{name} late')}")
    for name in names:
        early, late = f"{name} early", f"{name} late"
        statement = (
            f"The exponent of {in_prose(name)} does not depend on the window ({fits.ranks(early)} against "
            f"{fits.ranks(late)}; size of the difference)."
        )
        yield ex.at_most(f"window.{name}", statement, abs(fits.difference(early, late)), exponent)
        statement = f"The exponent of {in_prose(name)} does not depend on its last gain (size of the difference)."
        yield ex.at_most(f"gain.{name}", statement, abs(fits.difference(name, f"{name} without gain")), exponent)
    for name in results["code"]:
        statement = f"The exponent of {in_prose(name)} is the same on Python code (size of the difference)."
        yield ex.at_most(f"text.{name}", statement, abs(fits.difference(name, f"{name} code")), exponent)


def answer(results: Results, fits: ex.FitTable) -> ex.Answer:
    names, lead = _by_alpha(results, fits), _most_gain(results, fits)
    found = " and ".join(
        f"{fits.estimate(name).value:.2f} in {in_prose(name)}" for name in dict.fromkeys([names[0], names[-1]])
    )
    headline = rf"The final state's $\alpha$ is {found}"
    if results["pretrained"]:
        headline += f" (lecture: {LECTURE_ALPHA})"
    without = f"{lead} without gain"
    headline += f". Without the gain of its last LayerNorm, {in_prose(lead)} has {fits.estimate(without).value:.2f}."
    ratios = span((_anisotropy(results, name) for name in names), ".0f")
    sentences = [f"The largest eigenvalue is {ratios} times the mean one."]
    if (gain := results["models"][lead]["gain"]) is None:
        sentences.append(f"No normalisation gives the final state of {in_prose(lead)}, so it has no gain to remove.")
    else:
        sentences.append(
            f"The largest gain of {in_prose(lead)} is {np.abs(gain).max() / np.median(np.abs(gain)):.1f} times the "
            rf"median one. Its $\alpha$ differs by {_window_spread(fits, lead):.2f} between "
            f"{fits.ranks(f'{lead} early')} and {fits.ranks(f'{lead} late')}, and by "
            f"{_window_spread(fits, without):.2f} without the gain."
        )
    for name in results["code"]:
        sentences.append(
            rf"On Python code, the $\alpha$ of {in_prose(name)} goes from {fits.estimate(name).value:.2f} to "
            f"{fits.estimate(f'{name} code')}."
        )
    if results["code"]:
        sentences.append("Brackets hold the 95% interval.")
    return ex.Answer(headline, " ".join(sentences))
