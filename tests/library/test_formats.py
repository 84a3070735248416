"""Files that an earlier release wrote. They are never made again."""

from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import eigenlaw as el
from eigenlaw.base import storage


def test_a_spectrum_of_format_version_1_opens_whole():
    rows = np.random.default_rng(0).standard_normal((80, 12)) / np.arange(1, 13) ** 0.5
    saved = el.load(Path(__file__).parent / "stored/spectrum_v1.npz")
    assert_allclose(saved.eigenvalues, np.linalg.eigvalsh(np.cov(rows.T))[::-1])
    assert (saved.n_samples, saved.dim, list(saved.groups.sizes)) == (80, 12, [10] * 8)
    assert_allclose(saved.groups.without[0], np.linalg.eigvalsh(np.cov(rows[10:].T))[::-1], rtol=1e-4)


def test_a_later_format_is_refused_by_its_number(tmp_path, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(storage, "FORMAT_VERSION", 99)
        el.Spectrum([2, 1]).save(tmp_path / "s.npz")
    with pytest.raises(ValueError, match="format version 99"):
        el.load(tmp_path / "s.npz")
