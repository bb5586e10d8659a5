"""Ratings from elsewhere: Mechanical Turk's batches, Label Studio's exports and wide tables."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from annotate.errors import Refused
from annotate.formats.kinds import guess_kind
from annotate.formats.mturk import read_written
from annotate.formats.studies import read_study
from tests.formats.files import CLOSE, FERRY, LOOSE, MILL, json_lines, raw, said, table


def rows_of(source):
    return [rating for row in read_study(source) for rating in row]


def ratings(source):
    return sorted((each.output.system, each.criterion, each.score) for each in rows_of(source))


def batch(folder, header, *rows, **options):
    """Each row is another worker's, on one article."""
    rows = [[f"W{number}", FERRY, *row] for number, row in enumerate(rows)]
    return table(folder, f"WorkerId,Input.article,{header}", *rows, **options)


def one(folder, answers, *rows, **options):
    return batch(folder, f"Input.summary,Input.model,{answers}", *([CLOSE, "x", *r] for r in rows), **options)


def two(folder, answers, *rows, **options):
    shown = "Input.summary_1,Input.summary_2,Input.model_1,Input.model_2"
    return batch(folder, f"{shown},{answers}", *([CLOSE, LOOSE, "x", "y", *r] for r in rows), **options)


@pytest.mark.parametrize(
    ("summary", "system", "answer", "marks"),
    [
        ("Input.summary_{}", "Input.model_{}", "Answer.quality_{}", "12"),
        ("Input.summary{}", "Input.summary{}_model", "Answer.summary{}_quality", "12"),
        ("Input.output_{}", "Input.system{}", "Answer.quality{}", "AB"),
        ("Input.model_{}_output", "Input.model_{}_name", "Answer.model_{}_quality", "ab"),
        ("Input.{}_summary", "Input.{}_model", "Answer.{}_quality", ["left", "right"]),
        ("Input.system_{}", "Input.system_{}_id", "Answer.quality-{}", "01"),
        ("Input.summary_{}", "Answer.model_{}", "Answer.quality_{}", "12"),
    ],
)
def test_shuffled_summaries_keep_their_systems(tmp_path, summary, system, answer, marks):
    header = ",".join(form.format(mark) for form in (summary, system, answer) for mark in marks)
    good, bad = CLOSE, LOOSE + " It rained."
    source = batch(tmp_path, header, [good, bad, "x", "y", 5, 1], [bad, good, "y", "x", 1, 5])
    assert guess_kind(source) == "mturk-ratings"
    assert ratings(source) == [("x", "Quality", 5)] * 2 + [("y", "Quality", 1)] * 2


@pytest.mark.parametrize("column", ["Input.origin_1", "Input.order", "Input.models"])
def test_places_are_not_taken_for_systems_when_an_input_may_name_them(tmp_path, column):
    header = f"Input.summary_1,Input.summary_2,{column},Answer.quality_1,Answer.quality_2"
    with pytest.raises(Refused, match=f"'{column}'.*--ignore {column}"):
        ratings(batch(tmp_path, header, [CLOSE, LOOSE, "y", 5, 1]))
    source = batch(tmp_path, header, [CLOSE, LOOSE, "y", 5, 1], ignore=[column])
    assert ratings(source)[0] == ("summary_1", "Quality", 5) and "If the summaries were shuffled" in said(
        source
    )


def test_the_columns_of_systems_can_be_named_in_order(tmp_path):
    header = "Input.summary_1,Input.summary_2,Input.p,Input.q,Answer.quality_1,Answer.quality_2"
    source = batch(tmp_path, header, [CLOSE, LOOSE, "y", "x", 5, 1], map=["system=q", "system=p"])
    assert ratings(source) == [("x", "Quality", 5), ("y", "Quality", 1)]


