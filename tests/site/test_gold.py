"""A researcher's own practice and gold items, and their guidelines, as raters meet them."""

from collections import Counter
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup
from django.urls import reverse
from hypothesis import given, settings
from hypothesis import strategies as st

from annotate.actions import rating
from annotate.designs import PRESETS, Exercise, gold
from annotate.formats.guidelines import guidelines_html
from annotate.models import Rating
from annotate.queries.gold import gold_of
from annotate.queries.raters import records
from annotate.queries.ratings import raw_rows
from annotate.queries.screens import rater_progress
from tests import build

TRUE, FALSE = "The gate is red.", "The gate is blue."


def exercise(number=0, lesson=""):
    return Exercise(f"Gate {number} is red.", (TRUE, FALSE), {"1-1": (1, 1), "1-2": (0, 0)}, lesson)


def design(gold_items=(), practice=(), every=1, **changes):
    factual = PRESETS["factual"]
    page = factual.pages[0].with_exercises(practice, gold_items)
    return replace(factual, pages=(page,), gold_every=every, **changes)


def knowing(sheet):
    return {question.name: int(question.text != FALSE) for question in sheet.questions}


def always_yes(sheet):
    return {question.name: 1 for question in sheet.questions}


def send(client, rater, answers):
    page = client.get(rater.get_absolute_url() + "?start")
    lease = rating.next_lease(rater)
    return client.post(reverse("answer", args=[rater.key, lease.pk]), answers(build.sheet(lease)), page=page)


def test_gold_scores_each_rater_and_stays_out_of_the_results(researcher, tmp_path):
    study = build.study(tmp_path, design([exercise(1), exercise(2)], every=2), items=4, raters_per_item=2)
    careful, careless = build.invite(study, 2)
    rating.next_lease(careful)
    assert rater_progress(careful) == (0, 6)
    assert len(build.rate_all(careful, knowing)) == len(build.rate_all(careless, always_yes)) == 6
    assert [str(record.gold) for record in records(study)] == ["4 of 4", "2 of 4"]
    assert Rating.objects.count() == 4 * 2 * 2 and study.items.count() == 4
    assert not [row for row in raw_rows(study, everything=True) if row["summary"] in (TRUE, FALSE)]
    assert "Gold right" in researcher.get(study.get_absolute_url()).text
    methods = " ".join(researcher.get(reverse("results", args=[study.pk])).text.split())
    assert "hid 2 gold items" in methods and "6 of 8 questions" in methods and "Hidden checks" not in methods


def test_gold_does_not_change_how_often_other_checks_come(tmp_path):
    study = build.study(tmp_path, design([exercise(1), exercise(2)]), items=4, check_every=2)
    leases = build.rate_all(build.invite(study)[0], knowing)
    roles = Counter("gold" if gold_of(lease) else lease.unit.screen.role for lease in leases)
    assert roles == {"real": 4, "gold": 2, "degraded": 1, "repeat": 1}


def test_a_gold_screen_looks_like_any_other(client, tmp_path):
    study = build.study(tmp_path, design([exercise(lesson="Look at the colour.")]))
    (rater,) = build.invite(study)
    send(client, rater, knowing)
    page = client.get(rater.get_absolute_url()).text
    assert FALSE in page and "Look at the colour" not in page
    assert "gold" not in page.lower() and "practice" not in page.lower()


@pytest.mark.parametrize(
    ("answers", "lesson", "told"),
    [(always_yes, "Look.", True), (knowing, "Look.", False), (always_yes, "", False)],
)
def test_feedback_follows_only_a_missed_item_that_has_some(client, tmp_path, answers, lesson, told):
    study = build.study(tmp_path, design([exercise(lesson=lesson)]))
    (rater,) = build.invite(study)
    send(client, rater, knowing)
    reply = send(client, rater, answers)
    assert ("We expected No." in reply.text and "Look." in reply.text) == told
    assert reply.status_code == (200 if told else 302)


def test_the_first_answer_to_gold_is_the_one_scored(tmp_path):
    study = build.study(tmp_path, design([exercise(lesson="Look.")]))
    (rater,) = build.invite(study)
    build.rate(rater)
    lease = build.rate(rater, always_yes)
    assert not rating.submit(lease, build.sheet(lease), knowing(build.sheet(lease)))
    assert str(records(study)[0].gold) == "1 of 2"


