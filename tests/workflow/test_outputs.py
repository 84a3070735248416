import csv
import json
import re

import pytest
from transformers import AutoModelForCausalLM, AutoTokenizer

import eigenlaw as el
from eigenlaw.study.catalogue import figure_ids


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", figure_ids())
def test_each_figure_comes_in_three_forms(built, name):
    base = built.root / "results/figures" / name
    assert base.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
    assert base.with_suffix(".pdf").read_bytes().startswith(b"%PDF")
    assert {row["format_version"] for row in table(base.with_suffix(".csv"))} == {"1"}


def test_the_tables_hold_the_stored_numbers(built):
    spectrum = el.load(built.root / "results/spectra/monomials_d128_draw0.npz")["y^2"]
    plotted = table(built.root / "results/figures/monomials.csv")
    plotted = [row for row in plotted if "y^2" in row["panel"] and row["series"].startswith("exact")]
    assert len(plotted) > 50
    assert all(float(row["y"]) == spectrum.eigenvalues[int(row["x"]) - 1] for row in plotted)
    fits = [
        row
        for row in table(built.root / "results/fits.csv")
        if (row["figure"], row["spectrum"]) == ("monomials", "y^2")
    ]
    assert {row["quantity"] for row in fits} == {"alpha", "local_slope"}
    (weighted,) = (float(row["value"]) for row in fits if row["method"] == "weighted")
    assert weighted == pytest.approx(el.fit(spectrum, ranks=(5, 40), method="weighted").alpha)


def test_the_report_is_self_contained_and_whole(built):
    page = (built.root / "results/report.html").read_text(encoding="utf-8")
    assert all(link.startswith(("#", "data:")) for link in re.findall(r'(?:src|href)="([^"]{0,20})', page))
    claims = json.loads((built.root / "results/claims.json").read_text(encoding="utf-8"))
    assert re.findall(r'<section id="(\w+)"', page) == list(dict.fromkeys(claim["figure"] for claim in claims))
    assert re.findall(r'<td class="(holds|differs|inconclusive)"', page) == [claim["verdict"] for claim in claims]


def test_the_trained_model_is_an_ordinary_folder_and_has_learnt(built):
    folder = built.root / "results/models/small"
    ids = AutoTokenizer.from_pretrained(folder)("the people of the United States", return_tensors="pt").input_ids
    assert AutoModelForCausalLM.from_pretrained(folder)(ids, labels=ids).loss < 5.7  # guessing gives log 400 = 6.0


def test_snakemakes_own_report_takes_only_current_results(checkout):
    done = checkout.snakemake("--report", "own.html", overlay={"token_zipf": {"fit": {"window": [2, 99]}}})
    assert done.returncode != 0
    assert re.search(r"is out of date: .*token_zipf.fit.window", done.stdout)
    assert not (checkout.root / "own.html").exists()
    checkout.run("--report", "own.html")
    assert "token_zipf.png" in (checkout.root / "own.html").read_text(encoding="utf-8")


def test_a_misspelt_key_stops_before_any_job(empty):
    done = empty.snakemake(overlay={"contexts": {"lenght": 4}})
    assert done.returncode != 0
    assert "contexts.lenght: unknown key; did you mean length?" in done.stdout
    assert not (empty.root / "results").exists()


def test_a_missing_model_is_named_with_the_offline_config(checkout):
    done = checkout.snakemake(
        "results/data/model_gone.npz", overlay={"models": [{"name": "gone", "source": "no/such"}]}
    )
    assert done.returncode != 0
    log = (checkout.root / "results/logs/data/model_gone.log").read_text(encoding="utf-8")
    assert "'no/such'" in log
    assert "config/quick.yaml" in log
