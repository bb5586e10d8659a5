"""Telling systems apart by their casing and tokenisation, and making them alike."""

import json
import re
from collections import defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctrlsum.text.surface import normalise, tells
from tests.shared import shared_file

SOURCE = "The Queen's guard told NASA and the U.S. navy that Ann Lee didn't pay $5 in May. They may go."


@pytest.mark.parametrize(
    ("written", "shown"),
    [
        ("the queen 's guard did n't pay $ 5 .", "The Queen's guard didn't pay $5."),
        (
            "ann lee -lrb- nasa -rrb- left .<n>they may go in may .",
            "Ann Lee (NASA) left. They may go in May.",
        ),
        ("`` go , '' said the u.s. navy .", '"Go," said the U.S. navy.'),
        ("It fell by .5 , or 3 % .", "It fell by .5, or 3%."),
        ("他们 走了。", "他们 走了。"),
        ("", ""),
    ],
)
def test_a_summary_is_detokenised_and_cased_like_its_source(written, shown):
    assert normalise([written], SOURCE) == [shown]


WORDS = st.sampled_from(["Ann", "Lee's", "didn't", "NASA,", "go.", "(May)", "may", "Zed", "$5", "élan!"])


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(WORDS, max_size=10).map(" ".join))
def test_two_systems_that_wrote_the_same_words_look_the_same(text):
    tokenised = re.sub(r"(n't|'s|[,.!()$])", r" \1 ", text).lower()
    first, second = normalise([text, tokenised], SOURCE)
    assert first == second


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.text("abAB1é .,'\"`()\n", max_size=30))
def test_no_letter_or_digit_changes(text):
    (shown,) = normalise([text], SOURCE)
    assert re.sub(r"\W", "", shown).lower() == re.sub(r"\W", "", text).lower()


def test_a_habit_that_all_systems_share_tells_nothing():
    assert not tells({"a": ["it rained ."], "b": ["it snowed ."]})
    (tell,) = tells({"a": ["it rained."], "b": ["It snowed."]})
    assert (tell.habit, tell.having, tell.lacking) == ("no capital letters", {"a": 1}, {"b": 0})


def test_what_a_summary_happens_to_say_is_no_habit():
    assert not tells({"a": ["it 's wet , and cold ."], "b": ["it rained ."]})
    assert not tells({"a": ["أعلنت UNESCO عن خطة جديدة."], "b": ["أعلنت المنظمة عن خطة."]})


def test_summevals_systems_are_recognisable_until_they_are_normalised():
    articles, ratings = (
        [json.loads(line) for line in shared_file(f"ratings/summeval_{name}.jsonl").read_text().splitlines()]
        for name in ("articles", "ratings")
    )
    before, after = defaultdict(list), defaultdict(list)
    for article in articles:
        rows = [row for row in ratings if row["id"] == article["id"]]
        for row, text in zip(rows, normalise([row["decoded"] for row in rows], article["text"]), strict=True):
            before[row["model_id"]].append(row["decoded"])
            after[row["model_id"]].append(text)
    lacking = {tell.habit: set(tell.lacking) for tell in tells(before)}
    assert lacking["no capital letters"] == {"M20", "M22"}
    assert lacking["a space before a full stop"] == {"M20"}
    assert not tells(after)
