"""Bradley-Terry strengths, their two tests, and the biases."""

import json
import math
import random
from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st

from ctrlsum.stats import Choice, analyze_choices, plan_choices
from ctrlsum.stats.choices.printout import ChoicePrintout
from ctrlsum.stats.choices.simulation import ChoiceSimulation
from tests.latex import problems_in_a_paper


def series(a, b, wins, losses, ties=0, raters=3, prefix=""):
    winners = [a] * wins + [b] * losses + [None] * ties
    return [Choice(f"{prefix}{k}", str(k % raters), a, b, winner) for k, winner in enumerate(winners)]


def test_two_systems_differ_by_the_log_odds_with_a_tie_as_half_a_win():
    analysis = analyze_choices(series("x", "y", 10, 30, 20))
    (pair,) = analysis.pairs
    assert (pair.a, pair.b, pair.wins_a, pair.wins_b, pair.ties) == ("y", "x", 30, 10, 20)
    assert analysis.systems["y"].strength == pytest.approx(math.log(2) / 2)


def test_strengths_and_the_panels_error_agree_with_a_clustered_logistic_regression():
    choices = ChoiceSimulation((0.8, 0, -0.5), items=300, ties=0, item=0.6).choices(0)
    design = np.array([[(c.a == name) - (c.b == name) for name in "01"] for c in choices], dtype=float)
    fit = sm.Logit([c.outcome for c in choices], design).fit(
        disp=0, cov_type="cluster", cov_kwds={"groups": [int(c.item) for c in choices]}
    )
    (pair,) = (pair for pair in analyze_choices(choices).pairs if (pair.a, pair.b) == ("0", "2"))
    assert pair.difference == pytest.approx(fit.params[0])
    assert pair.high_panel - pair.difference == pytest.approx(1.98 * fit.bse[0], rel=0.03)


def test_strengths_allow_for_opponents_where_win_rates_do_not():
    choices = series("top", "good", 70, 30) + series("poor", "worst", 70, 30) + series("good", "poor", 14, 6)
    systems = analyze_choices(choices).systems
    assert list(systems) == ["top", "good", "poor", "worst"]
    assert systems["poor"].win_rate > systems["good"].win_rate


def test_raters_who_differ_settle_the_panels_question_only():
    choices = [
        replace(choice, rater=str(rater))
        for rater, wins in enumerate((95, 80, 40))
        for choice in series("x", "y", wins, 100 - wins, prefix=f"{rater}-")
    ]
    (pair,) = analyze_choices(choices).pairs
    assert pair.p_panel < 0.001 and pair.p_adjusted > 0.2


def test_an_unbeaten_system_has_a_finite_strength_and_sign_tests():
    analysis = analyze_choices(series("x", "y", 10, 0))
    (pair,) = analysis.pairs
    assert pair.difference == pytest.approx(math.log(21))
    assert (pair.p_panel, pair.p_adjusted, pair.low) == (2 / 2**10, 0.25, None)
    assert "never lost" in analysis.systems["x"].reason and "one tie" in analysis.method


def test_beating_only_the_weakest_proves_nothing_against_the_strongest():
    choices = series("new", "weak", 10, 0, raters=10) + series("strong", "weak", 95, 5, raters=10)
    (pair,) = (pair for pair in analyze_choices(choices).pairs if "weak" not in (pair.a, pair.b))
    assert pair.p_panel > 0.5


def test_sets_that_never_met_are_not_compared():
    analysis = analyze_choices(series("a", "b", 40, 10) + series("c", "d", 30, 20))
    data = analysis.to_json()
    assert (data["connected"], data["sets"]) == (False, [["a", "b"], ["c", "d"]])
    across = [pair for pair in data["pairs"] if not pair["linked"]]
    assert [(each["difference"], each["p_panel"], each["p_adjusted"]) for each in across] == [(None,) * 3] * 4
    assert analysis.conclusion.startswith("No system can be called the best")
    text = ChoicePrintout({"": analysis}, {}).latex()
    assert r"\textbf" not in text and "connected set" in text


def test_one_rater_answers_only_for_the_panel():
    (pair,) = analyze_choices(series("x", "y", 40, 10, raters=1)).pairs
    assert pair.p_panel < 0.001 and (pair.p_adjusted, pair.reason) == (None, "only one rater")


