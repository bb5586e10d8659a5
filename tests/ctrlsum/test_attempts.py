"""Attempts of any shape: their number of summaries, their length, their language and their messages."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ctrlsum.checks import (
    POLICIES,
    VERDICTS,
    Attempt,
    Length,
    Policy,
    Reading,
    Rule,
    judge,
    live_findings,
    skipped_for,
)
from ctrlsum.text import sentences
from tests.ctrlsum.stories import ARTICLE, MONEY, ON_MONEY, ON_WEATHER, WEATHER

DEFAULT = POLICIES["default"]
seeded = settings(max_examples=60, deadline=None, derandomize=True, database=None)

pieces = st.sampled_from([*sentences(ARTICLE), *sentences(ON_MONEY), '"', "Certainly!", "\n"])
summaries = st.lists(pieces | st.text(max_size=8), max_size=6).map(" ".join)
thresholds = st.none() | st.floats(0.1, 2)
rules = st.builds(Rule, st.sampled_from(VERDICTS), st.sampled_from(VERDICTS), thresholds, thresholds)
live_names = st.sampled_from(["length", "copy"])
policies = st.builds(
    Policy, st.just("own"), st.dictionaries(live_names, rules), st.booleans(), st.sets(live_names)
)
units = st.sampled_from(["sentences", "words"])
lengths = st.builds(Length, units, st.integers(1, 3), st.none() | st.integers(3, 30))


def findings_of(attempt, policy=DEFAULT):
    """Each summary's findings by name, from readings that find nothing amiss."""
    cosines = (0.5,) * len(attempt.summaries)
    readings = tuple(
        Reading((), (), (0.9,) * len(sentences(text, attempt.spoken_language)), cosines, (), 0.0)
        for text in attempt.own_texts
    )
    return [{each.name: each for each in found} for found in judge(attempt, readings, policy, "models")]


@seeded
@given(st.lists(summaries, min_size=1, max_size=6), policies, lengths, st.sampled_from(["", "en", "de"]))
def test_the_page_says_what_the_server_will_say(texts, policy, length, language):
    attempt = Attempt(ARTICLE, (WEATHER,) * len(texts), tuple(texts), length=length, language=language)
    for text, found in zip(texts, findings_of(attempt, policy), strict=True):
        assert live_findings(text, ARTICLE, policy, length, language) == [found["length"], found["copy"]]


@seeded
@given(summaries, lengths, rules)
def test_a_reason_is_its_template_filled_with_its_values(summary, length, rule):
    (found,) = findings_of(Attempt(ARTICLE, (WEATHER,), (f"{summary} 875",), length=length))
    for finding in found.values():
        for each in (finding, DEFAULT.with_rule(finding.name, rule).rejudge(finding)):
            assert each.reason == (each.template % each.values if each.values else each.template)
            assert "%(" not in each.reason


@pytest.mark.parametrize(
    ("length", "score", "reason"),
    [
        (Length(), 0, "right length"),
        (Length(least=5), 2, "at least 5 sentences, each ending in a full stop. We counted 3."),
        (Length(least=1, most=1), 2, "only one sentence. We counted 3."),
        (Length("words", 36, 36), 0, "right length"),
        (Length("words", 37), 1, "at least 37 words. We counted 36."),
        (Length("words", 10, 30), 6, "at most 30 words. We counted 36."),
    ],
)
def test_any_miss_of_the_length_fails(length, score, reason):
    finding, _ = live_findings(ON_WEATHER, ARTICLE, DEFAULT, length)
    assert (finding.score, finding.outcome) == (score, "fail" if score else "pass")
    assert reason in finding.reason


def test_words_are_counted_as_a_writer_counts_them():
    assert Length("words").count("A well-known mayor - Marsh - didn't spend $2.5m.") == 7
    assert Length("words").count("河水上涨。") == 4


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Length("pages"), "sentences or words"),
        (lambda: Length(least=0), "from 1 up"),
        (lambda: Length(least=2.5), "whole number"),
        (lambda: Length(most=2), "from 3 up"),
        (lambda: Attempt(ARTICLE, (), ()), "from 1 to 6"),
        (lambda: Attempt(ARTICLE, (), ("Text.",) * 7), "from 1 to 6"),
        (lambda: Attempt(ARTICLE, (WEATHER, MONEY), ("Text.",)), "one item for each summary"),
    ],
)
def test_a_task_that_makes_no_sense_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_only_a_summary_with_a_topic_is_judged_on_it():
    found = findings_of(Attempt(ARTICLE, (WEATHER, None, None), (ON_WEATHER, ON_MONEY, ON_MONEY)))
    assert [each["topic"].judged for each in found] == [True, False, False]
    assert [DEFAULT.verdict(each.values()) for each in found] == ["accept"] * 3


def test_a_check_that_cannot_judge_the_language_is_skipped_under_any_policy():
    assert skipped_for("en") == []
    assert "faithfulness" in skipped_for("de")
    strict = replace(DEFAULT, rules=dict.fromkeys(DEFAULT.rules, Rule("reject", "reject", 0, 0)))
    (found,) = findings_of(Attempt(ARTICLE, (WEATHER,), (ON_WEATHER,), language="de"), strict)
    skipped = [finding for finding in found.values() if not finding.judged]
    assert [finding.name for finding in skipped] == skipped_for("de")
    assert {(finding.outcome, finding.score) for finding in skipped} == {("pass", None)}
    assert strict.verdict(map(strict.rejudge, skipped)) == "accept"
