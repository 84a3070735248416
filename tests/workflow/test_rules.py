"""Snakemake's own options know the study's rules."""

import re

import eigenlaw as el
from checkout import Checkout


def test_the_rule_graph_is_the_lectures_chain(empty):
    graph = empty.run("--rulegraph").output
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    edges = {(names[start], names[end]) for start, end in re.findall(r"(\d+) -> (\d+)", graph)}
    assert edges >= {
        ("gaussian_input", "mlp"),
        ("zipf_text", "mlp"),
        ("gaussian_input", "random_features"),
        ("train", "transformer"),
        ("mlp", "fit"),
        ("random_features", "fit"),
        ("fit", "figure"),
    }


def test_a_dry_run_shows_settings_and_leaves_an_empty_folder_empty(empty):
    def files():
        found = (path.relative_to(empty.root) for path in empty.root.rglob("*") if path.is_file())
        return {path.as_posix() for path in found if "__pycache__" not in path.parts}

    before = files()
    planned = empty.planned()
    assert re.search(r"^Settings: .*width=64, depth=2", planned.about("representations/mlp_gaussian"), re.MULTILINE)
    written = {path for path in files() - before if not path.startswith((".snakemake/log/", ".snakemake/iocache/"))}
    assert written <= {".snakemake/eigenlaw/code.json", ".snakemake/eigenlaw/checksums.json"}  # they only save time
    assert not (empty.root / "results").exists()


def test_one_rule_can_be_forced_given_threads_and_stopped_at(checkout):
    checkout.edit("workflow/rules/common.smk", "{rule}: ", "{rule} on {threads}: ")
    planned = checkout.planned("--forcerun", "mlp", "--until", "fit", "--set-threads", "mlp=2")
    mlps = {f"representations/{file.stem}" for file in checkout.root.glob("results/representations/mlp_*")}
    assert {job for job in planned if not job.startswith("fits/")} == mlps
    assert "fits/mlp_depth" in planned
    assert "fits/monomials" not in planned
    assert all(planned.about(job).startswith("mlp on 2: " if job in mlps else "fit on 1: ") for job in planned)


def test_touch_is_refused(checkout):
    before = checkout.snapshot()
    done = checkout.snakemake("--touch", overlay={"token_zipf": {"fit": {"window": [2, 99]}}})
    assert done.returncode != 0
    assert "--touch is not supported" in done.stdout
    assert checkout.snapshot() == before


def test_another_workflow_imports_the_study_as_a_module(empty, tmp_path):
    mine = Checkout(tmp_path / "mine", overlays=())
    mine.root.mkdir()
    (mine.root / "Snakefile").write_text(f"""
module eigenlaw:
    snakefile: {str(empty.root / "Snakefile")!r}
    config: config

use rule * from eigenlaw as study_*

rule mine:
    input: "results/spectra/divisor_count.npz"
    output: "copy.npz"
    shell: "cp {{input}} {{output}}"
""")
    for decades in (3, 4):
        overlay = {"figures": ["divisor_count"], "divisor_count": {"measure": {"decades": decades}}}
        assert mine.run("mine", overlay=overlay) == {"spectra/divisor_count"}
        assert el.load(mine.root / "copy.npz")["bounds"][-1] == 10**decades
