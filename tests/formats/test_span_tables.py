"""Tables of errors that were marked elsewhere."""

import csv
import json

import pytest

from annotate.errors import Refused
from annotate.formats.kinds import guess_kind
from annotate.formats.studies import read_study
from annotate.formats.tables import Mapped

SUMMARY = " 😀 Snow fell on Monday."


def span(rater="r1", **fields):
    return {"rater": rater, "start": 3, "end": 7, "labels": ["Bad", "Bad.Invented"]} | fields


def row(system, spans, article="a1", **more):
    return {
        "id": article,
        "article": f"Rain fell in {article}.",
        "system": system,
        "summary": SUMMARY,
        "spans": spans,
    } | more


def read(folder, rows, ending="jsonl", **options):
    path = folder / f"marks.{ending}"
    if ending == "csv":
        with path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, rows[0])
            writer.writeheader()
            writer.writerows(rows)
    else:
        path.write_text("\n".join(map(json.dumps, rows)))
    source = Mapped(path, **options)
    return [rating for ratings in read_study(source) for rating in ratings], source


def scores(ratings):
    return [(each.output.key, each.output.system, each.rater, each.score) for each in ratings]


@pytest.mark.parametrize("ending", ["jsonl", "csv"])
def test_whoever_marked_an_item_has_read_all_of_its_summaries(tmp_path, ending):
    rows = [row("A", []), row("B", [span(), span("r2"), span("r2")]), row("A", [], "a2")]
    ratings, source = read(tmp_path, rows, ending)
    assert scores(ratings) == [
        *(("a1", "A", "r1", 0), ("a1", "A", "r2", 0), ("a1", "B", "r1", 1), ("a1", "B", "r2", 1)),
        ("a2", "A", "unnamed rater", 0),
    ]
    assert ratings[2].detail["marks"] == [{"start": 3, "end": 7, "categories": ["Bad.Invented"]}]
    assert ratings[2].output.text[3:7] == "Snow"
    assert "names a rater only where they marked" in ratings[0].assumed
    assert "Spans that one rater gave twice" in " ".join(source.notes.cautions)
    assert guess_kind(source) == "ratings"


def test_a_column_of_raters_needs_no_assumption(tmp_path):
    plain = {"start": 3, "end": 7, "label": "Bad", "text": "Snow"}
    rows = [row("A", [plain], annotator="Ann"), row("B", [], annotator="Bo"), row("B", None, annotator="Ann")]
    ratings, source = read(tmp_path, rows)
    assert scores(ratings) == [("a1", "A", "Ann", 1), ("a1", "B", "Bo", 0)] and not ratings[0].assumed
    assert "Rows left out as not rated" in " ".join(source.notes.cautions)


def test_a_label_can_be_left_out_and_the_study_says_so(tmp_path):
    rows = [row("A", [span(), span("r2", labels=["Benign"])])]
    ratings, _ = read(tmp_path, rows, recode=["benign="])
    assert [each.score for each in ratings] == [1, 0] and "'benign' were left out" in ratings[0].assumed
    with pytest.raises(Refused, match="no span has the label 'Benin'"):
        read(tmp_path, rows, recode=["Benin="])


def test_scores_beside_spans_are_read_as_scores_unless_the_spans_are_named(tmp_path):
    rows = [row("A", [span("Ann")], rater="Ann", score=4), row("B", [], rater="Ann", score=2)]
    ratings, source = read(tmp_path, rows)
    assert [each.score for each in ratings] == [4, 2] and "--map marks=spans" in " ".join(
        source.notes.remarks
    )
    assert [each.score for each in read(tmp_path, rows, columns={"marks": "spans"})[0]] == [1, 0]


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ([span(end=99)], "has only 23 characters"),
        ([span(start=7)], "covers nothing"),
        ([span(start="three")], "whole numbers"),
        ([span(start=4, end=8, text="Snow")], "must count Unicode code points"),
        ("see above", "must be a list of spans"),
    ],
)
def test_a_span_that_does_not_fit_its_summary_stops_the_import(tmp_path, bad, message):
    with pytest.raises(Refused, match=f"row 2.*{message}"):
        read(tmp_path, [row("A", [span()]), row("B", bad)])