def test_a_chain_whose_links_each_have_one_rater_says_nothing_of_other_raters():
    first = series("a", "b", 40, 10, raters=1)
    second = [replace(choice, rater="other") for choice in series("b", "c", 40, 10)]
    assert {pair.p_adjusted for pair in analyze_choices(first + second).pairs} == {None}


def test_biases_are_told_from_the_systems_strengths():
    choices = ChoiceSimulation((0.5, -0.5), raters=20, items=400, first_bias=0.6).choices(1)
    first = analyze_choices(choices).biases["first"]
    assert first.low < 0.6 < first.high and first.p < 0.001
    lengths = {"0": 50, "1": 20}
    always_longer = [replace(c, length_a=lengths[c.a], length_b=lengths[c.b]) for c in choices]
    longer = analyze_choices(always_longer).biases["longer"]
    assert longer.share > 0.6 and longer.effect is None
    generator = random.Random(0)
    by_length = []
    for choice in choices:
        is_longer = generator.random() < (0.8 if choice.winner == choice.a else 0.2)
        by_length.append(replace(choice, length_a=2 if is_longer else 0, length_b=1))
    assert analyze_choices(by_length).biases["longer"].low > 0.5


@st.composite
def any_choice(draw):
    a, b = draw(st.permutations("wxyz"))[:2]
    winner = draw(st.sampled_from([a, b, None]))
    return Choice(draw(st.sampled_from("12345")), draw(st.sampled_from("pqr")), a, b, winner)


@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(any_choice(), min_size=1, max_size=25))
def test_any_choices_give_a_whole_report_that_does_not_depend_on_order_or_sides(choices):
    analysis = analyze_choices(choices)
    printout = ChoicePrintout({"": analysis}, {})
    json.dumps(printout.to_json(False), allow_nan=False)
    assert printout.markdown()
    assert sum(pair.wins_a + pair.wins_b + pair.ties for pair in analysis.pairs) == len(choices)
    for names in analysis.sets:
        assert sum(analysis.systems[name].strength for name in names) == pytest.approx(0, abs=1e-6)
    assert all(pair.p_adjusted is None or pair.p_panel <= pair.p_adjusted <= 1 for pair in analysis.pairs)
    mirrored = analyze_choices([replace(each, a=each.b, b=each.a) for each in reversed(choices)])
    for ours, theirs in zip(analysis.pairs, mirrored.pairs, strict=True):
        assert (ours.a, ours.b, ours.wins_a) == (theirs.a, theirs.b, theirs.wins_a)
        assert (ours.difference, ours.p_panel, ours.p_adjusted) == pytest.approx(
            (theirs.difference, theirs.p_panel, theirs.p_adjusted), abs=1e-5
        )


@pytest.mark.parametrize(
    "choices", [[], [Choice("1", "r", "x", "x", "x")], [Choice("1", "r", "x", "y", "z")]]
)
def test_impossible_choices_are_refused(choices):
    with pytest.raises(ValueError, match=r"no choices|with itself|The winner must be"):
        analyze_choices(choices)


def test_every_table_fits_a_two_column_paper(tmp_path):
    names = {str(k): f"facebook/bart_large & 100% #{k},beams=8" for k in range(9)} | {None: None}
    choices = [
        replace(c, a=names[c.a], b=names[c.b], winner=names[c.winner])
        for c in ChoiceSimulation(np.linspace(1, -1, 9), items=30).choices(0)
    ]
    assert (
        problems_in_a_paper(tmp_path, [ChoicePrintout({"Tone": analyze_choices(choices)}, {}).latex()]) == []
    )


def test_the_planner_gains_from_screens_and_loses_from_systems():
    base = {"raters": 12, "items": 100, "ratings_per_item": 3, "win_share": 0.65}
    base |= {"seconds_per_screen": 60, "hourly_wage": 12}
    two, four = plan_choices(**base), plan_choices(**base, systems=4)
    more = plan_choices(**base, systems=4, screens_per_item=3)
    assert four.power < more.power < two.power
    assert (two.cost, more.cost) == (60, 180)
    with pytest.raises(ValueError, match="that many ties"):
        plan_choices(**base, tie_share=0.8)