def test_one_summarys_model_is_used_or_named(tmp_path):
    assert ratings(batch(tmp_path, "Input.summary,Input.model_type,Answer.q", [CLOSE, "x", 5])) == [
        ("x", "Q", 5)
    ]
    for column in ("Input.generating_model", "Answer.model"):
        with pytest.raises(Refused, match=f"--map system={column}"):
            ratings(batch(tmp_path, f"Input.summary,{column},Answer.q", [CLOSE, "x", 5]))


@pytest.mark.parametrize("form", ["fluency.{0}", "fluency{0}.{0}", "fluency_{0}.on", "fluency-{0}.{0}"])
@pytest.mark.parametrize("packed", [False, True])
def test_radio_buttons_are_read_as_the_option_chosen(tmp_path, form, packed):
    ticks = {form.format(point): point == 4 for point in range(1, 6)}
    if packed:
        answers = {}
        for name, ticked in ticks.items():
            answers.setdefault(name.partition(".")[0], {})[name.partition(".")[2]] = ticked
        source = one(tmp_path, "Answer.taskAnswers", [json.dumps([answers])])
    else:
        source = one(tmp_path, ",".join(f"Answer.{name}" for name in ticks), list(ticks.values()))
    assert ratings(source) == [("x", "Fluency", 4)]


def test_radio_buttons_and_checkboxes_for_each_of_two_summaries(tmp_path):
    names = [f"Answer.fluency_{place}_{point}.on" for place in (1, 2) for point in (1, 2)]
    source = two(tmp_path, ",".join([*names, "Answer.wrong_1.on", "Answer.wrong_2.on"]), [False, True] * 3)
    assert ratings(source) == [("x", "Fluency", 2), ("x", "Wrong", 0), ("y", "Fluency", 2), ("y", "Wrong", 1)]
    source = one(tmp_path, "Answer.is_true.on,Answer.is_short.on", [True, False])
    assert ratings(source) == [("x", "Is short", 0), ("x", "Is true", 1)]


def test_yes_and_no_are_binary_and_words_are_counted_until_they_are_given_numbers(tmp_path):
    header, rows = "Answer.true.yes,Answer.true.no,Answer.tone", [[True, False, "Good"], [False, True, "Bad"]]
    source = one(tmp_path, header, *rows)
    assert [(each.score, each.scale) for each in rows_of(source)] == [(1, "binary"), (0, "binary")]
    assert "Answers left out: 2 in 'Answer.tone'" in said(source) and "--recode Good=4" in said(source)
    assert ratings(one(tmp_path, header, *rows, recode=["good=3", "bad=1"]))[:2] == [
        ("x", "Tone", 1),
        ("x", "Tone", 3),
    ]


@pytest.mark.parametrize(("name", "value"), [("ee", 7), ("timeOnPage", 9), ("t", 31.7), ("spent", 45)])
def test_a_timer_is_no_criterion_unless_the_user_says_so(tmp_path, name, value):
    source = one(tmp_path, f"Answer.fluency,Answer.{name}", [80, value])
    assert ratings(source) == [("x", "Fluency", 80)] and f"left out: 1 in 'Answer.{name}'" in said(source)
    assert (
        len(ratings(one(tmp_path, f"Answer.fluency,Answer.{name}", [80, value], map=[f"score={name}"]))) == 1
    )


@pytest.mark.parametrize("pick", ["1", "Summary 1", "summary_1", "x", "left"])
@pytest.mark.parametrize("tie", ["equal", "Tie", "No preference", "none"])
def test_ties_count_as_no_for_both(tmp_path, pick, tie):
    source = two(tmp_path, "Answer.better", [pick], [tie], [""])
    assert [score for _, _, score in ratings(source)] == [0, 1, 0, 0]
    assert "Ties in 'Answer.better'" in said(source) and "Missing scores left out: 1" in said(source)


def test_a_stray_word_among_scores_is_refused_and_not_dropped(tmp_path):
    with pytest.raises(Refused, match=r"row 4: 'Answer.fluency' must be a number, not 'four'"):
        ratings(one(tmp_path, "Answer.fluency", [5], [3], ["four"]))


