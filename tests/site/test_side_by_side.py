"""Side-by-side and best-worst studies, from the schedule to the exports."""

import html
import json
import re
from collections import Counter
from dataclasses import replace
from itertools import combinations

import pytest
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st

from annotate.actions import rating
from annotate.actions.screens import add_screens
from annotate.designs import PRESETS, Criterion, Invalid, Page, Sheet
from annotate.designs.rules import check_design
from annotate.designs.schedule import Schedule
from annotate.errors import Refused
from annotate.models import Candidate, Item, Screen
from annotate.queries.choices import choice_rows
from annotate.queries.raters import records
from annotate.queries.results import slices
from tests import build
from tests.formats.test_analyze_choices import FLAGS
from tests.formats.test_analyze_command import run
from tests.site.test_spreadsheet import download, upload

SYSTEMS = ("alpha", "beta", "gamma", "delta")


def design(*criteria):
    return replace(PRESETS["pair"], pages=(Page(criteria, show_control=True),))


def pair(name="Preference", **chosen):
    return Criterion(name, "Which is better?", "pair", settings=chosen)


def by_rank(study):
    """A rater who always prefers the system that is listed first, and never a ruined summary."""
    rank = {text: study.systems.index(name) for name, text in Candidate.objects.values_list("system", "text")}

    def answers(sheet):
        ranks = [rank.get(text, 99) for text in sheet.texts]
        if sheet.page.scale == "best_worst":
            return {f"1-{ranks.index(min(ranks)) + 1}": 1, f"1-{ranks.index(max(ranks)) + 1}": -1}
        return {question.name: 1 if ranks[0] < ranks[1] else -1 for question in sheet.questions}

    return answers


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(2, 9), st.integers(1, 5), st.integers(1, 25), st.integers(0, 99))
def test_pairs_are_linked_at_once_and_meet_equally_often(systems, screens, items, seed):
    schedule, texts = Schedule(systems, seed), list("abcdefghi"[:systems])
    by_item = [schedule.deal(texts, 2, screens) for _ in range(items)]
    assert all(len(set(subsets)) == len(subsets) for subsets in by_item)
    dealt = [subset for subsets in by_item for subset in subsets]
    counts = [dealt.count(each) for each in combinations(range(systems), 2)]
    assert max(counts) - min(counts) <= 1
    reached = {0}
    for _ in range(systems):
        reached = reached.union(*(subset for subset in dealt[: systems - 1] if reached & set(subset)))
    assert len(reached) == systems or len(dealt) < systems - 1


def test_best_worst_subsets_are_balanced_and_identical_texts_never_meet():
    schedule = Schedule(7, 0)
    dealt = [schedule.deal("abcdefg", 4, 1)[0] for _ in range(35)]
    met = Counter(each for subset in dealt for each in combinations(subset, 2))
    assert len(met) == 21 and max(met.values()) - min(met.values()) <= 2
    assert sorted(Schedule(3, 0).deal("aab", 2, 3)) == [(0, 2), (1, 2)]
    assert sorted(Schedule(4, 0).deal("aabc", 4, 9)) == [(0, 2, 3), (1, 2, 3)]


def test_added_items_go_on_with_the_schedule(tmp_path):
    study = build.study(tmp_path, design(pair(pairs="one")), SYSTEMS, items=1)
    first = study.items.get()
    for number in range(2, 7):
        item = Item.objects.create(study=study, number=number, article=first.article, group=first.group)
        Candidate.objects.bulk_create(Candidate(item=item, system=name, text=name) for name in SYSTEMS)
        add_screens(study, [item])
    assert len(set(Screen.objects.values_list("subset", flat=True))) == 6


def test_each_rater_sees_each_pair_both_ways_round_equally_often(tmp_path):
    study = build.study(tmp_path, design(pair(pairs="all")), SYSTEMS[:3], items=4, raters_per_item=2)
    for rater in build.invite(study, 2):
        build.rate_all(rater)
    shown = Counter((row["rater"], row["a"], row["b"]) for row in choice_rows(study))
    assert len(shown) == 12 and set(shown.values()) == {2}
    # They always chose the first summary, and the results say so.
    analysis = slices(study, pooled=True)[0].analysis
    assert analysis.biases["first"].share == 1 and {each.strength for each in analysis.systems.values()} == {
        0
    }


