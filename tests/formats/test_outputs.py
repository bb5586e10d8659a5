"""Which column is a system's output, which the reference, and which names the system."""

import pytest

from annotate.errors import Refused
from annotate.formats.kinds import guess_kind
from annotate.formats.mapped import Mapped
from annotate.formats.outputs import read_outputs, read_scored
from tests.formats.files import CLOSE, FERRY, LOOSE, MILL, json_lines, raw, said, table


def outputs(source):
    return [(each.system, each.text) for each in read_outputs(source)]


def scored(source):
    return [(text, asked.references) for asked, text in read_scored(source)]


@pytest.mark.parametrize("column", ["prediction", "Generated Summary", "model_output", "hypothesis", "pred"])
def test_beside_an_output_the_summary_is_the_reference(tmp_path, column):
    source = table(tmp_path, f"document,summary,{column},model", [FERRY, CLOSE, LOOSE, "t5"])
    (output,) = read_outputs(source)
    assert (output.text, output.article.reference) == (LOOSE, CLOSE)
    assert scored(source) == [(LOOSE, (CLOSE,))]


@pytest.mark.parametrize(
    "header", ["summary,prediction,reference", "output,prediction,gold", "summary,t5_output,ref"]
)
def test_two_columns_that_could_be_the_output_are_named(tmp_path, header):
    first, second, _ = header.split(",")
    with pytest.raises(Refused, match=f"each of '{first}', '{second}' could be.*--map summary="):
        scored(table(tmp_path, header, [CLOSE, LOOSE, MILL]))
    assert scored(table(tmp_path, header, [CLOSE, LOOSE, MILL], map=[f"summary={second}"])) == [
        (LOOSE, (MILL,))
    ]


def test_a_gold_summary_is_not_scored_in_place_of_systems_named_by_their_columns(tmp_path):
    with pytest.raises(Refused, match="each of 'summary', 'bart' could be"):
        scored(table(tmp_path, "article,summary,bart", [FERRY, CLOSE, LOOSE]))


def test_what_summarize_wrote_is_the_summary_whatever_the_row_came_with(tmp_path):
    row = {"article": FERRY, "prediction": LOOSE, "summary": CLOSE, "signature": "system:lead-3"}
    assert scored(json_lines(tmp_path, row)) == [(CLOSE, ())]


def test_score_says_what_it_lacks(tmp_path):
    source = table(tmp_path, "summary,target", [LOOSE, CLOSE], ["", CLOSE], [LOOSE, ""])
    assert scored(source) == [(LOOSE, (CLOSE,)), ("", (CLOSE,)), (LOOSE, ())]
    for note in ("There is no article", "which are kept: 1 (row 3)", "ROUGE leaves out: 1 (row 4)"):
        assert note in said(source)
    source = table(tmp_path, "article,summary", [FERRY, LOOSE])
    assert scored(source) == [(LOOSE, ())] and "No reference was found" in said(source)


def test_highlights_are_one_reference_and_references_are_several(tmp_path):
    assert scored(json_lines(tmp_path, {"summary": ["A.", "B."], "highlights": ["C", "D"]})) == [
        ("A.\nB.", ("C\nD",))
    ]
    assert scored(json_lines(tmp_path, {"summary": "A.", "references": ["C", "D"]})) == [("A.", ("C", "D"))]


@pytest.mark.parametrize(
    ("header", "cells", "systems"),
    [
        ("title,bart,t5", ["News from the harbour", CLOSE, LOOSE], ["bart", "t5"]),
        ("summary,bart_output,t5_output", [MILL, CLOSE, LOOSE], ["bart_output", "t5_output"]),
        ("summary_a,summary_b,model_a,model_b", [CLOSE, LOOSE, "bart", "t5"], ["bart", "t5"]),
    ],
)
def test_a_wide_table_has_a_system_in_each_column(tmp_path, header, cells, systems):
    source = table(tmp_path, f"article,{header}", [FERRY, *cells])
    assert outputs(source) == list(zip(systems, [CLOSE, LOOSE], strict=True))


def test_a_column_that_names_the_model_is_used_or_named(tmp_path):
    assert outputs(table(tmp_path, "article,summary,Model Name", [FERRY, CLOSE, "t5"])) == [("t5", CLOSE)]
    with pytest.raises(Refused, match=r"'checkpoint' seems to name the system.*--map system=checkpoint"):
        scored(table(tmp_path, "summary,checkpoint", [CLOSE, "step-1"], [LOOSE, "step-2"]))


def test_ids_of_rows_do_not_part_the_systems_of_one_article(tmp_path):
    header = "id,article,system,summary"
    by_row = table(tmp_path, header, [1, FERRY, "x", CLOSE], [2, FERRY, "y", LOOSE])
    assert len({each.key for each in read_outputs(by_row)}) == 1
    by_article = table(
        tmp_path, header, [1, FERRY, "x", CLOSE], [2, FERRY, "x", LOOSE], [1, FERRY, "y", LOOSE]
    )
    assert [each.key for each in read_outputs(by_article)] == ["1", "2", "1"]


def test_a_hypo_file_is_read_line_by_line_with_its_partners(tmp_path):
    raw(tmp_path, "test.source", f"{FERRY}\n{MILL}\n")
    raw(tmp_path, "test.target", "Ferry.\r\nMill.\r\n")
    source = raw(tmp_path, "test.bart.hypo", f"\n{LOOSE}\n")
    assert scored(source) == [("", ("Ferry.",)), (LOOSE, ("Mill.",))]
    assert outputs(Mapped(tmp_path)) == [("test.bart", ""), ("test.bart", LOOSE)]
    with pytest.raises(Refused, match=r"row 2: .*different numbers of lines"):
        scored(raw(tmp_path, "test.hypo", f"{CLOSE}\n"))
    with pytest.raises(Refused, match=r"needs val\.source or val\.target"):
        scored(raw(tmp_path, "val.hypo", CLOSE))


@pytest.mark.parametrize("column", ["completion", "gpt4", "ours"])
def test_a_gold_summary_is_not_taken_for_a_named_systems_output(tmp_path, column):
    with pytest.raises(Refused, match=f"each of 'summary', '{column}' could be"):
        outputs(table(tmp_path, f"article,model,summary,{column}", [FERRY, "x", CLOSE, LOOSE]))


def test_other_prose_beside_a_named_systems_summary_is_pointed_out(tmp_path):
    source = table(tmp_path, "article,model,summary,blurb", [FERRY, "x", CLOSE, LOOSE])
    assert outputs(source) == [("x", CLOSE)] and "add --map summary=blurb" in said(source)


@pytest.mark.parametrize(("label", "references"), [(CLOSE, (CLOSE,)), ("sport", ()), ([3, 1, 4, 1, 5], ())])
def test_a_label_is_the_reference_only_if_it_holds_prose(tmp_path, label, references):
    assert scored(json_lines(tmp_path, {"prediction": LOOSE, "label": label})) == [(LOOSE, references)]


def test_outputs_in_a_table_that_is_taken_for_articles_are_named(tmp_path):
    source = table(tmp_path, "article,summary,bart_summary,pegasus", [FERRY, CLOSE, LOOSE, LOOSE])
    assert guess_kind(source) == "articles"
    assert "Not imported: 'bart_summary', 'pegasus'" in said(source)


def test_an_object_of_outputs_has_a_system_under_each_key(tmp_path):
    source = json_lines(tmp_path, {"article": FERRY, "model_outputs": {"bart": CLOSE, "t5": LOOSE}})
    assert outputs(source) == [("bart", CLOSE), ("t5", LOOSE)]
