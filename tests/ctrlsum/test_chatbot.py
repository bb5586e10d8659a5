"""The signs of a chatbot, and of text that was not typed. The texts are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.checks import POLICIES, Attempt, CheckedSummary, Typing, chatbot, typing
from ctrlsum.checks.framing import framing

ARTICLE = "A month of rain fell on Kestwick in a day. The river rose, and the council closed both bridges."
MODEL = "Torrential downpours overwhelmed the town, prompting officials to shut down its two vital crossings."
OWN = "Kestwick got a month of rain in a day, so nobody could use the bridges once the river was up."


def framed(text):
    return [text[span.start : span.end] for span in framing(text)]


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("Certainly! It rained.", ["Certainly!"]),
        ("Sure! Here is a short summary:\n\nIt rained.", ["Sure!", "Here is a short summary:"]),
        (
            "Sure, here’s the summary you asked for: It rained.",
            ["Sure,", "here’s the summary you asked for:"],
        ),
        ("It rained. Let me know if you need more.", ["Let me know if you need more."]),
        ("**Summary:** It **rained**.", ["**Summary:**", "**", "**"]),
        ("Gerne! Hier ist eine Zusammenfassung:\nEs regnete.", ["Gerne!", "Hier ist eine Zusammenfassung:"]),
        ("¡Claro! Llovió. ¿Quieres que lo haga más corto?", ["¡Claro!", "¿Quieres que lo haga más corto?"]),
        ("Certainly the worst flood in years hit the town.", []),
        ("Of course, the town had been warned. Here is where the river broke out.", []),
        ("The mayor told them to let me know if it rose.", []),
        ("As an AI company, it had much to lose. He called them f**ing fools.", []),
    ],
)
def test_a_chatbots_own_words_are_found_and_ordinary_prose_is_not(text, found):
    assert framed(text) == found


@given(st.lists(st.sampled_from(["Sure!", "Here is a summary:", "**", "rain", " ", "\n", ".", "## "])))
def test_framing_is_in_order_and_never_overlaps(pieces):
    edges = [edge for span in framing("".join(pieces)) for edge in (span.start, span.end)]
    assert edges == sorted(edges)


def outcome(summary):
    return POLICIES["default"].outcome("chatbot", chatbot.concern_about(summary, ARTICLE, [MODEL]).score)


def test_the_models_wording_is_flagged_even_when_lightly_edited():
    edited = MODEL.replace("Torrential", "Heavy").replace("vital ", "")
    assert (outcome(MODEL), outcome(edited), outcome(OWN)) == ("flag", "flag", "pass")
    marked = [
        edited[each.start : each.end] for each in chatbot.likeness_to_model(edited, ARTICLE, MODEL).passages
    ]
    assert marked == ["downpours overwhelmed the town, prompting officials to shut down its two"]


def test_wording_that_both_took_from_the_article_is_no_sign():
    assert chatbot.concern_about(ARTICLE, ARTICLE, [ARTICLE]).score == 0


@given(st.text(max_size=80), st.text(max_size=80))
def test_the_score_is_a_share_and_its_passages_lie_in_the_summary(summary, other):
    concern = chatbot.concern_about(summary, ARTICLE, [other, summary])
    assert 0 <= concern.score <= 1
    assert all(0 <= each.start < each.end <= len(summary) for each in concern.passages)


@pytest.mark.parametrize(
    ("record", "advice"),
    [
        (Typing(len(OWN), 0, 60), ""),
        (Typing(0, len(OWN), 60), typing.PASTED),
        (Typing(len(OWN), 0, 1), typing.HURRIED),
        (Typing(len(OWN), 0, 60, refused=300), typing.REFUSED),
        (Typing(0, 0, 0), typing.UNRECORDED),
    ],
)
def test_the_reviewer_is_told_what_was_odd_about_the_typing(record, advice):
    concern = typing.measure(CheckedSummary(Attempt(ARTICLE, (None,), (OWN,), typing=(record,)), 0, ()))
    assert (concern.advice if concern.score >= 0.6 else "") == advice
