"""The ranking, the sentence and the table for a paper, and DataFrames as their input."""

import re
import subprocess
from dataclasses import asdict, replace
from itertools import combinations

import krippendorff
import numpy as np
import pandas
import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctrlsum.metrics.report import LABELS, Figure
from ctrlsum.metrics.tables import figures_table
from ctrlsum.stats import analyze, analyze_each, correlate, disagreements, fonts, plots
from ctrlsum.stats.conclusions import sentence
from ctrlsum.stats.methods import method
from ctrlsum.stats.printout import Printout
from ctrlsum.stats.report import main_table, ranking_table
from ctrlsum.stats.simulation import Simulation
from ctrlsum.stats.standings import TESTS, standings
from tests.ctrlsum.test_stats_analysis import grid
from tests.lab import program
from tests.latex import problems_in_a_paper


def named(names, scale="ordinal", **settings):
    settings = {"raters": 8, "items": 30, "means": np.linspace(4, 2, len(names))} | settings
    ratings = Simulation(scale=scale, **settings).ratings(0)
    return analyze([replace(rating, system=names[int(rating.system)]) for rating in ratings], scale)


SIX = named("ABCDEF")


@given(st.lists(st.booleans(), min_size=15, max_size=15))
def test_two_systems_share_a_letter_exactly_when_they_are_not_told_apart(differ):
    pairs = [replace(p, p_adjusted=0.01 if yes else 0.5) for p, yes in zip(SIX.pairs, differ, strict=True)]
    ranked = standings(replace(SIX, pairs=tuple(pairs)))
    letters = {place.system: set(place.letters) for place in ranked.places}
    assert all(letters.values())
    assert [not letters[pair.a] & letters[pair.b] for pair in pairs] == differ
    for rank, place in enumerate(ranked.places, 1):
        assert place.best_rank <= rank <= place.worst_rank


@pytest.mark.parametrize("test", TESTS)
def test_the_table_and_the_sentence_follow_one_test(test):
    ranked = standings(named("ABCD", raters=3, taste_sd=0.35), test)
    differing = {
        pair.a if pair.b == "D" else pair.b
        for pair in ranked.analysis.pairs
        if "D" in (pair.a, pair.b) and TESTS[test].p(pair) < 0.05
    }
    table = main_table({"Fluency": ranked}, baseline="D")
    assert {name for name, cell in table.rows if cell.endswith("*")} == differing
    assert [name for name, cell in table.rows if cell.bold] == [ranked.order[0]]
    said = sentence(ranked, "Fluency", "D")
    assert set(re.findall(r"\b[ABC]\b", said)) == differing
    assert TESTS[test].described in said and TESTS[test].described in table.caption


def test_close_systems_get_an_upper_limit_that_their_interval_supports():
    ranked = standings(named("AB", raters=12, items=300, means=(3, 3), taste_sd=0.02))
    (pair,) = ranked.analysis.pairs
    limit = float(re.search(r"no difference larger than (\d\.\d\d)", sentence(ranked, "Fluency"))[1])
    assert 0 <= limit - max(-pair.low, pair.high) < 0.01
    assert "larger than" not in sentence(standings(named("AB", raters=2, items=5, means=(3, 3))))


def test_a_lower_rank_is_the_best():
    table = main_table({"Order": standings(named("ABC", "rank"))})
    assert table.rows[0][0] == "A" and table.rows[0][1].bold and "lower rank is better" in table.caption


def test_the_methods_name_the_test_that_was_used_and_give_agreement_once():
    analyses = {"Coherence": SIX, "ROUGE fit": SIX}
    assert "Shaffer" in method(analyses) and "Holm" not in method(analyses)
    assert "Holm" in method(analyses, TESTS["panel"]) and "Welch" in method(analyses, TESTS["welch"])
    assert re.search(r"was 0\.\d\d for coherence and 0\.\d\d for ROUGE fit\.$", method(analyses))


