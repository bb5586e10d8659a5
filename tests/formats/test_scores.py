"""Tables for `analyze`: missing and worded scores, statuses, and names."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotate.errors import Refused
from annotate.formats.ratings import read_ratings
from tests.formats.files import json_lines, said, table

LONG = "item,rater,system,score"


def read(source, scale="ordinal"):
    return [rating[:4] for rating in read_ratings(source, {}, [], scale)]


def scores(source, scale="ordinal"):
    return [rating[3] for rating in read(source, scale)]


@pytest.mark.parametrize(
    "cell", ["", " ", "NA", "n/a", "NULL", "NaN", "None", "#N/A", "-", ".", "<NA>", "[]"]
)
def test_a_missing_score_is_left_out_and_counted(tmp_path, cell):
    source = table(tmp_path, LONG, [1, "kim", "A", 4], [2, "kim", "A", cell])
    assert scores(source) == [4] and "Missing scores left out: 1 (row 3)" in said(source)


def test_in_json_a_score_may_be_null_or_absent(tmp_path):
    who = {"rater": "kim", "system": "A"}
    source = json_lines(
        tmp_path, who | {"item": 1}, who | {"item": 2, "score": None}, who | {"item": 3, "score": 2}
    )
    assert scores(source) == [2] and "Missing scores left out: 2" in said(source)


@pytest.mark.parametrize(
    "cell",
    [
        "4 - Good",
        "4: good",
        "4 (Good)",
        "(4) Good",
        "Good (4)",
        "Good - 4",
        "4. Good",
        "4=Good",
        "4 stars",
        "4/5",
        "★★★★☆",
        "4,0",
        '[{"rating": 4}]',
        '{"choices": ["4 - Good"]}',
        "4 - At most 2 errors",
    ],
)
def test_a_number_is_read_from_among_its_words(tmp_path, cell):
    assert scores(table(tmp_path, LONG, [1, "kim", "A", cell])) == [4]


@pytest.mark.parametrize(
    "cell", ["4-5", "3 or 4", "4?", "2024-04-05", "04-May", "1,234", "#DIV/0!", "Good", "-99"]
)
def test_an_unclear_score_is_refused(tmp_path, cell):
    with pytest.raises(Refused, match="row 2: 'score'"):
        read(table(tmp_path, LONG, [1, "kim", "A", cell]))


def test_words_are_given_numbers_by_the_user(tmp_path):
    rows = [[n, "kim", "A", cell] for n, cell in enumerate(["Very good", "poor", "Unsure", -99])]
    with pytest.raises(Refused, match="--recode 'Very good=4'"):
        read(table(tmp_path, LONG, *rows))
    assert scores(table(tmp_path, LONG, *rows, recode=["very good=5", "Poor=1", "Unsure=", "-99="])) == [5, 1]


def test_yes_and_no_are_scores_but_do_not_mix_with_others(tmp_path):
    rows = [[n, "kim", "A", cell] for n, cell in enumerate(["Yes", "no", "TRUE", "N"])]
    assert scores(table(tmp_path, LONG, *rows), "binary") == [1, 0, 1, 0]
    with pytest.raises(Refused, match="mixes yes or no with other scores"):
        read(table(tmp_path, LONG, *rows, [9, "kim", "A", 4]))


@pytest.mark.parametrize(
    ("column", "good", "bad"),
    [
        ("AssignmentStatus", "Approved", "Rejected"),
        ("Status", "AWAITING REVIEW", "TIMED-OUT"),
        ("review_status", "accepted", "REJECTED"),
        ("status", "Approved.", "Returned"),
        ("status", "counted", "after_close"),
        ("Reject", "", "Too fast"),
        ("excluded", "FALSE", "TRUE"),
        ("approved", "1", "0"),
    ],
)
def test_rows_that_a_status_rules_out_are_counted(tmp_path, column, good, bad):
    rows = [1, "kim", "A", 5, good], [1, "lee", "A", 1, bad]
    source = table(tmp_path, f"{LONG},{column}", *rows)
    assert scores(source) == [5] and f"Rows left out because '{column}' is" in said(source)
    assert scores(table(tmp_path, f"{LONG},{column}", *rows, ignore=[column])) == [5, 1]
    assert scores(table(tmp_path, f"{LONG},{column}", *rows, where=[f"{column}={bad}"])) == [1]


def test_a_status_that_is_not_known_stops_the_reading(tmp_path):
    with pytest.raises(Refused, match=r"row 2: 'status' is 'pilot'.*--where status=VALUE.*--ignore status"):
        read(table(tmp_path, f"{LONG},status", [1, "kim", "A", 5, "pilot"], [2, "kim", "A", 5, "done"]))


def test_a_status_that_every_row_has_changes_nothing(tmp_path):
    source = table(tmp_path, f"{LONG},status", [1, "kim", "A", 5, "pilot"], [2, "kim", "A", 4, "Pilot"])
    assert scores(source) == [5, 4] and "'status' is 'pilot' are kept" in said(source)


@pytest.mark.parametrize(
    ("column", "good", "bad"), [("keep", 1, 0), ("valid", "yes", "no"), ("decision", "approve", "reject")]
)
def test_a_column_that_may_be_a_status_is_counted(tmp_path, column, good, bad):
    source = table(tmp_path, f"{LONG},{column}", [1, "kim", "A", 5, good], [1, "lee", "A", 1, bad])
    assert scores(source) == [5, 1] and f"Rows kept although '{column}' is '{bad}'" in said(source)


@pytest.mark.parametrize("column", ["Criterion", "dimension", "aspect", "question_name"])
def test_criteria_are_never_pooled_in_silence(tmp_path, column):
    rows = [1, "kim", "A", 5, "fluency"], [1, "kim", "A", 1, "relevance"]
    with pytest.raises(Refused, match=f"mixes criteria in '{column}'|'{column}' seems to name the criterion"):
        read(table(tmp_path, f"{LONG},{column}", *rows))
    assert scores(table(tmp_path, f"{LONG},{column}", *rows, where=[f"{column}=Fluency"])) == [5]


def test_a_second_column_that_splits_a_system_is_named(tmp_path):
    rows = [1, "kim", "A", 5, "base"], [2, "kim", "B", 1, "base"]
    assert len(read(table(tmp_path, f"{LONG},model_size", *rows))) == 2
    with pytest.raises(Refused, match="'model_size' seems to name the system"):
        read(table(tmp_path, f"{LONG},model_size", *rows, [3, "kim", "A", 2, "large"]))


def test_names_that_differ_in_case_or_spacing_are_merged_and_named(tmp_path):
    source = table(tmp_path, LONG, ["a", "Kim", "GPT 4", 5], ["A", "kim ", "gpt4", 1])
    assert read(source) == [("a", "Kim", "GPT 4", 5), ("A", "Kim", "GPT 4", 1)]
    assert "The system 'gpt4' is read as 'GPT 4'" in said(source) and "The items 'a' and 'A'" in said(source)


@pytest.mark.parametrize("with_ids", [True, False])
def test_qualtrics_headers_and_previews_are_skipped(tmp_path, with_ids):
    extra = [["Response ID", "Response Type", "item", "system", "How clear\nis it?"]]
    if with_ids:
        extra.append([json.dumps({"ImportId": name}) for name in ("_recordId", "status", "i", "s", "QID1")])
    rows = ["R1", "IP Address", 1, "A", 4], ["R2", "Survey Preview", 1, "A", 1], ["R3", 0, 1, "A", 3]
    source = table(tmp_path, "ResponseId,Status,item,system,Q1", *extra, *rows, map=["score=Q1"])
    assert scores(source) == [4, 3] and f"Qualtrics skipped: {len(extra)}" in said(source)


def test_a_wide_table_has_a_column_for_each_system_or_rater(tmp_path):
    with pytest.raises(Refused, match="repeat that if each system or each rater has a column"):
        read(table(tmp_path, "item,rater,x,y", [1, "kim", 4, 2]))
    both = ["score=x", "score=y"]
    by_system = table(tmp_path, "item,rater,x,y", [1, "kim", 4, 2], map=both)
    assert read(by_system) == [("1", "kim", "x", 4), ("1", "kim", "y", 2)]
    assert read(table(tmp_path, "item,system,x,y", [1, "A", 4, ""], map=both)) == [("1", "x", "A", 4)]
    assert read(table(tmp_path, "item,x,y", [1, 4, ""], map=[*both, "system="])) == [("1", "x", "all", 4)]


WRITTEN = st.sampled_from(["{}", "{}.0", "{},0", " {} ", "{} - Fine", "Fine ({})", "NA", "", "null"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.integers(0, 100), WRITTEN, st.booleans()), max_size=20))
def test_every_row_is_either_read_or_counted(tmp_path, cells):
    rows = [
        [n, "kim", "A", form.format(score), "x" if out else ""] for n, (score, form, out) in enumerate(cells)
    ]
    source = table(tmp_path, f"{LONG},Reject", ["first", "kim", "A", 1, ""], *rows)
    found = scores(source)
    assert found == [1, *(score for score, form, out in cells if "{}" in form and not out)]
    assert len(found) + sum(tally.count for tally in source.notes.tallies.values()) == source.notes.rows


@pytest.mark.parametrize("typed", ["bart.", "ｂａｒｔ"])
def test_a_full_stop_or_full_width_letters_make_no_new_system(tmp_path, typed):
    source = table(tmp_path, LONG, [1, "kim", "bart", 5], [2, "kim", typed, 1])
    assert {system for _, _, system, _ in read(source)} == {"bart"}


def test_repeated_scores_name_the_columns_that_may_tell_them_apart(tmp_path):
    source = table(tmp_path, f"{LONG},part", [1, "kim", "A", 5, "style"], [1, "kim", "A", 1, "facts"])
    assert scores(source) == [5, 1]
    assert "which are averaged: 1 (row 3)" in said(source) and "Not read: 'part'" in said(source)
