import csv
import shutil

import numpy as np
import pytest
from numpy.testing import assert_allclose

from eigenlaw.data.sotu import addresses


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
        assert checkout.planned("fits", overlay=overlay) == jobs | {"fits/regimes", "fits/table"}
        (checkout.root / file).write_bytes(content)


def test_shards_merge_exactly_also_through_torch(checkout, built):
    path = "results/spectra/activations_small.npz"
    ran = checkout.run(path, overlay={"extraction": {"shards": 2}, "device": "torch-cpu"})
    assert ran == {"spectra/activations_small", *(f"representations/activations_small_shard{k}" for k in (0, 1))}
    assert_allclose(checkout.numbers(path, "sites"), built.numbers(path, "sites"), rtol=1e-4)