@pytest.mark.drill
@pytest.mark.parametrize("points", [10, 11])
def test_tables_fit_a_two_column_paper(tmp_path, points):
    long_names = ["facebook/bart-large-cnn,beams=8,search=paper", "W" * 200, "模型" * 20, "a b " * 40]
    many = named([f"System {number}" for number in range(40)], raters=3, items=12)
    criteria = [
        f"Control Relevance ({group} items, number {n})" for group in ("big", "small") for n in range(6)
    ]
    made = [Printout({"": named(long_names, scale)}, {}).latex() for scale in ("ordinal", "binary", "rank")]
    for count in range(1, len(criteria) + 1):
        for analysis in (SIX, named(long_names, "binary"), many):
            made.append(main_table(dict.fromkeys(criteria[:count], standings(analysis, "panel"))).latex())
    figures = {name: Figure(-100.123, -101, -99, 1000) for name in LABELS}
    made.append(figures_table(dict.fromkeys(long_names, figures), "Entity").latex())
    assert problems_in_a_paper(tmp_path, made, points=points) == []


def test_a_small_table_takes_one_column_and_needs_no_package(tmp_path):
    latex = main_table({"Fluency": standings(named("AB"))}).latex()
    assert latex.startswith(r"\begin{table}") and r"\label{tab:human-evaluation}" in latex
    assert r"\toprule" in latex and latex.count(r"\textbf") == 1
    assert problems_in_a_paper(tmp_path, [latex], preamble="") == []


