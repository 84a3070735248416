import itertools
from unittest import mock

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import eigenlaw as el
from eigenlaw.base.device import on_device
from eigenlaw.base.threads import one_blas_thread
from eigenlaw.data.text import Text
from eigenlaw.data.zipf import ZipfSource
from eigenlaw.representations.contexts import (
    block_energy,
    context_covariances,
    orthogonal_projection,
    predicted_context,
    project,
    projections,
)
from eigenlaw.spectra.solve import matrix_spectrum
from eigenlaw.study.figure_tools.text_spectra import stable_rank


def covariance_of_windows(documents, table, length):
    windows = [table[each[t : t + length]].ravel() for each in documents for t in range(len(each) - length + 1)]
    return np.atleast_2d(np.cov(windows, rowvar=False))


def assert_equals_windows(documents, table, length):
    expected = covariance_of_windows(documents, table, length)
    result = el.context_covariance(documents, table, length)
    assert_allclose(result, expected, rtol=0, atol=1e-9 * np.abs(expected).max())


@given(st.integers(0, 2**32), st.lists(st.integers(0, 25), max_size=6), st.integers(1, 9), st.integers(1, 4))
def test_equals_the_covariance_of_explicit_windows(seed, sizes, length, dim):
    rng = np.random.default_rng(seed)
    documents = [rng.integers(0, 30, size) for size in [*sizes, length + 8]]
    assert_equals_windows(documents, rng.normal(1000, 1, (30, dim)), length)


def test_tables_that_share_their_pair_counts_keep_their_own_covariances(rng):
    documents, tables = [rng.integers(0, 9, size) for size in (3, 40, 17)], rng.normal(size=(3, 9, 2))
    for table, covariance in zip(tables, context_covariances(documents, tables, 4), strict=True):
        assert_allclose(covariance, covariance_of_windows(documents, table, 4), atol=1e-12)


def test_a_wide_table_in_strips_with_borrowed_products(rng, monkeypatch):
    monkeypatch.setattr("eigenlaw.base.device._MANY_ENTRIES", 1)
    documents = [rng.integers(0, 40, size) for size in (90, 33)]
    with (
        one_blas_thread(),  # as in a job of the study; other threads do not borrow
        on_device("cpu", borrow=True),
        mock.patch("torch.sparse_csr_tensor", wraps=torch.sparse_csr_tensor) as borrowed,
    ):
        assert_equals_windows(documents, rng.normal(size=(50, 70)), 3)
    assert borrowed.call_count == 2, "once for each lag"


def test_projections_together_are_those_drawn_in_turn(rng):
    table, one, other = rng.normal(size=(700, 9)).astype(np.float32), *map(np.random.default_rng, (1, 1))
    expected = [table.astype(float) @ orthogonal_projection(9, 4, one) for _ in range(3)]
    assert_allclose(projections(table, 4, [other] * 3), expected, atol=1e-12)


def test_a_large_vocabulary_in_which_no_pair_repeats(rng):
    documents = np.array_split(rng.permutation(2**16 - 1), 7)
    assert_equals_windows(documents, rng.normal(size=(2**16 - 1, 1)), 3)


def test_the_token_spectrum_predicts_the_contexts_of_independent_tokens(rng):
    source, table = ZipfSource(60, 1.0, 0.0, 1, 0.0), rng.normal(size=(60, 12))
    token = el.token_spectrum(source.probabilities, table).eigenvalues
    exact = [np.linalg.eigvalsh(source.context_covariance(project(table, 4, rng), 3))[::-1] for _ in range(1000)]
    predicted = [predicted_context(token, 3, 4, rng) for _ in range(1000)]
    assert_allclose(np.mean(predicted, axis=0), np.mean(exact, axis=0), rtol=0.05)


def test_the_flat_phase_follows_the_length_unless_a_dependence_spans_the_window():
    def ends(source):
        return [stable_rank(matrix_spectrum(source.context_covariance(np.eye(8), length))) for length in (4, 8, 16)]

    assert ends(ZipfSource(8, 0.0, 0.0, 1, 0.0)) == pytest.approx([7 * 4, 7 * 8, 7 * 16])
    # One of four classes lasts the whole window: 3 eigenvalues are L times as large as the other 4·L.
    assert ends(ZipfSource(8, 0.0, 0.0, 4, 1.0)) == pytest.approx([3 + 4 / length for length in (4, 8, 16)])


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


def test_block_energy_of_a_kronecker_product(rng):
    root = rng.normal(size=(3, 3))
    assert_allclose(block_energy(np.kron([[4, -1], [-1, 1]], root @ root.T), 2), [[1, 0.5], [0.5, 1]])


def test_sequences_stay_inside_documents():
    text = Text.from_documents([np.array([70_000, 8, 9]), np.array([4]), np.array([1, 2, 3, 4])])
    assert text.sequences(2).tolist() == [[70_000, 8], [1, 2], [3, 4]]
