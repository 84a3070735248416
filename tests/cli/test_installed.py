import os
import subprocess
import sys
import zipfile

import pytest

from checkout import PROJECT
from eigenlaw.cli.main import main


def test_the_study_runs_and_archives_itself_from_a_wheel(tmp_path):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, PROJECT]
    subprocess.run(build, check=True, capture_output=True)
    zipfile.ZipFile(next(tmp_path.glob("*.whl"))).extractall(tmp_path / "site")
    (tmp_path / "my.yaml").write_text("figures: [divisor_count]\ndivisor_count: {measure: {decades: 3}}", "utf-16")
    for arguments in (
        "study archive --directory out --cores 1 --config quick --config my.yaml",
        "verify out/results/archive.tar.gz",
    ):
        command, environment = (
            [sys.executable, "-m", "eigenlaw", *arguments.split()],
            {"PYTHONPATH": str(tmp_path / "site")},
        )
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert str(PROJECT / "src") not in done.stderr
    assert str(tmp_path / "site") in (tmp_path / "out/results/receipts/archive/archive.json").read_text(
        encoding="utf-8"
    )
    assert "3,519" in (tmp_path / "out/results/report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("overlay", "target", "message"),
    [
        ("sead: 1", "all", "did you mean seed"),
        ("seed: 1\nseed: 2", "all", "line 2 sets 'seed' a second time"),
        ("seed: [1", "all", "not valid YAML"),
        ("own: {arrays: [{name: a, path: gone.npy}]}", "all", "own.arrays.0.path: gone.npy does not exist"),
        ("sweep: {gausian.alpha: [1, 2]}", "all", "did you mean gaussian.alpha"),
        ("sweep: {gaussian.alpha: 2}", "all", "a list of values"),
        ("sweep: {gaussian.alpha: [1, -1]}", "all", "variant gaussian.alpha--1"),
        ("activations: {measure: {names: ['absent:f']}}", "all", "the activation 'absent:f' fails"),
        ("", "figurs", "unknown target"),
    ],
)
def test_a_bad_study_is_refused_before_it_starts(tmp_path, capsys, overlay, target, message):
    (tmp_path / "my.yaml").write_text(overlay)
    assert main(["study", target, "--directory", str(tmp_path), "--config", str(tmp_path / "my.yaml")]) == 2
    assert message in capsys.readouterr().err