def test_a_reason_in_the_reject_column_leaves_the_assignment_out(tmp_path):
    source = one(tmp_path, "Answer.fluency,Approve,Reject", [5, "x", ""], [1, "", "Too fast"], [4])
    assert [score for _, _, score in ratings(source)] == [4, 5]


def test_a_written_summary_is_found_inside_task_answers(tmp_path):
    packed = [
        json.dumps([{"summary": text, "aside": "I read the whole of it twice over"}]) for text in (CLOSE, "")
    ]
    for mapping in ([], ["summary=summary"]):
        source = batch(tmp_path, "Answer.taskAnswers", *([each] for each in packed), map=mapping)
        assert [each.text for each in read_written(source)] == [CLOSE]
        assert "they have no summary: 1 (row 3)" in said(source)


def test_label_studio_json(tmp_path):
    def annotation(person, stars, **more):
        values = {"fluency": {"rating": stars}, "true": {"choices": ["Yes"]}, "why": {"text": ["It is so."]}}
        results = [{"from_name": name, "value": value} for name, value in values.items()]
        return {"completed_by": {"id": person}, "result": results, **more}

    done = [annotation(1, 4), annotation(2, 1, was_cancelled=True)]
    tasks = [
        {"id": n, "data": {"text": FERRY, "model": model, "summary": CLOSE}, "annotations": annotations}
        for n, (model, annotations) in enumerate([("z", []), ("x", done), ("y", [annotation(1, 2)])])
    ]
    source = raw(tmp_path, "t.json", json.dumps(tasks))
    assert ratings(source) == [("x", "Fluency", 4), ("x", "True", 1), ("y", "Fluency", 2), ("y", "True", 1)]
    assert len({each.output.key for each in rows_of(source)}) == 1 and "'was_cancelled'" in said(source)


def test_label_studio_csv(tmp_path):
    header = "id,text,model,summary,annotator,annotation_id,lead_time,fluency"
    rows = [
        [n, FERRY, model, CLOSE, 1, n, 3.5, json.dumps([{"rating": n}])] for n, model in ((4, "x"), (2, "y"))
    ]
    source = table(tmp_path, header, *rows)
    assert ratings(source) == [("x", "Fluency", 4), ("y", "Fluency", 2)]
    assert len({each.output.key for each in rows_of(source)}) == 1


def test_a_wide_table_has_a_criterion_or_a_rater_in_each_column(tmp_path):
    shown = [FERRY, "x", CLOSE]
    source = table(
        tmp_path, "article,system,summary,rater,Fluency,tone,seed,bleu", [*shown, "kim", 4, "NA", 1, 0.3]
    )
    assert ratings(source) == [("x", "Fluency", 4)]
    source = table(tmp_path, "article,system,summary,fluency_rater1,fluency_rater2", [*shown, 4, 2])
    assert [(each.rater, each.criterion) for each in rows_of(source)] == [
        ("rater 1", "Fluency"),
        ("rater 2", "Fluency"),
    ]
    with pytest.raises(Refused, match="no column named 'rater'"):
        ratings(table(tmp_path, "article,system,summary,fluency", [*shown, 4]))


