import csv
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import eigenlaw as el
from eigenlaw.cli.main import main


@pytest.fixture
def data(rng, tmp_path, monkeypatch):
    """A target of variance 1.25, of which 0.25 is noise, and labels that follow its sign."""
    monkeypatch.chdir(tmp_path)
    x = rng.standard_normal((600, 6)) / np.arange(1, 7)
    y = x[:, 0] + 0.5 * rng.standard_normal(600)
    kinds = np.where(y > 0, "high", "low")
    np.save("x.npy", x)
    np.savetxt("y.txt", y)
    np.savez("both.npz", x=x, y=y)
    pd.DataFrame(x, columns=list("abcdef")).assign(price=y).to_csv("table.csv", index=False)
    pd.DataFrame({"emb": list(x), "price": y}).to_parquet("table.parquet")
    pd.DataFrame({"id": range(600), "label": kinds}).to_csv("labels.csv", index=False)
    return x, y, kinds


def printed(capsys, line):
    assert main(["curve", *line.split(), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize(
    "line",
    [
        "x.npy --targets y.txt",
        "first.npy --targets y.txt second.npy",
        "both.npz --key x --targets both.npz --target-key y",
        "table.csv --targets table.csv --target-column price",
        "table.csv --drop price --targets y.txt",
        "table.parquet --targets table.parquet --target-column price",
    ],
)
def test_every_layout_gives_the_planted_error(data, capsys, line):
    x, y, _ = data
    np.save("first.npy", x[:250])
    np.save("second.npy", x[250:])
    result = printed(capsys, line + " --sizes 4e3 100")
    assert next(iter(result)) == "read" and result["read"][-1]["kind"] == "targets"
    assert (result["sizes"], result["dim"]) == ([100, 4000], 6)
    assert result["error"] == pytest.approx(el.learning_curve(x, y, [100, 4000]).error)
    assert result["low"][1] < 0.25 < result["high"][1]


def test_the_library_reads_the_same_files(data):
    expected = pytest.approx(el.learning_curve(*data[:2], ridge=2).error)
    assert el.learning_curve("table.csv", Path("table.csv"), ridge=2, target_column=7).error == expected
    assert el.learning_curve("both.npz", data[1], ridge=2, key="x").error == expected
    assert el.learning_curve(data[0], "y.txt", ridge=2).error == expected
    with pytest.raises(ValueError, match="key: only files"):
        el.learning_curve(*data[:2], key="x")


def test_labels_are_printed_after_what_was_read_and_saved(data, capsys):
    assert main(["curve", "x.npy", "--targets", "labels.csv", "--sizes", "50", "9000", "--out", "out"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert [line.split()[:2] for line in lines[:2]] == [["read", "x.npy"], ["read", "labels.csv"]]
    assert "2 classes, as one-hot rows: 'high', 'low'" in "\n".join(lines) and "up to 8 times" in lines[-2]
    saved, curve = json.loads(Path("out/curve.json").read_bytes()), el.learning_curve(data[0], data[2], [50, 9000])
    assert saved["warning_codes"] == ["forecast_far"] and saved["format_version"] == 1
    for file, column, expected in (("curve", "error", curve.error), ("power", "power", curve.target_power)):
        with Path(f"out/{file}.csv").open() as table:
            assert [float(row[column]) for row in csv.DictReader(table)] == pytest.approx(expected)
    assert Path("out/figure.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("targets", "flags", "message"),
    [
        (np.arange(599) / 7, "", "600 rows of features but 599 targets"),
        (np.ones(600), "", "every target is 1"),
        (np.append(np.arange(599) / 7, np.nan), "", "row 599"),
        (np.arange(600) / 7, "--labels", "600 different labels"),
        (np.arange(600) / 7, "--ridge nan", "ridge must be"),
        (np.arange(600) / 7, "--out .", "would overwrite it"),
    ],
)
def test_bad_input_gets_one_line(data, capsys, targets, flags, message):
    with Path("curve.csv").open("wb") as file:
        np.save(file, targets)
    assert main(["curve", "x.npy", "--targets", "curve.csv", *flags.split()]) == 2
    out, error = capsys.readouterr()
    assert not out and message in error and error.count("\n") == 1


@pytest.mark.parametrize("flag", ["--no-center", "--unique"])
def test_a_flag_that_would_be_ignored_is_refused(data, capsys, flag):
    with pytest.raises(SystemExit, match="2"):
        main(["curve", "x.npy", "--targets", "y.txt", flag])
    assert f"unknown arguments: {flag}" in capsys.readouterr().err


def test_a_file_of_both_says_what_each_reading_left_out(data, capsys):
    features, targets = printed(capsys, "table.csv --targets table.csv --target-column price")["read"]
    assert features["left_out"] == ["from the features, column 'price' (--target-column)"]
    assert targets["left_out"][0].startswith("from the targets, columns 'a'")
