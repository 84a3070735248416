import gzip
import io
import json
import subprocess
import sys
import tracemalloc
from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import eigenlaw as el
from eigenlaw.base.errors import InputError
from eigenlaw.readers import table_text, text_tables
from eigenlaw.readers.documents import read_documents
from eigenlaw.readers.files import FileRows
from eigenlaw.readers.reading import Reading
from eigenlaw.readers.targets import read_targets_and_ids

ROWS = np.round(np.random.default_rng(1).normal(size=(30, 5)) * 900, 4)
VALUES = [1250.5, 31.25, 7.0, 0.625, 0.05]
TEXT = "Café “naïve” – one\nand two\n"


def cells(path, **options):
    return np.concatenate(list(FileRows([path], Reading(**options))))


@given(
    style=st.sampled_from([(",", "."), (";", ","), (";", "."), ("\t", "."), ("\t", ","), (" ", "."), ("|", ".")]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"]),
    ending=st.sampled_from(["\n", "\r\n", "\r", "\n\n"]),
    header=st.sampled_from([False, True, ["größe", "b", "c", "d", "e"]]),
    index=st.booleans(),
    labels=st.booleans(),
    title=st.sampled_from(["", "Run 7 of 2024\n\n", "# made by me, 12 times\n"]),
)
def test_what_pandas_writes_comes_back(tmp_path_factory, style, encoding, ending, header, index, labels, title):
    frame, path = pd.DataFrame(ROWS), tmp_path_factory.mktemp("table") / "a.csv"
    if labels:
        frame["name"] = [f"sample {k}, b" for k in range(30)]
        header = [*header, "name"] if isinstance(header, list) else header
    index = index and not (style[0] == " " and header)  # a space cannot show the index's empty name
    text = title + frame.to_csv(sep=style[0], decimal=style[1], header=header, index=index, lineterminator="\n")
    path.write_bytes(text.replace("\n", ending).encode(encoding))
    assert_allclose(cells(path), ROWS)


@pytest.mark.parametrize(
    "text",
    [
        "1250.5\n31.25\n7\n0.625\n0.05",
        "1250,5\n31,25\n7\n0,625\n0,05\n",
        "1250.5, 31.25, 7, 6.25e-1, .05\n",
        "0.05 0.625   7 31.25 1250.5\n",
        "0\n1250.5\n31.25\n7\n0.625\n0.05\n",
        ",0\n0,1250.5\n1,31.25\n2,7\n3,0.625\n4,0.05\n",
        "1,1250.5\n2,31.25\n3,7\n4,0.625\n5,0.05\n",
        'rank,value\n1,"1,250.5"\n2,31.25\n3,7\n4,0.625\n5,0.05\nTotal,1289.425\n',
        "sep=;\nSpectrum;\n;\nj;Wert\n1;1.250,5\n2;31,25\n3;7\n4;0,625\n5;0,05\n;\nSource: me;\n",
        "PC,eigenvalue,share\nPC1,1250.5,0.9\nPC2,31.25,0.05\nPC3,7,0.01\nPC4,0.625,0\nPC5,0.05,0\n",
        '"x"\n"1" 1250.5\n"2" 31.25\n"3" 7\n"4" 0.625\n"5" 0.05\n',
        'rank|name|value\n1|"two\nlines"|1250.5\n2|b|31.25\n3|c|7\n4|d|0.625\n5|e|0.05\n',
        "rank,1,2,3,4,5\nvalue,1250.5,31.25,7,0.625,0.05\n",
    ],
)
def test_lists_of_eigenvalues(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    assert el.spectrum(tmp_path / "a.csv").eigenvalues.tolist() == VALUES


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,b,c\n1.5,2,3\n4,,6\n7,8,9\n", r"line 3, column 2 \('b'\) holds nothing"),
        ("1.5,NA,3\n4,5,6\n7,8,9\n2,2,2\n", "line 1, column 2 holds 'NA'"),
        ('variance\n3.5\n""\n1.5\n0.5\n', "line 3, column 1 holds nothing"),
        ('""\n3.5\n1.5\n0.5\n', "line 1, column 1 holds nothing"),
        ('variance\n""\n3.5\n1.5\n0.5\n', "line 2, column 1 holds nothing"),
        ("1.5,2,3\n4,5,6\n7,8,inf\n", "line 3, column 3"),
        ("1.5,2,3\n4,5,6\n7,8,9\n1,2\n", "line 4 has 2 cells"),
        ("1.5,2\n4,5,6\n7,8,9\n1,2,4\n", "line 1 has 2 cells"),
        ("3.5\n2.5\noops\n1.5\n0.5\n", "line 3 .*'oops'"),
        ("3.5\n2.5\n1.5\n0.5\nNA\n", "line 5"),
        ("12,500\t3\n987\t4\n1,200\t9\n", "--decimal"),
        ("a,b\n" + "".join(f"{1 / j},{j / 12}\n" for j in range(1, 13)), "--column"),
        ("rank,value\n1,about 5.5\n2,3.5\n3,1.5\n4,0.5\n", "line 2, column 2"),
        ("rank,value\n1,\n2,\n3,\n4,\n", "only numbers are ranks"),
        ("PC,variance\nPC1,\nPC2,3.5\nPC3,1.5\nPC4,0.5\n", "line 2 holds no value"),
        ("only words\nhere\n", "no rows of numbers"),
        ("[3.0, 2.0, 1.0]", "not a table"),
        ("", "empty"),
    ],
)
def test_a_bad_or_ambiguous_table_is_refused_in_one_line(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(ValueError, match=rf"^\S+a\.csv: .*{message}.*$"):
        el.spectrum(tmp_path / "a.csv")


@pytest.mark.parametrize("levels", [None, ["area", "unit"]])
@pytest.mark.parametrize("index", [None, "frame"])
def test_a_header_of_two_levels_is_no_sample(tmp_path, rng, levels, index):
    rows, columns = rng.normal(size=(30, 14)), pd.MultiIndex.from_product([["V1", "V2"], range(7)], names=levels)
    pd.DataFrame(rows, columns=columns).rename_axis(index).to_csv(tmp_path / "a.csv")
    assert_allclose(cells(tmp_path / "a.csv"), rows)


def test_names_are_preferred_to_a_row_of_states(tmp_path):
    text = " , C0, C1, C2, C3, C4\nTime(s)/Cell Status" + ", accepted" * 5 + "\n"
    (tmp_path / "a.csv").write_text(text + pd.DataFrame(ROWS, np.arange(30) / 20).to_csv(header=False))
    assert_allclose(cells(tmp_path / "a.csv"), ROWS)
    assert_allclose(cells(tmp_path / "a.csv", drop="C4"), ROWS[:, :4])


def test_a_long_table_is_no_list_of_eigenvalues(tmp_path):
    pd.DataFrame(abs(ROWS), columns=list("abcde")).melt(ignore_index=False).to_csv(tmp_path / "a.csv")
    with pytest.raises(ValueError, match=r"pivot it .* --column value "):
        cells(tmp_path / "a.csv")
    assert_allclose(cells(tmp_path / "a.csv", column="value").ravel(), abs(ROWS).T.ravel())


def test_a_condition_beside_the_features_is_pointed_out(tmp_path, rng):
    frame, path = pd.DataFrame(rng.normal(size=(50, 20))).add_prefix("cell"), tmp_path / "a.csv"
    frame.assign(angle=rng.choice([0, 45, 90], 50)).to_csv(path, index=False)
    assert "--drop angle " in el.spectrum(path).notes[0]
    assert_allclose(cells(path, drop="angle"), frame)
    (frame * 9).round().to_csv(path, index=False)
    assert not el.spectrum(path).notes, "counts are features"


def test_a_plain_table_is_fitted_without_the_slow_imports(tmp_path, rng):
    pd.DataFrame(rng.normal(size=(200, 40)) / np.arange(1, 41)).add_prefix("f").to_csv(tmp_path / "a.csv")
    code = "import sys, eigenlaw.cli.main as m; assert not m.main(sys.argv[1:]); print(*sys.modules)"
    command = [sys.executable, "-c", code, "fit", tmp_path / "a.csv", "--device", "cpu"]
    assert {"clevercsv", "scipy.optimize", "matplotlib"}.isdisjoint(subprocess.check_output(command).decode().split())


def test_choosing_and_dropping_columns(tmp_path):
    pd.DataFrame(ROWS, columns=list("abcde")).assign(label=np.arange(30) % 3).to_csv(tmp_path / "a.csv")
    assert_allclose(cells(tmp_path / "a.csv", drop=["b"]), ROWS[:, [0, 2, 3, 4]])
    assert_allclose(cells(tmp_path / "a.csv", column="c"), ROWS[:, [2]])
    assert_allclose(cells(tmp_path / "a.csv", feature_axis=0), ROWS.T)
    assert "'label'" in el.spectrum(tmp_path / "a.csv").notes[0]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_text_in_any_encoding_with_any_line_end(tmp_path, encoding, pack):
    (tmp_path / "a.txt").write_bytes(pack(TEXT.replace("\n", "\r\n").encode(encoding)))
    documents, notices = read_documents(tmp_path / "a.txt")
    assert (documents, bool(notices)) == ([TEXT], encoding == "cp1252")


def test_a_folder_with_records(tmp_path):
    (tmp_path / "a.txt").write_text("first")
    (tmp_path / "b.jsonl").write_text(json.dumps({"body": TEXT.replace("\n", "\r\n")}) + '\n\n{"body": "last"}\n')
    (tmp_path / "c.png").write_bytes(b"\x89PNG\0")
    (tmp_path / ".hidden").write_text("no")
    documents, notices = read_documents(tmp_path, field="body")
    assert documents == ["first", TEXT, "last"]
    assert "c.png" in notices[0]
    with pytest.raises(ValueError, match=r"b\.jsonl: record 1 has no field 'text'.*body"):
        read_documents(tmp_path)


def test_null_and_empty_documents_are_counted(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "one"}\n{"text": null}\nnull\n{"text": " "}\n{"text": "two"}\n')
    documents, (notice,) = read_documents(tmp_path / "a.jsonl")
    assert documents == ["one", "two"] and "3 of 5 documents" in notice


def test_token_ids_do_not_wrap(tmp_path):
    np.array([5, 70_000], np.uint32).tofile(tmp_path / "a.bin")
    np.save(tmp_path / "a.npy", [[5, 70_000], [1, 2]])
    assert read_documents(tmp_path / "a.bin", dtype="uint32")[0][0].tolist() == [5, 70_000]
    assert [each.tolist() for each in read_documents(tmp_path / "a.npy")[0]] == [[5, 70_000], [1, 2]]
    with pytest.raises(ValueError, match="give the dtype"):
        read_documents(tmp_path / "a.bin")


def test_a_records_mask_removes_its_padding(tmp_path):
    (tmp_path / "a.jsonl").write_text(json.dumps({"input_ids": [5, 7, 0, 0], "attention_mask": [1, 1, 0, 0]}))
    assert read_documents(tmp_path / "a.jsonl", field="input_ids")[0][0].tolist() == [5, 7]


def lines_of(rows, delimiter, words=None):
    return [delimiter.join([(words or {}).get(k, f"w{k}"), *map(str, row)]) for k, row in enumerate(rows.tolist())]


@pytest.mark.parametrize("delimiter", " \t")
@pytest.mark.parametrize(
    ("top", "words"),
    [
        ([], {300: '"Hello', 340: 'there"'}),
        ([], {3: '"Hello', 9: 'there"'}),
        ([], {8: '"', 9: "#", 10: ",", 11: "2010", 12: "nan", 13: "[", 50: "]"}),
        (["400 12"], {}),
        ([], {0: "sum", 210: "total", 220: "mean", 399: "average"}),
    ],
)
def test_no_word_vector_vanishes(tmp_path, rng, delimiter, top, words):
    rows = rng.normal(size=(400, 12)).round(5)
    (tmp_path / "a.vec").write_text("\n".join([*top, *lines_of(rows, delimiter, words)]))
    assert_allclose(cells(tmp_path / "a.vec"), rows)


def test_a_summary_is_told_from_a_word_by_its_arithmetic(tmp_path, rng):
    rows = rng.normal(size=(60, 12)).round(5)
    lines = lines_of(rows, ",", {20: "total", 40: "mean"})
    lines.insert(10, lines_of(rows[:10].sum(axis=0, keepdims=True), ",", {0: "Total"})[0])
    lines += lines_of(np.array([rows.mean(axis=0), rows.std(axis=0)]), ",", {0: "Mean", 1: "Std"})
    (tmp_path / "a.csv").write_text("\n".join(lines))
    blocks = FileRows([tmp_path / "a.csv"], Reading())
    assert_allclose(np.concatenate(list(blocks)), rows)
    assert blocks.sources[0].left_out[1:] == [f"line {line} (a summary)" for line in (11, 62, 63)]


def test_quotes_that_swallow_rows_are_refused_and_the_remedy_works(tmp_path, rng):
    rows = rng.normal(size=(400, 12)).round(5)
    for words in ({300: '"Hello', 340: 'there"'}, {300: '"Hello'}):
        (tmp_path / "a.csv").write_text("\n".join(lines_of(rows, ",", words)))
        with pytest.raises(ValueError, match=r"a quote on line 301 .*--no-quotes"):
            cells(tmp_path / "a.csv")
        assert_allclose(cells(tmp_path / "a.csv", quotes=False), rows)


@pytest.mark.parametrize(("opens", "closes"), [(0, 20), (50, 90), (300, 700)])
def test_a_quote_in_a_comment_loses_no_rows(tmp_path, rng, opens, closes):
    rows = rng.normal(size=(800, 4)).round(5)
    lines = [",".join(map(str, row)) for row in rows]
    (tmp_path / "a.csv").write_text(
        "\n".join([*lines[:opens], '# a,"b', *lines[opens:closes], '# c"', *lines[closes:]])
    )
    with pytest.raises(ValueError, match=f"a quote on line {opens + 1} encloses whole rows"):
        cells(tmp_path / "a.csv")
    assert_allclose(cells(tmp_path / "a.csv", quotes=False), rows)


def test_groups_may_start_as_numbers_and_go_on_as_words(tmp_path, rng):
    frame = pd.DataFrame(rng.normal(size=(600, 5))).add_prefix("f")
    ids = [f"{row // 10}b" if row >= 500 else str(row // 10) for row in range(600)]
    frame.assign(doc=ids).to_csv(tmp_path / "a.csv", index=False)
    expected = el.fit(el.spectrum(frame.to_numpy(), groups=ids), ranks=(1, 5))
    assert el.fit(el.spectrum(tmp_path / "a.csv", groups="doc"), ranks=(1, 5)).interval == pytest.approx(
        expected.interval
    )


@pytest.mark.parametrize("delimiter", ", ")
@pytest.mark.parametrize("at", range(206, 215))
def test_an_odd_line_is_found_on_either_side_of_a_chunks_end(tmp_path, rng, monkeypatch, delimiter, at):
    monkeypatch.setattr(text_tables, "CHUNK_CELLS", 35)
    monkeypatch.setattr(text_tables, "thread_count", lambda: 1 + at % 3)
    monkeypatch.setattr(table_text, "_BLOCK", 50)
    rows = rng.normal(size=(230, 4)).round(5)
    lines, path = lines_of(rows, delimiter, {5: '"two\nlines"'}), tmp_path / "a.csv"
    path.write_text("\n".join([*lines[:at], "", "# a remark, of 1 2 3 4 5 6 7 8 words", *[""] * 20, *lines[at:]]))
    assert_allclose(cells(path), rows)
    for odd, message in ((["1.5"] * 7, "has 7 cells"), (["1.5"] * 3, "has 3 cells"), (["oops"], r"\('oops'\)")):
        path.write_text("\n".join([*lines[:at], delimiter.join(odd), *lines[at:]]))
        with pytest.raises(ValueError, match=f"line {at + 2} {message}"):
            cells(path)


@pytest.mark.parametrize(("delimiter", "padded"), [(",", False), (",", True), ("\t", False), (" ", False)])
def test_a_piece_is_inside_quotes_exactly_when_the_parser_says_so(rng, delimiter, padded):
    layout, answers = SimpleNamespace(delimiter=delimiter, padded=padded), set()
    for _ in range(200):
        text = "".join(rng.choice([*'""" \na', delimiter], size=rng.integers(1, 14))) + "\n"
        try:
            separator = r"\s+" if delimiter == " " else delimiter
            pd.read_csv(io.StringIO("a\n" + text), sep=separator, skipinitialspace=padded, usecols=[0], index_col=False)
            expected = False
        except pd.errors.ParserError as error:
            expected = "inside string" in str(error)
        assert table_text._ends_in_quotes(text.encode(), layout, starts_in_quotes=False) == expected, repr(text)
        answers.add(expected)
    assert answers == {False, True}


@pytest.mark.parametrize("threads", [1, 3])
def test_labels_of_several_lines_are_never_cut_between_pieces(tmp_path, rng, monkeypatch, threads):
    monkeypatch.setattr(text_tables, "CHUNK_CELLS", 35)
    monkeypatch.setattr(text_tables, "thread_count", lambda: threads)
    monkeypatch.setattr(table_text, "_BLOCK", 50)
    rows = rng.normal(size=(400, 4)).round(5)
    labels = ['"one\nand,\ntwo"', '5" disk', '"she said ""no""\n"', "plain", '"ends in a comma,"']
    lines = lines_of(rows, ",", dict(enumerate(rng.choice(labels, len(rows)))))
    (tmp_path / "a.csv").write_text("\n".join(lines))
    assert_allclose(cells(tmp_path / "a.csv"), rows)
    text = "\n".join([*lines, "last,1,2"])
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(ValueError, match=f"line {len(text.splitlines())} has 3 cells"):
        cells(tmp_path / "a.csv")


def test_a_tables_memory_does_not_grow_with_its_rows(tmp_path, monkeypatch):
    monkeypatch.setattr(text_tables, "CHUNK_CELLS", 2**14)
    peaks, text = [], pd.DataFrame(ROWS).to_csv(index=False, header=False)
    for copies in (1, 1000, 8000):
        (tmp_path / "a.csv").write_text(text * copies)
        tracemalloc.start()
        assert sum(map(len, FileRows([tmp_path / "a.csv"], Reading()))) == 30 * copies
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < peaks[1] + 1e6, "the file grew by 10 MB"


PIECES = [*',;\t| \n\n"#[]()-.e%\r\0é', "1e999", "nan", "Total", "0,5", "7", '""', "\ufeff", "1+2j", "[1,2]"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(8))
def test_damaged_text_is_read_or_refused_in_one_line(tmp_path, seed):
    """Nearly all damage is refused. Some tables are left whole, so that a reader which refuses everything fails."""
    rng, path = np.random.default_rng(seed), tmp_path / "a.csv"
    outcomes = set()
    for _ in range(50):
        frame = pd.DataFrame(ROWS[: rng.integers(1, 30), : rng.integers(1, 6)])
        text = list(frame.to_csv(sep=rng.choice([*",;\t "]), header=rng.random() < 0.5, index=rng.random() < 0.5))
        for at in rng.integers(len(text), size=rng.choice([0, 1, 3, 40])):
            text[at : at + rng.integers(2)] = [PIECES[rng.integers(len(PIECES))]]
        path.write_bytes("".join(text).encode())
        targets = partial(read_targets_and_ids, reading=Reading(), flags=("--column", "--key"), labels=False)
        for reader in (el.spectrum, targets, partial(read_documents, field="a")):
            try:
                reader(path)
                outcomes.add((reader, "read"))
            except InputError as error:
                assert str(error).startswith(str(path)) and "\n" not in str(error)
                outcomes.add((reader, "refused"))
    assert outcomes >= {(el.spectrum, "read"), (el.spectrum, "refused")}