@pytest.mark.parametrize(
    ("cells", "raters"),
    [
        ({"annotations": [{"fluency": 4}, {"fluency": 5}]}, ["rater 1", "rater 2"]),
        (
            {"ratings": [{"worker_id": "kim", "fluency": 4}, {"worker_id": "lee", "fluency": 5}]},
            ["kim", "lee"],
        ),
        ({"fluency": [4, 5]}, ["rater 1", "rater 2"]),
    ],
)
def test_lists_of_annotations(tmp_path, cells, raters):
    source = json_lines(tmp_path, {"article": MILL, "model_id": "x", "summary": CLOSE, **cells})
    assert ratings(source) == [("x", "Fluency", 4), ("x", "Fluency", 5)]
    assert [each.rater for each in rows_of(source)] == raters


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.permutations("xyz"), min_size=1, max_size=5), st.permutations(range(9)))
def test_no_order_of_summaries_or_of_columns_changes_a_systems_scores(tmp_path, orders, columns):
    score = {"x": 1, "y": 3, "z": 5}
    names = [f"{name}_{place}" for name in ("Input.summary", "Input.model", "Answer.q") for place in "ABC"]
    rows = [[*(f"By {s}." for s in order), *order, *(score[s] for s in order)] for order in orders]
    source = batch(
        tmp_path, ",".join(names[n] for n in columns), *([row[n] for n in columns] for row in rows)
    )
    assert ratings(source) == sorted([(system, "Q", score[system]) for system in score] * len(orders))


def test_each_summary_may_have_its_own_article_or_be_called_a_text(tmp_path):
    rest, cells = "Input.model_1,Input.model_2,Answer.q_1,Answer.q_2", [CLOSE, LOOSE, "x", "y", 5, 1]
    header = f"Input.article_1,Input.article_2,Input.summary_1,Input.summary_2,{rest}"
    found = rows_of(table(tmp_path, header, [FERRY, MILL, *cells]))
    assert [(each.output.article.text, each.score) for each in found] == [(FERRY, 5), (MILL, 1)]
    assert ratings(batch(tmp_path, f"Input.text_1,Input.text_2,{rest}", cells)) == [
        ("x", "Q", 5),
        ("y", "Q", 1),
    ]


@pytest.mark.parametrize(
    ("column", "values", "role"),
    [
        ("Input.question", ["How fluent is it overall?", "How relevant is it overall?"], "criterion"),
        ("Input.kind", ["fluency", "relevance"], "criterion"),
        ("Input.generator", ["x", "y"], "system"),
        ("Input.src", ["bart-large", "T5"], "system"),
    ],
)
def test_a_column_that_holds_criteria_or_systems_is_named_whatever_it_is_called(
    tmp_path, column, values, role
):
    rows = ([CLOSE, value, 3] for value in values)
    with pytest.raises(Refused, match=f"--map {role}={column}"):
        ratings(batch(tmp_path, f"Input.summary,{column},Answer.rating", *rows))


def test_an_aspect_does_not_replace_the_criterion_that_a_column_names(tmp_path):
    assert ratings(one(tmp_path, "Input.aspect,Answer.fluency", ["Prices", 4])) == [
        ("x", "Fluency (Prices)", 4)
    ]
    assert ratings(one(tmp_path, "Input.aspect,Answer.rating", ["Fluency", 4])) == [("x", "Fluency", 4)]


def test_a_failed_attention_check_is_counted_but_left_to_the_researcher(tmp_path):
    source = one(tmp_path, "Answer.fluency,attention_check", [5, "passed"], [1, "failed"])
    assert len(ratings(source)) == 2 and "kept although 'attention_check' is 'failed'" in said(source)


def test_a_pick_may_call_numbered_summaries_by_letters(tmp_path):
    assert ratings(two(tmp_path, "Answer.better", ["Summary B"])) == [("x", "Better", 0), ("y", "Better", 1)]


def test_a_comment_is_not_offered_as_a_criterion(tmp_path):
    source = one(tmp_path, "Answer.fluency,Answer.comment", [5, "nice task"])
    assert ratings(source) == [("x", "Fluency", 5)]
    assert source.notes.criteria == {"Answer.fluency": True} and "--recode" not in said(source)


def test_where_no_input_is_known_to_name_the_system_the_others_are_listed(tmp_path):
    source = batch(tmp_path, "Input.summary,Input.which,Answer.fluency", [CLOSE, "x", 5])
    assert ratings(source) == [("summary", "Fluency", 5)]
    assert "If one of 'Input.which' does, say so with --map system=" in said(source)
