"""Checking a judge against people, and correcting it by them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.stats import Rating, alt_test, correct_judge
from ctrlsum.stats.judges import wording
from ctrlsum.stats.judges.answers import by_subject, preference
from ctrlsum.stats.judges.correction import corrected_mean
from ctrlsum.stats.judges.likeness import likeness


def scores(rater, values, system="s"):
    return [Rating(str(item), rater, system, float(value)) for item, value in enumerate(values)]


def test_the_test_by_hand():
    # Ann and Bo give 3, Cy gives 5, and the judge gives 3 on 30 items and 1 on 10.
    people = scores("Ann", [3] * 40) + scores("Bo", [3] * 40) + scores("Cy", [5] * 40) + scores("Di", [])
    found = alt_test([*people, Rating("50", "Di", "s", 1)], scores("judge", [3] * 30 + [1] * 10), 0.2)
    # It ties with Ann on 30 and loses 10. It beats Cy on 30, and ties on the 10 where both are two away.
    assert (found.people["Ann"].judge_share, found.people["Ann"].person_share) == (0.75, 1)
    assert (found.people["Cy"].judge_share, found.people["Cy"].person_share) == (1, 0.25)
    assert found.winning_rate == pytest.approx(1 / 3) and found.advantage == pytest.approx(2.5 / 3)
    assert not found.passes and found.left_out == ("Di",)
    assert "has not been shown fit" in wording.verdict("J", found)


def test_too_few_items_give_a_reason_and_no_verdict():
    found = alt_test(scores("Ann", [3] * 29) + scores("Bo", [3] * 29), scores("judge", [3] * 29), 0.2)
    assert found.passes is found.winning_rate is None and "cannot be tested" in wording.verdict("J", found)


def test_categories_have_no_order():
    people = scores("Ann", [1] * 30) + scores("Bo", [3] * 30)
    assert alt_test(people, scores("judge", [2] * 30), 0.1).people["Ann"].person_share == 0
    assert alt_test(people, scores("judge", [2] * 30), 0.1, categories=True).people["Ann"].person_share == 1


def test_the_estimate_is_that_of_ppi_with_its_weight():
    chance = np.random.default_rng(0)
    truth = chance.normal(3, 1, 500)
    judge = truth + 1 + chance.normal(0, 0.3, 500)
    found = corrected_mean(dict(enumerate(truth[:50])), dict(enumerate(judge)), (0, 7))
    assert found.corrected.value == pytest.approx(
        truth[:50].mean() + found.weight * (judge[50:].mean() - judge[:50].mean())
    )
    best = np.cov(truth[:50], judge[:50])[0, 1] / (judge[:50].var(ddof=1) * (1 + 50 / 450))
    assert found.weight == pytest.approx(best)
    assert found.corrected.low < 3 < found.corrected.high < found.judge.low


@given(st.lists(st.tuples(st.integers(1, 5), st.integers(1, 5)), min_size=1, max_size=60), st.integers(1, 40))
def test_any_judge_leaves_an_interval_on_the_scale_and_no_wider(pairs, sample):
    people, judge = ({str(item): pair[side] for item, pair in enumerate(pairs)} for side in (0, 1))
    people = dict(list(people.items())[:sample])
    found = corrected_mean(people, judge, (1, 5))
    assert found.corrected.variance <= found.people.variance and found.weight >= 0
    if len(people) > 1:
        assert 1 <= found.corrected.low <= found.corrected.value <= found.corrected.high <= 5
        assert found.corrected.low < found.corrected.high
    # A judge's own scale does not matter.
    stretched = corrected_mean(people, {item: 20 * value + 7 for item, value in judge.items()}, (1, 5))
    assert stretched.corrected.value == pytest.approx(found.corrected.value)


def test_a_good_judge_saves_ratings_and_a_constant_one_says_that_it_saves_none():
    chance = np.random.default_rng(1)
    truth = {"a": chance.integers(2, 6, 400), "b": chance.integers(1, 5, 400)}
    people = [each for name in truth for each in scores("Ann", truth[name][:40], name)]
    good = correct_judge(people, [each for name in truth for each in scores("J", truth[name], name)], (1, 5))
    assert good.ratings_saved > 40 and good.pairs["a", "b"].p_adjusted < 0.01 and good.looks_random
    assert "ahead of b" in wording.ranking(good, "ordinal")
    constant = correct_judge(
        people, [each for name in truth for each in scores("J", [5] * 400, name)], (1, 5)
    )
    assert constant.ratings_saved == 0 and "saved no human ratings" in wording.savings(constant)
    assert constant.systems["a"].corrected == constant.systems["a"].people


def test_a_sample_of_only_the_best_items_is_noticed():
    values = sorted(np.random.default_rng(2).integers(1, 6, 300), reverse=True)
    assert not correct_judge(scores("Ann", values[:80]), scores("J", values)).looks_random


def test_a_choice_that_flips_with_the_order_is_a_tie_and_shows_as_a_bias():
    orders = (("a", "b"), ("b", "a"))
    judge = [preference(str(item), "J", *order, 1) for item in range(10) for order in orders]
    people = [preference(str(item), name, "b", "a", 1) for item in range(10) for name in ("Ann", "Bo")]
    assert {answers["J"] for answers in by_subject(judge).values()} == {0}
    found = likeness(people, judge, {})
    assert (found.flips, found.first.value, found.with_people.same, found.among_people.same) == (1, 0.5, 0, 1)
    shares = correct_judge(people, judge).systems
    assert (shares["b"].people.value, shares["b"].judge.value, shares["a"].people.value) == (1, 0.5, 0)


def test_biases_for_position_length_and_leniency_are_recovered():
    chance, people, judge, lengths = np.random.default_rng(3), [], [], {}
    for item in map(str, range(300)):
        for position, system in enumerate(chance.permutation(["a", "b", "c"]), 1):
            words = lengths[item, system] = int(chance.integers(20, 80))
            worth = chance.normal(3, 0.3) + words / 100
            people.append(Rating(item, "Ann", system, worth))
            judge.append(Rating(item, "J", system, worth + 0.02 * words + 0.4 * (position == 1), position))
    found = likeness(people, judge, lengths)
    for bias, truth in ((found.first, 0.4), (found.length, 0.2), (found.leniency, 1 + 0.4 / 3)):
        assert bias.value == pytest.approx(truth, abs=bias.high - bias.low) and bias.is_clear


def test_the_closer_a_judge_follows_people_the_narrower_the_interval():
    truth = {str(item): 1 + item * 7 % 3 for item in range(200)}
    people = dict(list(truth.items())[:20])
    widths = []
    for error in (0, 0.5, 2):
        judge = {item: score + error * (int(item) % 2) for item, score in truth.items()}
        found = corrected_mean(people, judge, (1, 5))
        widths.append(found.corrected.high - found.corrected.low)
    assert widths == sorted(widths) and widths[0] < 0.6 * (found.people.high - found.people.low)
