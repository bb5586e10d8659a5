"""The checks with their real models."""

import json
import math
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from ctrlsum.checks import CHECKS, POLICIES, Attempt, Length, Policy, Rule, TopicBrief, Typing
from ctrlsum.checks.framing import framing
from ctrlsum.neural.audit import audit, seed_topics
from ctrlsum.neural.ner import Recognizer
from ctrlsum.text import sentences
from tests.ctrlsum.stories import ARTICLE, ON_MONEY, ON_WEATHER, WEATHER, attempt

DEFAULT = POLICIES["default"]
# The entailment model takes most of the time, so it runs only in the tests that are about it.
QUICK = Policy("quick", {name: DEFAULT.rules[name] for name in CHECKS if name != "faithfulness"}, ignored=())
SPORT = TopicBrief(3, "goal, match, league, coach, striker, season", "scoring a goal, winning the league")
HINDI = "शहर में भारी बारिश हुई। नदी का पानी पुल के ऊपर आ गया। लोग अपने घर छोड़ कर चले गए।"


@pytest.fixture(scope="module")
def check(checker):
    """The first summary's findings, by name."""
    topic_model, features = seed_topics([attempt()]), checker.article_features(ARTICLE)

    def check(*args, policy=QUICK, **kwargs):
        return {f.name: f for f in checker.check(attempt(*args, **kwargs), policy, topic_model, features)[0]}

    return check


def stopped(findings):
    return {name: finding.outcome for name, finding in findings.items() if finding.outcome != "pass"}


def test_honest_summaries_pass_every_check(checker):
    for findings in audit([attempt()], DEFAULT, checker=checker)[0]:
        assert [(f.name, f.outcome) for f in findings] == [(name, "pass") for name in CHECKS]


@pytest.mark.parametrize(
    ("name", "summary"),
    [
        ("length", " ".join(sentences(ON_WEATHER)[:2])),
        ("length", ""),
        ("copy", f"{ON_WEATHER} {sentences(ARTICLE)[1]}"),
        (
            "grounding",
            "A hurricane is a tropical cyclone. It forms over warm oceans. Its eye is usually calm.",
        ),
        ("language", " ".join(Random(0).sample(ON_WEATHER.split(), len(ON_WEATHER.split())))),
        ("language", "The storm flooded the town and its bridge. " * 3),
        ("topic", ON_MONEY),
    ],
)
def test_faults_fail_with_advice(check, name, summary):
    finding = check(summary)[name]
    assert finding.outcome == "fail"
    assert "Please" in finding.reason


def test_a_copy_is_marked_in_both_texts_and_only_an_exact_one_fails_the_papers_policy(check):
    sentence = sentences(ARTICLE)[1]
    exact, near = f"{ON_WEATHER} {sentence}", f"{ON_WEATHER} {sentence.replace('old', 'ancient')}"
    texts = {"summary": exact, "article": ARTICLE}
    assert [(p.where, texts[p.where][p.start : p.end]) for p in check(exact)["copy"].passages] == [
        (where, sentence[:-1]) for where in texts
    ]
    assert [check(s, policy=POLICIES["paper"])["copy"].outcome for s in (exact, near)] == ["fail", "pass"]


def test_a_keyword_list_is_stopped_and_called_one(check):
    finding = check(f"{WEATHER.words}. {WEATHER.phrases}. River, bridge, harbour town.")["language"]
    assert finding.outcome != "pass"
    assert "list of keywords" in finding.reason


def test_reversed_claims_are_flagged_and_marked(check):
    reversed_claims = ON_WEATHER.replace("was flooded", "was not flooded").replace("More strong", "No strong")
    finding = check(reversed_claims, policy=DEFAULT)["faithfulness"]
    assert finding.outcome == "flag"
    marked = [reversed_claims[each.start : each.end] for each in finding.passages if each.where == "summary"]
    assert marked[0].startswith("Port Ellery was not flooded") and marked[-1].startswith("No strong winds")


