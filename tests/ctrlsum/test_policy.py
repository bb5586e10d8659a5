import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.checks import (
    CHECKS,
    POLICIES,
    VERDICTS,
    Attempt,
    Finding,
    Policy,
    Reading,
    Rule,
    TopicBrief,
    copy,
    doubt,
    judge,
)

DEFAULT = POLICIES["default"]
scores = st.floats(0, 5)
names = st.sampled_from(list(CHECKS))
verdicts = st.sampled_from(VERDICTS)
rules = st.builds(Rule, verdicts, verdicts, st.none() | scores, st.none() | scores)
policies = st.builds(Policy, st.text(), st.dictionaries(names, rules), st.booleans(), st.sets(names))


def judged(policy, name, score):
    return policy.rejudge(Finding(name, "pass", "Fine.", score=score))


@given(policies)
def test_a_policy_survives_json(policy):
    assert Policy.from_json(json.loads(json.dumps(policy.to_json()))) == policy


@given(policies, names, scores, scores)
def test_a_higher_score_never_gets_a_kinder_outcome(policy, name, a, b):
    low, high = (["pass", "flag", "fail"].index(judged(policy, name, s).outcome) for s in sorted((a, b)))
    assert low <= high


@given(rules, scores)
def test_typing_never_fails_or_rejects(rule, score):
    policy = DEFAULT.with_rule("typing", rule)
    finding = judged(policy, "typing", score)
    assert finding.outcome != "fail"
    assert policy.verdict([finding]) != "reject"


def test_the_sternest_finding_decides_and_ignored_checks_do_not():
    flag, fail = judged(DEFAULT, "language", 1), judged(DEFAULT, "grounding", 2)
    assert [DEFAULT.verdict(found) for found in ([], [flag], [flag, fail])] == ["accept", "review", "reject"]
    assert POLICIES["paper"].verdict([fail]) == "accept"
    assert doubt([fail]) > doubt([flag]) > doubt([judged(DEFAULT, "language", 0.9)]) > doubt([])


def test_a_check_that_could_not_judge_never_rejects():
    strict = DEFAULT.with_rule("language", Rule("reject", "reject", 0, 0))
    unjudged = Finding("language", "flag", "English only.")
    assert strict.rejudge(unjudged) == unjudged
    assert strict.verdict([unjudged]) == "review"


def test_rejudging_changes_the_reason_with_the_outcome_and_leaves_the_policy_alone():
    finding = judged(DEFAULT, "grounding", 1.5)
    lenient = DEFAULT.with_rule("grounding", Rule("review", "reject", 1.6, None))
    assert (finding.outcome, lenient.rejudge(finding).outcome) == ("flag", "pass")
    assert "Please" in finding.reason
    assert "Please" not in lenient.rejudge(finding).reason
    assert DEFAULT.rules["grounding"].flag_at == 1


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Rule("maybe", "reject", 1, 2), "not a verdict"),
        (lambda: Rule("review", "reject", float("nan"), 2), "finite number"),
        (lambda: DEFAULT.with_rule("spelling", DEFAULT.rules["copy"]), "no check named"),
        (lambda: Policy("x", {}, ignored=["spelling"]), "no check named"),
        (lambda: DEFAULT.outcome("spelling", 1), "no check named"),
        (lambda: DEFAULT.verdict([Finding("spelling", "fail", "")]), "no check named"),
        (lambda: Policy.from_json({"name": "x", "rules": {"copy": {}}}), "needs a name and rules"),
    ],
)
def test_bad_policies_are_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def findings_under(policy):
    """For a summary that has nothing to do with its article."""
    topic = TopicBrief(1, "bridge, river", "river bridges", "")
    article = "The council said that the bridge over the river will be closed for the whole of the winter."
    attempt = Attempt(article, (topic, topic), ("Cats purr. Dogs bark. Birds sing.", ""))
    reading = Reading((), (), (0.0, 0.0, 0.0), (0.5, 0.5), (0.5, 0.5), 0.0)
    return {finding.name: finding for finding in judge(attempt, (reading, reading), policy, "models")[0]}


def test_an_ignored_check_is_scored_and_does_not_claim_that_all_is_well():
    assert findings_under(DEFAULT)["grounding"].outcome == "fail"
    ignored = findings_under(POLICIES["paper"])["grounding"]
    assert (ignored.outcome, ignored.judged, ignored.signature) == (
        "pass",
        False,
        "grounding|v2|ignored|models",
    )
    assert ignored.score > 2 and "ignores this check" in ignored.reason


def test_a_check_that_a_policy_does_not_mention_is_not_run_and_says_so():
    stored = DEFAULT.to_json()
    del stored["rules"]["grounding"]
    finding = findings_under(Policy.from_json(stored))["grounding"]
    assert (finding.outcome, finding.score, finding.judged) == ("pass", None, False)
    assert "does not mention" in finding.reason


def test_a_policy_as_release_0_1_stored_it_ignores_the_checks_that_it_left_out():
    for policy in POLICIES.values():
        stored = policy.to_json()
        del stored["ignored"]
        assert Policy.from_json(stored) == policy


def test_leaving_a_check_out_without_saying_so_warns_and_works_as_in_release_0_1():
    with pytest.warns(UserWarning, match="no rule for grounding, reuse, typing"):
        assert Policy("paper", POLICIES["paper"].rules, True) == POLICIES["paper"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"name": "Two words"}, "lower-case"),
        ({"languages": "fr"}, "a tuple of codes"),
        ({"for_reviewers": True}, "needs can_reject=False"),
        ({"fail_at": None}, "needs a default threshold"),
        ({"fail_at": 2}, "at most 1"),
    ],
)
def test_a_check_that_is_declared_wrongly_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        replace(copy.CHECK, **change)
