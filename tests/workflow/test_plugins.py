"""A user's experiment through the real workflow."""

import csv
import json
import os
import shutil
import subprocess
import sys
import tarfile

import numpy as np
import pytest
import yaml
from numpy.testing import assert_allclose
from pypdf import PdfReader

from checkout import PROJECT, Checkout

pytestmark = pytest.mark.slow

PLANTED = '''"""Costs $5 <b>or $6_x."""

from pathlib import Path

import numpy as np
from laws import power_law

import eigenlaw as el


def measure(alpha: float = 1.5, scale: Path = Path("scale.txt")):
    return {"_a $1 <i> $2": el.Spectrum(np.loadtxt(scale) * power_law(alpha)), "count": 3}
'''
DRAW = """

def draw(sheet, results, fits):
    sheet.panel("first title", log="").line("count", [1], [results["count"]], "red", "o")
"""
OVERLAY = {"own": {"experiments": ["lab/planted.py"]}, "figures": ["planted"]}


@pytest.fixture
def lab(empty):
    """A checkout with an experiment, its helper and its data in a folder of their own."""
    (empty.root / "lab").mkdir()
    (empty.root / "lab/planted.py").write_text(PLANTED)
    (empty.root / "lab/laws.py").write_text("def power_law(alpha):\n    return [j**-alpha for j in range(1, 61)]\n")
    (empty.root / "lab/scale.txt").write_text("2")
    return empty


def headline_alphas(file, key):
    rows = csv.DictReader(file.read_text(encoding="utf-8").splitlines())
    return {row[key]: float(row["value"]) for row in rows if (row["quantity"], row["headline"]) == ("alpha", "True")}


def eigenlaw(*arguments, cwd):
    environment = os.environ | {"PYTHONPATH": str(PROJECT / "src")}
    command = [sys.executable, "-P", "-m", "eigenlaw", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr[-4000:]
    return done.stdout


def test_the_shipped_example_agrees_with_a_plain_simulation(tmp_path):
    eigenlaw("study", "--config", PROJECT / "examples/resblock.yaml", "--cores", 2, cwd=tmp_path)
    found = headline_alphas(tmp_path / "results/fits.csv", "spectrum")

    rng, ranks = np.random.default_rng(1), np.arange(1, 257)
    x = rng.standard_t(5, (20000, 256)) * ranks**-0.65
    x *= np.sqrt(256 / np.sum(ranks**-1.3))
    centred = x - x.mean(axis=1)[:, None]
    normed = centred * 16 / np.linalg.norm(centred, axis=1)[:, None]
    output = x + (normed @ rng.normal(0, 1 / 16, (256, 1024))).clip(0) @ rng.normal(0, 1 / 32, (1024, 256))
    expected = {"input": 1.3}
    for name, rows in (("LayerNorm", normed), ("output", output)):
        eigenvalues = np.linalg.eigvalsh(np.cov(rows.T))[::-1]
        expected[name] = -np.polyfit(np.log(ranks[4:60]), np.log(eigenvalues[4:60]), 1)[0]
    assert found == pytest.approx(expected, abs=0.03)

    settings = yaml.safe_load((tmp_path / "results/settings.yaml").read_text(encoding="utf-8"))
    assert settings["resblock"]["measure"] == {"width": 256, "rows": 8192, "alpha": 1.3, "freedom": 5}
    assert f"output: α = {found['output']:.2f}" in (tmp_path / "results/report.html").read_text(encoding="utf-8")


def test_a_users_words_stay_text_and_a_sweep_follows_a_default(lab):
    lab.run(overlay=OVERLAY | {"sweep": {"planted.measure.alpha": [0.8, 1.5]}})
    alphas = headline_alphas(lab.root / "results/sweep/sweep.csv", "sweep.planted.measure.alpha")
    assert alphas == pytest.approx({"0.8": 0.8, "1.5": 1.5})
    page = (lab.root / "results/report.html").read_text(encoding="utf-8")
    assert "<h4>Costs $5 &lt;b&gt;or $6_x</h4>" in page
    assert "_a $1 &lt;i&gt; $2: α = 1.50" in page
    assert '<table class="claims">' not in page and "Not selected" not in page
    deck = " ".join(each.extract_text() for each in PdfReader(lab.root / "results/lecture.pdf").pages)
    assert "Costs $5 <b>or $6_x" in deck and "_a $1 <i> $2: α = 1.50" in deck
    assert "Costs $5 <b>or $6_x" in PdfReader(lab.root / "results/figures/planted.pdf").pages[0].extract_text()


def test_an_edit_reruns_only_what_it_reaches(lab):
    (lab.root / "lab/planted.py").write_text(PLANTED + DRAW)
    figure, everything = "results/figures/planted.png", {"spectra/planted", "fits/planted", "figures/planted"}
    assert lab.run(figure, overlay=OVERLAY) == everything
    assert lab.planned(figure, overlay=OVERLAY) == set()
    lab.edit("lab/planted.py", "first title", "another title")
    assert lab.run(figure, overlay=OVERLAY) == {"figures/planted"}
    assert "another title" in (lab.root / "results/figures/planted.csv").read_text(encoding="utf-8")
    windowed = OVERLAY | {"planted": {"fit": {"window": [2, 20]}}}
    assert lab.planned(figure, overlay=windowed) == {"fits/planted", "figures/planted"}
    lab.edit("lab/laws.py", "j**-alpha", "3 * j**-alpha")
    assert lab.run(figure, overlay=OVERLAY) == everything
    lab.edit("lab/scale.txt", "2", "5")
    assert lab.run(figure, overlay=OVERLAY) == everything
    assert_allclose(lab.numbers("results/spectra/planted.npz"), 15 * np.arange(1, 61) ** -1.5)


def test_its_archive_redraws_and_rebuilds_after_the_original_is_gone(lab, tmp_path):
    lab.run("archive", overlay=OVERLAY)
    for module in ("planted.py", "laws.py"):
        (lab.root / "lab" / module).unlink()
    archive = lab.root / "results/archive.tar.gz"
    assert "all agree" in eigenlaw("verify", archive, "--rebuild", "--cores", 2, cwd=lab.root)

    with tarfile.open(archive) as packed:
        packed.extractall(tmp_path, filter="data")
    unpacked, numbers = Checkout(tmp_path / "eigenlaw-study", overlays=()), "results/figures/planted.csv"
    shutil.rmtree(unpacked.root / "results/figures")
    assert unpacked.run(numbers) == {"figures/planted"}
    assert (unpacked.root / numbers).read_bytes() == (lab.root / numbers).read_bytes()


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("None", "fits/planted failed: the experiment returned nothing"),
        ("{'x': {1}}", "spectra/planted failed: a value of type set cannot be stored"),
    ],
)
def test_a_useless_result_is_refused_in_one_line(lab, value, words):
    (lab.root / "lab/planted.py").write_text(f"def measure():\n    return {value}\n")
    done = lab.snakemake("fits", overlay=OVERLAY)
    assert done.returncode != 0 and words in done.stdout


def test_a_module_inside_the_package_is_an_experiment_too(empty):
    code = "from eigenlaw.experiment import Spectrum\n\ndef measure(alpha=2.0):\n"
    code += "    return Spectrum([j**-alpha for j in range(1, 30)])\n"
    (empty.root / "src/eigenlaw/study/figures/inside.py").write_text(code)
    empty.run("results/fits.csv", "results/claims.json", overlay={"figures": ["inside"]})
    assert headline_alphas(empty.root / "results/fits.csv", "figure") == pytest.approx({"inside": 2})
    assert json.loads((empty.root / "results/claims.json").read_text(encoding="utf-8")) == []
