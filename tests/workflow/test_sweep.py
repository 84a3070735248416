import csv
import json
from collections import Counter

import pytest

from eigenlaw.study.config.load import load_config
from eigenlaw.study.plan.all_jobs import plan

pytestmark = pytest.mark.slow


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize(
    ("sweep", "inputs", "weights", "kernels", "fits"),
    [
        ({"gaussian.alpha": [1.0, 2.0, 3.0]}, 3, 1, 3, 3),
        ({"seed": [0, 1, 2]}, 1, 3, 3, 3),
        ({"monomials.fit.window": [[5, 40], [5, 50]]}, 1, 1, 1, 2),
        ({"gaussian.alpha": [1.0, 2.0], "monomials.fit.window": [[5, 40], [5, 50]]}, 2, 1, 2, 4),
        ({"zipf.exponent": [0.9, 1.1]}, 1, 1, 1, 1),
    ],
)
def test_work_that_a_key_does_not_affect_is_planned_once(sweep, inputs, weights, kernels, fits):
    entry = {"measure": {"draws": 1}, "fit": {"window": [5, 40]}}
    overlay = {"figures": ["monomials"], "seed": 0, "gaussian": {"alpha": 1.0}, "monomials": entry, "sweep": sweep}
    calls = Counter(job.function.__name__ for job in plan(load_config(overlay)))
    functions = ("input_spectrum", "draw_weights", "kernel_spectra", "fit_figure")
    assert [calls[name] for name in functions] == [inputs, weights, kernels, fits]


def test_a_variant_has_the_numbers_of_a_plain_run_with_its_value(checkout, built):
    results, usual = checkout.root / "results", load_config({}).settings["gaussian"]["alpha"]
    overlay = {"figures": ["monomials"], "sweep": {"gaussian.alpha": [usual, 2.0]}}
    ran = checkout.run(overlay=overlay)
    same, other = f"sweep/gaussian.alpha-{usual}", "sweep/gaussian.alpha-2.0"
    computed = {job for job in ran if job.split("/")[-2] in ("data", "representations", "spectra")}
    assert f"{other}/spectra/monomials_d128_draw0" in computed
    assert all(job.startswith(other) and "weights" not in job for job in computed)
    assert checkout.planned(overlay=overlay) == set()

    picture = "figures/monomials.png"
    assert (results / same / picture).read_bytes() == (built.root / "results" / picture).read_bytes()
    assert (results / other / picture).read_bytes() != (results / same / picture).read_bytes()
    assert (results / "sweep/sweep.png").read_bytes().startswith(b"\x89PNG")
    rows = table(results / "sweep/sweep.csv")

    def swept(record, alpha, columns):
        chosen = [row for row in rows if (row["record"], float(row["sweep.gaussian.alpha"])) == (record, alpha)]
        return [{column: row[column] for column in columns} for row in chosen]

    plain = {"figures": ["monomials"], "gaussian": {"alpha": 2.0}}
    checkout.run("results/fits.csv", "results/claims.json", overlay=plain)
    for alpha, folder in ((usual, built.root / "results"), (2.0, results)):
        fits = [row for row in table(folder / "fits.csv") if row["figure"] == "monomials"]
        assert swept("fit", alpha, fits[0]) == fits
        claims = [each for each in json.loads((folder / "claims.json").read_bytes()) if each["figure"] == "monomials"]
        assert claims
        assert swept("claim", alpha, ("claim", "value", "verdict")) == [
            {"claim": each["id"], "value": str(each["measured"]), "verdict": each["verdict"]} for each in claims
        ]
    assert swept("fit", usual, ["value"]) != swept("fit", 2.0, ["value"])


def test_the_sweep_target_needs_a_sweep(empty):
    done = empty.snakemake("sweep")
    assert done.returncode != 0
    assert "the config has no sweep" in done.stdout
