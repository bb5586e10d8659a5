"""Sentence marks, scripts without spaces, names inside other names, and dots inside names."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.control import Request
from ctrlsum.metrics import Case, Scorer, answer_f1, copied_share, rouge
from ctrlsum.metrics.report import measure
from ctrlsum.text import mentions, sentences

SENTENCES = ["The ferry runs twice a day.", "It leaves at noon.", "Tickets cost two pounds."]
MARKS = ["{}<n>", "{} <q> ", "<t> {} </t> ", "<s>{}</s>", "{} [X_SEP] "]


@given(st.lists(st.sampled_from(SENTENCES), min_size=1, max_size=4), st.sampled_from(MARKS))
def test_sentence_marks_change_no_figure(said, form):
    request, references = Request(" ".join(SENTENCES)), [" ".join(SENTENCES[:2])]
    marked = "".join(map(form.format, said))
    assert measure(Case(request, marked, references)) == measure(Case(request, " ".join(said), references))
    assert rouge(marked, " ".join(said))["rouge2"] == 1


def test_an_output_of_marks_alone_is_empty():
    assert Scorer()([Case(Request(SENTENCES[0]), "<t> </t>")])["empty"].value == 100


@pytest.mark.parametrize(
    ("text", "near"),
    [
        ("渡轮从五月起每天开两班。", "渡轮从六月起每天开两班。"),
        ("フェリーは五月から毎日運航します。", "フェリーは六月から毎日運航します。"),
        ("เรือข้ามฟากจะวิ่งวันละสองเที่ยว", "เรือข้ามฟากจะวิ่งวันละสามเที่ยว"),
    ],
)
def test_scripts_without_spaces_are_compared_by_character(text, near):
    assert set(rouge(text, text).values()) == {1}
    assert all(0.75 < score < 1 for score in rouge(text, near).values())
    assert 0.75 < answer_f1(text, near) < 1 and 0.5 < copied_share(text, near) < 1
    assert measure(Case(Request(text), near))["words"] > 10


@pytest.mark.parametrize(
    ("text", "name", "is_named"),
    [
        ("Alison won.", "Ali", False),
        ("Alison beat Ali.", "Ali", True),
        ("It was Ali's day.", "Ali", True),
        ("McAli won.", "Ali", False),
        ("Apollo 11 flew.", "Apollo 1", False),
        ("The U.S. won.", "U.S.", True),
        ("Ann\nO’Lee won.", "Ann O'Lee", True),
        ("他在北京工作。", "北京", True),
        ("서울에서 열렸다.", "서울", True),
    ],
)
def test_an_entity_is_named_by_whole_words(text, name, is_named):
    assert mentions(text, name) == is_named
    assert measure(Case(Request(text, "entity", name), text))["entity_success"] == (100 if is_named else 0)


def test_without_an_article_nothing_is_said_of_copying():
    figures = Scorer()([Case(Request(""), text, [text]) for text in SENTENCES])
    assert figures["rouge1"].low == 100 and "copied_trigrams" not in figures


@pytest.mark.parametrize("name", ["node.js", "Vue.JS", "ASP.NET", "index.html", "amazon.de", "numpy.array"])
def test_a_dot_inside_a_name_ends_no_sentence(name):
    assert sentences(f"They moved to {name} last year.") == [f"They moved to {name} last year."]
    assert len(sentences(f"They moved to {name} last year. It went well.")) == 2
