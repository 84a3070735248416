"""Comparisons, repeats, the corrected spectrum and planning, against planted truths."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import eigenlaw as el
from eigenlaw.data.planted import broken_law, noisy_repeats, planted_rows

J = np.arange(1.0, 101)


def codes(result):
    return [note.code for note in result.warnings]


def test_pairing_narrows_an_interval_that_still_covers(rng):
    covered, ratios = 0, []
    for _ in range(20):
        x, y = rng.standard_normal((2, 400, 100))
        a, b = el.spectrum(x * J**-0.6), el.spectrum((0.95 * x + 0.0975**0.5 * y) * J**-0.5)
        paired, unpaired = el.compare(a, b, paired=True), el.compare(a, b)
        covered += paired.interval[0] < 0.2 < paired.interval[1]
        ratios.append(np.ptp(paired.interval) / np.ptp(unpaired.interval))
    assert covered >= 16 and np.median(ratios) < 0.6
    assert paired.difference == pytest.approx(el.fit(a).alpha - el.fit(b).alpha)
    assert el.compare(b, a, paired=True).interval == pytest.approx([-end for end in paired.interval[::-1]])
    assert not el.compare(a, a, paired=True).differs


def test_exact_spectra_and_what_cannot_be_paired(rng):
    result = el.compare(J**-1.5, 1 / np.arange(1, 2001))
    assert (result.interval, result.differs, result.ranks) == (None, None, (10, 40))
    assert_allclose([result.difference, *result.other_windows.values()], 0.5)
    a = el.spectrum(planted_rows("gaussian", 1 / J, 400, rng))
    result = el.compare(a, el.Spectrum(a.eigenvalues, 400), paired=True)
    assert not result.paired and codes(result) == ["rows_assumed_gaussian", "not_paired"]
    with pytest.raises(ValueError, match="400 and 300"):
        el.compare(a, el.Spectrum(a.eigenvalues, 300), paired=True)


def test_a_difference_that_changes_sign_with_the_window_is_named(rng):
    bent = el.spectrum(planted_rows("gaussian", broken_law(100, 0.7, 2, 20), 4000, rng))
    assert "depends_on_window" in codes(el.compare(bent, 1 / J))


@pytest.mark.parametrize(("noise", "count"), [(J**0, 2), (J**-1, 5)], ids=["white", "correlated"])
def test_the_signal_is_found_under_noise_and_an_outlier(rng, noise, count):
    truth, fits = np.where(J == 1, 5, 1 / J), []
    for _ in range(12):
        signal = planted_rows("gaussian", truth, 500, rng) + 7
        repeats = noisy_repeats(signal, noise * 2 * truth.sum() / noise.sum(), rng, count)
        fits.append(el.fit(el.signal_spectrum(repeats)))
    assert np.mean([fit.alpha for fit in fits]) == pytest.approx(1, abs=0.06)
    assert sum(fit.interval[0] < 1 < fit.interval[1] for fit in fits) >= 10
    assert "repeats_pooled" in codes(el.fit(el.spectrum(repeats), method="ols"))


def test_a_heavy_tailed_signal_is_named_and_weighted(rng):
    signals = [planted_rows("student", 1 / J, 300, rng) for _ in range(8)]
    fits = [el.fit(el.signal_spectrum(noisy_repeats(each, np.full(100, 0.02), rng))) for each in signals]
    assert all("rows_not_gaussian" in codes(fit) for fit in fits)
    assert np.mean([fit.alpha for fit in fits]) == pytest.approx(1, abs=0.04)


def test_a_signal_keeps_its_crossover_when_saved(rng, tmp_path):
    signal = planted_rows("gaussian", broken_law(100, 0.3, 1.5, 15), 2000, rng)
    spectrum = el.signal_spectrum(list(noisy_repeats(signal, np.full(100, 0.2), rng)))
    spectrum.save(tmp_path / "signal.npz")
    assert el.fit(el.load(tmp_path / "signal.npz")) == el.fit(spectrum)
    assert el.crossover(spectrum).rank == pytest.approx(15, abs=3)


def test_identical_repeats_give_what_one_sample_gives(rng):
    rows = planted_rows("gaussian", 1 / J, 80, rng)
    assert el.fit(el.signal_spectrum([rows, rows]), ranks=(5, 30)).alpha == pytest.approx(
        el.fit(el.spectrum(rows), ranks=(5, 30)).alpha, abs=0.08
    )


@pytest.mark.parametrize(
    ("shape", "words"),
    [((200, 20), "two or more"), ((1, 200, 20), "two or more"), ((200, 2, 20), "axes"), ((2, 200, 20), "no signal")],
)
def test_bad_repeats(rng, shape, words):
    with pytest.raises(ValueError, match=words):
        el.signal_spectrum(rng.standard_normal(shape))


def test_the_corrected_spectrum_is_near_the_population_and_has_the_fits_slope(rng):
    spectrum = el.spectrum(planted_rows("gaussian", 3 / J, 120, rng))
    result = el.correct_spectrum(spectrum)
    errors = [np.abs(np.log(each.eigenvalues * J / 3)).mean() for each in (result, spectrum)]
    assert errors[0] < errors[1] / 4
    assert np.mean((result.low < 3 / J) & (result.high > 3 / J)) > 0.8
    assert el.fit(result.eigenvalues).alpha == pytest.approx(el.fit(spectrum).alpha)
    with pytest.raises(ValueError, match="exact"):
        el.correct_spectrum(1 / J)


@pytest.mark.parametrize(("pilot", "wish"), [(100, 0.03), (3000, 0.15)])
def test_the_rows_needed_give_that_half_width(rng, pilot, wish):
    n = el.samples_needed(el.spectrum(planted_rows("gaussian", 1 / J, pilot, rng)), wish, ranks=(5, 25))
    fit = el.fit(el.Spectrum(el.spectrum(planted_rows("gaussian", 1 / J, n, rng)).eigenvalues, n, 100), ranks=(5, 25))
    assert np.ptp(fit.interval) / 2 == pytest.approx(wish, rel=0.2)
    with pytest.raises(ValueError, match="half_width"):
        el.samples_needed(1 / J, 0)
    with pytest.raises(ValueError, match="white noise"):
        el.samples_needed(el.spectrum(rng.standard_normal((600, 100))), wish)


@pytest.mark.parametrize("given", [np.ones((50, 20)), "rows.npy"])
def test_rows_in_place_of_a_spectrum_get_the_remedy(given):
    with pytest.raises(ValueError, match=r"to eigenlaw\.spectrum first"):
        el.compare(given, given)
