"""`eigenlaw predict`."""

import json

import pytest

import eigenlaw as el
from eigenlaw.cli.main import main
from eigenlaw.data.gaussian import power_law

SMALL = ["predict", "--alpha", "1.5", "--input-dim", "200", "--inputs", "128"]


def test_linear_layers_keep_the_slope(capsys):
    assert main([*SMALL, "--activation", "linear", "--depth", "3"]) == 0
    assert "1.50 on ranks 10–100" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("", "tanh, depth 1, infinite width"),
        (
            "--width 32 --residual --norm rms --scale 2",
            "tanh, depth 1, width 32 (one draw), residual, RMSNorm, scale 2",
        ),
    ],
)
def test_the_summary_names_only_the_options_that_are_set(flags, words, capsys):
    assert main([*SMALL, "--activation", "tanh", *flags.split()]) == 0
    assert capsys.readouterr().out.splitlines()[1].split(maxsplit=1) == ["network", words]


def test_every_option_reaches_the_library_and_the_saved_files(tmp_path, capsys):
    flags = "--activation tanh --depth 2 --width 64 --residual --norm rms --scale 2 --seed 3 --ranks 2:20 --json"
    assert main([*SMALL, *flags.split(), "--out", str(tmp_path)]) == 0
    result = json.loads(capsys.readouterr().out)
    options = {"depth": 2, "width": 64, "residual": True, "norm": "rms", "scale": 2, "seed": 3, "inputs": 128}
    expected = el.network_spectrum(power_law(200, 1.5), "tanh", top=20, **options)
    assert result["eigenvalues"] == expected.eigenvalues.tolist()
    assert result["slope"] == pytest.approx(el.fit(expected, ranks=(2, 20), method="ols").alpha)
    assert result["warning_codes"] == [note.code for note in expected.notes]
    assert json.loads((tmp_path / "prediction.json").read_text(encoding="utf-8")) == result
    assert el.load(tmp_path / "spectrum.npz").eigenvalues.tolist() == result["eigenvalues"]
    assert (tmp_path / "figure.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--activation swish", "unknown activation"),
        ("--activation relu --alpha nan", "--alpha must be"),
        ("--activation relu --scale 0", "scale must be"),
        ("--activation relu --width 20 --ranks 5:30", "only 20 eigenvalues"),
        ("--activation relu --width 2", "needs 3 eigenvalues"),
        ("--activation relu --ranks 5:90000", "raise inputs"),
        ("--activation relu --input-dim 1e15", "lower --input-dim"),
    ],
)
def test_an_impossible_request_gets_one_line(flags, words, capsys):
    assert main([*SMALL, *flags.split()]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert words in line
