import krippendorff
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats import inter_rater

from ctrlsum.stats import Disagreement, Rating, analyze, cohen_kappa, correlate, disagreements
from ctrlsum.stats.tables import tables


def rated(rows):
    """A row an item, a column a rater, None for a gap."""
    return [
        Rating(str(item), str(rater), "A", score)
        for item, row in enumerate(rows)
        for rater, score in enumerate(row)
        if score is not None
    ]


@given(
    st.lists(st.lists(st.sampled_from([None, 1, 2, 3, 7]), min_size=4, max_size=4), min_size=2, max_size=12)
)
def test_alpha_matches_the_krippendorff_package(rows):
    assume(len({score for row in rows if row.count(None) < 3 for score in row} - {None}) > 1)
    expected = krippendorff.alpha(np.array(rows, dtype=float).T, level_of_measurement="ordinal")
    assert analyze(rated(rows)).alpha_ordinal == pytest.approx(expected)


@given(st.lists(st.lists(st.integers(0, 3), min_size=5, max_size=5), min_size=1, max_size=12))
def test_kappa_matches_statsmodels(rows):
    assume(len({score for row in rows for score in row}) > 1)
    counts = np.array([np.bincount(row, minlength=4) for row in rows])
    assert analyze(rated(rows)).fleiss_kappa == pytest.approx(inter_rater.fleiss_kappa(counts))


def test_kappa_of_a_choice_is_over_the_system_picked():
    picks = ["AAB", "CCC", "BBC", "AAA"]
    ratings = [
        Rating(str(item), str(rater), system, system == pick)
        for item, row in enumerate(picks)
        for rater, pick in enumerate(row)
        for system in "ABC"
    ]
    chance = (5**2 + 3**2 + 4**2) / 12**2
    assert analyze(ratings, "choice").fleiss_kappa == pytest.approx((2 / 3 - chance) / (1 - chance))


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([[1, None], [None, 2], [5, None]], "no summary has two raters"),
        ([[3, 3], [3, 3], [3, 3]], "no variation"),
        ([[3, 3], [3, 3], [5, None]], "no variation"),
    ],
)
def test_scenario_22_agreement_is_undefined_not_perfect(rows, reason):
    analysis = analyze(rated(rows))
    assert (analysis.alpha_ordinal, analysis.fleiss_kappa) == (None, None)
    assert all(rater.correlation is None and rater.reason for rater in analysis.raters.values())
    assert [row[1:] for row in tables(analysis)["agreement"].rows] == [("undefined", reason)] * 2
    assert f"Agreement is undefined ({reason})" in analysis.method


def test_each_rater_against_the_rest():
    raters = analyze(rated([[2, 1, 1], [5, 2, 4], [4, 3, None], [5, None, None]])).raters
    first = raters["0"]
    assert (first.n, first.n_shared, first.mean, first.offset) == (4, 3, 4, pytest.approx(4 / 3))
    assert first.correlation == pytest.approx(stats.pearsonr([2, 5, 4], [1, 3, 3]).statistic)
    assert (raters["2"].correlation, raters["2"].offset) == (None, 0)


def test_cohen_kappa():
    a, b = "y" * 25 + "n" * 25, "y" * 20 + "n" * 5 + "y" * 10 + "n" * 15
    assert cohen_kappa(a, b) == pytest.approx((0.7 - 0.5) / (1 - 0.5))
    assert cohen_kappa([True, False], [True, False]) == 1
    assert cohen_kappa("yyy", "yyy") is None
    assert cohen_kappa([], []) is None
    with pytest.raises(ValueError, match="2 and 1 labels"):
        cohen_kappa("yn", "y")


def test_disagreements_come_worst_first():
    ratings = rated([[3, 3, 3], [5, 3, 1], [2, 3, 3], [5, 1, 5], [4]])
    assert [found.item for found in disagreements(ratings)] == ["3", "1", "2"]
    assert disagreements(ratings, limit=1) == [Disagreement("3", "A", (1, 5, 5), 4)]
    assert disagreements([]) == []


def test_metrics_correlate_over_summaries_and_systems():
    random = np.random.default_rng(0)
    human, metric = random.integers(1, 6, (4, 9, 2)), random.random((4, 9))
    ratings = [Rating(str(i), str(r), str(s), score) for (s, i, r), score in np.ndenumerate(human)]
    values = {(str(i), str(s)): value for (s, i), value in np.ndenumerate(metric)}
    summary, system = correlate(ratings, {"m": values})
    x, y = metric.ravel(), human.mean(2).ravel()
    assert (summary.level, summary.n, system.level, system.n) == ("summary", 36, "system", 4)
    assert (summary.pearson, summary.spearman, summary.kendall) == pytest.approx(
        [test(x, y).statistic for test in (stats.pearsonr, stats.spearmanr, stats.kendalltau)]
    )
    assert system.pearson == pytest.approx(np.corrcoef(metric.mean(1), human.mean((1, 2)))[0, 1])
    assert correlate(ratings, {"m": values}, "rank")[0].kendall == pytest.approx(-summary.kendall)

    two = {key: value if key[1] in "01" else np.nan for key, value in values.items()}
    found = correlate(ratings, {"two": two, "flat": dict.fromkeys(values, 0.1), "empty": {}})
    assert [(c.n, c.pearson is None, c.reason) for c in found] == [
        (18, False, None),
        (2, True, "fewer than three systems"),
        (36, True, "no variation"),
        (4, True, "no variation"),
        (0, True, "fewer than three summaries"),
        (0, True, "fewer than three systems"),
    ]
