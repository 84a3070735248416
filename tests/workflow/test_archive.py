import io
import json
import shutil
import subprocess
import sys
import tarfile

import numpy as np
import pytest
from pypdf import PdfReader

from checkout import Checkout
from eigenlaw.base.storage import write
from eigenlaw.cli.main import main
from eigenlaw.study.archive.rebuild import compare
from eigenlaw.study.config.catalogue import figure_ids

pytestmark = pytest.mark.slow

ARCHIVE = "results/archive.tar.gz"


def repacked(source, target, changes):
    """`changes` maps a member's name to new content, or to None to leave it out."""
    with tarfile.open(source) as old, tarfile.open(target, "w") as new:
        files = {member.name: old.extractfile(member).read() for member in old}
        for name, content in (files | changes).items():
            if content is not None:
                member = tarfile.TarInfo(name)
                member.size = len(content)
                new.addfile(member, io.BytesIO(content))
    return str(target)


def test_verify_names_each_file_that_is_wrong(built, tmp_path, capsys):
    assert main(["verify", str(built.root / ARCHIVE)]) == 0
    changes = {"eigenlaw-study/results/fits.csv": b"0", "eigenlaw-study/Snakefile": None, "../beside": b"1"}
    capsys.readouterr()
    assert main(["verify", repacked(built.root / ARCHIVE, tmp_path / "a.tar", changes), "--rebuild"]) == 1
    assert capsys.readouterr().out.splitlines()[:-1] == [
        "missing: eigenlaw-study/Snakefile",
        "changed: eigenlaw-study/results/fits.csv",
        "outside the archive's folder: ../beside",
    ]
    (tmp_path / "cut.tar.gz").write_bytes((built.root / ARCHIVE).read_bytes()[:-4])
    assert main(["verify", str(tmp_path / "cut.tar.gz")]) == 2


def test_unpacked_elsewhere_it_redraws_every_figure_and_runs_no_model(built, tmp_path):
    with tarfile.open(built.root / ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    unpacked = Checkout(tmp_path / "eigenlaw-study", overlays=())
    manifest = json.loads((unpacked.root / "MANIFEST.json").read_text())
    assert manifest["packages"]["numpy"] == np.__version__
    assert "results/data/corpus.npz" in manifest["inputs"]
    assert not (unpacked.root / "results/models").exists()
    shutil.rmtree(unpacked.root / "results/figures")
    assert unpacked.planned() == {f"figures/{name}" for name in figure_ids()} | {"report/page", "report/deck"}
    numbers = "results/figures/transformer_sites.csv"
    assert unpacked.run(numbers) == {"figures/transformer_sites"}
    assert (unpacked.root / numbers).read_bytes() == (built.root / numbers).read_bytes()


def test_unpacked_elsewhere_it_compiles_the_same_deck(built, tmp_path):
    def pages(root):
        return [page.extract_text() for page in PdfReader(root / "results/lecture.pdf").pages]

    with tarfile.open(built.root / ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    unpacked = Checkout(tmp_path / "eigenlaw-study", overlays=())
    (unpacked.root / "results/lecture.pdf").unlink()
    for folder in ("deck", "lecture"):
        shutil.rmtree(unpacked.root / "results" / folder)
    assert unpacked.run() == {"report/deck_words", "report/deck"}
    assert pages(unpacked.root) == pages(built.root)


def test_a_narrow_run_sets_other_figures_aside_and_its_archive_needs_no_overlay_and_rebuilds(checkout, built):
    ran = checkout.run(overlay={"figures": ["chaos_centering"], "gaussian": {"alpha": 1.5}})
    assert "move to results/outdated/" in ran.output
    for name in ("monomials.png", "monomials.pdf", "monomials.csv"):
        assert not (checkout.root / "results/figures" / name).exists()
        moved, original = checkout.root / "results/outdated/figures" / name, built.root / "results/figures" / name
        assert moved.read_bytes() == original.read_bytes()
    assert (checkout.root / "results/figures/token_zipf.png").exists(), "α does not enter it, so it is still current"

    bare = Checkout(checkout.root, overlays=())
    assert bare.planned("archive") == {"archive/archive"}  # a run that fell back on the default study would take hours
    assert "with the settings in results/settings.yaml" in bare.run("archive").output
    command = [sys.executable, "-m", "eigenlaw", "verify", ARCHIVE, "--rebuild", "--cores", "2", "--tolerance", "1e-9"]
    done = subprocess.run(command, cwd=checkout.root, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "spectra/chaos_centering took" in done.stderr
    assert "all agree" in done.stdout


@pytest.mark.parametrize(("factor", "differs"), [(1 + 1e-6, False), (1.001, True), (np.nan, True)])
def test_the_comparison_sees_one_changed_number(tmp_path, factor, differs):
    for name, last in (("old", 0.01), ("new", 0.01 * factor)):
        write(tmp_path / name / "spectra/a.npz", {"values": np.array([1, last])})
        (tmp_path / name / "claims.json").write_text("[]")
    assert bool(compare(tmp_path / "old", tmp_path / "new", 1e-4).problems) == differs
