import io

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotate.actions.imports import ingest
from annotate.actions.outputs import import_outputs
from annotate.errors import Refused
from annotate.models import Article, Corpus, Output, Summary, Topic
from annotate.queries import datasets
from tests import samples
from tests.samples import newts_rows, read_csv, write_csv
from tests.shared import shared_file


def exported(corpus, **options):
    file = io.BytesIO()
    datasets.export(corpus, datasets.source_of(corpus, **options), "summaries", "newts", file)
    return file.getvalue()


@pytest.mark.parametrize("name", ["dev.csv", "train_250.csv"])
def test_a_published_file_goes_in_twice_and_comes_out_once(name, tmp_path):
    path = shared_file(f"newts/{name}")
    corpus = ingest(path, "newts").corpus
    assert not ingest(path, "newts").added.total()
    (tmp_path / "out.csv").write_bytes(exported(corpus))
    assert read_csv(tmp_path / "out.csv") == read_csv(path)


TEXT = st.text(
    st.characters(exclude_categories=["Cs"], exclude_characters="\0") | st.sampled_from('\r\n",;\t\u2028')
)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(TEXT, TEXT, st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]))
def test_any_text_survives_the_round_trip(tmp_path, article, summary, encoding):
    rows = newts_rows(1)
    rows[1][3], rows[1][-1] = article + "é😀", summary
    with transaction.atomic():
        corpus = ingest(write_csv(tmp_path / "in.csv", rows, encoding=encoding), "any").corpus
        (tmp_path / "out.csv").write_bytes(exported(corpus))
        transaction.set_rollback(True)
    assert [list(row.values()) for row in read_csv(tmp_path / "out.csv")] == [list(map(str, rows[1]))]


def test_topics_keep_their_ids_and_an_article_may_carry_several_tasks(tmp_path):
    rows = newts_rows(1)
    rows.append([7, "B", *rows[1][2:-2], "Another first.", "Another second."])
    ingest(write_csv(tmp_path / "in.csv", rows), "news")
    assert (Article.objects.count(), Summary.objects.count()) == (1, 4)
    assert sorted(Topic.objects.values_list("number", flat=True)) == [1, 7]


def test_identical_rows_without_assignment_ids_are_each_kept_once(tmp_path):
    header, row = newts_rows(1)
    row[1] = ""
    path = write_csv(tmp_path / "in.csv", [header, row, [1, *row[1:]]])
    ingest(path, "news")
    ingest(path, "news")
    assert Summary.objects.count() == 4


def test_rows_of_two_files_never_share_an_index(tmp_path):
    header, first, second = newts_rows(2)
    ingest(write_csv(tmp_path / "a.csv", [header, first]), "news")
    corpus = ingest(write_csv(tmp_path / "b.csv", [header, [0, *second[1:]]]), "news").corpus
    (tmp_path / "out.csv").write_bytes(exported(corpus))
    assert [row[""] for row in read_csv(tmp_path / "out.csv")] == ["0", "1"]


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [
        (3, "", "'article' is empty"),
        (4, "seven", "'tid1' must be a number"),
        (1, "A0", "the AssignmentId 'A0' already names a different row"),
        (2, "flooded-line", "already names another text"),
        (12, "x" * 10_001, "the limit is 10,000"),
        (12, "a\0b", "holds a NUL"),
    ],
)
def test_one_bad_row_is_named_and_nothing_is_stored(tmp_path, column, value, cause):
    rows = newts_rows(3)
    rows[3][column] = value
    with pytest.raises(Refused, match=f"^in.csv, row 4: .*{cause}"):
        ingest(write_csv(tmp_path / "in.csv", rows), "news")
    assert not Corpus.objects.exists()


def test_a_newts_file_that_lacks_a_column_is_not_taken_for_plain_articles(tmp_path):
    with pytest.raises(Refused, match="no column named 'summary2'"):
        ingest(write_csv(tmp_path / "in.csv", [row[:-1] for row in newts_rows()]), "news")


def test_articles_without_ids_are_recognised_by_their_text(tmp_path):
    path = write_csv(tmp_path / "in.csv", [["text"], ["One."], ["Two."], ["One."]])
    assert ingest(path, "news").added["articles"] == 2
    assert "All were there already" in str(ingest(path, "news"))


def test_an_upload_that_is_refused_says_why(researcher, user):
    data = {"form": "NewCorpusForm", "name": "news", "project": user.memberships.get().project_id}
    url = researcher.post(
        "/", data | {"file": SimpleUploadedFile("mine.csv", b"id,article\n1,Fine\n2,\n")}
    ).url
    page = researcher.post(url, {"form": "MappingForm", "id": "id", "article": "article"}).text
    assert "mine.csv, row 3: &#x27;article&#x27; is empty" in page


def test_outputs_import_once_and_must_name_a_known_article(tmp_path):
    path = samples.outputs_file(tmp_path, ["alpha", "beta"])
    with pytest.raises(Refused, match="row 2: the corpus has no article 'flooded-line'"):
        import_outputs(path, "news")
    ingest(samples.articles_file(tmp_path), "news")
    import_outputs(path, "news")
    import_outputs(path, "news")
    assert Output.objects.count() == 8
    with pytest.raises(Refused, match="already has another summary"):
        import_outputs(samples.outputs_file(tmp_path, ["beta", "alpha"]), "news")
