"""Finding the table in a file: its encoding, separator, sheet and header, and the user's word on each."""

import csv
import io
import json
from dataclasses import replace

import openpyxl
import pandas
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from annotate.errors import Refused
from annotate.formats import files
from annotate.formats.articles import read_articles
from annotate.formats.mapped import Mapped
from tests.formats.files import FERRY, MILL, json_lines, raw, said, table


def texts(source):
    return [article.text for article in read_articles(source)]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Prom będzie kursował dwa razy dziennie, powiedział właściciel przystani."),
        ("cp1251", "Паром будет ходить два раза в день, сообщил владелец пристани."),
        ("iso8859-2", "Prom będzie kursował dwa razy dziennie, powiedział właściciel przystani."),
        ("koi8-r", "Паром будет ходить два раза в день, сообщил владелец пристани."),
        ("cp1252", "The ferry’s café will open in May – and tea will cost £2."),
        ("cp932", "フェリーは五月から一日二回運航すると港が発表しました。"),
        ("gbk", "港口周五表示，渡轮将从五月起每天开两班。"),
        ("utf-16-le", "The ferry’s café will open in May."),
    ],
)
def test_an_encoding_is_detected_and_named(tmp_path, encoding, text):
    source = raw(tmp_path, "t.csv", f"id;article\r\n1;{text}\r\n".encode(encoding))
    assert texts(source) == [text]
    assert source.notes.layout["Encoding"].endswith("(detected)")


def test_a_stray_byte_shows_in_the_notes_and_is_found_by_naming_the_encoding(tmp_path):
    content = "article\nThe café opened in May.\n".encode() + b"It\x92s shut now.\n"
    source = raw(tmp_path, "t.csv", content)
    assert texts(source)[0][:12] in said(source) and "name the right --encoding" in said(source)
    with pytest.raises(Refused, match="line 3 has the byte 0x92, which is not utf-8"):
        texts(replace(source, encoding="utf-8"))


def test_any_encoding_can_be_named(tmp_path):
    assert texts(raw(tmp_path, "t.csv", "article\nCafé\n".encode("cp850"), encoding="cp850")) == ["Café"]
    assert texts(raw(tmp_path, "t.csv", '"article"\nCafé\n'.encode("utf-8-sig"), encoding="utf-8")) == [
        "Café"
    ]
    for name in ("klingon", "rot13"):
        with pytest.raises(Refused, match="There is no encoding"):
            raw(tmp_path, "t.csv", "article\nx", encoding=name)


def test_accents_that_begin_late_in_a_file_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "SAMPLE_BYTES", 200)
    assert texts(raw(tmp_path, "t.csv", "article\n" + "Plain.\n" * 100 + "Café.\n"))[-1] == "Café."
    with pytest.raises(Refused, match=r"line 102 has the byte 0xe9.*--encoding"):
        texts(raw(tmp_path, "t.csv", ("article\n" + "Plain.\n" * 100 + "Café.\n").encode("cp1252")))


@pytest.mark.parametrize("orient", ["records", "list", "dict", "index", "split"])
def test_a_table_in_json_reads_however_pandas_lays_it_out(tmp_path, orient):
    frame = pandas.DataFrame({"article": [FERRY, MILL], "summary": ["One.", "Two."]}, index=["a", "b"])
    read = read_articles(raw(tmp_path, "t.json", json.dumps(frame.to_dict(orient))))
    assert [(each.text, each.reference) for each in read] == [(FERRY, "One."), (MILL, "Two.")]


def test_columns_of_unequal_length_are_not_joined_into_one_row(tmp_path):
    with pytest.raises(Refused, match="'text' has 2, 'summary' has 1"):
        texts(raw(tmp_path, "t.json", json.dumps({"text": [FERRY, MILL], "summary": ["One."]})))


def test_sentences_may_be_lists_of_words(tmp_path):
    assert texts(json_lines(tmp_path, {"src": [["It", "sails", "."], ["Soon", "."]]})) == [
        "It sails . Soon ."
    ]


def test_a_source_is_the_article_only_if_it_holds_prose(tmp_path):
    assert texts(table(tmp_path, "source,target", [FERRY, "One."])) == [FERRY]
    with pytest.raises(Refused, match="--map article=COLUMN"):
        texts(table(tmp_path, "source,story", ["The Inchmoor Evening Post", FERRY]))


@pytest.mark.parametrize("header", ["Nr,Story", "id,Story", "Kind,Story"])
@pytest.mark.parametrize("above", [0, 3])
def test_a_cell_that_says_article_does_not_become_the_header(tmp_path, header, above):
    rows = [*([f"k{n}", FERRY] for n in range(above)), ["x", "Article"], ["y", MILL]]
    with pytest.raises(Refused, match=r"row 1: there is no column named 'article'.*--map article=COLUMN"):
        texts(table(tmp_path, header, *rows))
    assert len(texts(table(tmp_path, header, *rows, map=["article=Story"]))) == above + 2


