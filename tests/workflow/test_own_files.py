import csv
import os
import shutil
import time

import numpy as np
import pytest
from numpy.testing import assert_allclose

from eigenlaw.data.sotu import addresses

pytestmark = pytest.mark.slow


def test_a_users_array_corpus_and_model_join_the_figures_and_edits_rerun_their_users(checkout):
    np.savetxt(checkout.root / "my values.csv", np.arange(1.0, 200) ** -0.77)
    (checkout.root / "book.txt").write_text(addresses("0.1.2")[100], encoding="utf-8")
    shutil.copytree(checkout.root / "results/models/small", checkout.root / "net")
    own = {
        "arrays": [{"name": "mine", "path": "my values.csv"}],
        "corpora": [{"name": "book", "path": "book.txt"}],
        "models": [{"name": "net", "source": "./net"}],
    }
    overlay = {"figures": ["regimes"], "own": own}
    checkout.run("fits", overlay=overlay)
    rows = csv.DictReader((checkout.root / "results/fits.csv").read_text(encoding="utf-8").splitlines())
    alphas = {row["spectrum"]: float(row["value"]) for row in rows if row["quantity"] == "alpha"}
    assert alphas["mine array"] == pytest.approx(0.77)
    assert {"book final", "net final"} < set(alphas)
    for file, jobs in {
        "my values.csv": {"spectra/own_mine"},
        "book.txt": {
            "data/corpus_book",
            "data/tokens_book",
            "representations/activations_book_shard0",
            "spectra/activations_book",
        },
        "net/config.json": {"data/tokens_net", "representations/activations_net_shard0", "spectra/activations_net"},
    }.items():
        content = (checkout.root / file).read_bytes()
        (checkout.root / file).write_bytes(content + b"\n")
        planned = checkout.planned("fits", overlay=overlay)
        assert planned == jobs | {"fits/regimes", "fits/table"}
        assert all(f"{file.split('/')[0]} has changed" in planned.reason(job) for job in planned)
        (checkout.root / file).write_bytes(content)


def test_a_file_that_changes_between_planning_and_its_job_is_not_cached_as_the_old_one(empty):
    planned, swapped = np.arange(1.0, 50) ** -1, np.arange(1.0, 50) ** -2
    np.savetxt(empty.root / "values.csv", planned)
    np.savetxt(empty.root / "other.csv", swapped)
    path = "results/spectra/own_mine.npz"
    overlay = {"figures": ["regimes"], "own": {"arrays": [{"name": "mine", "path": "values.csv"}]}}
    hook = empty.before_job("spectra/own_mine", "os.replace('other.csv', 'values.csv')")
    empty.run(path, overlay=overlay)
    assert_allclose(empty.numbers(path), swapped)
    hook.unlink()
    np.savetxt(empty.root / "values.csv", planned)
    assert empty.run(path, overlay=overlay) == {"spectra/own_mine"}
    assert_allclose(empty.numbers(path), planned)


def test_a_users_activation_runs_and_an_edit_of_what_it_calls_reruns_it(empty):
    (empty.root / "mine.py").write_text("def gain():\n    return 1\n\ndef cube(y):\n    return gain() * y**3\n")
    path = "results/spectra/activations_d64_draw0.npz"
    measure = {"names": ["y^3", "mine:cube"], "sampled": ["y^3"]}
    overlay = {"figures": ["activations"], "activations": {"measure": measure}}
    empty.run(path, overlay=overlay)
    exact = empty.numbers(path, "y^3")
    assert_allclose(empty.numbers(path, "mine:cube"), exact, rtol=1e-6)
    empty.edit("mine.py", "return 1", "return 10")
    ran = empty.run(path, overlay=overlay)
    assert ran == {"spectra/activations_d64_draw0"}
    assert "Out of date: the code of mine:gain has changed" in ran.output
    assert_allclose(empty.numbers(path, "mine:cube"), 100 * exact, rtol=1e-6)


def test_shards_merge_exactly_also_through_torch(checkout, built):
    path = "results/spectra/activations_small.npz"
    ran = checkout.run(path, overlay={"extraction": {"shards": 2}, "device": "torch-cpu"})
    assert ran == {"spectra/activations_small", *(f"representations/activations_small_shard{k}" for k in (0, 1))}
    assert_allclose(checkout.numbers(path, "sites"), built.numbers(path, "sites"), rtol=1e-4)


def test_renaming_the_folder_with_the_users_array_in_it_reruns_nothing(empty):
    np.savetxt(empty.root / "values.csv", np.arange(1.0, 50) ** -1)

    def overlay():
        return {"figures": ["regimes"], "own": {"arrays": [{"name": "mine", "path": str(empty.root / "values.csv")}]}}

    assert empty.run("results/spectra/own_mine.npz", overlay=overlay()) == {"spectra/own_mine"}
    empty.root = empty.root.rename(empty.root.with_name("renamed"))
    assert empty.planned("results/spectra/own_mine.npz", overlay=overlay()) == set()


def test_a_users_file_may_be_dated_in_the_future(empty):
    path = "results/spectra/own_mine.npz"
    overlay = {"figures": ["regimes"], "own": {"arrays": [{"name": "mine", "path": "values.csv"}]}}
    tomorrow = time.time() + 86400
    for alpha in (1, 2):
        np.savetxt(empty.root / "values.csv", np.arange(1.0, 50) ** -alpha)
        os.utime(empty.root / "values.csv", (tomorrow, tomorrow))
        assert empty.run(path, overlay=overlay) == {"spectra/own_mine"}
        assert_allclose(empty.numbers(path), np.arange(1.0, 50) ** -alpha)
    assert empty.planned(path, overlay=overlay) == set()


def test_a_data_file_that_a_users_module_declares_and_a_draw_on_import_are_dependencies(empty):
    (empty.root / "gain.txt").write_text("1")
    (empty.root / "mine.py").write_text(
        "import numpy as np\n"
        "READS = ['gain.txt']\n"
        "rng = np.random.default_rng(0)\n"
        "UNUSED = rng.random(1)\n"
        "SHIFT = rng.random()\n"
        "def cube(y):\n"
        "    return float(open('gain.txt').read()) * (y + SHIFT)**3\n"
    )
    path, job = "results/spectra/activations_d64_draw0.npz", "spectra/activations_d64_draw0"
    overlay = {
        "figures": ["activations"],
        "activations": {"measure": {"names": ["y^3", "mine:cube"], "sampled": ["y^3"]}},
    }
    empty.run(path, overlay=overlay)
    empty.edit("gain.txt", "1", "2")
    assert empty.run(path, overlay=overlay) == {job}
    empty.edit("mine.py", "rng.random(1)", "rng.random(2)")
    assert empty.planned(path, overlay=overlay) == {job}
