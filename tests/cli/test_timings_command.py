import json
import shutil
from pathlib import Path

import pytest

from eigenlaw.base.storage import write_json
from eigenlaw.cli.main import main

FIRST, SECOND = "2026-01-01T10:00:00+00:00", "2026-01-02T10:00:00+00:00"


@pytest.fixture
def study(tmp_path):
    """In the second run, a takes seconds 0–30, b 0–10 and c 11–21; so c meets a, but not b."""
    for job, rule, run, end, seconds, peak in (
        ("spectra/a", "mlp", SECOND, 30, 30, 500),
        ("spectra/b", "mlp", SECOND, 10, 10, 900),
        ("sweep/seed-1/fits/c", "fit", SECOND, 21, 10, 700),
        ("data/d", "corpus", FIRST, 50, 50, 3000),
    ):
        content = {"rule": rule, "run": run, "ended": run.replace(":00+", f":{end}+")}
        write_json(tmp_path / f"results/receipts/{job}.json", content | {"seconds": seconds, "peak_memory_mb": peak})
    return tmp_path


def timings(capsys, *arguments):
    assert main(["timings", *map(str, arguments), "--json"]) == 0
    return json.loads(capsys.readouterr().out)


def table(result):
    return [(row["name"], row["jobs"], row["seconds"], row["peak_memory_mb"]) for row in result["rows"]]


def test_the_last_run_by_rule(study, capsys):
    result = timings(capsys, study)
    assert table(result) == [("mlp", 2, 40, 900), ("fit", 1, 10, 700)]
    assert (result["elapsed_seconds"], result["memory_at_once_mb"], result["earlier_jobs"]) == (30, 1400, 1)
    assert main(["timings", str(study / "results")]) == 0
    lines = [" ".join(line.split()) for line in capsys.readouterr().out.splitlines()]
    assert "mlp 40.0 80% 900 2 spectra/a (30.0 s)" in lines and "--all" in lines[-1]


def test_every_job(study, capsys):
    result = timings(capsys, study, "--all", "--by", "job")
    assert [row["name"] for row in result["rows"]] == ["data/d", "spectra/a", "spectra/b", "sweep/seed-1/fits/c"]
    assert (result["total"]["seconds"], result["elapsed_seconds"]) == (100, None)


@pytest.mark.parametrize(
    "text", ["", '{"format_version": 1, "content": {"seco', '{"format_version": 1, "content": []}']
)
def test_a_damaged_receipt_is_named(study, capsys, text):
    (file := study / "results/receipts/spectra/b.json").write_text(text)
    result = timings(capsys, study)
    assert result["damaged"] == [str(file)] and result["total"]["seconds"] == 40


def test_receipts_of_release_1_count_by_stage(tmp_path, capsys):
    released = Path(__file__).parents[1] / "release/release_1/receipt.json"
    (tmp_path / "receipts/spectra").mkdir(parents=True)
    shutil.copy(released, tmp_path / "receipts/spectra")
    seconds = json.loads(released.read_bytes())["content"]["seconds"]
    assert table(timings(capsys, tmp_path)) == [("spectra", 1, seconds, 62)]


def test_a_folder_with_no_study_is_refused(tmp_path, capsys):
    assert main(["timings", str(tmp_path)]) == 2
    assert "no results/receipts" in capsys.readouterr().err


def test_a_job_that_fails_is_named_last_and_in_the_timings(checkout, capsys):
    (checkout.root / "results/spectra/divisor_count.npz").unlink()
    checkout.edit("src/eigenlaw/study/engine/call.py", "    value = ", "    [][1]\n    value = ")
    done = checkout.snakemake("results/spectra/divisor_count.npz")
    ending = "\n".join(done.stdout.splitlines()[-6:])
    assert "(results/logs/spectra/divisor_count.log): IndexError: list index out of range" in ending
    assert timings(capsys, checkout.root)["unfinished"] == ["spectra/divisor_count"]


def test_a_real_rerun_shows_only_its_own_jobs(checkout, capsys):
    before = timings(capsys, checkout.root)
    assert before["earlier_jobs"] == 0 and {"mlp", "train", "fit", "figure"} <= {row["name"] for row in before["rows"]}
    assert before["unfinished"] == []
    assert before["total"]["seconds"] <= 2 * before["elapsed_seconds"], "it ran on two cores"
    (checkout.root / "results/spectra/divisor_count.npz").unlink()
    ran = checkout.run("results/spectra/divisor_count.npz")
    assert {row["name"] for row in timings(capsys, checkout.root, "--by", "job")["rows"]} == ran != set()
