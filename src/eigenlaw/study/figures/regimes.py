"""The study's real spectra side by side, with their regimes and effective dimensions."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple, TypedDict

import numpy as np

import eigenlaw.experiment as ex
from eigenlaw.base.arrays import Array
from eigenlaw.data.gaussian import gaussian_batches, power_law
from eigenlaw.fits.crossover import LEAST_RANKS
from eigenlaw.plots.labels import law, literal, pretty
from eigenlaw.plots.panel import OVER_TRACE, Panel
from eigenlaw.plots.style import GREY, INK, colour
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.study.figure_tools.model_panels import before_cutoff, featured, name_rows, rings
from eigenlaw.study.figure_tools.phrases import span
from eigenlaw.study.figure_tools.text_spectra import label_at
from eigenlaw.study.jobs.contexts import ContextSpectra, real_contexts
from eigenlaw.study.jobs.embeddings import OneHot, embedded, one_hot, trained_embedding
from eigenlaw.study.jobs.own import own_arrays
from eigenlaw.study.jobs.texts import pretrained, subjects, tokens
from eigenlaw.study.jobs.transformers import SiteSpectra, site_spectra

ABOUT = ex.About(
    title="Real spectra change slope, and use a fraction of their dimensions",
    formula=r"participation ratio $= (\sum_j \lambda_j)^2 \,/\, \sum_j \lambda_j^2$",
    shows="The study's real spectra are those of one-hot tokens, of the first model's token embedding and contexts, "
    "and of the models' final states. The figure draws one example of each kind of change that was found, and the "
    "details draw every spectrum. A mark stands where the slope "
    "changes more sharply than in any smooth bend. If the spectrum steepens there, we call it a crossover. If it "
    "flattens, a few outlying eigenvalues have ended, and those are too few to make a power law. The participation "
    "ratio counts the directions that carry the variance: it is $k$ if $k$ eigenvalues are equal and the others are "
    "zero. The details add two other such counts. One is the entropy rank, "
    r"$\exp(-\sum_j s_j \log s_j)$ with $s_j = \lambda_j / \mathrm{trace}$. The other is $N(\varepsilon)$, the number "
    r"of eigenvalues of at least $\varepsilon \lambda_1$. They also add a control: Gaussian data with one power law.",
)
MEASURES = {"participation_ratio": ("participation ratio", "o"), "entropy_rank": ("entropy rank", "s")}
MORE_MEASURES = {
    "corrected_participation_ratio": ("participation ratio, corrected for $n$", "x"),
    "count_above_0.01": ("$N(0.01)$", "^"),
}


class Results(TypedDict):
    one_hot: OneHot
    embedding: ex.Spectrum
    context: ContextSpectra
    models: dict[str, SiteSpectra]
    pretrained: list[str]
    own: dict[str, ex.Spectrum]
    control: list[ex.Spectrum]


class Curve(NamedTuple):
    words: str
    spectrum: ex.Spectrum
    thing: str  # whose colour it takes


class Breaks(NamedTuple):
    crossovers: Array  # the ranks at which a spectrum steepens sharply
    outlier_ends: Array  # and those at which it flattens sharply


def needs(study: ex.Study, *, controls: ex.Repeats) -> Results:
    main = subjects(study)[0]
    text, job = tokens(study, main), study.job("spectra", "single_regime", single_regime, ex.Cost(3 * controls))
    return {
        "one_hot": one_hot(study, text),
        "embedding": embedded(study, text, trained_embedding(study, main)),
        "context": real_contexts(study, main, draws=1)[0],
        "models": {subject.name: site_spectra(study, subject) for subject in subjects(study)},
        "pretrained": pretrained(study),
        "own": own_arrays(study),
        "control": job(site_spectra(study, main), study.shared["gaussian"]["alpha"], controls, ex.RNG),
    }


def single_regime(model: SiteSpectra, alpha: float, draws: int, rng: np.random.Generator) -> list[ex.Spectrum]:
    """Spectra of Gaussian rows with λ_j ∝ j^-α, as many and as wide as the model's final states."""
    final, covariances = model["sites"]["final"], [Covariance() for _ in range(draws)]
    for covariance in covariances:
        for batch in gaussian_batches(power_law(final.dim or 0, alpha), final.n_samples or 0, rng):
            covariance.update(batch)
    return [covariance.spectrum() for covariance in covariances]


def _curves(results: Results, *, every_model: bool = False) -> dict[str, Curve]:
    curves = {
        "one-hot tokens": Curve("one-hot tokens", results["one_hot"]["spectrum"], "real"),
        "token embedding": Curve("token embedding", results["embedding"], "dependent"),
        "context": Curve("projected context", results["context"]["spectrum"], "random"),
    }
    for name in results["models"] if every_model else featured(results["models"], results["pretrained"]):
        curves[f"{name} final"] = Curve(f"{pretty(name)}, final state", results["models"][name]["sites"]["final"], name)
    return curves | {
        f"{name} array": Curve(literal(name), each, f"{name} array") for name, each in results["own"].items()
    }