def text_of(pdf, folder):
    (folder / "plot.pdf").write_bytes(pdf)
    command = [program("pdftotext"), "plot.pdf", "-"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout


@pytest.mark.filterwarnings("error:Glyph")
def test_chinese_japanese_and_korean_names_are_in_pdf_plots(tmp_path):
    names = ["模型", "ひらがな", "한국어"]
    if fonts.families_for("".join(names))[1]:
        pytest.skip("needs a CJK font, which is not installed")
    text = text_of(plots.ranking_plot(standings(named(names)), "pdf"), tmp_path)
    assert all(name in text for name in names)


@pytest.mark.filterwarnings("error:Glyph")
def test_without_a_font_a_name_is_spelled_out(tmp_path, monkeypatch):
    monkeypatch.setattr(fonts, "findSystemFonts", list)
    assert "[U+9F98]" in text_of(plots.ranking_plot(standings(named(["龘", "B"])), "pdf"), tmp_path)


@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
def test_alpha_at_each_level_matches_the_library_and_a_plain_jackknife(level):
    ratings = Simulation("ragged", 5, 12).ratings(0)

    def library(rows):
        table = pandas.DataFrame(map(asdict, rows)).pivot(
            index="rater", columns=["item", "system"], values="score"
        )
        return krippendorff.alpha(table.to_numpy(), level_of_measurement=level)

    alpha = analyze(ratings).alphas[level]
    assert alpha.value == pytest.approx(library(ratings))
    without = [library([r for r in ratings if r.item != str(item)]) for item in range(12)]
    # 2.201 is t for 11 degrees of freedom. The ordinal jackknife keeps the ranks of the whole study.
    tolerance = 0.15 if level == "ordinal" else 1e-3
    assert alpha.value - alpha.low == pytest.approx(2.201 * np.sqrt(11 * np.var(without)), rel=tolerance)


def frame_of(**criteria):
    rows = [asdict(rating) | {"aspect": name} for name, ratings in criteria.items() for rating in ratings]
    return pandas.DataFrame(rows).rename(columns={"rater": "worker"})


def test_a_dataframe_gives_what_its_ratings_give():
    first, second = (Simulation(items=10).ratings(seed) for seed in (0, 1))
    frame = frame_of(fluency=first, coherence=second)
    frame.loc[0, "score"] = None
    columns = {"rater": "worker", "position": "position"}
    assert analyze(frame[frame.aspect == "coherence"], **columns) == analyze(second)
    assert analyze_each(frame, "aspect", **columns) == {
        "fluency": analyze(first[1:]),
        "coherence": analyze(second),
    }


def test_a_dataframe_that_would_mislead_is_refused():
    frame = frame_of(fluency=Simulation(items=4).ratings(0), coherence=Simulation(items=4).ratings(1))
    with pytest.raises(ValueError, match="different values of 'aspect'"):
        analyze(frame, rater="worker")
    with pytest.raises(ValueError, match="Name another with rater="):
        analyze(frame)
    one = frame[frame.aspect == "fluency"]
    with pytest.raises(ValueError, match="must be numbers"):
        analyze(one.assign(score="good"), rater="worker")
    with pytest.raises(ValueError, match="Row 0 has a score but no 'worker'"):
        analyze(one.assign(worker=None), rater="worker")


def test_every_pair_of_a_printout_has_both_answers():
    pairs = Printout({"": SIX}, {}).to_json(by_criterion=False)["pairs"]
    assert {frozenset((pair["a"], pair["b"])) for pair in pairs} == set(
        map(frozenset, combinations("ABCDEF", 2))
    )
    assert all(pair["p_panel"] <= pair["p_adjusted"] for pair in pairs)


def with_easier_items_for(system, items):
    """A is truly the best. `system` was rated only on `items`, and those from 20 on are much easier."""
    ratings = Simulation(raters=8, items=40, means=(3.5, 3, 2), taste_sd=0.05, scale=None).ratings(0)
    ratings = [
        replace(r, system="ABC"[int(r.system)], score=r.score + 3 * (int(r.item) >= 20)) for r in ratings
    ]
    return [rating for rating in ratings if rating.system != system or int(rating.item) in items]


def test_a_system_that_had_easier_items_is_not_called_the_best():
    ranked = standings(analyze(with_easier_items_for("C", range(20, 40))))
    assert next(iter(ranked.analysis.systems)) == "C" and ranked.order == ["A", "B", "C"]
    table = main_table({"Fluency": ranked})
    assert [name for name, cell in table.rows if cell.bold] == ["A"]
    for text in (sentence(ranked), table.caption, method({"": ranked.analysis})):
        assert "A is ahead of C in spite of their overall figures" in text


def test_systems_with_no_items_in_common_come_with_a_warning():
    ratings = [r for r in with_easier_items_for("C", range(20, 40)) if r.system == "C" or int(r.item) < 20]
    ranked = standings(analyze(ratings))
    for text in (sentence(ranked), main_table({"Fluency": ranked}).caption, ranked.analysis.method):
        assert "may be due to the items" in text


def test_what_was_not_tested_is_not_told_as_tested():
    alone = standings(named("ABC", raters=1))
    assert "Group" not in ranking_table(alone).header and "no test allowing for both" in sentence(alone)
    caption = main_table({"Fluency": standings(SIX), "Coherence": alone}, baseline="A").caption
    assert caption.endswith("No such test was possible for coherence.")
    with pytest.raises(ValueError, match="No system is named 'Lead'"):
        main_table({"Fluency": alone}, baseline="Lead")
    between = named("AB", design="between")
    assert "cannot be treated as a fixed panel" in method({"": between}, TESTS["panel"])


def test_a_unanimous_result_is_told_as_one():
    analysis = analyze(grid(A=[[5] * 3] * 30, B=[[2] * 3] * 30))
    assert "unanimously rated better than B (2.00), but 3 raters are too few" in sentence(standings(analysis))
    assert "exact sign test" in analysis.method and "Banerjee" not in analysis.method
    assert "Every rating was the same" in sentence(standings(analyze(grid(A=[[5] * 3] * 3, B=[[5] * 3] * 3))))


def test_a_dataframes_names_say_what_it_holds():
    frame = frame_of(fluency=Simulation(items=10, means=(4, 2), scale="rank").ratings(0))
    frame = frame.rename(columns={"worker": "rater"}).assign(length=lambda rows: rows.item.astype(int) % 3)
    assert list(analyze(frame.rename(columns={"score": "rank"}), score="rank").systems) == ["0", "1"]
    assert correlate(frame, ["length"])[0].n == 20 and disagreements(frame) == []
    with pytest.raises(ValueError, match="different values of 'aspect'"):
        analyze(frame.assign(aspect=frame.rater))


def test_the_report_on_many_criteria_and_systems_compiles(tmp_path):
    analysis = named([f"M{number}" for number in range(16)], raters=3, items=6)
    assert problems_in_a_paper(tmp_path, [Printout(dict.fromkeys("abcd", analysis), {}).latex()]) == []


def test_every_system_that_ties_for_first_is_named():
    ratings = Simulation(raters=4, items=10, means=(4, 2)).ratings(0)
    copies = {"0": "ABC", "1": "D"}
    tied = analyze([replace(rating, system=name) for rating in ratings for name in copies[rating.system]])
    assert re.match(r"A \(.+\) was rated joint best, with B and C, ", sentence(standings(tied)))