def test_a_report_on_a_gold_item_names_it_and_is_not_scored(researcher, tmp_path):
    study = build.study(tmp_path, design([exercise()]))
    (rater,) = build.invite(study)
    build.rate(rater)
    lease = rating.next_lease(rater)
    rating.submit(lease, build.sheet(lease), None, "Which gate?")
    page = researcher.get(study.get_absolute_url()).text
    assert "Gold item 1 of screen 1" in page and "Which gate?" in page
    assert records(study)[0].gold.asked == 0


def test_gold_is_in_a_raters_spreadsheet(client, tmp_path):
    study = build.study(tmp_path, design([exercise()], guidelines="Be **fair**."))
    (rater,) = build.invite(study)
    assert client.post(reverse("spreadsheet", args=[rater.key]), {"download": ""}).status_code == 200
    filled = {lease.pk: (always_yes(build.sheet(lease)), "") for lease in rater.leases.all()}
    assert rating.submit_many(rater, filled) == 3
    assert str(records(study)[0].gold) == "1 of 2"


def test_own_practice_items_come_in_turn_and_are_not_called_fictional(client, tmp_path):
    partly_known = replace(exercise(2), answers={"1-2": (0, 0)})
    unfinished = replace(exercise(3), answers={})
    study = build.study(
        tmp_path, design(practice=[exercise(1, "Red."), unfinished, partly_known]), practice=True
    )
    (rater,) = build.invite(study)
    for step in range(2):
        page = client.post(reverse("practice", args=[rater.key, step]), {"1-1": 0, "1-2": 0}).text
        assert f"Gate {step + 1} is red" in page and "Continue" in page and "model-written" not in page
    assert str(records(study)[0].practice) == "2 of 3"


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, 6), st.integers(1, 7), st.integers(0, 40), st.text(max_size=3))
def test_each_gold_item_comes_once_and_one_in_every_stretch(items, every, screens, seed):
    asked = design([exercise(number) for number in range(items)], every=every)
    dealt, met = Counter(), []
    for _ in range(screens):
        dealt["0"] += 1
        while item := gold.due(asked, seed, dealt):
            assert (dealt["0"] - 1) // every == len(met)
            met.append(item)
            dealt[gold.tally_name(0)] += 1
    assert len(set(met)) == len(met) == gold.expected(asked, seed, screens) >= min(items, screens // every)


def test_guidelines_are_on_every_page_that_a_rater_works_on(client, researcher, tmp_path):
    study = build.study(tmp_path, design(practice=[exercise()], guidelines="Be **fair**."), practice=True)
    (rater,) = build.invite(study)
    practice = reverse("practice", args=[rater.key, 0])
    pages = [client.get(rater.get_absolute_url()), client.post(practice, {"1-1": 1, "1-2": 0})]
    pages += [
        client.get(rater.get_absolute_url() + "?start"),
        researcher.get(reverse("preview", args=[study.pk])),
    ]
    assert all("Be <strong>fair</strong>." in page.text for page in pages)


PIECES = [
    *("<script>alert(1)</script>", "<img src=x onerror=a>", "[a](javascript:a)", "[a](JaVa&#83;cript:a)"),
    *("![a](https://example.org/a.png)", '[a](https://example.org "x\\" onclick=\\"a")', "<javascript:a>"),
    *(
        "| a |\n|:-:|\n| b |",
        "# a",
        '```a" onclick="a\nb\n```',
        "[a]: data:text/html,a\n[a]",
        "\n\n",
        "*",
        "> ",
    ),
]


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES), max_size=5), st.sampled_from(["", "\n", "\n\n"]))
def test_guidelines_can_run_and_fetch_nothing(pieces, between):
    for tag in BeautifulSoup(guidelines_html(between.join(pieces)), "html.parser").find_all():
        assert tag.name not in ("script", "img", "h1", "h2")
        assert set(tag.attrs) <= {"href", "title", "target", "rel", "class", "start"}
        if tag.name == "a":
            assert not tag["href"].lower().startswith(("javascript:", "data:text"))
            assert "noreferrer" in tag["rel"]


def test_correcting_a_gold_screen_changes_neither_its_score_nor_the_ratings(client, tmp_path):
    study = build.study(tmp_path, design([exercise(lesson="Look.")], guidelines="Be **fair**."))
    (rater,) = build.invite(study)
    build.rate(rater)
    lease = build.rate(rater, always_yes)
    address = reverse("correct", args=[rater.key, lease.pk])
    assert "Be <strong>fair</strong>." in client.get(address).text
    client.post(address, knowing(build.sheet(lease)), follow=True)
    assert lease.answers.count() == 2 and not lease.ratings.exists()
    assert str(records(study)[0].gold) == "1 of 2"
