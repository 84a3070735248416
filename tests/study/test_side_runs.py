"""The side runs of docs/results.md take minutes, so these tests only check that they still fit the study's code."""

import re
from importlib import import_module

import pytest

from checkout import PROJECT


@pytest.fixture
def side_runs(monkeypatch):
    """The command's module, which imports every section, and so every job function that they call."""
    monkeypatch.syspath_prepend(PROJECT)
    return import_module("benchmarks.side_runs.__main__")


def test_the_command_has_every_section(side_runs):
    modules = {path.stem for path in PROJECT.glob("benchmarks/side_runs/[a-z]*.py")}
    assert set(side_runs.SECTIONS) == modules - {"common"}


def test_linear_features_have_the_tail_exponent_of_their_input(side_runs, capsys):
    side_runs.tails.show_tails(["y"], 2.5, [128], 1024)
    beta = re.search(r"y: (\S+) at width 128", capsys.readouterr().out)[1]
    assert float(beta) == pytest.approx(2.5, abs=0.1)


def test_a_missing_study_is_named(side_runs, tmp_path, capsys):
    with pytest.raises(SystemExit, match="2"):
        side_runs.main(["training", "--results", str(tmp_path)])
    assert "training_dynamics_seed0.npz is missing; run `make`" in capsys.readouterr().err
