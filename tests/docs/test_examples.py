"""Runs every fenced example of the README and the docs, page by page, in a copy of the tiny study.

A block whose first line is a comment with a file name is written to that file, or appended if the file exists. The
lines of a `text` block must be in what the block before it printed.
"""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import numpy as np
import pytest
import yaml
from snakemake.utils import update_config

from checkout import PROJECT
from eigenlaw.data.sotu import addresses
from eigenlaw.study.config.catalogue import figure_ids
from eigenlaw.study.engine.job import STAGES
from eigenlaw.study.report.lesson import LESSON

BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md"))]
PAGES_WITH_EXAMPLES = [page for page in PAGES if BLOCK.search(page.read_text("utf-8"))]
# `make` is what runs these tests, so here it only shows what it would do.
PRELUDE = 'set -euo pipefail\nmake() { command make --dry-run "$@"; }\n'


def prepare(root):
    """Every shipped config becomes the tiny one, and the files and the model that the examples name appear."""
    config = yaml.safe_load((root / "config/config.yaml").read_text(encoding="utf-8"))
    update_config(config, yaml.safe_load((root / "tiny.yaml").read_text(encoding="utf-8")))
    config["figures"] = ["chaos_centering"]
    (root / "config/config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    (root / "config/quick.yaml").write_text("seed: 0")
    (root / "results/settings.yaml").unlink()  # or `archive` would take every figure of the tiny study
    shutil.copy(PROJECT / "Makefile", root)
    shutil.copytree(PROJECT / "examples", root / "examples", dirs_exist_ok=True)
    (root / ".venv/bin").mkdir(parents=True)
    (root / ".venv/bin/activate").touch()
    shutil.copytree(root / "results/models/small", root / "distilbert/distilgpt2")  # a folder goes before the hub
    rows = np.random.default_rng(0).standard_normal((800, 100)) / np.arange(1, 101) ** 0.5
    np.save(root / "activations.npy", rows)
    np.savetxt(root / "covariance.csv", np.cov(rows.T), delimiter=",")
    (root / "book.txt").write_text(addresses("0.1.2")[20], encoding="utf-8")


@pytest.mark.slow
@pytest.mark.parametrize("page", PAGES_WITH_EXAMPLES, ids=lambda page: page.name)
def test_examples_run(checkout, page):
    prepare(checkout.root)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "PYTHONPATH": str(checkout.root / "src")}
    printed = ""
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if language == "text":
            assert code in printed
            continue
        if language == "snakemake":  # an excerpt of the rules
            rules = "".join(file.read_text("utf-8") for file in PROJECT.glob("workflow/rules/*.smk"))
            assert set(code.splitlines()) <= set(rules.splitlines())
            continue
        if named := re.match(r"(?:#|//) (\S+\.(?:yaml|py|smk|typ))\n", code):
            with (checkout.root / named[1]).open("a", encoding="utf-8") as file:
                file.write(code)
            continue
        command = {"sh": ["bash", "-c", PRELUDE + code], "python": [sys.executable, "-c", code]}[language]
        done = subprocess.run(command, cwd=checkout.root, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, code + done.stderr[-4000:]
        printed = done.stdout + done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for link, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", BLOCK.sub("", page.read_text("utf-8"))):
        target = page.parent / link if link else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", BLOCK.sub("", target.read_text("utf-8")), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], link


def test_the_table_of_slides_is_what_the_lesson_says():
    rows = re.findall(r"^\| ([^|`]+) \| (`.*|None) \|$", (PROJECT / "docs/figures.md").read_text("utf-8"), re.MULTILINE)
    sections = [each for part in tomllib.loads(LESSON.read_text("utf-8"))["parts"] for each in part["sections"]]
    listed = [(slide, re.findall(r"`(\w+)`", names)) for slide, names in rows]
    slides = list(dict.fromkeys(each["slide"] for each in sections if "slide" in each))
    assert [slide for slide, _ in listed[: len(slides)]] == slides
    for section in sections:
        if "slide" in section:
            assert set(section.get("figures", [])) & set(figure_ids()) <= set(dict(listed)[section["slide"]])
    assert sorted(name for _, names in listed for name in names) == figure_ids()


def test_the_table_of_targets_names_the_rule_file_of_each():
    rows = re.findall(r"^\| `(\w+)` \| .* \| `(\S+)` \|$", (PROJECT / "docs/workflow.md").read_text("utf-8"), re.M)
    assert [target for target, _ in rows] == list(STAGES)
    for target, file in rows:
        assert f"rule {target}:" in (PROJECT / "workflow/rules" / file.replace("/", ".smk")).read_text("utf-8")
