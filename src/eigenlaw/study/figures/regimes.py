"""The study's real spectra side by side, with their regimes and effective dimensions."""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np

from eigenlaw.plots.style import BROWN, GREY, INK, PURPLE, SKY, colour
from eigenlaw.study.jobs.contexts import ContextSpectra, real_contexts
from eigenlaw.study.jobs.embeddings import OneHot, embedded, one_hot, trained_embedding
from eigenlaw.study.jobs.own import own_arrays
from eigenlaw.study.jobs.texts import subjects, tokens
from eigenlaw.study.jobs.transformers import SiteSpectra, site_spectra
from eigenlaw.study.kit import (
    About,
    Claim,
    FitTable,
    Fraction,
    Sheet,
    Spectrum,
    Study,
    at_least,
    at_most,
)

ABOUT = About(
    title="Real spectra have regimes, and several effective dimensions",
    slides=("The spectrum is a useful first coordinate system",),
    shows="Each spectrum is divided by its trace, and circles mark the breaks that the crossover test finds; the "
    "legend gives its verdict and the exponent of each regime, or of the two ends of a smooth bend. N(ε) counts the "
    "eigenvalues of at least ε·λ₁. The participation ratio is (Σλ)²/Σλ² and the entropy rank is exp(−Σ p log p) with "
    "p = λ/Σλ. They differ several-fold, so an effective dimension means little without its definition.",
)
MEASURES = {
    "participation_ratio": ("participation ratio", "o"),
    "corrected_participation_ratio": ("the same, corrected for n", "x"),
    "entropy_rank": ("entropy rank", "s"),
    "count_above_0.01": ("N(0.01)", "^"),
}


class Results(TypedDict):
    one_hot: OneHot
    embedding: Spectrum
    context: ContextSpectra
    models: dict[str, SiteSpectra]
    own: dict[str, Spectrum]


def needs(study: Study) -> Results:
    main = subjects(study)[0]
    text = tokens(study, main)
    return {
        "one_hot": one_hot(study, text),
        "embedding": embedded(study, text, trained_embedding(study, main)),
        "context": real_contexts(study, main, draws=1)[0],
        "models": {subject.name: site_spectra(study, subject) for subject in subjects(study)},
        "own": own_arrays(study),
    }


def _spectra(results: Results) -> dict[str, Spectrum]:
    spectra = {
        "one-hot tokens": results["one_hot"]["spectrum"],
        "token embedding": results["embedding"],
        "context": results["context"]["spectrum"],
    }
    spectra |= {f"{name} final": result["sites"]["final"] for name, result in results["models"].items()}
    return spectra | {f"{name} array": spectrum for name, spectrum in results["own"].items()}


def fit(fits: FitTable, results: Results) -> None:
    for name, spectrum in _spectra(results).items():
        fits.add_exponent(name, spectrum, None)
        fits.add_crossover(name, spectrum)
        fits.add_dimensions(name, spectrum)


def _numbered(fits: FitTable, name: str, prefix: str) -> list[float]:
    return [row["value"] for row in fits.rows if row["spectrum"] == name and row["quantity"].startswith(prefix)]


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    sheet.layout(3)
    spectra = _spectra(results)
    curves, counts = sheet.panel("Spectra", y="λⱼ / trace"), sheet.panel("Eigenvalues above ε·λ₁", "ε", "N(ε)")
    shades = {"one-hot tokens": colour("real"), "token embedding": SKY, "context": PURPLE}
    for name, spectrum in spectra.items():
        shade, values = shades.get(name) or colour(name.removesuffix(" final")), spectrum.eigenvalues
        alphas = " → ".join(f"{alpha:.2f}" for alpha in _numbered(fits, name, "alpha_regime_"))
        curves.spectrum(f"{name}: {fits.verdict(name)}, {alphas}", spectrum, shade, over="trace")
        breaks = np.array(_numbered(fits, name, "break_"), dtype=int)
        curves.line(f"{name}, breaks", breaks, values[breaks - 1] / values.sum(), shade, "o", legend=False)
        thresholds = np.geomspace(1e-5, 1, 80)
        counts.line(
            name, thresholds, np.searchsorted(np.sort(-values), -thresholds * values.max(), side="right"), shade
        )
    panel = sheet.panel("Effective dimensions", "", "directions", log="y")
    for (quantity, (label, marker)), shade in zip(MEASURES.items(), (INK, INK, GREY, BROWN), strict=True):
        points = [(x, fits.values(name, quantity)[0]) for x, name in enumerate(spectra)]
        known = np.reshape([point for point in points if point[1] is not None], (-1, 2))
        panel.line(label, known[:, 0], known[:, 1], shade, marker)
    panel.ticks(range(len(spectra)), list(spectra), rotation=35)


def claims(results: Results, fits: FitTable, *, share: Fraction) -> Iterator[Claim]:
    spectra = _spectra(results)
    statement = f"Real spectra can cross over between regimes (of these {len(spectra)}, the number that do)."
    yield at_least("cross_over", statement, sum(fits.values(name, "crossover_found")[0] for name in spectra), 1)
    for name, spectrum in spectra.items():
        statement = f"The effective dimension is well below the nominal one ({name}; participation ratio over D)."
        measured = fits.values(name, "participation_ratio")[0] / (spectrum.dim or 1)
        yield at_most(f"effective.{name.replace(' ', '_')}", statement, measured, share)
