"""Inputs of equal covariance and different distributions, through the same weights."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, TypedDict

import numpy as np

from eigenlaw.base.progress import progress
from eigenlaw.data.text import Text
from eigenlaw.data.white_rows import white_rows, whitened
from eigenlaw.plots.style import BLUE, GREEN, GREY, colour
from eigenlaw.representations.activations import as_function, as_polynomial
from eigenlaw.representations.contexts import project
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.study.jobs.embeddings import trained_embedding
from eigenlaw.study.jobs.features import gaussian_input
from eigenlaw.study.jobs.texts import subjects, tokens
from eigenlaw.study.kit import (
    OPEN_QUESTIONS,
    RNG,
    About,
    Activation,
    Answer,
    Array,
    Claim,
    Cost,
    Count,
    Estimate,
    FitTable,
    Positive,
    Sheet,
    Spectrum,
    Study,
    Window,
    within,
)
from eigenlaw.study.wording import spread

ABOUT = About(
    title="Inputs that are not Gaussian",
    slides=(OPEN_QUESTIONS,),
    question="The theorem needs Gaussian inputs. Is their covariance all that matters?",
    shows="Four kinds of rows with the same covariance pass through the same W; the Gaussian ones are the control. "
    "Rademacher rows have independent signs. Student-t rows are Gaussian rows with a random length, which is not "
    "normalised away. Real rows are windows of the text's trained embeddings, whitened and then given the power law.",
    limits="One width and one exponent. Whitening removes the real rows' own spectrum and keeps only their higher "
    "moments. For high powers of Student-t rows the kernel exists but its estimate converges slowly.",
)
KINDS = {"gaussian": "Gaussian", "rademacher": "Rademacher", "student": "Student-t", "real": "real"}


class Results(TypedDict):
    draws: list[dict[str, dict[str, Spectrum]]]  # by draw, activation and kind of input


def needs(
    study: Study,
    *,
    activations: list[Activation],
    length: Count,
    projection: Count,
    width: Count,
    samples: Count,
    draws: Count,
    student_dof: Annotated[float, {"exclusiveMinimum": 2}],
    window: Window,
) -> Results:
    main, dim = subjects(study)[0], length * projection
    study.require_window(window, min(dim, width, samples - 1))
    for name in activations:
        degree = polynomial.degree() if (polynomial := as_polynomial(name)) is not None else 1
        problem = f"{name} has a kernel only with more than {2 * degree} degrees of freedom"
        study.require(student_dof > 2 * degree, "measure.student_dof", problem)
    cost = Cost(4e-10 * len(activations) * samples * width**2, accelerated=True)
    inputs, text, table = gaussian_input(study, dim), tokens(study, main), trained_embedding(study, main)
    spectra = [
        study.job("spectra", f"universality_draw{draw}", feature_spectra, cost)(
            inputs, text, table, activations, length, projection, width, samples, student_dof, RNG
        )
        for draw in range(draws)
    ]
    return {"draws": spectra}


def feature_spectra(
    inputs: Spectrum,
    text: Text,
    table: Array,
    activations: list[str],
    length: int,
    projection: int,
    width: int,
    samples: int,
    student_dof: float,
    rng: np.random.Generator,
) -> dict[str, dict[str, Spectrum]]:
    """By activation and kind of input. All kinds get as many rows as the text can give."""
    weights = rng.standard_normal((len(inputs), width)) * np.sqrt(inputs.eigenvalues)[:, None]
    windows = replace(text, vocabulary=np.arange(len(table))).sequences(length)
    windows = rng.permutation(windows)[:samples]
    real = whitened(project(table, projection, rng)[windows].reshape(len(windows), -1))
    spectra: dict[str, dict[str, Spectrum]] = {name: {} for name in activations}
    for kind in progress(KINDS, "inputs"):
        rows = real if kind == "real" else white_rows(kind, len(real), len(inputs), student_dof, rng)
        for name in spectra:
            moments = Covariance(center=False)
            for start in range(0, len(rows), 1024):
                features = as_function(name)(rows[start : start + 1024] @ weights.astype(np.float32))
                moments.update((features / np.sqrt(width)).astype(np.float32))
            spectra[name][kind] = moments.spectrum()
    return spectra


def fit(fits: FitTable, results: Results, *, window: Window) -> None:
    for name in results["draws"][0]:
        for kind in KINDS:
            fits.add_exponent(f"{name} {kind}", [draw[name][kind] for draw in results["draws"]], window)


def _gaps(results: Results, fits: FitTable) -> dict[tuple[str, str], Estimate]:
    pairs = [(kind, name) for kind in list(KINDS)[1:] for name in results["draws"][0]]
    return {(kind, name): fits.difference(f"{name} {kind}", f"{name} gaussian") for kind, name in pairs}


def draw(sheet: Sheet, results: Results, fits: FitTable) -> None:
    names, shades = list(results["draws"][0]), dict(zip(KINDS, (GREY, BLUE, GREEN, colour("real")), strict=True))
    sheet.layout(len(names) + 1)
    for name in names:
        panel = sheet.panel(name)
        for kind, words in KINDS.items():
            panel.spectrum(
                fits.label(f"{name} {kind}", words), [draw[name][kind] for draw in results["draws"]], shades[kind]
            )
        panel.window(fits.window(f"{name} gaussian"))
    panel, gaps = sheet.panel("Against Gaussian rows", "activation", "difference in α", log=""), _gaps(results, fits)
    for offset, kind in enumerate(list(KINDS)[1:], -1):
        middle, low, high = np.transpose([gaps[kind, name] for name in names])
        panel.points(KINDS[kind], np.arange(len(names)) + 0.15 * offset, middle, shades[kind], band=(low, high))
    panel.level("no difference", 0)
    panel.ticks(range(len(names)), names)


def claims(results: Results, fits: FitTable, *, exponent: Positive) -> Iterator[Claim]:
    for (kind, name), gap in _gaps(results, fits).items():
        statement = f"Through {name}, {KINDS[kind]} rows give the exponent of Gaussian ones (difference in α)."
        yield within(f"same.{kind}.{name}", statement, gap, 0, exponent)


def answer(results: Results, fits: FitTable) -> Answer:
    gaps = _gaps(results, fits)
    worst = {
        kind: max((key for key in gaps if key[0] == kind), key=lambda key: abs(gaps[key].value)) for kind, _ in gaps
    }
    listing = "; ".join(f"{KINDS[kind]} rows {gaps[key]:+.2f} (through {key[1]})" for kind, key in worst.items())
    kind, name = max(gaps, key=lambda key: abs(gaps[key].value))
    return Answer(
        f"α moves by at most {abs(gaps[kind, name].value):.2f} ({KINDS[kind]} rows, {name})",
        f"The largest difference in α from Gaussian rows, over {fits.ranks(f'{name} {kind}')}: {listing}. "
        f"{spread(len(results['draws']))}",
    )
