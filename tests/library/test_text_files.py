import gzip
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

import eigenlaw as el
from eigenlaw.readers.documents import read_documents
from eigenlaw.readers.files import file_blocks
from eigenlaw.readers.reading import Reading

ROWS = np.round(np.random.default_rng(1).normal(size=(30, 5)) * 900, 4)
VALUES = [1250.5, 31.25, 7.0, 0.625, 0.05]
TEXT = "Café “naïve” – one\nand two\n"


def cells(path, **options):
    return np.concatenate(list(file_blocks(path, Reading(**options), [])))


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
        ("1.5,2,3\n4,5,6\n7,8,inf\n", "line 3, column 3"),
        ("1.5,2,3\n4,5,6\n7,8,9\n1,2\n", "line 4 has 2 cells"),
        ("1.5,2\n4,5,6\n7,8,9\n1,2,4\n", "line 1 has 2 cells"),
        ("3.5\n2.5\noops\n1.5\n0.5\n", "line 3 .*'oops'"),
        ("3.5\n2.5\n1.5\n0.5\nNA\n", "line 5"),
        ("12,500\t3\n987\t4\n1,200\t9\n", "--decimal"),
        ("a,b\n" + "".join(f"{1 / j},{j / 12}\n" for j in range(1, 13)), "--column"),
        ("rank,value\n1,about 5.5\n2,3.5\n3,1.5\n4,0.5\n", "line 2, column 2"),
        ("rank,value\n1,\n2,\n3,\n4,\n", "only numbers are ranks"),
        ("only words\nhere\n", "no rows of numbers"),
        ("[3.0, 2.0, 1.0]", "not a table"),
        ("", "empty"),
    ],
)
def test_a_bad_or_ambiguous_table_is_refused_in_one_line(tmp_path, text, message):
    (tmp_path / "a.csv").write_text(text)
    with pytest.raises(ValueError, match=rf"^\S+a\.csv: .*{message}.*$"):
        el.spectrum(tmp_path / "a.csv")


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


def test_token_ids_do_not_wrap(tmp_path):
    np.array([5, 70_000], np.uint32).tofile(tmp_path / "a.bin")
    np.save(tmp_path / "a.npy", [[5, 70_000], [1, 2]])
    assert read_documents(tmp_path / "a.bin", dtype="uint32")[0][0].tolist() == [5, 70_000]
    assert [each.tolist() for each in read_documents(tmp_path / "a.npy")[0]] == [[5, 70_000], [1, 2]]
    with pytest.raises(ValueError, match="give the dtype"):
        read_documents(tmp_path / "a.bin")
