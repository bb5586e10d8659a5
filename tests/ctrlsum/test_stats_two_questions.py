"""The test for this panel, the moderated test for any raters, the exact test, and their corrections."""

import csv
from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from ctrlsum.stats import Rating, analyze
from ctrlsum.stats.conclusions import next_steps
from ctrlsum.stats.corrections import holm, shaffer
from ctrlsum.stats.simulation import Simulation
from tests.ctrlsum.test_stats_analysis import grid
from tests.shared import shared_file


def item_means(ratings, system):
    items = sorted({rating.item for rating in ratings})
    return [np.mean([r.score for r in ratings if (r.item, r.system) == (item, system)]) for item in items]


def test_in_a_crossed_study_the_panel_test_is_the_paired_t_test_with_holms_correction():
    ratings = Simulation(items=30, means=(3, 3.3, 3.6)).ratings(0)
    analysis = analyze(ratings)
    tests = [stats.ttest_rel(item_means(ratings, p.a), item_means(ratings, p.b)) for p in analysis.pairs]
    corrected = multipletests([test.pvalue for test in tests], method="holm")[1]
    assert [pair.p_panel for pair in analysis.pairs] == pytest.approx(corrected)
    for pair, test in zip(analysis.pairs, tests, strict=True):
        assert (pair.low_panel, pair.high_panel) == pytest.approx(tuple(test.confidence_interval()))
    best = analysis.systems["2"]
    expected = stats.ttest_1samp(item_means(ratings, "2"), 0).confidence_interval()
    assert (best.low_panel, best.high_panel) == pytest.approx(tuple(expected))


def test_one_rater_gets_a_panel_test_and_no_claim_about_others():
    analysis = analyze(Simulation(raters=1, items=60, means=(4, 2.5)).ratings(0))
    (pair,) = analysis.pairs
    assert pair.p_panel < 0.001 and pair.p_adjusted is None
    assert "other raters would see cannot be tested" in analysis.conclusion
    assert next_steps(analysis) == ["One rater cannot show what others would see. Add at least two more."]


def test_a_lenient_rater_who_mostly_saw_one_system_is_no_difference_for_the_panel():
    random = np.random.default_rng(0)
    ratings = [
        Rating(str(item), rater, usual if item % 5 else other, level + random.normal(0, 0.3))
        for rater, level, usual, other in (("kind", 4, "A", "B"), ("harsh", 2, "B", "A"))
        for item in range(100)
    ]
    (pair,) = analyze(ratings).pairs
    assert pair.difference > 1
    assert pair.low_panel < 0 < pair.high_panel < 0.3


def test_raters_of_one_system_each_leave_only_the_test_over_raters():
    (pair,) = analyze(Simulation("between", 6, 40, taste_sd=0).ratings(0)).pairs
    assert pair.p_panel == pair.p_adjusted == pair.p


@pytest.mark.drill
@pytest.mark.parametrize(("design", "raters"), [("nested", 6), ("ragged", 8), ("split", 3), ("split", 40)])
def test_the_panel_test_keeps_its_level_in_uneven_designs(design, raters):
    study = Simulation(design, raters, items=60 if raters < 40 else 6, taste_sd=0)
    found = [analyze(study.ratings(seed)).pairs[0].p_panel < 0.05 for seed in range(200)]
    assert np.mean(found) <= 0.075


def test_other_systems_lend_power_to_a_pair():
    study = Simulation(items=40, means=(2, 3, 3, 3, 3, 4), taste_sd=0.1, scale=None)
    found = alone = 0
    for seed in range(10):
        pairs = analyze(study.ratings(seed)).pairs
        found += sum(pair.significant for pair in pairs)
        alone += sum(p < 0.05 for p in holm([pair.p for pair in pairs]))
    assert found > 1.5 * alone > 0


def test_a_missing_rating_does_not_cost_the_borrowed_power():
    ratings = Simulation(items=40, means=(2, 3, 3, 3, 3, 4), taste_sd=0.1, scale=None).ratings(3)
    whole, holed = (
        {(pair.a, pair.b) for pair in analyze(rows).pairs if pair.significant}
        for rows in (ratings, [rating for place, rating in enumerate(ratings) if place % 101])
    )
    assert len(whole) >= 5 and len(whole ^ holed) <= 1