@pytest.mark.parametrize("key", ["pair", "best_worst"])
def test_results_checks_and_exports_tell_the_same_story(tmp_path, researcher, key):
    asked = design(pair(pairs="all", answers="graded")) if key == "pair" else key
    study = build.study(tmp_path, asked, SYSTEMS, items=3, raters_per_item=2, check_every=1)
    answers = by_rank(study)
    for rater in build.invite(study, 2):
        build.rate_all(rater, answers)
    for record in records(study):
        assert record.repeats.right == record.repeats.asked > 0
        assert record.degraded.right == record.degraded.asked > 0
    analysis = slices(study, pooled=True)[0].analysis
    assert (analysis.n_ratings, analysis.systems["alpha"].wins, analysis.systems["delta"].losses) == (
        36,
        18,
        18,
    )

    url = reverse("results", args=[study.pk])
    page = researcher.get(url + "?pooled=1").text
    assert "Bradley-Terry" in page and "Each screen was judged by" in " ".join(page.split())
    for link in set(re.findall(r'href="([^"]+/tables/[^"]+\.csv[^"]*)"', page)):
        assert researcher.get(html.unescape(link)).status_code == 200
    two = researcher.get(url + "?pooled=1&test=panel&systems=0&systems=3&s0=Ours").text
    assert "6 wins to 0" in two and "Ours led delta" in two
    assert "Pick another test" in researcher.get(url + "?test=welch").text
    assert "no ratings of this criterion" in researcher.get(url + "?test=raters&systems=0").text

    (tmp_path / "choices.csv").write_text(researcher.get(reverse("choices", args=[study.pk])).text)
    again = json.loads(run(tmp_path / "choices.csv", *FLAGS))
    assert all(again[name] == analysis.to_json()[name] for name in ("systems", "pairs", "biases"))
    rows = list(map(json.loads, researcher.get(reverse("preferences", args=[study.pk])).text.splitlines()))
    texts = {(each.item.number, each.system): each.text for each in Candidate.objects.all()}
    for row in rows:
        item = study.items.get(number=row["item"])
        assert SYSTEMS.index(row["chosen_system"]) < SYSTEMS.index(row["rejected_system"])
        assert (row["chosen"], row["rejected"]) == tuple(
            texts[item.number, row[f"{side}_system"]] for side in ("chosen", "rejected")
        )
        assert row["prompt"] == f"Summarize the article.\nEntity: {item.value}\n\n{item.source}"
    assert len(rows) == (36 if key == "pair" else 30)


def test_a_choice_shares_a_screen_with_scores_but_not_with_a_ranking(tmp_path, researcher):
    study = build.study(tmp_path, design(pair(), Criterion("Tone", "Calm?", anchors=("No", "Yes"))), SYSTEMS)
    build.rate_all(build.invite(study)[0])
    page = researcher.get(reverse("results", args=[study.pk]) + "?pooled=1").text
    assert "Bradley-Terry strength in natural" in page and "mean score" in page
    with pytest.raises(Refused, match="a screen of its own"):
        check_design(design(pair(), Criterion("Order", "Rank them.", "rank")))


def test_a_spreadsheet_takes_grades_and_ties_and_refuses_two_winners(tmp_path, client):
    study = build.study(tmp_path, design(pair(answers="graded")), items=3)
    (rater,) = build.invite(study)
    book = download(client, rater)
    for row, word in ((2, "better"), (3, "Much  better"), (4, "TIE"), (6, "x")):
        book["Part 1"].cell(row, 6, word)
    assert "already has an answer" in upload(client, rater, book).text
    book["Part 1"]["F2"] = None
    assert "Screens stored: 3." in upload(client, rater, book).text
    rows = list(choice_rows(study))
    assert [(row["winner"], row["margin"]) for row in rows] == [
        (rows[0]["b"], 2),
        ("tie", 0),
        (rows[2]["a"], 1),
    ]


def test_a_forced_choice_takes_no_tie(tmp_path):
    study = build.study(tmp_path, design(pair(answers="forced")))
    with pytest.raises(Invalid, match="Summary 1 is better; Summary 2 is better"):
        build.sheet(rating.next_lease(build.invite(study)[0])).parse({"1": "0"})


@given(st.lists(st.sampled_from(["1", "0", "-1", ""]), min_size=3, max_size=4))
def test_best_worst_takes_exactly_one_best_and_one_worst(given):
    sheet = Sheet(PRESETS["best_worst"].pages[0], "", "none", "", tuple("abcd"[: len(given)]))
    data = {f"1-{place}": value for place, value in enumerate(given, 1)}
    if given.count("1") == given.count("-1") == 1:
        assert sum(sheet.parse(data).values()) == 0
    else:
        with pytest.raises(Invalid):
            sheet.parse(data)


@pytest.mark.parametrize("asking", ["pairs", "best-worst"])
def test_the_planner_plans_choices(researcher, asking):
    url = f"{reverse('planner')}?asking={asking}"
    assert 'id="power"' in researcher.get(url).text
    assert researcher.get(f"{reverse('power', args=['svg'])}?asking={asking}").status_code == 200
    assert "an item has at most" in researcher.get(f"{url}&screens_per_item=30").text
