"""The headline test, against textbook formulas and against studies whose truth is known."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.multitest import multipletests

from ctrlsum.stats import Rating, analyze
from ctrlsum.stats.inference import compare, error, holm, variance_components
from ctrlsum.stats.simulation import Simulation


def columns(ratings):
    rows = [(r.score, int(r.rater), int(r.item), int(r.system)) for r in ratings]
    return [np.array(column) for column in zip(*rows, strict=True)]


def test_a_crossed_study_matches_the_analysis_of_variance():
    raters, items = 4, 30
    ratings = Simulation(raters=raters, items=items, means=(3.6, 3), taste_sd=0.5, scale=None).ratings(1)
    gaps = -np.diff(columns(ratings)[0].reshape(items, raters, 2))[..., 0]
    by_rater, by_item = items * gaps.mean(0).var(ddof=1), raters * gaps.mean(1).var(ddof=1)
    residual = gaps - gaps.mean(0) - gaps.mean(1, keepdims=True) + gaps.mean()
    noise = np.square(residual).sum() / ((raters - 1) * (items - 1))
    parts = np.array([by_rater, by_item - noise]) / gaps.size

    def margin(level):
        return np.sqrt(stats.t.isf(level / 2, [raters - 1, items - 1]) ** 2 @ parts)

    (pair,) = analyze(ratings).pairs
    assert pair.difference == pytest.approx(abs(gaps.mean()))
    assert not pair.weighted
    assert pair.high - pair.difference == pytest.approx(margin(0.05))
    assert margin(pair.p) == pytest.approx(pair.difference)
    item, rater = np.indices(gaps.shape).reshape(2, -1)
    assert variance_components(gaps.ravel(), rater, item) == pytest.approx(
        ((by_rater - noise) / items, (by_item - noise) / raters, noise)
    )


def test_raters_with_their_own_items_give_the_t_test_over_raters():
    ratings = Simulation("nested", 5, 50, 1, means=(4, 3), taste_sd=1, scale=None).ratings(0)
    score, rater, _, system = columns(ratings)
    gaps = [
        score[(rater == r) & (system == 0)].mean() - score[(rater == r) & (system == 1)].mean()
        for r in range(5)
    ]
    assert analyze(ratings).pairs[0].p == pytest.approx(stats.ttest_1samp(gaps, 0).pvalue, rel=1e-5)


def test_raters_of_one_system_each_give_the_t_test_between_raters():
    ratings = Simulation("between", 8, 20, means=(4, 3), taste_sd=1, scale=None).ratings(0)
    score, rater, _, _ = columns(ratings)
    by_rater = [score[rater == r].mean() for r in range(8)]
    (pair,) = analyze([replace(r, item=f"{r.item} {r.rater}") for r in ratings]).pairs
    assert pair.p == pytest.approx(stats.ttest_ind(by_rater[::2], by_rater[1::2]).pvalue, rel=1e-5)
    assert "no items in common" in pair.note


def test_item_difficulty_does_not_hide_item_variance_when_raters_see_one_system():
    study = Simulation("between", 8, 20, taste_sd=0, leniency_sd=0, item_sd=1, difficulty_sd=3, scale=None)
    found = [error(*columns(study.ratings(seed))) for seed in range(60)]
    truth = 2 * (study.item_sd**2 / 20 + study.noise_sd**2 / 80)
    assert np.mean([e.scarce + e.rest for e in found]) == pytest.approx(truth, rel=0.12)


@pytest.mark.parametrize(
    ("design", "raters", "taste"),
    [("crossed", 3, 0), ("crossed", 3, 1), ("nested", 6, 0.5), ("ragged", 8, 0.5), ("between", 6, 0.5)],
)
def test_false_positives_stay_rare(design, raters, taste):
    study = Simulation(design, raters, items=24, taste_sd=taste)
    assert np.mean([compare(*columns(study.ratings(seed))).p < 0.05 for seed in range(250)]) <= 0.07


@pytest.mark.drill
def test_false_positives_stay_rare_when_raters_nearly_always_pick_their_favourite():
    study = Simulation(items=24, taste_sd=1.5, scale="choice")
    found = [analyze(study.ratings(seed), "choice").pairs[0] for seed in range(200)]
    assert np.mean([pair.significant for pair in found]) <= 0.05
    assert all(-1 <= pair.low < pair.high <= 1 for pair in found if pair.p)


def test_a_real_difference_is_found_with_uneven_loads():
    study = Simulation("ragged", 12, 60, means=(3.35, 2.65))
    assert np.mean([compare(*columns(study.ratings(seed))).low > 0 for seed in range(50)]) >= 0.8


def test_one_busy_raters_taste_is_weighted_down():
    loads = {"busy": 90, "b": 10, "c": 10}
    ratings = [
        Rating(f"{rater}{item}", rater, system, 3 + (system == "A" and rater == "busy"))
        for rater, load in loads.items()
        for item in range(load)
        for system in "AB"
    ]
    analysis = analyze(ratings)
    (pair,) = analysis.pairs
    assert pair.difference == pytest.approx(0.9 / (0.9 + 0.5 + 0.5))
    assert pair.weighted and "n / (n + 10)" in analysis.method
    assert pair.p_welch < 0.001 and not pair.significant
    assert "Welch's test finds a difference" in analysis.conclusion


def test_raters_who_tie_by_luck_do_not_make_a_small_difference_certain():
    gaps = [2, -2, 2, -2, 2, -2, 2, -2, 1]
    ratings = [
        Rating(str(item), str(rater), system, 3 + gaps[(item + rater) % 9] * (system == "A"))
        for rater in range(3)
        for item in range(9)
        for system in "AB"
    ]
    assert analyze(ratings).pairs[0].p > 0.3


@given(st.lists(st.floats(0, 1), min_size=1, max_size=12))
def test_holm_matches_statsmodels(ps):
    with patch("gc.collect"):  # statsmodels collects all garbage in each call, which takes most of a second.
        assert holm(ps) == pytest.approx(multipletests(ps, method="holm")[1])


def test_holm():
    assert holm([0.04, 0.01, 0.03, 0.005, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.025, 0.9])
    assert holm([0.6, 0.7]) == [1, 1]
    assert holm([]) == []
