"""What raters type or the page sends for marks and for sentences, and the offsets that result."""

import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from annotate.designs import Criterion, Page, Sheet
from annotate.designs.kinds import BadAnswer
from annotate.designs.kinds.mark_notation import read_marks
from annotate.designs.kinds.support import sentence_bounds
from annotate.errors import Refused
from annotate.queries.marked_texts import pieces

TEXT = "The cat won 3-1; he said it’s the end of the  café."
SOURCE = "A dog lost 1-3."
awkward = st.lists(
    st.sampled_from(["👩‍👩‍👧", "e\u0301", "שָׁ", "🇫🇷", "a", " ", "\r\n", ". ", "1.", "模"]), max_size=14
).map("".join)


def question(text=TEXT, kind="marks", source=SOURCE, **settings):
    page = Page((Criterion("Errors", "?", kind, settings=settings),))
    return Sheet(page, source, "none", "", (text,)).questions[0]


def parse(typed, *args, **options):
    asked = question(*args, **options)
    return asked.kind.parse(asked, typed)


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("None.", []),
        ("Unsupported : CAT", [("cat", "unsupported")]),
        ("unsupported: he", [("he", "unsupported")]),
        ("contradicted: 3-1; he; off topic: “end”", [("3-1; he", "contradicted"), ("end", "off topic")]),
        (
            "wrong  entity: it's\r\n\r\nunsupported: the cafe\u0301",
            [("it’s", "wrong entity"), ("the  café", "unsupported")],
        ),
        ("unsupported: [4-7]\nunsupported: cat", [("cat", "unsupported")]),
    ],
)
def test_marks_are_read_as_people_type_them(typed, found):
    assert [(TEXT[mark["start"] : mark["end"]], *mark["categories"]) for mark in parse(typed)] == found


def test_an_occurrence_and_its_evidence():
    evidence = {"start": 2, "end": 5, "source_length": len(SOURCE)}
    assert parse("unsupported: the #2 => dog") == [
        {"start": 30, "end": 33, "categories": ["unsupported"], "evidence": evidence}
    ]


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("", "say that there are none"),
        ("cat", "The categories are: unsupported, contradicted"),
        ("unsupported:", "a colon and the wrong words"),
        ("unsupported: dog", "not in the summary"),
        ("unsupported: the", "3 times"),
        ("unsupported: the #4", "The last is #3"),
        ("unsupported: cat => cat", "not in the source"),
        ("unsupported: [4-999]", "not within the summary"),
        ("none\nunsupported: cat", "one or the other"),
        ("unsupported: cat\n" * 201, "at most 200"),
    ],
)
def test_what_is_not_a_mark_is_refused_with_its_cause(typed, message):
    with pytest.raises(BadAnswer, match=message):
        parse(typed)


def test_evidence_is_refused_where_it_is_not_asked_for():
    with pytest.raises(BadAnswer, match="takes no evidence"):
        parse("unsupported: cat => dog", evidence=False)


@pytest.mark.parametrize("names", [[], ["a", "A"], ["a: b"], [" "], list("abcdefghij")])
def test_categories_that_cannot_be_asked_are_refused(names):
    asked = question(categories=names)
    with pytest.raises(Refused):
        asked.kind.check(asked.criterion)


@given(awkward.filter(bool), st.data())
def test_a_mark_never_splits_a_character_and_survives_being_written_out(text, data):
    start = data.draw(st.integers(0, len(text) - 1))
    end = data.draw(st.integers(start + 1, len(text)))
    (mark,) = answer = parse(f"off topic: [{start}-{end}] => [0-1]", text)
    bounds = [0, *(character.end() for character in regex.finditer(r"\X", text))]
    assert mark["start"] == max(each for each in bounds if each <= start)
    assert mark["end"] == min(each for each in bounds if each >= end)
    assert parse(question(text).kind.as_input(question(text), answer), text) == answer
    shown = pieces(text, [answer, answer, []])
    assert "".join(piece.text for piece in shown) == text
    assert [(piece.text, piece.raters) for piece in shown if piece.raters] == [
        (text[mark["start"] : mark["end"]], 2)
    ]


@pytest.mark.parametrize(
    ("typed", "is_right"),
    [
        ("unsupported: The cat", True),
        ("off topic: cat", False),
        ("none", False),
        ("unsupported: cat; unsupported: end", False),
    ],
)
def test_practice_wants_each_error_found_and_nothing_else(typed, is_right):
    asked = question()
    said = asked.kind.correction(asked, parse(typed), ["unsupported: cat won"])
    assert said == (None if is_right else "We expected “cat won” as unsupported.")


def test_sentences_end_at_line_breaks_and_keep_their_list_numbers():
    text = "Two points:\r\n1. Dr. Li came. He left.\n2. It rained"
    assert [text[a:b] for a, b in sentence_bounds(text)] == [
        "Two points:",
        "1. Dr. Li came.",
        "He left.",
        "2. It rained",
    ]


@given(awkward)
def test_every_word_is_in_exactly_one_sentence(text):
    inside = "".join(text[start:end] for start, end in sentence_bounds(text))
    assert regex.findall(r"[\p{L}\p{N}]", inside) == regex.findall(r"[\p{L}\p{N}]", text)


def test_sentences_are_answered_by_verdicts_or_by_numbers():
    text = "It rained. We left. They stayed."
    assert parse("yes no no", text, "support") == parse("3, 2", text, "support") == [True, False, False]
    assert parse("None", text, "support") == [True] * 3
    for typed in ("", "yes ? no", "yes no", "4", "2.1", "all"):
        with pytest.raises(BadAnswer):
            parse(typed, text, "support")


def test_a_typed_mark_splits_no_number_and_takes_a_full_width_colon():
    with pytest.raises(BadAnswer, match="not in the summary"):
        read_marks("wrong: 40", ["wrong"], "Some 400 came.", "")
    (mark,) = read_marks("wrong：大阪", ["wrong"], "昨日大阪で雨。", "")
    assert (mark["start"], mark["end"]) == (2, 4)
