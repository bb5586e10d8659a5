import pytest

from annotate.formats.articles import read_articles
from annotate.formats.files import BadFile
from tests import costly
from tests.formats.files import raw


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("t.xlsx", lambda: costly.ten_million_cells(costly.workbook()), "far larger than Excel allows"),
        ("t.xlsx", lambda: costly.one_huge_cell(20), "far larger than Excel allows"),
        ("t.xlsx", costly.reference_in_column_303, "a sheet may have 256 columns"),
        ("t.parquet", costly.repeated_text, "unpacks to more than 64 MB"),
        ("t.csv", lambda: costly.quoted_article(5 * 10**6), "limit"),
    ],
)
def test_a_costly_file_is_refused_with_its_cause(tmp_path, name, make, cause):
    with pytest.raises(BadFile, match=cause):
        list(read_articles(raw(tmp_path, name, make())))


@pytest.mark.parametrize(
    ("make", "keys"), [(costly.bold_far_down, ["a"]), (costly.data_on_the_last_row, ["a", "z"])]
)
def test_empty_rows_are_passed_over(tmp_path, make, keys):
    assert [row.key for row in read_articles(raw(tmp_path, "t.xlsx", make()))] == keys


def test_a_parquet_file_may_repeat_an_article_as_a_table_of_ratings_does(tmp_path):
    rows = list(read_articles(raw(tmp_path, "t.parquet", costly.parquet(rows=2000))))
    assert len(rows) == 2000 and rows[-1].text == costly.ARTICLE