def fit(fits: ex.FitTable, results: Results) -> None:
    for name, curve in _curves(results, every_model=True).items():
        fits.add_exponent(name, curve.spectrum, None)
        # The width bends the far end of any table's spectrum, even a random one's, and that is no regime of the text.
        clear = (1, max(2 * LEAST_RANKS, curve.spectrum.rank // 4)) if name == "token embedding" else None
        fits.add_crossover(name, curve.spectrum, clear)
        fits.add_dimensions(name, curve.spectrum)
    fits.add_crossover("control", results["control"])


def _numbered(fits: ex.FitTable, name: str, prefix: str) -> list[float]:
    return [row["value"] for row in fits.rows if row["spectrum"] == name and row["quantity"].startswith(prefix)]


def _breaks(fits: ex.FitTable, name: str) -> Breaks:
    ranks = np.array(_numbered(fits, name, "break_"), dtype=int)
    steepens = np.diff(_numbered(fits, name, "alpha_regime_"))[: len(ranks)] > 0
    return Breaks(ranks[steepens], ranks[~steepens])


def _crosses_over(fits: ex.FitTable, name: str) -> bool:
    """Whether the test found a sharp change of slope, other than the end of outliers."""
    breaks = _breaks(fits, name)
    only_outliers = len(breaks.outlier_ends) > 0 and len(breaks.crossovers) == 0
    return bool(fits.values(name, "crossover_found")[0]) and not only_outliers


def _examples(curves: dict[str, Curve], fits: ex.FitTable) -> dict[str, str]:
    """The spectra of the main figure, by their panel's title: one with a crossover, and one with outliers alone."""
    breaks, examples = {name: _breaks(fits, name) for name in curves}, {}
    if crossing := [name for name in curves if len(breaks[name].crossovers)]:
        examples["A crossover"] = crossing[0]
    if outlying := [name for name in curves if len(breaks[name].outlier_ends) and name not in crossing]:
        examples["A few outliers"] = min(outlying, key=_shares(curves, fits).__getitem__)
    return examples or {"A spectrum": next(iter(curves))}


def _draw_example(panel: Panel, name: str, curve: Curve, fits: ex.FitTable) -> None:
    """A spectrum as far as the crossover test reads it, with its sharp changes of slope and the laws between."""
    shade, (crossovers, ends) = colour(curve.thing), _breaks(fits, name)
    shares = curve.spectrum.eigenvalues / curve.spectrum.eigenvalues.sum()
    first, last = fits.window(name, "crossover_found")
    panel.spectrum(curve.words, curve.spectrum, shade, over="trace", last=last, weight=1.2, legend=False)
    if len(crossovers):
        rings(panel, f"crossover, {_at_ranks(crossovers)}", crossovers, shares[crossovers - 1], INK)
    if len(ends):
        panel.line(f"outliers end, {_at_ranks(ends)}", ends, shares[ends - 1], INK, "D", weight=1.2)
    if len(crossovers) or len(ends):
        regimes = pairwise([first, *sorted([*crossovers, *ends]), last])
        for ranks, alpha in zip(regimes, _numbered(fits, name, "alpha_regime_"), strict=True):
            if ranks[1] in ends:  # outliers are too few to make a power law
                continue
            line = panel.law(law(alpha), curve.spectrum, ranks, alpha, over="trace", lift=2, legend=False, weight=0.7)
            middle = np.sqrt(np.prod(np.asarray(line.get_xydata()), axis=0))
            label_at(panel, law(alpha), middle, INK, (0.2, 0.1))
    panel.ax.set_xlim(right=4 * last)  # room for the last law
    panel.ax.set_ylim(bottom=panel.ax.get_ylim()[0] / 3)  # and for the legend
    panel.legend(corner="lower left")


def _at_ranks(ranks: Array) -> str:
    return " and ".join(f"$j$ = {rank:,}" for rank in ranks)


def _draw_dimensions(
    panel: Panel, curves: dict[str, Curve], fits: ex.FitTable, measures: dict[str, tuple[str, str]]
) -> None:
    for row, (name, (words, spectrum, thing)) in enumerate(curves.items()):
        shade = colour(thing)
        sizes = {measure: fits.values(name, quantity)[0] for quantity, measure in measures.items()}
        panel.line(f"{words}, all", [1, spectrum.dim or len(spectrum)], [row] * 2, shade, weight=0.8, legend=False)
        for (label, marker), size in sizes.items():
            if size is not None:
                panel.line(f"{words}, {label}", [size], [row], shade, marker, weight=1.6, legend=False)
    for label, marker in measures.values():
        panel.line(label, [], [], INK, marker, weight=1.6)
    panel.line("all dimensions", [], [], INK, weight=0.8)
    panel.ax.set_xlim(left=1)


def draw(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    curves = _curves(results)
    examples, shares = _examples(curves, fits), _shares(curves, fits)
    sheet.layout(len(examples) + 1, widths=[4] * len(examples) + [5])
    for title, name in examples.items():
        _draw_example(sheet.panel(f"{title}:\n{curves[name].words}", y=OVER_TRACE), name, curves[name], fits)
    curves = {name: curves[name] for name in sorted(curves, key=shares.__getitem__, reverse=True)}  # flattest first
    panel = sheet.panel("Effective dimension", "directions", "", log="x")
    _draw_dimensions(panel, curves, fits, {"participation_ratio": MEASURES["participation_ratio"]})
    for row, (name, (words, spectrum, thing)) in enumerate(curves.items()):
        ratio, dim = fits.values(name, "participation_ratio")[0], spectrum.dim or len(spectrum)
        label_at(panel, f"{words}: {ratio:.0f} of {dim:,}", (1, row), colour(thing), (0.3, 0.4))
    name_rows(panel, [""] * len(curves), [colour(each.thing) for each in curves.values()], 0.25)
    panel.ax.set_yticks([])
    panel.legend(corner="upper left")


def details(sheet: ex.Sheet, results: Results, fits: ex.FitTable) -> None:
    sheet.layout(4, columns=2)
    curves = _curves(results, every_model=True)
    panel = sheet.panel("Regimes", y=OVER_TRACE)
    for name, (words, spectrum, thing) in curves.items():
        shade = colour(thing)
        alphas = " → ".join(f"{alpha:.2f}" for alpha in _numbered(fits, name, "alpha_regime_"))
        panel.spectrum(
            f"{words}: {fits.verdict(name)}, {alphas}", spectrum, shade, over="trace", last=before_cutoff(spectrum)
        )
    control, found = results["control"], fits.values("control", "crossover_found")
    label = f"Gaussian rows: a crossover in {sum(found)} of {len(found)} draws"
    panel = sheet.panel("Control: one power law", y=OVER_TRACE)
    panel.spectrum(label, control, GREY, over="trace", last=before_cutoff(control[0]))
    panel = sheet.panel(r"Eigenvalues of at least $\varepsilon \lambda_1$", r"$\varepsilon$", r"$N(\varepsilon)$")
    thresholds = np.geomspace(1e-5, 1, 80)
    for words, spectrum, thing in curves.values():
        shade = colour(thing)
        values = spectrum.eigenvalues
        panel.line(words, thresholds, (values >= thresholds[:, None] * values.max()).sum(axis=1), shade)
    panel = sheet.panel("Effective dimensions", "directions", "", log="x")
    _draw_dimensions(panel, curves, fits, MEASURES | MORE_MEASURES)
    name_rows(panel, [each.words for each in curves.values()], [colour(each.thing) for each in curves.values()], 0)


def _shares(curves: dict[str, Curve], fits: ex.FitTable) -> dict[str, float]:
    return {
        name: fits.values(name, "participation_ratio")[0] / (spectrum.dim or len(spectrum))
        for name, (_, spectrum, _) in curves.items()
    }


def claims(results: Results, fits: ex.FitTable, *, share: ex.Fraction) -> Iterator[ex.Claim]:
    curves = _curves(results)
    found = np.mean([_crosses_over(fits, name) for name in curves])
    alarms = float(np.mean(fits.values("control", "crossover_found")))
    statement = f"Real spectra cross over between regimes, and not rarely (the share of these {len(curves)} that do)."
    claim = ex.at_least("cross_over", statement, found, 1 / 3, "statement")
    yield claim.unless(alarms >= 1 / 2, "but the test also finds crossovers in the control")
    statement = "The test finds no crossover in a single power law (the share of the control's draws in which it does)."
    yield ex.at_most("control", statement, alarms, 1 / 3)
    statement = "Every effective dimension is well below the nominal one (the largest participation ratio over $D$)."
    yield ex.at_most("effective", statement, max(_shares(curves, fits).values()), share)


def answer(results: Results, fits: ex.FitTable) -> ex.Answer:
    curves = _curves(results)
    ratios, entropies = ([fits.values(name, quantity)[0] for name in curves] for quantity in MEASURES)
    dims = [spectrum.dim or len(spectrum) for _, spectrum, _ in curves.values()]
    breaks = {curve.words: _breaks(fits, name) for name, curve in curves.items()}
    sentences = []
    if places := [f"rank {rank} ({words})" for words, each in breaks.items() for rank in each.crossovers]:
        sentences.append(f"The crossovers lie at {'; '.join(places)}.")
    if places := [f"rank {rank} ({words})" for words, each in breaks.items() for rank in each.outlier_ends]:
        sentences.append(f"Outliers end at {'; '.join(places)}.")
    alarms = fits.values("control", "crossover_found")
    sentences.append(
        f"In the control the test finds a change of slope in {sum(alarms)} of {len(alarms)} draws. The entropy rank is "
        f"{span(np.divide(entropies, ratios), '.1f')} times the participation ratio, so an effective dimension needs "
        "its definition beside it."
    )
    return ex.Answer(
        f"Of {len(curves)} real spectra, {sum(_crosses_over(fits, name) for name in curves)} cross over sharply to a "
        f"steeper slope. Over all {len(curves)}, the participation ratio is {span(ratios, '.0f')}, out of "
        f"{span(dims, ',d')} dimensions.",
        " ".join(sentences),
    )