@pytest.mark.drill
def test_one_divisive_system_does_not_borrow_the_others_agreement():
    study = Simulation(items=24, means=(3,) * 5, taste_sd=0.05, divisive=[1.5], scale=None)
    found = [any(pair.significant for pair in analyze(study.ratings(seed)).pairs) for seed in range(150)]
    assert np.mean(found) <= 0.07


def test_shaffers_factors_are_those_of_his_table():
    assert shaffer([0.001, 0.002, 0.003, 0.004, 0.02, 0.05], 4) == pytest.approx(
        [0.006, 0.006, 0.009, 0.012, 0.04, 0.05]
    )
    assert shaffer([0.01, 0.04, 0.03], 3) == pytest.approx([0.03, 0.04, 0.03])


@given(st.lists(st.integers(0, 3), min_size=2, max_size=7))
def test_shaffer_multiplies_a_true_null_by_at_least_the_number_of_true_nulls(levels):
    equal = [first == second for first, second in combinations(levels, 2)]
    ps = [0.001 if same else 1e-9 for same in equal]
    corrected = shaffer(ps, len(levels))
    assert all(p >= 0.001 * sum(equal) - 1e-12 for p, same in zip(corrected, equal, strict=True) if same)
    assert all(ours <= theirs + 1e-12 for ours, theirs in zip(corrected, holm(ps), strict=True))


@pytest.mark.parametrize(("raters", "significant"), [(3, False), (6, True)])
def test_a_unanimous_result_gets_the_sign_test(raters, significant):
    analysis = analyze(grid(A=[[0] * raters] * 10, B=[[1] * raters] * 10), "choice")
    (pair,) = analysis.pairs
    assert pair.exact and pair.significant == significant
    assert pair.p_panel == pytest.approx(stats.binomtest(10, 10).pvalue)
    assert pair.p_adjusted == pytest.approx(stats.binomtest(raters, raters).pvalue)
    assert significant or "needs 6 raters" in next_steps(analysis)[0]


def test_unanimous_raters_of_one_system_each_get_the_permutation_test():
    ratings = [replace(r, rater=r.system + r.rater) for r in grid(A=[[5] * 4] * 20, B=[[1] * 4] * 20)]
    assert analyze(ratings).pairs[0].p_adjusted == pytest.approx(2 / comb(8, 4))


def test_identical_scores_are_no_difference():
    scores = [[1, 2, 4], [5, 3, 3], [2, 2, 1]]
    (pair,) = analyze(grid(A=scores, B=scores)).pairs
    assert (pair.difference, pair.p_panel, pair.p_adjusted) == (0, 1, 1)


def test_the_effect_size_is_cohens_d():
    ratings = Simulation(items=20, means=(4, 3)).ratings(0)
    first, second = ([r.score for r in ratings if r.system == system] for system in "01")
    t = stats.ttest_ind(first, second).statistic
    assert analyze(ratings).pairs[0].effect_size == pytest.approx(t * np.sqrt(2 / len(first)))


def test_the_advice_asks_for_what_is_scarce():
    def advice(**settings):
        return analyze(Simulation(scale=None, **settings).ratings(2)).advice[0]

    few_raters = advice(raters=2, items=200, means=(3, 3.8), taste_sd=0.3)
    assert few_raters.raters >= 2
    few_items = advice(raters=12, items=10, means=(3, 3.9), taste_sd=0.05, item_sd=1)
    assert few_items.new_items >= 5 and few_items.raters == 0
    assert advice(items=100, means=(3, 3), taste_sd=0).screens is None


def test_summevals_experts_tell_systems_apart():
    with shared_file("ratings/judges_summeval.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["kind"] == "human"]
    for_any_raters = 0
    for criterion in ("coherence", "consistency", "fluency", "relevance"):
        ratings = [
            Rating(row["item"], row["rater"], row["system"], float(row["score"]))
            for row in rows
            if row["criterion"] == criterion
        ]
        pairs = analyze(ratings).pairs
        assert sum(pair.p_panel < 0.05 for pair in pairs) >= 40
        for_any_raters += sum(pair.significant for pair in pairs)
    assert for_any_raters >= 60
