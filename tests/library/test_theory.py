import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial import Polynomial, hermite_e
from numpy.testing import assert_allclose

import eigenlaw as el
from eigenlaw.data.gaussian import power_law
from eigenlaw.theory.agreement import agreement_range


@given(st.integers(0, 150), st.integers(2, 4))
def test_counts_equal_brute_force(bound, degree):
    candidates = itertools.combinations(range(1, bound // math.factorial(degree - 1) + 1), degree)
    assert el.count_products(bound, degree) == sum(math.prod(each) <= bound for each in candidates)


def test_counts_equal_oeis_a211264():
    assert [el.count_products(10**k) for k in (3, 6, 9)] == [3_519, 6_984_517, 10_438_833_006]


@given(st.lists(st.floats(0.01, 1), min_size=4, max_size=8), st.integers(1, 4), st.booleans())
def test_products_come_in_order_and_none_is_missed(values, degree, repeats):
    choose = itertools.combinations_with_replacement if repeats else itertools.combinations
    listed = [product for product, _ in el.largest_products(values, degree, repeats=repeats)]
    assert_allclose(listed, sorted(map(math.prod, choose(values, degree)), reverse=True))


def test_products_are_lazy():
    assert next(el.largest_products(1 / np.arange(1, 10**5), 4)) == (pytest.approx(1 / 24), (1, 2, 3, 4))


def operator_eigenvalues(lam, f):
    """Of w ↦ E_X f(wᵀX) f(w′ᵀX), on a Gauss–Hermite grid in both w and X that is exact for cubics."""
    nodes, weights = hermite_e.hermegauss(4)
    grid = np.array(list(itertools.product(nodes, repeat=len(lam))))
    root = np.sqrt([math.prod(each) for each in itertools.product(weights / weights.sum(), repeat=len(lam))])
    return np.linalg.svd(root[:, None] * f(grid * np.sqrt(lam) @ grid.T) * root, compute_uv=False) ** 2


@given(
    st.lists(st.sampled_from([1.0, 0.5, 0.37, 0.11, 0.02]), min_size=1, max_size=4),
    st.lists(st.sampled_from([0.0, 1.0, -3.0, 0.4]), min_size=4, max_size=4).filter(any),
    st.integers(1, 40),
)
def test_the_population_spectrum_equals_brute_force(lam, coefficients, top):
    expected = operator_eigenvalues(np.array(lam), Polynomial(coefficients))[:top]
    found = el.population_spectrum(lam, Polynomial(coefficients), top=top).eigenvalues
    assert_allclose(np.pad(found, (0, len(expected) - len(found))), expected, atol=1e-10 * expected[0])


@pytest.mark.parametrize("activation", ["y^4", "relu"])
def test_an_inexact_population_spectrum_is_refused(activation):
    with pytest.raises(ValueError, match="distinct_index_spectrum"):
        el.population_spectrum([1, 0.5], activation, top=3)


def test_distinct_indices_are_a_part_of_the_population():
    lam = power_law(4, 1.31)
    part, whole = el.distinct_index_spectrum(lam, 3, top=9).eigenvalues, operator_eigenvalues(lam, lambda y: y**3)
    assert len(part) == 4
    assert all(np.isclose(whole, value).any() for value in part)


def test_the_second_chaos_features_factor_the_centred_kernel(rng):
    lam, weights = power_law(6, 1.31), rng.standard_normal((6, 9))
    phi = el.second_chaos_features(lam, weights)
    assert phi.shape == (21, 9)
    assert_allclose(phi.T @ phi / 9, el.feature_kernel(lam, weights, "y^2", center=True), atol=1e-12)


@given(st.lists(st.integers(-5, 5), min_size=1, max_size=7).filter(lambda c: c[-1]), st.floats(0.1, 3))
def test_wick_terms_are_scaled_hermite_polynomials(coefficients, q):
    scale = q ** (np.arange(len(coefficients)) / 2)
    assert_allclose(
        el.wick_decomposition(Polynomial(coefficients), q) * scale,
        hermite_e.poly2herme(coefficients * scale),
        atol=1e-8,
    )


@pytest.mark.parametrize("activation", ["y", "y^2", "y^3", "relu"])
def test_the_prediction_follows_sampled_kernels(rng, activation):
    lam = power_law(400, 1.31)
    kernels = [el.feature_kernel(lam, rng.standard_normal((400, 200)), activation) for _ in range(41)]
    measured = np.linalg.eigvalsh(kernels)[:, ::-1]
    assert agreement_range(measured, el.predict_spectrum(lam, activation, width=200).eigenvalues) >= 150
    if activation == "y^2":
        assert agreement_range(measured, el.population_spectrum(lam, activation, top=200).eigenvalues) < 50


@pytest.mark.parametrize(("activation", "tolerance"), [("y^2", 0.03), ("y^3", 0.05)])
def test_the_input_exponent_is_recovered_where_a_plain_fit_misses(rng, activation, tolerance):
    kernels = [
        el.feature_kernel(power_law(2000, 1.31), rng.standard_normal((2000, 1000)), activation) for _ in range(5)
    ]
    median = el.Spectrum(np.median(np.linalg.eigvalsh(kernels), axis=0))
    assert el.recover_exponent(median, activation, input_dim=2000).alpha == pytest.approx(1.31, abs=tolerance)
    assert el.fit(median).alpha < 1.1