def test_rows_above_the_header_are_counted_and_the_header_can_be_chosen(tmp_path):
    source = raw(tmp_path, "t.csv", "Batch 4\n\nid,article\n1,One\n\n2,Two\n")
    assert texts(source) == ["One", "Two"]
    assert "Header row: 3" in said(source) and "above the header: 1 (row 1)" in said(source)
    assert "Blank rows skipped: 1 (row 5)" in said(source)
    late = "".join(f"note,{n}\n" for n in range(40)) + "id,article\n1,One\n"
    assert texts(raw(tmp_path, "t.csv", late, header_row=41)) == ["One"]
    with pytest.raises(Refused, match="--header-row is 99, but it has 42 rows"):
        texts(raw(tmp_path, "t.csv", late, header_row=99))


def test_a_header_with_a_line_break_is_mapped_by_its_words(tmp_path):
    source = table(tmp_path, ["Nr", "Full\r\nstory"], [1, FERRY], map=["article=full story"])
    assert texts(source) == [FERRY] and "Column 'Full story': article" in said(source)


def test_a_separator_can_be_chosen(tmp_path):
    assert texts(raw(tmp_path, "t.csv", "id~article\n1~One, two\n", separator="~")) == ["One, two"]


def workbook(folder, **tabs):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in tabs.items():
        tab = book.create_sheet(title.replace("_", " "))
        for row in rows:
            tab.append(row)
    book.save(folder / "t.xlsx")
    return Mapped(folder / "t.xlsx")


def test_a_sheet_that_describes_the_data_does_not_win(tmp_path):
    guide = [["id", "article"], ["A number", "The whole text"]]
    source = workbook(tmp_path, Read_me=guide, Data=[["id", "text"], [1, FERRY]])
    assert texts(source) == [FERRY] and "Sheet: 'Data', and not 'Read me'" in said(source)
    assert texts(replace(source, sheet="read me")) == texts(replace(source, sheet="1")) == ["The whole text"]
    with pytest.raises(Refused, match=r"no sheet 'Other'. Choose from: 'Read me', 'Data'"):
        texts(replace(source, sheet="Other"))


def test_two_sheets_that_fit_are_named(tmp_path):
    with pytest.raises(Refused, match=r"'May' and 'June' both fit. Choose one, as in --sheet May"):
        texts(workbook(tmp_path, May=[["text"], [FERRY]], June=[["text"], [MILL]]))


@pytest.mark.parametrize(
    "cells",
    [['"At last," she said.', "Two."], ['"Never closed.', "Two."], ['"Opens here', 'and closes here"']],
)
def test_quotation_marks_between_tabs_may_be_plain_text(tmp_path, cells):
    content = "id\tarticle\n" + "".join(f"{n}\t{cell}\n" for n, cell in enumerate(cells))
    assert texts(raw(tmp_path, "t.tsv", content)) == cells


def test_lists_of_sentences_and_several_references(tmp_path):
    listed = {"article": ["One.", "Two."], "references": ["First.", ["Second,", "in two."]]}
    (article,) = read_articles(json_lines(tmp_path, listed))
    assert (article.text, article.reference, article.more_references) == (
        "One. Two.",
        "First.",
        ("Second,\nin two.",),
    )
    (article,) = read_articles(
        table(tmp_path, "article,ref_1,ref_2", [["One.", "Two."], "First.", "Second."])
    )
    assert (article.text, article.reference, article.more_references) == ("One. Two.", "First.", ("Second.",))


def test_columns_that_are_not_read_are_listed_and_a_wrong_name_is_refused(tmp_path):
    source = table(tmp_path, "text,summary,url,", [FERRY, "Short.", "x", "stray"], ignore=["summary"])
    assert [article.reference for article in read_articles(source)] == [""]
    assert "Kept for a campaign’s requests: 'url'" in said(
        source
    ) and "its column has no name: 1 (row 2)" in said(source)
    for wrong in ({"ignore": ["sumary"]}, {"where": ["sumary=x"]}, {"columns": {"reference": "sumary"}}):
        with pytest.raises(Refused, match="no column named 'sumary'"):
            texts(replace(source, **wrong))
    with pytest.raises(Refused, match=r"no column 'story' to fill. Choose from: id, article"):
        texts(replace(source, columns={"story": "text"}))


CELL = st.text(st.sampled_from('ab Article,;|\t"\né'), min_size=1, max_size=30).filter(str.strip)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=300)
@given(
    st.lists(CELL, min_size=1, max_size=6),
    st.sampled_from(",;\t|"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([str.lower, str.upper, str.title]),
    st.sampled_from(["", "Articles of May\r\n", "Exported on Friday, by hand\r\n\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_however_a_table_is_saved_it_reads_the_same(tmp_path, cells, mark, encoding, case, title, quoting):
    # Between tabs, a quoted cell with both a tab and a line break can be the very image of two rows.
    assume(mark != "\t" or not any("\t" in cell and "\n" in cell for cell in cells))
    file = io.StringIO()
    rows = [[case("id"), case("article"), case("note")], *([n, cell, "x"] for n, cell in enumerate(cells))]
    csv.writer(file, delimiter=mark, quoting=quoting).writerows(rows)
    assert texts(raw(tmp_path, "t.csv", (title + file.getvalue()).encode(encoding))) == cells


def test_a_sheet_with_too_many_columns_is_refused_and_not_cut(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["article", *(f"q{number}" for number in range(256))])
    book.active.append([FERRY])
    book.save(tmp_path / "wide.xlsx")
    with pytest.raises(Refused, match="may have 256 columns"):
        texts(Mapped(tmp_path / "wide.xlsx"))