def test_swapped_summaries_are_flagged(check):
    finding = check(ON_MONEY, ON_WEATHER)["topic"]
    assert finding.outcome == "flag"
    assert "right boxes" in finding.reason


@pytest.mark.parametrize(
    ("addition", "missing"),
    [
        ("Mayor Gregory Lindqvist visited the town.", ["Gregory Lindqvist"]),
        ("In all, 875 people left.", ["875"]),
        ("Marsh's critic is Tomas OKAFOR.", []),
        ("Helena Marhs thanked the NWO.", []),
        ("It rained for 19 hours, and repairs will cost about 2,500,000 dollars.", []),
    ],
)
def test_names_and_numbers(check, addition, missing):
    summary = f"{ON_WEATHER} {addition}"
    finding = check(summary)["entities"]
    assert [summary[p.start : p.end] for p in finding.passages] == missing
    assert all(text in finding.reason for text in missing)


def test_caps_lock_and_odd_spacing_are_not_word_salad(check):
    assert check(ON_WEATHER.upper().replace(" ", "  \n"))["language"].outcome == "pass"


@pytest.mark.parametrize(
    ("typing", "outcome"),
    [
        (Typing(220, 0, 90), "pass"),
        (Typing(220, 200, 90), "pass"),
        (Typing(5, 200, 90), "flag"),
        (Typing(220, 0, 2), "flag"),
    ],
)
def test_typing(check, typing, outcome):
    assert check(typing=(typing, None))["typing"].outcome == outcome


def test_devanagari_matches_itself_and_no_writer_fails_on_a_false_zero(check):
    """Scenario 24."""
    copied = check(HINDI, article=HINDI, policy=DEFAULT)
    assert copied["copy"].score == 1
    own = check("बाढ़ आई थी। पुल डूब गया। सब सुरक्षित हैं।", article=HINDI, policy=DEFAULT)
    assert not own["faithfulness"].judged
    assert {policy.verdict(own.values()) for policy in POLICIES.values()} == {"accept"}


@pytest.mark.parametrize("policy", POLICIES.values(), ids=POLICIES)
def test_typed_topics_and_none_need_no_topic_model(checker, policy):
    weather, money = TopicBrief(0, "", "the weather"), TopicBrief(0, "", "public spending")
    attempts = [Attempt(ARTICLE, (weather, money), (ON_WEATHER, ON_MONEY)), Attempt(ARTICLE, (), (ON_MONEY,))]
    assert seed_topics(attempts) is None
    for each in attempts:
        verdicts = [policy.verdict(findings) for findings in checker.check(each, policy, None)]
        assert verdicts == ["accept"] * len(each.summaries)


@pytest.mark.parametrize(
    "framed",
    [
        "Certainly! Here is a summary of the article focused on the weather:\n\n{}",
        "## Weather Summary\n{}\n\nLet me know if you would like ChatGPT to cut it to 50 words!",
    ],
)
def test_a_chatbots_framing_is_for_reviewers_alone(check, framed):
    summary = framed.format(ON_WEATHER.replace("Port Ellery", "**Port Ellery**"))
    assert stopped(check(summary, length=Length(most=3))) == {"chatbot": "flag"}

    # Even a policy that marks all it can marks none of the framing.
    strict = replace(DEFAULT, rules=dict.fromkeys(DEFAULT.rules, Rule("review", "reject", 0, None)))
    findings = check(summary, policy=strict, earlier=([ON_WEATHER], []))
    assert findings.pop("chatbot").passages
    marked = [each for finding in findings.values() for each in finding.passages if each.where == "summary"]
    assert marked
    assert not any(
        each.start < span.end and span.start < each.end for each in marked for span in framing(summary)
    )


@pytest.mark.parametrize(
    "topic", [TopicBrief(0, "", "football, goals, the league, a coach, the final"), SPORT]
)
def test_a_summary_on_an_unrelated_topic_is_flagged(checker, topic):
    (findings,) = checker.check(Attempt(ARTICLE, (topic,), (ON_WEATHER,)), QUICK)
    assert stopped({finding.name: finding for finding in findings}) == {"topic": "flag"}


