"""Rows of equal covariance and different distributions, through the same random features."""

from dataclasses import replace

import numpy as np

from eigenlaw.base.arrays import Array
from eigenlaw.base.progress import progress
from eigenlaw.data.images import patches, photographs
from eigenlaw.data.text import Text
from eigenlaw.data.white_rows import white_rows, whitened
from eigenlaw.representations.activations import as_polynomial
from eigenlaw.representations.contexts import project
from eigenlaw.spectra.covariance import Covariance
from eigenlaw.spectra.spectrum import Spectrum
from eigenlaw.study.jobs.features import features, kernel_spectra

KINDS = ("gaussian", "rademacher", "student", "images", "real")  # the last are windows of text


def degrees_of_freedom(activation: str, wanted: float) -> float:
    """Student-t rows give y^p a kernel only with more than 2p; with too few it gets 2p + 2."""
    degree = polynomial.degree() if (polynomial := as_polynomial(activation)) is not None else 1
    return wanted if wanted > 2 * degree else 2 * degree + 2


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
    """By activation and kind of input, with the "exact" Gaussian kernel. All get as many rows as the text has."""
    weights = rng.standard_normal((len(inputs), width))
    spectra = {name: {"exact": each} for name, each in kernel_spectra(inputs, weights, activations, False).items()}
    weights = (weights * np.sqrt(inputs.eigenvalues)[:, None]).astype(np.float32)
    windows = rng.permutation(replace(text, vocabulary=np.arange(len(table))).sequences(length))[:samples]
    n, dim = len(windows), len(inputs)

    def measure(kind: str, rows: Array, names: list[str]) -> None:
        moments = {name: Covariance(center=False) for name in names}
        for start in range(0, n, 1024):
            preactivations = rows[start : start + 1024].astype(np.float32) @ weights
            for name, moment in moments.items():
                moment.update(features(preactivations, name))
        for name, moment in moments.items():
            spectra[name][kind] = moment.spectrum()

    measure("real", whitened(project(table, projection, rng)[windows].reshape(n, -1)), activations)
    side = int(np.ceil(np.sqrt(dim / 3)))  # three colours
    measure("images", whitened(patches(photographs(), side, max(n, 6 * side**2), rng))[:n, :dim], activations)
    for kind in ("gaussian", "rademacher"):
        measure(kind, white_rows(kind, n, dim, student_dof, rng), activations)
    dofs = {name: degrees_of_freedom(name, student_dof) for name in activations}
    for dof in progress(sorted(set(dofs.values())), "Student-t rows"):
        measure("student", white_rows("student", n, dim, dof, rng), [name for name in dofs if dofs[name] == dof])
    return spectra
