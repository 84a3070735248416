"""Embedding tables taken apart, permuted and attended to."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import eigenlaw as el
from eigenlaw.data.zipf import ZipfSource
from eigenlaw.representations.attention import RandomAttention
from eigenlaw.representations.table_parts import length_profile, random_rows, split_rows
from eigenlaw.study.jobs.anatomy import part_of, shrink_to
from eigenlaw.study.jobs.attention import attend, vary_head
from eigenlaw.study.jobs.eigenvectors import rotated_contexts


@pytest.fixture(scope="module")
def text():
    return ZipfSource(600, 1.0, 1.0, 4, 0.7).sample(10, 4000, np.random.default_rng(0))


def test_lengths_and_directions_make_up_the_table_wherever_it_lies(rng):
    p, table = rng.dirichlet(np.ones(20)), rng.normal(size=(20, 5))
    lengths, directions = split_rows(p, table + 100)
    assert_allclose(p @ table + lengths[:, None] * directions, table, atol=1e-10)
    assert_allclose(np.linalg.norm(directions, axis=1), 1)
    assert_allclose(np.linalg.norm(random_rows(lengths, 7, rng), axis=1), lengths, rtol=1e-5)


def test_the_length_profile_of_two_octaves():
    frequency, length = length_profile(np.array([0.5, 0.25, 0.25]), np.array([1.0, 1.0, 7.0]))
    assert_allclose(frequency, [0.25, 0.5])
    assert_allclose(length, np.array([5, 1]) / 13**0.5)


@pytest.mark.parametrize("planted", ["lengths", "directions"])
def test_only_the_planted_part_keeps_a_tables_spectrum(text, rng, planted):
    table = rng.normal(size=(600, 64))
    table *= (text.counts**-0.5)[:, None] if planted == "lengths" else 1 / np.arange(1, 65) ** 0.5
    whole = el.fit(el.token_spectrum(text.counts, table), ranks=(3, 40)).alpha
    for part in ("lengths", "directions"):
        gap = abs(el.fit(part_of(text, table, part, 2, 4, 1, rng)["token"], ranks=(3, 40)).alpha - whole)
        assert gap < 0.1 if part == planted else gap > 0.3


def test_shrinking_reaches_the_token_tail_that_is_asked_for(text, rng):
    shrunk = shrink_to(text, np.zeros((600, 64)), 1.8, (16, 112), 128, 2, 4, 1, rng)
    assert el.fit(shrunk["token"], ranks=(8, 56)).alpha == pytest.approx(1.8, abs=0.03)


def test_a_permutation_moves_whole_blocks(text, rng):
    draws = rotated_contexts(text, rng.normal(size=(600, 8)), 6, 4, 1, rng)
    plain, permuted = (draws[name][0]["blocks"] for name in ("plain", "permutation"))
    assert_allclose(np.sort(permuted, axis=None), np.sort(plain, axis=None))
    assert not np.allclose(permuted, plain)


def test_varied_heads_share_the_weights_and_windows_of_the_plain_one(text, rng):
    table = rng.normal(size=(600, 8))
    table -= text.counts @ table / len(text.tokens)
    plain = attend(text, table, 4, 8, 2, 200, np.random.default_rng(1))["ordered"]["spectrum"].eigenvalues
    varied = vary_head(text, table, 4, 8, 2, 200, np.random.default_rng(1))
    assert_allclose(varied["centred"].eigenvalues, plain, rtol=1e-4)
    assert not np.allclose(varied["sharper"].eigenvalues, plain, rtol=0.01)


def test_attention_of_no_sharpness_is_a_running_mean(rng):
    head, window = RandomAttention(rng.normal(size=(9, 6)), 4, 2, rng, sharpness=0), rng.integers(9, size=(1, 5))
    expected = head.values[window[0]].cumsum(axis=0) / np.arange(1, 6)[:, None]
    assert_allclose(head(window)[0], expected.ravel(), atol=1e-6)
