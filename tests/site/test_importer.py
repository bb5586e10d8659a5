"""Every kind of source, the preview, and Mechanical Turk's batches."""

import json
import zipfile

import pandas
import pytest

from annotate.actions import importer
from annotate.actions.imports import Target
from annotate.errors import Refused
from annotate.formats.tables import Mapped
from annotate.models import Article, Corpus, Enrolment, Import, Output, Rating, Summary
from tests import build, samples
from tests.shared import shared_file

ROWS = [
    {"article": "Café one.\u2028Same line.", "highlights": "First"},
    {"article": "Two.", "highlights": "Second"},
]


def bring(path, kind="", **mapping):
    return importer.import_table(Mapped(path, mapping), kind, Target.named("news"))[1]


def write(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


def stories(folder):
    for number, row in enumerate(ROWS):
        write(folder / f"stories/{number}.story", f"{row['article']}\n\n@highlight\n\n{row['highlights']}\n")
    return write(folder / "stories/empty.story", "\n@highlight\n\nAlone").parent


def zipped(folder):
    with zipfile.ZipFile(folder / "cnn.zip", "w") as archive:
        for path in stories(folder).iterdir():
            archive.write(path, f"cnn/{path.name}")
    return folder / "cnn.zip"


def pair(folder):
    write(folder / "val.target", "First\r\nSecond\r\n\r\n")
    return write(folder / "val.source", "\n".join(row["article"] for row in ROWS))


def hub(folder):
    write(folder / "local/train.jsonl", "\n".join(map(json.dumps, ROWS)))
    return type(folder)(f"hf:{folder / 'local'}")


@pytest.mark.parametrize(
    "make",
    [
        lambda folder: write(folder / "a.json", json.dumps(ROWS, indent=1)),
        lambda folder: write(folder / "a.json", json.dumps({"version": 1, "data": ROWS})),
        lambda folder: write(folder / "a.json", "\n".join(map(json.dumps, ROWS))),
        lambda folder: write(folder / "a.json", pandas.DataFrame(ROWS).to_json()),
        *(stories, zipped, pair, hub),
    ],
)
def test_every_source_gives_the_same_articles(tmp_path, make):
    bring(make(tmp_path))
    assert list(Article.objects.order_by("pk").values_list("text", "reference")) == [
        tuple(r.values()) for r in ROWS
    ]
    assert make is not pair or {each.split for each in Article.objects.all()} == {"validation"}


def test_a_pair_of_unequal_length_is_refused(tmp_path):
    source = pair(tmp_path)
    write(tmp_path / "val.target", "First\n")
    with pytest.raises(Refused, match=r"row 2: val\.source and val\.target have different"):
        bring(source)


def test_every_bad_row_is_named_and_nothing_is_stored(tmp_path):
    rows = [["id", "text"], ["a", ""], ["b", "Fine."], ["c", " "]]
    with pytest.raises(Refused, match=r"row 2: 'article' is empty.*\n.*row 4: 'article' is empty"):
        bring(samples.write_csv(tmp_path / "in.csv", rows))
    assert not Corpus.objects.exists()


@pytest.mark.parametrize("by_job", [False, True])
def test_unknown_columns_are_previewed_and_mapped(researcher, user, tmp_path, monkeypatch, by_job):
    monkeypatch.setattr(importer, "INLINE_BYTES", 0 if by_job else 1000)
    path = samples.write_csv(
        tmp_path / "in.csv", [["Nr", "Story", "Gist"], ["7", "<b>Rain</b>, rain.", "Wet"]], delimiter=";"
    )
    with path.open("rb") as file:
        data = {"form": "NewCorpusForm", "name": "news", "project": user.memberships.get().project_id}
        url = researcher.post("/", data | {"file": file}).url
    assert "<td>&lt;b&gt;Rain&lt;/b&gt;, rain.</td>" in researcher.get(url).text
    assert by_job or "there is no column named" in researcher.post(url, {"form": "MappingForm"}).text
    researcher.post(
        url, {"form": "MappingForm", "id": "Nr", "article": "Story", "reference": "Gist", "all_split": "test"}
    )
    assert Article.objects.exists() != by_job
    build.run_jobs("import")
    assert "Added: articles 1" in researcher.get(url, follow=True).text and not Import.objects.get().upload
    assert Article.objects.values_list("key", "reference", "split").get() == ("7", "Wet", "test")


def test_a_batch_with_json_answers_short_rows_and_a_rejection(tmp_path):
    header = [
        "WorkerId",
        "AssignmentStatus",
        "Input.text",
        "Input.summary",
        "Answer.taskAnswers",
        "Approve",
        "Reject",
    ]
    answers = [json.dumps([{"fluency": {"1": n == 1, "2": n == 2}, "note": "Fine"}]) for n in (1, 2, 1)]
    rows = [
        [f"W{n}", state, "The article.", "Short.", answers[n]]
        for n, state in enumerate(["Approved", "Submitted", "Rejected"])
    ]
    bring(samples.write_csv(tmp_path / "batch.csv", [header, *rows]))
    assert sorted(Rating.objects.values_list("criterion", "value")) == [("Fluency", 1), ("Fluency", 2)]


def test_a_batch_in_the_newts_layout_becomes_topic_summaries(tmp_path):
    header, *rows = samples.newts_rows()
    header = [*header[:2], *(f"Input.{name}" for name in header[2:-2]), "Answer.summary1", "Answer.summary2"]
    bring(samples.write_csv(tmp_path / "batch.csv", [header, *rows]))
    assert Summary.objects.count() == 6


def test_the_real_batches_import_and_a_repeat_adds_nothing():
    written, rated = (
        shared_file(f"crowd/mturk_{name}.csv") for name in ("written_summaries", "ratings_with_rejections")
    )
    assert bring(written).endswith("articles 200, outputs 200.") and "there already" in bring(written)
    output = Output.objects.order_by("pk").first()
    assert output.text.startswith("Fresh food") and "Parsley Modern" in output.article.text
    assert bring(rated) == bring(rated)
    assert set(Rating.objects.values_list("criterion", flat=True)) == {
        "Fluent",
        "Informative",
        "Useful",
        "Summary preference",
    }
    assert set(Rating.objects.values_list("candidate__system", flat=True)) == {"textrank", "matchsum"}
    assert Rating.objects.filter(criterion="Fluent").count() == 2 * 30 and Enrolment.objects.count() <= 30


def test_a_batch_keeps_its_systems_and_labelled_scores_and_no_age(tmp_path):
    header = ["WorkerId", "Input.text", "Input.summary", "Input.model", "Answer.age", "Answer.quality"]
    rows = [["W", "The article.", f"By {model}.", model, 37, "5 - Excellent"] for model in ("bart", "t5")]
    assert bring(samples.write_csv(tmp_path / "batch.csv", [header, *rows])).endswith(
        "2 ratings of: Quality."
    )
    assert sorted(Rating.objects.values_list("candidate__system", "value")) == [("bart", 5), ("t5", 5)]


def test_a_list_of_highlights_is_kept_whole_and_a_lone_target_is_refused(tmp_path):
    bring(write(tmp_path / "a.json", json.dumps([{"text": "Long.", "highlights": ["One", "Two"]}])))
    assert Article.objects.get().reference == "One\nTwo"
    with pytest.raises(Refused, match="needed together"):
        bring(write(tmp_path / "pairs/test.target", "One").parent)
