import csv
import json
import subprocess
import sys
import tarfile
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose

import eigenlaw as el
from eigenlaw.cli.main import main
from eigenlaw.data.planted import broken_law, planted_rows


@pytest.fixture
def rows(rng, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = planted_rows("gaussian", np.arange(1.0, 101) ** -1.5, 2000, rng) + np.float32(1000)
    np.save("a.npy", rows)
    return rows


def printed(capsys, *arguments):
    assert main(["fit", *arguments, "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def test_json_has_the_librarys_answer_and_the_planted_exponent(rows, capsys):
    result, fit = printed(capsys, "a.npy", "--ranks", "5:50"), el.fit(el.spectrum(rows.astype(float)), ranks=(5, 50))
    assert_allclose([result["alpha"], *result["interval"]], [fit.alpha, *fit.interval], atol=1e-6)
    assert result["alpha"] == pytest.approx(1.5, abs=0.04)
    assert [result[key] for key in ("ranks", "method", "n_samples", "dim")] == [[5, 50], "corrected", 2000, 100]
    assert (result["crossover"]["found"], result["warnings"]) == (False, [])


def test_the_readable_output_names_the_break_and_each_definition(rows, capsys):
    np.savetxt("e.txt", broken_law(500, 0.5, 1.2, 40))
    assert main(["fit", "e.txt"]) == 0
    text = capsys.readouterr().out
    assert all(part in text for part in ("two regimes: α 0.50 → 1.20 at rank 40", "(Σλ)²/Σλ²", "counts as exact"))


def test_a_cross_validated_spectrum(rows, capsys, rng):
    j = np.arange(1.0, 301)
    values = np.exp(rng.normal(0, 0.2, 300)) / j * np.where(j % 50, 1, -1)
    np.savetxt("cv.txt", values)
    result = printed(capsys, "cv.txt", "--keep-order", "--absolute", "--ranks", "11:200", "--method", "weighted")
    assert result["alpha"] == pytest.approx(
        -np.polyfit(np.log(j[10:200]), np.log(abs(values[10:200])), 1, w=j[10:200] ** -0.5)[0]
    )
    assert not result["crossover"]["found"]


def test_out_saves_everything_and_names_stay_text(rows, capsys, tmp_path):
    np.save("=$x_1^{$ <b>.npy", rows)
    result = printed(capsys, "=$x_1^{$ <b>.npy", "--out", "my out")
    out = tmp_path / "my out"
    assert json.loads((out / "fit.json").read_text()) == result
    assert printed(capsys, "my out/spectrum.npz") | {"read": result["read"]} == result
    (row,) = csv.DictReader((out / "fit.csv").read_text(encoding="utf-8").splitlines())
    assert (row["spectrum"], float(row["alpha"])) == ("'=$x_1^{$ <b>.npy", result["alpha"])
    assert (
        rf"=\$x\_1\textasciicircum{{}}\{{\$ $<$b$>$.npy & 2000 & 100 & {result['alpha']:.3f}"
        in (out / "fit.tex").read_text()
    )
    assert "Local slope" in (out / "figure.csv").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gone.npy"], "gone.npy: No such file"),
        (["a.npy", "--ranks", "5:500"], "largest allowed is 100"),
        (["a.npy", "--n-samples", "7"], "--n-samples is 2,000"),
        (["a.npy", "--kind", "covariance"], "square and symmetric"),
        (["a.npy", "a.npy"], "named twice"),
        (["."], "folder"),
        (["a.npy", "--out", "a.npy/x"], "another --out"),
        (["out/fit.csv"], "overwrite"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_earlier_results(rows, capsys, tmp_path, arguments, message):
    (tmp_path / "out").mkdir()
    (tmp_path / "out/fit.csv").write_text("3\n2\n1\n")
    assert main(["fit", "--out", "out", *arguments]) == 2
    out, error = capsys.readouterr()
    assert (out, error.count("\n")) == ("", 1)
    assert message in error
    assert [file.read_text() for file in (tmp_path / "out").iterdir()] == ["3\n2\n1\n"]


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import eigenlaw.cli.main", "numpy"),
        ("from eigenlaw import *", "torch transformers matplotlib snakemake pandas h5py"),
    ],
)
def test_imports_stay_light(code, unwanted):
    script = f"{code}; import sys; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert set(loaded).isdisjoint(unwanted.split())


@pytest.mark.parametrize(("arguments", "extra"), [(["model", "m", "--text", "t"], "models"), (["study"], "study")])
def test_a_missing_extra_is_named(monkeypatch, capsys, arguments, extra):
    monkeypatch.setattr("eigenlaw.base.extras.find_spec", lambda name: None)
    assert main(arguments) == 2
    assert f"eigenlaw[{extra}]" in capsys.readouterr().err


def test_every_result_opens_with_what_was_read(rows, capsys):
    np.savez("b.npz", states=rows.reshape(40, 50, 100), mask=np.tile(np.arange(50) < 30, (40, 1)), ids=np.arange(40))
    result = printed(capsys, "b.npz", "--drop", "1:4,100")
    assert next(iter(result)) == "read"
    (read,) = result["read"]
    assert [read[key] for key in ("file", "keys", "shape")] == ["b.npz", ["states"], [40, 50, 100]]
    assert [read[key] for key in ("sample_axes", "feature_axes", "n_samples", "dim")] == [[0, 1], [2], 1200, 95]
    assert main(["fit", "b.npz", "--drop", "1:4,100"]) == 0
    assert [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()[:4]] == [
        "read b.npz (npz), array 'states', shape (40, 50, 100): 1,200 samples along axes 0 and 1, 95 features along "
        "axis 2",
        "left out array 'ids' (40,) (not chosen)",
        "left out features 1 to 4, 100 (--drop)",
        "left out 800 rows (the mask 'mask')",
    ]


def test_verify_checks_an_unpacked_archive(tmp_path, capsys):
    with tarfile.open(Path(__file__).parents[1] / "release/release_1/archive.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    (folder,) = tmp_path.iterdir()
    (folder / ".snakemake").mkdir()
    (folder / ".snakemake/log").write_text("a later run")
    assert main(["verify", str(folder)]) == main(["verify", str(tmp_path)]) == 0
    (folder / "Snakefile").write_text("edited")
    assert main(["verify", str(folder)]) == 1
    assert f"changed: {folder.name}/Snakefile" in capsys.readouterr().out
    assert main(["verify", str(folder / "src")]) == 2
