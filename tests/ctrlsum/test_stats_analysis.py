import csv
import json
import math
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from ctrlsum.stats import Rating, analyze
from ctrlsum.stats.simulation import Simulation
from ctrlsum.stats.tables import tables
from tests.shared import shared_file


def studies(scores):
    names = st.sampled_from("abcd")
    rating = st.builds(Rating, names, names, st.sampled_from("XYZ"), scores, st.none() | st.integers(0, 2))
    return st.lists(rating, min_size=1, max_size=60)


def grid(**systems):
    """Each system's scores, a row an item and a column a rater."""
    return [
        Rating(f"i{item}", f"r{rater}", system, score)
        for system, rows in systems.items()
        for item, row in enumerate(rows)
        for rater, score in enumerate(row)
    ]


def published(name, column):
    with shared_file(f"ratings/{name}.csv").open(encoding="utf-8") as file:
        return [
            Rating(r["document"], r["annotator"], r["system"], float(r[column])) for r in csv.DictReader(file)
        ]


def test_the_published_means_and_alphas():
    likert = analyze(published("coherence_likert", "score"))
    assert [(name, round(system.mean, 2)) for name, system in likert.systems.items()] == [
        ("BART", 5.25),
        ("onmt_pg", 4.81),
        ("__REFERENCE__", 4.33),
        ("abssentrw", 4.17),
        ("seneca", 3.52),
    ]
    assert round(likert.alpha_ordinal, 2) == 0.22
    ranks = analyze(published("coherence_rank", "rank"), "rank")
    assert round(ranks.alpha_ordinal, 2) == 0.43
    assert "BART is ahead of every other system" in ranks.conclusion


def test_median_then_mean_and_welch():
    analysis = analyze(grid(A=[[1, 5, 5], [4, 5], [3, 3, 4]], B=[[1, 1, 5], [2, 2], [1, 3, 5]]))
    assert (analysis.n_ratings, analysis.n_items, analysis.n_raters) == (16, 3, 3)
    data = analysis.to_json()
    assert data["systems"]["A"]["mean"] == 30 / 8
    assert data["systems"]["A"]["mean_of_medians"] == pytest.approx(12.5 / 3)
    assert data["systems"]["A"]["distribution"] == {"1": 1, "3": 2, "4": 2, "5": 3}
    welch = stats.ttest_ind([5, 4.5, 3], [1, 2, 3], equal_var=False).pvalue
    assert data["pairs"][0]["p_welch"] == pytest.approx(welch)


def test_a_tie_is_not_a_majority_of_yes():
    system = analyze(grid(A=[[1, 1, 0], [1, 0], [0, 0, 1], [1, 1, 1]]), "binary").systems["A"]
    assert (system.majority, system.mean) == (0.5, 7 / 11)
    assert 0 <= system.low < system.mean < system.high <= 1


@pytest.mark.parametrize("scale", ["ordinal", "binary", "rank", "choice"])
def test_the_better_system_leads_on_every_scale(scale):
    analysis = analyze(Simulation(raters=8, items=30, means=(2.3, 3.7), scale=scale).ratings(0), scale)
    assert list(analysis.systems) == ["1", "0"]
    assert analysis.conclusion.startswith("1 is ahead of 0")
    assert f"scale:{scale}" in analysis.signature


def test_systems_are_compared_on_the_items_they_share():
    easy = [[5, 5, 5]] * 4
    analysis = analyze(grid(A=[[1, 2, 1], [2, 2, 1], *easy], B=[[2, 2, 3], [3, 2, 3]]))
    (pair,) = analysis.pairs
    assert (pair.a, pair.difference, pair.note) == ("A", -1, "on the 2 items in common")


def test_a_raters_repeats_count_once():
    analysis = analyze([Rating("i", "r", "A", 1), Rating("i", "r", "A", 3), Rating("j", "r", "A", 5)])
    assert (analysis.n_ratings, analysis.systems["A"].mean, analysis.alpha_ordinal) == (3, 3.5, None)


