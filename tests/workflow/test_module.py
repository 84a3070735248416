"""Another workflow imports the study as a module, and needs no flag or profile for it."""

import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

import eigenlaw as el
from checkout import PROJECT, Checkout
from eigenlaw.study.config.overlays import read_overlay

pytestmark = pytest.mark.slow

MLP = "results/representations/mlp_gaussian.npz"
OVERLAY = read_overlay(PROJECT / "tests/tiny.yaml") | {"figures": ["mlp_depth"]}


@pytest.fixture
def outer(empty, tmp_path):
    """Writes a Snakefile that imports every rule of the study, and then has `rest`."""
    mine = Checkout(tmp_path / "mine", overlays=())
    mine.root.mkdir()

    def write(rest="", prefix=""):
        lines = ["module eigenlaw:", f"    snakefile: {str(empty.root / 'Snakefile')!r}", "    config: config"]
        if prefix:
            lines.append(f"    prefix: {prefix!r}")
        (mine.root / "Snakefile").write_text("\n".join([*lines, "", "use rule * from eigenlaw as study_*", rest]))
        return mine

    return write


def test_a_change_of_setting_reruns_the_studys_rule_and_a_change_of_param_her_own(outer):
    rule = """
rule mine:
    input: "results/spectra/divisor_count.npz"
    output: "copy.npz", "note.txt"
    params: note=%r
    shell: "cp {input} {output[0]}; echo {params.note} > {output[1]}"
"""
    mine = outer(rule % "first")
    for decades in (3, 4):
        overlay = {"figures": ["divisor_count"], "divisor_count": {"measure": {"decades": decades}}}
        assert mine.run("mine", overlay=overlay) == {"spectra/divisor_count"}
        assert el.load(mine.root / "copy.npz")["bounds"][-1] == 10**decades
    assert outer(rule % "second").run("mine", overlay=overlay) == set()
    assert (mine.root / "note.txt").read_text() == "second\n"
    assert mine.planned("mine", "--forcerun", "study_spectra", overlay=overlay) == {"spectra/divisor_count"}


def test_an_overridden_input_is_what_the_function_reads(outer):
    mine = outer("""
use rule mlp from eigenlaw as study_mlp with:
    input: source="mine.npz"
""")
    rows = np.random.default_rng(0).standard_normal((5000, 3))
    for scale in (1, 10):
        np.savez(mine.root / "mine.npz", rows=(rows * [scale, 1, 1e-3]).astype(np.float32))
        assert mine.run(MLP, overlay=OVERLAY) == {"representations/mlp_gaussian"}
        first_layer = next(iter(el.load(mine.root / MLP).values()))[0][0].eigenvalues
        assert_allclose(first_layer / first_layer[1], [scale**2, 1, 1e-6], rtol=0.2)
        assert mine.planned(MLP, overlay=OVERLAY) == set()


def test_an_overridden_param_is_what_the_function_gets(outer):
    mine = outer("""
use rule mlp from eigenlaw as study_mlp with:
    params: width=7
""")
    mine.run(MLP, overlay=OVERLAY)
    assert next(iter(el.load(mine.root / MLP).values()))[0][-1].dim == 7
    assert mine.planned(MLP, overlay=OVERLAY) == set()
    assert outer().planned(MLP, overlay=OVERLAY) == {"representations/mlp_gaussian"}


def test_a_prefix_moves_the_results_but_not_the_users_files(outer):
    mine = outer(prefix="inner")
    np.savetxt(mine.root / "values.csv", np.arange(1.0, 50) ** -1)
    overlay = OVERLAY | {"figures": ["chaos_centering"]}
    assert "archive/archive" in mine.run("study_archive", overlay=overlay)
    assert (mine.root / "inner/results/figures/chaos_centering.png").exists()
    assert mine.planned("study_archive", overlay=overlay) == set()
    (mine.root / "inner/results/spectra/chaos_centering.npz").write_bytes(b"damaged")
    assert "spectra/chaos_centering" in mine.planned("study_fits", overlay=overlay)
    own = OVERLAY | {"figures": ["regimes"], "own": {"arrays": [{"name": "mine", "path": "values.csv"}]}}
    assert mine.run("inner/results/spectra/own_mine.npz", overlay=own) == {"spectra/own_mine"}
    assert not (mine.root / "results").exists()


def test_an_input_that_is_overridden_with_no_record_is_not_ignored(outer):
    mine = outer()
    np.savez(mine.root / "mine.npz", rows=np.random.default_rng(0).standard_normal((500, 3), dtype=np.float32))
    mine.run(MLP, overlay=OVERLAY)
    shutil.rmtree(mine.root / ".snakemake")
    outer("use rule mlp from eigenlaw as study_mlp with:\n    input: source='mine.npz'\n")
    refused = mine.snakemake(MLP, overlay=OVERLAY)
    assert refused.returncode != 0 and "Run with --forcerun study_mlp" in refused.stdout
    mine.run(MLP, "--forcerun", "study_mlp", overlay=OVERLAY)
    assert next(iter(el.load(mine.root / MLP).values()))[0][0].dim == 3


def test_a_copy_of_a_rule_writes_beside_the_original(outer):
    mine = outer("""
use rule mlp from eigenlaw as my_mlp with:
    output: "mine/mlp_{name}.npz"
    log: "mine/{name}.log"
    params: width=7
""")
    paths = (MLP, "mine/mlp_gaussian.npz")
    mine.run(*paths, overlay=OVERLAY)
    assert [next(iter(el.load(mine.root / path).values()))[0][-1].dim for path in paths] == [64, 7]
    assert mine.planned(*paths, overlay=OVERLAY) == set()
