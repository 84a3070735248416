import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import eigenlaw as el
from eigenlaw.data.text import Text
from eigenlaw.data.zipf import ZipfSource
from eigenlaw.representations.contexts import block_coupling


def assert_equals_windows(documents, table, length):
    windows = [table[each[t : t + length]].ravel() for each in documents for t in range(len(each) - length + 1)]
    expected = np.atleast_2d(np.cov(windows, rowvar=False))
    result = el.context_covariance(documents, table, length)
    assert_allclose(result, expected, rtol=0, atol=1e-9 * np.abs(expected).max())


@given(st.integers(0, 2**32), st.lists(st.integers(0, 25), max_size=6), st.integers(1, 9), st.integers(1, 4))
def test_equals_the_covariance_of_explicit_windows(seed, sizes, length, dim):
    rng = np.random.default_rng(seed)
    documents = [rng.integers(0, 30, size) for size in [*sizes, length + 8]]
    assert_equals_windows(documents, rng.normal(1000, 1, (30, dim)), length)


def test_many_short_documents(rng):
    assert_equals_windows([rng.integers(0, 9, rng.integers(2, 7)) for _ in range(3000)], rng.normal(size=(9, 2)), 4)


def test_large_ids_do_not_wrap(rng):
    table = rng.normal(size=(70_001, 2))
    assert_equals_windows([np.array([70_000, 70_000 - 65_536, 3, 70_000, 5], dtype=np.uint32)], table, 2)


@pytest.mark.parametrize(
    ("documents", "length", "message"),
    [
        ([[0, 1, 5]], 2, "token id 5"),
        ([[0, -1, 2]], 2, "token id -1"),
        ([[0.5, 1, 2]], 2, "integer"),
        ([0, 1, 2], 2, r"\[tokens\]"),
        ([[0, 1], [2]], 2, "1 windows"),
        ([[0, 1, 2]], 0, "length"),
    ],
)
def test_bad_input(documents, length, message):
    with pytest.raises(ValueError, match=message):
        el.context_covariance(documents, np.eye(5), length)


def test_the_closed_form_equals_powers_of_the_transition_matrix(rng):
    source, table = ZipfSource(12, 1.1, 2.0, 3, 0.7), rng.normal(size=(12, 2))
    p, same = source.probabilities, np.equal.outer(source.labels, source.labels)
    transition = 0.3 * p + 0.7 * same * p / (same @ p)[:, None]
    blocks = source.context_covariance(table, 4).reshape(4, 2, 4, 2)
    for a, b in itertools.combinations_with_replacement(range(4), 2):
        joint = p[:, None] * np.linalg.matrix_power(transition, b - a)
        assert_allclose(blocks[a, :, b], table.T @ (joint - np.outer(p, p)) @ table, atol=1e-14)


@pytest.mark.parametrize("persistence", [0.0, 0.8])
def test_sampled_text_matches_its_closed_form(rng, persistence):
    source, table = ZipfSource(40, 1.0, 1.0, 4, persistence), rng.normal(size=(40, 3))
    text = source.sample(4000, 250, rng)
    assert_allclose(text.counts / 1e6, source.probabilities, atol=0.003)
    assert_allclose(el.context_covariance(text.documents, table, 5), source.context_covariance(table, 5), atol=0.012)


def test_coupling_of_a_kronecker_product(rng):
    root = rng.normal(size=(3, 3))
    assert_allclose(block_coupling(np.kron([[4, -1], [-1, 1]], root @ root.T), 2), [[1, 0.5], [0.5, 1]])


def test_sequences_stay_inside_documents():
    text = Text.from_documents([np.array([70_000, 8, 9]), np.array([4]), np.array([1, 2, 3, 4])])
    assert text.sequences(2).tolist() == [[70_000, 8], [1, 2], [3, 4]]