@pytest.mark.parametrize(
    ("ratings", "reason"),
    [
        (grid(A=[[5], [4], [5]], B=[[1], [3], [1]]), "only one rater"),
        (grid(A=[[5, 4, 5]], B=[[1, 3, 1]]), "only one item"),
    ],
)
def test_what_cannot_be_tested_says_why(ratings, reason):
    analysis = analyze(ratings)
    (pair,) = analysis.pairs
    assert (pair.low, pair.p_adjusted, pair.significant, pair.reason) == (None, None, False, reason)
    assert (analysis.systems["A"].low, analysis.systems["A"].reason) == (None, reason)
    assert reason in analysis.conclusion
    assert "Banerjee" not in analysis.method


def test_a_system_cannot_be_told_from_its_only_rater():
    ratings = [replace(r, rater=r.system) for r in grid(A=[[5], [4], [5]], B=[[1], [3], [1]])]
    assert analyze(ratings).pairs[0].reason == "one side has only one rater"


def test_a_unanimous_choice_names_the_winner():
    analysis = analyze(grid(A=[[0] * 3] * 5, B=[[1] * 3] * 5), "choice")
    assert analysis.conclusion.startswith("Every rating puts B ahead of A")


def test_position_bias_is_told_apart_from_the_system():
    random = np.random.default_rng(0)
    first = {(str(i), str(r)): str(int(random.random() < 0.2)) for i in range(100) for r in range(8)}
    ratings = Simulation(raters=8, means=(4, 2), scale=None).ratings(0)
    ratings = [replace(r, position=1 if first[r.item, r.rater] == r.system else 2) for r in ratings]
    fair = analyze(ratings).position
    assert fair.means[1] - fair.means[2] > 1
    assert fair.low < 0 < fair.high
    biased = analyze([replace(r, score=r.score + 0.5 * (r.position == 1)) for r in ratings]).position
    assert biased.effect - fair.effect == pytest.approx(0.5)
    assert biased.p < 0.01
    fixed = analyze([replace(r, position=int(r.system)) for r in ratings]).position
    assert (fixed.effect, fixed.reason) == (None, "no system was shown both first and later")


@pytest.mark.parametrize(
    ("ratings", "scale", "message"),
    [
        ([], "ordinal", "no ratings"),
        (grid(A=[[1]]), "likert", "Choose from ordinal"),
        (grid(A=[[1, 2]]), "binary", "'r1' gave 'A' a score of 2 on item 'i0'"),
        (grid(A=[[math.nan]]), "ordinal", "must be a number"),
        (grid(A=[[1e200]]), "rank", "must be a number"),
        (grid(**{f"s{k}": [[1]] for k in range(101)}), "ordinal", "101 systems"),
    ],
)
def test_bad_input_is_refused(ratings, scale, message):
    with pytest.raises(ValueError, match=message):
        analyze(ratings, scale)


@pytest.mark.filterwarnings("error")
@given(
    st.tuples(studies(st.integers(1, 5) | st.floats(-1e9, 1e9)), st.sampled_from(["ordinal", "rank"]))
    | st.tuples(studies(st.integers(0, 1)), st.sampled_from(["binary", "choice"]))
)
def test_any_study_gives_sound_figures_in_any_order(study):
    ratings, scale = study
    analysis = analyze(ratings, scale)
    assert json.loads(json.dumps(analysis.to_json(), allow_nan=False)) == analysis.to_json()
    assert analyze(ratings[::-1], scale) == analysis
    for pair in analysis.pairs:
        assert (pair.p is None) == bool(pair.reason)
        if pair.p is not None:
            assert 0 < pair.p <= pair.p_adjusted <= 1
            assert (pair.p < 0.05) == (not pair.low <= 0 <= pair.high)
    for table in tables(analysis).values():
        assert all(len(row) == len(table.header) for row in table.rows)


@given(studies(st.integers(1, 5)), st.sampled_from([0.1, 20]), st.integers(-5, 5))
def test_the_unit_of_the_scale_does_not_matter(ratings, factor, shift):
    def ps(rows):
        return {frozenset((pair.a, pair.b)): pair.p_adjusted for pair in analyze(rows).pairs if pair.p}

    assert ps([replace(r, score=r.score * factor + shift) for r in ratings]) == pytest.approx(
        ps(ratings), rel=1e-4
    )


def test_importing_stays_light():
    code = "import sys, ctrlsum.stats.tables; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "ctrlsum.stats.analysis" in loaded
    assert not {"django", "matplotlib", "pandas", "scipy.stats", "torch"} & set(loaded)
