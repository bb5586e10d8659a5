"""Sample sizes, proportions and the planner."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ctrlsum.stats import Rating, analyze, choice_accuracy, plan, proportion, sample_size
from ctrlsum.stats.simulation import Simulation

STUDY = {"raters": 6, "items": 30, "ratings_per_item": 3, "difference": 0.6}


def planned(**changes):
    return plan(**{**STUDY, "seconds_per_screen": 80, "hourly_wage": 12, **changes})


def test_sample_sizes():
    assert [sample_size(n, 0.95, 0.05) for n in (0, 1, 10, 100, 1000, 10**9)] == [0, 1, 10, 80, 278, 385]
    assert sample_size(10**9, 0.99, 0.05) == 664


@given(st.integers(0, 200), st.integers(1, 200), st.sampled_from([0.8, 0.95, 0.99]))
def test_proportion_is_wilsons(successes, n, confidence):
    successes = min(successes, n)
    found = proportion(successes, n, confidence)
    assert (found.low, found.high) == pytest.approx(
        stats.binomtest(successes, n).proportion_ci(confidence, "wilson")
    )
    assert 0 <= found.low <= found.share <= found.high <= 1


def test_choice_accuracy_covers_the_truth_when_raters_differ():
    study = Simulation(raters=4, items=40, taste_sd=0.7, scale="choice")
    found = [choice_accuracy(study.ratings(seed), "0") for seed in range(150)]
    assert np.mean([f.low < 0.5 < f.high for f in found]) >= 0.92
    independent = [proportion(round(f.share * 160), 160) for f in found]
    assert np.mean([f.low < 0.5 < f.high for f in independent]) < 0.7


def test_choice_accuracy_when_unanimous_or_alone():
    ratings = [Rating(str(i), r, s, s == "A") for i in range(20) for r in "xyz" for s in "AB"]
    assert choice_accuracy(ratings, "A") == proportion(20, 20)
    alone = choice_accuracy([r for r in ratings if r.rater == "x"], "B")
    assert (alone.share, alone.low, alone.reason) == (0, None, "only one rater")


def test_time_and_cost():
    assert replace(planned(), power=0) == replace(planned(), power=0, hours=2, hours_per_rater=1 / 3, cost=24)


@pytest.mark.drill
@pytest.mark.parametrize("changes", [{}, {"raters": 3, "difference": 0.9}, {"ratings_per_item": 1}])
def test_planned_power_is_that_of_the_real_test(changes):
    size = STUDY | changes
    study = Simulation("nested", means=(0, size.pop("difference")), scale=None, **size)
    ratings = (
        [Rating(r.item, r.rater, r.system, r.score) for r in study.ratings(seed)] for seed in range(200)
    )
    found = np.mean([analyze(rows).pairs[0].significant for rows in ratings])
    assert planned(**changes).power == pytest.approx(found, abs=0.08)


def test_more_items_do_not_make_up_for_few_raters():
    assert planned(raters=3, items=100_000).power < 0.6 < 0.9 < planned(raters=12, items=100).power
    assert planned(systems=5).power < planned().power
    assert planned(raters=1, ratings_per_item=1).power == 0


@given(st.integers(1, 50), st.integers(1, 500), st.integers(1, 5), st.floats(0.01, 3))
def test_power_grows_with_the_difference(raters, items, each, difference):
    size = {"raters": raters, "items": items, "ratings_per_item": min(each, raters)}
    none, some, more = (planned(**size, difference=k * difference).power for k in (0, 1, 2))
    assert 0 <= none <= some <= more <= 1
    assert none <= 0.055


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: planned(raters=2), "need 3 raters"),
        (lambda: planned(items=0), "at least"),
        (lambda: planned(hourly_wage=math.nan), "positive numbers"),
        (lambda: sample_size(100, 95, 0.05), "such as 0.95"),
        (lambda: sample_size(100, 0.95, 5), "such as 0.05"),
        (lambda: sample_size(-1, 0.95, 0.05), "negative"),
        (lambda: proportion(0, 0), "not a proportion"),
        (lambda: proportion(3, 2), "not a proportion"),
        (lambda: choice_accuracy([Rating("i", "r", "A", 1)], "B"), "The systems are A"),
    ],
)
def test_bad_input_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
