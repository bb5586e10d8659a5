import gzip
import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest

from annotate.formats.articles import read_articles
from annotate.formats.files import MAX_LINE, BadFile, replacing
from annotate.formats.rows import Row

WANTED = [("1", "Café, “open”; late"), ("2", "Two")]
RECORDS = [{"ID": int(key), "Text": text} for key, text in WANTED]
CLEAN = 'id,article\n1,"Café, “open”; late"\n2,Two\n'


def read(path):
    return [(article.key, article.text) for article in read_articles(path)]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode(),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r").encode(),
        f"My articles\nExported: today, by me\n\n{CLEAN}\n,\n  \n".encode(),
        'sep=;\n ID ;Article\n1;"Café, “open”; late"\n\n2;Two'.encode(),
        "Text\tid\tnote\nCafé, “open”; late\t1\t\nTwo\t2\tx\n".encode(),
        'id, article\n1, "Café, “open”; late"\n2, Two\n'.encode(),
        'id,article,\n1,"Café, “open”; late",\nid,article,\n2,Two,\n'.encode(),
    ],
)
def test_text_files_as_people_save_them(tmp_path, content):
    (tmp_path / "a.CSV").write_bytes(content)
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(content))
    assert read(tmp_path / "a.CSV") == read(tmp_path / "a.csv.gz") == WANTED


def test_json_lines_parquet_and_xlsx(tmp_path):
    (tmp_path / "a.jsonl").write_text("\n\n".join(map(json.dumps, RECORDS)))
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(RECORDS), tmp_path / "a.parquet")
    book = openpyxl.Workbook()
    book.active.append(["Notes on this file"])
    sheet = book.create_sheet()
    for row in [["My articles"], [], ["ID", "Text"], [1.0, WANTED[0][1]], [], [2, "Two"]]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    for name in ("a.jsonl", "a.parquet", "a.xlsx"):
        (tmp_path / f"{name}.gz").write_bytes(gzip.compress((tmp_path / name).read_bytes()))
        assert read(tmp_path / name) == read(tmp_path / f"{name}.gz") == WANTED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", b"", "a.csv: it has no rows"),
        ("a.csv", b"id,article\n", "a.csv: it has no rows"),
        ("a.csv", b"id,story\n1,x\n", "row 1: there is no column named 'article'.*Found 'id', 'story'"),
        ("a.csv", b"id,article\n1,One, two\n", "row 2: it has 3 cells and the header 2"),
        ("a.csv", b'id,article\n1,Fine\n2,"Never closed\n3,x\n', "row 3: a quotation mark is unclosed"),
        ("a.csv", b"article,Article\nx,y\n", "two columns are named"),
        ("a.csv.gz", gzip.compress(b"article\n" + b"x" * 2 * MAX_LINE), "passes the limit"),
        ("a.csv.gz", gzip.compress(b"article\nOne\n")[:-9], "cannot be read"),
        ("a.jsonl", b'{"article": "x"}\n{"article": \n', "row 2: it is not one JSON object"),
        ("a.jsonl", b"[" * 100_000, "row 1: it is not one JSON object"),
        ("a.jsonl", b'{"article": [{"x": 1}]}', "must be text, not a list"),
        ("a.jsonl", b'{"article": "\\ud800"}', "half of a Unicode character"),
        ("a.xlsx", b"id,article\n", "not an xlsx workbook"),
        ("a.parquet", b"id,article\n", "cannot be read"),
        ("a.docx", b"x", "its name must end in one of .csv"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(BadFile, match=message):
        read(tmp_path / name)


@pytest.mark.parametrize(
    ("cell", "value"), [("4", 4), (" 4.0", 4), ("3,5", 3.5), ("４", 4), ("−1", -1), ("1.5E+00", 1.5)]
)
def test_numbers_as_people_type_them(cell, value):
    assert Row("a.csv", 2, {"score": cell}).decimal("score") == value


@pytest.mark.parametrize(
    "cell", ["", "NaN", "inf", "1e999", "n/a", "#DIV/0!", "1,234", "1_0", True, float("nan")]
)
def test_what_is_not_plainly_a_number_is_refused(cell):
    with pytest.raises(BadFile, match="row 2: 'score'"):
        Row("a.csv", 2, {"score": cell}).decimal("score")


def test_a_name_is_the_same_however_it_was_pasted():
    assert Row("a.csv", 2, {"rater": " Zoe\u0308\xa0B "}).name("rater") == "Zoë B"


def test_a_failed_write_leaves_the_old_file(tmp_path):
    path = tmp_path / "out.csv"
    path.write_text("old")
    with pytest.raises(OSError), replacing(path) as file:
        file.write(b"half")
        raise OSError
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
