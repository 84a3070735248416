import csv
import json
import re
import tomllib
import unicodedata

import numpy as np
import pytest
from pypdf import PdfReader
from transformers import AutoModelForCausalLM, AutoTokenizer

import eigenlaw as el
from eigenlaw.study.config.catalogue import figure_ids, figure_module
from eigenlaw.study.report.lesson import LESSON, UNTESTED
from eigenlaw.study.report.markup import pieces


def table(path):
    with path.open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("name", figure_ids())
def test_each_figure_and_its_details_come_in_three_forms(built, name):
    folder = built.root / "results/figures"
    for base in (folder / name, folder / "details" / name):
        assert base.with_suffix(".png").read_bytes().startswith(b"\x89PNG")
        words = PdfReader(base.with_suffix(".pdf")).pages[0].extract_text()
        assert words and not re.findall(r".{0,9}[$^\\].{0,9}", words), "raw code in a label"
    rows = table(folder / f"{name}.csv")
    assert {row["format_version"] for row in rows} == {"1"}
    has_details = hasattr(figure_module(name), "details")
    assert {row["part"] for row in rows} == ({"main", "details"} if has_details else {"main"})


def test_the_tables_hold_the_stored_numbers(built):
    spectrum = el.load(built.root / "results/spectra/monomials_d128_draw0.npz")["y^2"]
    plotted = table(built.root / "results/figures/monomials.csv")
    plotted = [row for row in plotted if "y^{2}" in row["panel"] and row["series"].startswith("exact")]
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


def test_the_line_of_the_input_has_the_exponent_of_the_input(built):
    rows = [row for row in table(built.root / "results/figures/log_correction.csv") if "input's slope" in row["series"]]
    x, y = np.log([[float(row["x"]), float(row["y"])] for row in rows]).T
    assert np.polyfit(x, y, 1)[0] == pytest.approx(-1.31)


def test_the_report_is_self_contained_and_whole(built):
    page = (built.root / "results/report.html").read_text(encoding="utf-8")
    links = re.findall(r'(?:src|href)="([^"]{0,20})', page)
    assert [link for link in links if not link.startswith(("#", "data:"))] == ["lecture.pdf", "explore.html"]
    assert len(page.encode()) < 8e6
    claims = json.loads((built.root / "results/claims.json").read_text(encoding="utf-8"))
    sections = dict(re.findall(r'<section id="(\w+)"(.*?)</section>', page, re.DOTALL))
    assert page.count("<section") == len(sections) and sorted(sections) == figure_ids()
    for name, section in sections.items():
        verdicts = [claim["verdict"] for claim in claims if claim["figure"] == name]
        assert re.findall(r'<td class="(holds|differs|inconclusive)"', section) == verdicts
    words = re.sub(r"<(style|math).*?</\1>|<.*?>", "", page, flags=re.DOTALL)
    assert "State of the Union" in words
    assert re.findall(r".{0,20}(?:\\\w|\^|\$\S+\$).{0,20}", words) == []
    assert re.findall(r">(\\[a-zA-Z]+)<", page) == [], "a command that MathML does not know"


def letters(text):
    """The text without what typesetting may change: spaces, ligatures, hyphens and the style of mathematics."""
    return re.sub(r"[\s\xad-]", "", unicodedata.normalize("NFKC", text))


def test_the_deck_has_each_figure_with_its_whole_finding_in_the_storys_order(built):
    pages = PdfReader(built.root / "results/lecture.pdf").pages
    assert {(round(page.mediabox.width), round(page.mediabox.height)) for page in pages} == {(960, 540)}
    texts = [letters(page.extract_text()) for page in pages]
    assert re.findall(r"\\[a-z]{2,}", "".join(texts)) == [], "mathematics that was not typeset"
    words = [letters(page.extract_text()) for page in PdfReader(built.root / "results/deck/words.pdf").pages]
    with_figure = [text for text, alone in zip(texts, words, strict=True) if text != alone]

    answers = el.load(built.root / "results/answers.json")
    sections = [each for part in tomllib.loads(LESSON.read_text("utf-8"))["parts"] for each in part["sections"]]
    assert len({each["slide"] for each in sections if "slide" in each}) == 21
    names = [name for each in sections for name in each.get("figures", []) if name in answers]
    for name, text in zip(names, with_figure, strict=True):
        finding = [letters(piece) for kind, piece in pieces(answers[name]["headline"]) if kind != "math"]
        assert re.search(".*".join(map(re.escape, finding)), text), name
        drawn = PdfReader(built.root / f"results/figures/{name}.pdf").pages[0].extract_text()
        assert all(word in text for word in re.findall(r"[a-z]{4,}", drawn)), name


def test_the_claims_behind_the_titles_exist(built):
    figures = el.load(built.root / "results/lecture/numbers.json")["figures"]
    untested = {name for name, figure in figures.items() if figure["doubt"] == UNTESTED}
    assert untested <= {"transformer_sites", "final_representation"}, "only these speak of a pretrained model"


def test_a_lecturers_version_follows_his_edits_and_an_error_names_its_line(checkout):
    source, overlay = checkout.root / "my.typ", {"lecture": {"source": "my.typ", "author": "Ada Lovelace"}}
    original = (checkout.root / "results/lecture/lecture.typ").read_text(encoding="utf-8")
    source.write_text(original + "#slide[Homework][Prove it.]\n", encoding="utf-8")
    assert checkout.run(overlay=overlay) == {"report/deck_words", "report/deck"}
    first, *_, last = PdfReader(checkout.root / "results/lecture.pdf").pages
    assert "Ada Lovelace" in first.extract_text() and "Prove it." in last.extract_text()
    source.write_text(original + "#slid[Homework]\n", encoding="utf-8")
    done = checkout.snakemake(overlay=overlay)
    assert done.returncode != 0
    assert f"my.typ, line {len(original.splitlines()) + 1}: unknown variable: slid" in done.stdout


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