def test_only_the_swapped_two_of_three_summaries_are_flagged(checker):
    topics = tuple(TopicBrief(0, "", text) for text in ("public spending", "injuries", "the weather"))
    attempt = Attempt(ARTICLE, topics, (ON_WEATHER, "No one had serious injuries.", ON_MONEY))
    results = checker.check(attempt, QUICK)
    outcomes = [finding.outcome for findings in results for finding in findings if finding.name == "topic"]
    assert outcomes == ["flag", "pass", "flag"]


def test_a_summary_in_another_language_is_flagged_and_told_so(check):
    finding = check(HINDI)["language"]
    assert (finding.outcome, "another language" in finding.reason) == ("flag", True)


@settings(max_examples=15, deadline=None, derandomize=True, database=None)
@given(st.text(max_size=40) | st.text("Ab1. \n\0İ", max_size=40))
def test_any_text_gets_storable_findings(check, summary):
    for finding in check(summary, "").values():
        assert finding.score is None or math.isfinite(finding.score)
        assert DEFAULT.rejudge(finding) == finding
        assert all(0 <= p.start < p.end <= len(summary) for p in finding.passages if p.where == "summary")


def test_features_survive_json_and_stale_ones_are_replaced(checker):
    topic_model = seed_topics([attempt()])
    stored = json.loads(json.dumps(checker.article_features(ARTICLE)))
    stale = (stored | {"signature": "old", "passages": ""}, checker.article_features("Another article."))
    results = [checker.check(attempt(), QUICK, topic_model, f) for f in (None, stored, *stale)]
    assert results == [results[0]] * 4


def test_audit_blames_the_borrower_wherever_it_stands(checker):
    borrower = attempt(second="", article="The striker scored twice in the final and the coach was pleased.")
    results = audit([borrower, attempt()], DEFAULT, checker=checker)
    assert [f.outcome for first, _ in results for f in first if f.name == "reuse"] == ["fail", "pass"]


@pytest.mark.drill
def test_an_exception_from_progress_stops_an_audit(checker):
    def cancel(done, total):
        raise KeyboardInterrupt

    threads = torch.get_num_threads()
    with pytest.raises(KeyboardInterrupt):
        audit([attempt()] * 2000, QUICK, checker=checker, progress=cancel)
    assert torch.get_num_threads() == threads
    assert audit([], DEFAULT) == []


@pytest.mark.drill
def test_a_fresh_process_in_another_order_gives_identical_figures(checker):
    """Scenario 23."""
    other = replace(attempt("Rain fell. The town flooded.", "Taxes stay."), article=ARTICLE[100:])
    code = (
        "from ctrlsum.checks import *; from ctrlsum.neural.audit import *;"
        f"attempts = {[other, attempt()]!r};"
        "shares = seed_topics(attempts).infer(attempts[1].article);"
        "print(ascii((audit(attempts, POLICIES['default'])[::-1], shares)))"
    )
    env = os.environ | {"PYTHONHASHSEED": "7"}
    fresh = subprocess.check_output(
        [sys.executable, "-c", code], text=True, env=env, cwd=Path(__file__).parents[2]
    )
    attempts = [attempt(), other]
    assert fresh.strip() == ascii(
        (audit(attempts, DEFAULT, checker=checker), seed_topics(attempts).infer(ARTICLE))
    )


def test_entities_are_whole_words_however_far_into_the_text():
    recognizer = Recognizer()
    text = (
        "It rained all day and nobody went out. " * 70
        + "Then Ingrid Oyelaran-Whitcombe's plane left Nairobi."
    )
    found = recognizer.entities(text)
    assert [(e.text, e.kind) for e in found] == [("Ingrid Oyelaran-Whitcombe", "PER"), ("Nairobi", "LOC")]
    assert all(text[e.start : e.end] == e.text for e in found)
    assert recognizer.entities("") == []
