"""The registry of stored types."""

from dataclasses import dataclass, make_dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose

import eigenlaw as el
from eigenlaw.base import storage
from eigenlaw.base.errors import InputError
from eigenlaw.data.text import Text
from eigenlaw.spectra.moments import Moments


@dataclass
class Novelty:
    size: int


def test_objects_come_back_as_objects_or_as_their_fields(tmp_path, rng):
    rows, path = rng.standard_normal((80, 5)), tmp_path / "result.npz"
    storage.write(path, [Text.from_documents([np.array([7, 3, 7])]), Moments.of(rows), el.spectrum(rows)])
    text, moments, spectrum = storage.read(path)
    assert text.counts.tolist() == [1, 2]
    assert_allclose(moments.scatter / 79, np.cov(rows.T))
    assert sum(spectrum.groups.sizes) == 80
    text, moments, spectrum = el.load(path)
    assert (text["vocabulary"].tolist(), moments["count"], spectrum.n_samples) == ([3, 7], 80, 80)
    assert sum(storage.read_fields(path)[2]["groups"]["sizes"]) == 80


@pytest.mark.parametrize("read", [storage.read, storage.read_fields, el.load])
def test_an_unknown_type_is_refused_by_name(tmp_path, monkeypatch, read):
    with monkeypatch.context() as later:
        later.setitem(storage.TYPES, "Novelty", f"{__name__}:Novelty")
        storage.write(tmp_path / "result.npz", {"inside": [Novelty(1)]})
    with pytest.raises(InputError, match="unknown type 'Novelty'"):
        read(tmp_path / "result.npz")


@pytest.mark.parametrize("kind", [Novelty, make_dataclass("Text", ["size"])])
def test_an_unregistered_dataclass_is_not_written(tmp_path, kind):
    with pytest.raises(TypeError, match=f"{kind.__name__} cannot be stored"):
        storage.write(tmp_path / "result.npz", {"inside": [kind(1)]})
    assert not list(tmp_path.iterdir())
