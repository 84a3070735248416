import numpy as np
import pytest

import eigenlaw as el


def test_overlaid_spectra_keep_their_labels_as_text_and_differ_in_colour(tmp_path):
    ranks, ax = np.arange(1.0, 201), None
    for alpha, label in ((1.0, "_costs $5 or $\\x"), (1.5, None), (2.0, "third")):
        spectrum = el.Spectrum(ranks**-alpha)
        ax = el.plot(spectrum, el.fit(spectrum, ranks=(10, 100)), ax=ax, label=label)
    ax.figure.savefig(tmp_path / "overlay.png")  # mathematics like that would not parse
    labels = [text.get_text().replace("\\$", "$").strip() for text in ax.get_legend().get_texts()]
    assert labels[::2] == ["_costs $5 or $\\x", "spectrum 2", "third"]
    curves, fits = ax.lines[::2], ax.lines[1::2]
    assert len({line.get_color() for line in curves}) == 3
    for curve, fit, alpha in zip(curves, fits, (1.0, 1.5, 2.0), strict=True):
        x, y = np.log(fit.get_xydata()).T
        assert (fit.get_color(), fit.get_linestyle(), list(fit.get_xdata())) == (curve.get_color(), "--", [10, 100])
        assert np.diff(y) / np.diff(x) == pytest.approx(-alpha)


def test_a_corrected_spectrum_is_drawn_with_its_band(rng):
    from matplotlib.figure import Figure

    population = el.correct_spectrum(el.spectrum(rng.standard_normal((100, 40)) / np.arange(1, 41)))
    ax = el.plot(population, ax=Figure().add_subplot())
    heights = ax.collections[0].get_paths()[0].vertices[:, 1]
    assert ax.lines[0].get_ydata()[[0, -1]] == pytest.approx(population.eigenvalues[[0, -1]])
    assert (heights.min(), heights.max()) == (population.low[-1], population.high[0])
