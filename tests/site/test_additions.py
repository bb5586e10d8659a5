"""Adding to a study that has opened, dropping its items, and what the methods text says of both."""

from collections import Counter
from itertools import cycle, islice

import pytest
from bs4 import BeautifulSoup
from django.urls import reverse

from annotate.actions import additions, broken_items, erasure, rating, studies, work
from annotate.actions.additions import More
from annotate.actions.releases import start_release
from annotate.designs import PRESETS
from annotate.errors import Refused
from annotate.models import Addition, Candidate, Enrolment, Pool, Study
from annotate.queries import datasets
from annotate.queries.offers import LEAD, WRITERS
from annotate.queries.plans import design_file, plan_of
from annotate.queries.ratings import counted, picks, raw_rows
from annotate.queries.sampling import sampling
from annotate.queries.work import progress
from tests import build
from tests.site.crowd import enter, recruit
from tests.site.test_corrections import methods
from tests.site.test_shares import invite, is_complete


def loads(study):
    """Let everyone rate all that they can, one after another."""
    people = Enrolment.objects.filter(pool=study.pool_id).order_by("pk")
    return {rater.label: len(build.rate_all(rater)) for rater in people}


@pytest.fixture
def finished(tmp_path, researcher):
    """Six of 24 items, rated by A and B, and closed."""
    corpus = build.study(tmp_path, items=24).corpus
    plan = studies.StudyPlan(
        "Six", PRESETS["control"], ["alpha", "beta"], 6, 2, practice=False, check_every=0
    )
    study = build.opened(studies.create_study(corpus, plan))
    invite(researcher, study, "AB")
    loads(study)
    work.set_open(study.pool, False)
    return study


def add(researcher, study, form, page=None, **fields):
    url = reverse("study_more", args=[study.pk])
    return researcher.post(url, {"form": form, **fields}, page=page, follow=True)


def test_more_items_are_a_draw_of_their_own(researcher, finished):
    first_draw, plan = sampling(finished), plan_of(finished)
    assert "open again" in add(researcher, finished, "MoreItemsForm", items=4).text
    assert loads(finished) == {"A": 4, "B": 4} and is_complete(finished)
    assert list(finished.items.order_by("pk").values_list("number", flat=True)) == list(range(1, 11))
    assert len(set(finished.items.values_list("article", "value"))) == 10
    assert sampling(finished) == (
        f"{first_draw} After 12 answers, the study was extended by 4 more items. The new items were drawn at "
        "random (seed 1) from the 18 that it did not have, taking from each group in turn. "
        "The tests do not correct for any look at the results before the study was extended."
    )
    assert "judged 10 items" in methods(researcher, finished)
    assert plan_of(finished) == plan and "as it was opened" in design_file(finished)


def test_items_run_out_with_a_word(researcher, finished):
    assert "Only 18 of the 50" in add(researcher, finished, "MoreItemsForm", items=50).text
    assert "already has every item" in add(researcher, finished, "MoreItemsForm", items=1).text
    assert Addition.objects.count() == 1


def test_a_second_tab_does_not_add_the_same_again(researcher, finished):
    tab = researcher.get(reverse("study_more", args=[finished.pk]))
    add(researcher, finished, "MoreAnswersForm")
    refusal = add(researcher, finished, "MoreAnswersForm", page=tab)
    assert "nothing more was added" in refusal.text and progress(finished.pool).wanted == 18
    add(researcher, finished, "MoreAnswersForm", page=refusal)
    assert progress(finished.pool).wanted == 24


def test_more_answers_say_that_they_need_more_raters(researcher, finished):
    assert "6 screens are in nobody’s share" in add(researcher, finished, "MoreAnswersForm").text
    invite(researcher, finished, "CD")
    assert loads(finished) == {"A": 0, "B": 0, "C": 3, "D": 3}
    assert "Each item was judged by 3 raters" in methods(researcher, finished)
    assert plan_of(Study.objects.get(pk=finished.pk)).raters_per_item == 2


@pytest.mark.parametrize("even_shares", [True, False])
def test_more_raters_get_their_own_places_spread_over_the_items(tmp_path, researcher, even_shares):
    study = build.study(tmp_path, items=6, raters_per_item=1)
    researcher.post(study.get_absolute_url(), {"names": "A\nB", "first_come": not even_shares})
    loads(study)
    add(researcher, study, "MoreRatersForm", names="C\nD", items_each=4)
    assert loads(study) == {"A": 0, "B": 0, "C": 4, "D": 4} and is_complete(study)
    text = methods(researcher, study)
    assert "places for 2 more raters, each to judge 4 of the items" in text and "by 2 to 3 raters" in text
    assert "in this study already" in add(researcher, study, "MoreRatersForm", names="A", items_each=1).text
    assert "only 6 items" in add(researcher, study, "MoreRatersForm", names="E", items_each=7).text


def test_another_panel_has_its_own_screens_and_rates_later_items_too(researcher, finished):
    add(researcher, finished, "NewPanelForm", panel="expert", answers=1, names="X\nY")
    add(researcher, finished, "MoreItemsForm", items=2)
    assert loads(finished) == {"A": 2, "B": 2, "X": 4, "Y": 4} and is_complete(finished)
    assert Counter(row["panel"] for row in raw_rows(finished)) == {"": 8 * 2 * 4, "expert": 8 * 4}
    assert "another panel (expert), to give 1 answer for each item" in methods(researcher, finished)
    assert "no panel of this study has" in add(researcher, finished, "NewPanelForm", panel="Expert").text


def test_a_crowd_can_be_the_other_panel(researcher, finished):
    add(researcher, finished, "NewPanelForm", panel="crowd", answers=1, is_crowd=True)
    add(researcher, finished, "MoreItemsForm", items=1)
    person = enter(recruit(researcher, finished.pool, cap=20))
    assert (person.panel, len(build.rate_all(person))) == ("crowd", 7)
    assert loads(finished) == {"A": 1, "B": 1, "": 0} and is_complete(finished)


def test_a_late_answer_counts_once_more_answers_are_wanted(tmp_path, user):
    study = build.study(tmp_path, items=1, raters_per_item=1)
    slow, quick = build.invite(study, 2)
    build.time_out(lease := rating.next_lease(slow))
    build.rate(quick)
    rating.submit(lease, build.sheet(lease), build.any_answers(build.sheet(lease)))
    additions.extend(study, More(answers=1), user)
    assert progress(study.pool).done == 2


def test_a_majority_is_of_the_raters_now_wanted(tmp_path, user):
    study = build.study(tmp_path, "purpose", items=1, raters_per_item=1)
    build.rate(build.invite(study)[0])
    assert picks(study)[0].sentence
    additions.extend(study, More(raters=2, names=["X", "Y"], items_each=1), user)
    assert picks(study)[0].sentence is None


@pytest.mark.parametrize("names", ["A", "ABC"])
def test_the_results_advice_is_one_click(tmp_path, researcher, names):
    corpus = build.study(tmp_path, items=24).corpus
    plan = studies.StudyPlan("Close", PRESETS["control"], ["alpha", "beta"], 12, len(names), check_every=0)
    study = build.opened(studies.create_study(corpus, plan))
    alphas = set(Candidate.objects.filter(system="alpha").values_list("text", flat=True))
    for rater, leads in zip(invite(researcher, study, names), ([1, 2], [0, 1], [1, 1, 0]), strict=False):
        for lead in islice(cycle(leads), 12):
            lease = rating.next_lease(rater)
            sheet = build.sheet(lease)
            rating.submit(
                lease, sheet, {each.name: 2 + lead * (each.text in alphas) for each in sheet.questions}
            )
    results = reverse("results", args=[study.pk]) + "?pooled=1"
    page = researcher.get(results)
    ((step, advice),) = page.context["parts"][0].steps_with_work
    assert advice, step
    reply = add(researcher, study, "AdviceForm", page=page)
    if advice.new_items > 12:  # The corpus has no more.
        assert "only 12 are left" in reply.text and not Addition.objects.exists()
        return
    made = Addition.objects.get()
    assert (made.raters, made.items_each, made.advised) == (advice.raters, advice.items_each, True)
    assert "still being rated" in researcher.get(results).text
    screens = advice.raters * advice.items_each + advice.new_items * len(names)
    assert sum(loads(study).values()) == screens and is_complete(study)
    assert f"After {12 * len(names)} answers, on the advice of an analysis" in methods(researcher, study)


def test_advice_about_a_group_draws_from_that_group(finished, user):
    addition = additions.extend(finished, More(items=3, group="important", advised=True), user)
    assert set(addition.items.values_list("group", flat=True)) == {"important"}
    assert "from the 9 in the group important" in sampling(finished)


def test_nothing_is_added_to_a_draft_or_from_a_changed_system(finished, user):
    finished.corpus.systems.update(signature="one")
    study = studies.create_study(finished.corpus, plan_of(finished))
    with pytest.raises(Refused, match="draft"):
        additions.extend(study, More(items=1), user)
    work.set_open(study.pool, False)
    finished.corpus.systems.update(signature="another")
    with pytest.raises(Refused, match="have changed"):
        additions.extend(study, More(items=1), user)
    assert not Addition.objects.exists() and Pool.objects.get(pk=study.pool_id).state == "closed"


@pytest.fixture
def reported(tmp_path, researcher):
    """Two items for A and B, of which A has reported the first. Nobody is left to rate it."""
    study = build.study(tmp_path, items=2, raters_per_item=2)
    lease = rating.next_lease(invite(researcher, study, "AB")[0])
    rating.submit(lease, build.sheet(lease), None, "Cut off")
    loads(study)
    assert "lacks answers" in " ".join(researcher.get(study.get_absolute_url()).text.split())
    return study


def test_a_dropped_item_lets_the_study_finish_and_can_be_put_back(researcher, reported):
    url = reverse("study_broken", args=[reported.pk])
    researcher.post(url, {"number": 1, "reason": "a truncated source"})
    assert is_complete(reported) and {row["item"] for row in raw_rows(reported)} == {2}
    text = methods(researcher, reported)
    assert "dropped one item from the study. That left out 1 answer. The reason given was “a trunc" in text
    assert "erased" not in text
    assert "dropped one item" in researcher.get(reverse("table", args=[reported.pk, "paper", "md"])).text
    researcher.post(url, {"put_back": 1})
    assert progress(reported.pool).done == 3 and "dropped" not in methods(researcher, reported)


def test_a_release_keeps_an_item_that_is_dropped_after_it_was_asked_for(reported, user):
    release = start_release(reported.corpus)
    broken_items.drop(reported, 1, "Cut off", user)
    build.run_jobs("release")
    release.refresh_from_db()
    assert {row["item"] for row in datasets.frozen(release, "ratings")} == {1, 2}


def test_an_item_that_is_handed_back_is_its_reporters_next_screen(researcher, client, reported):
    rater, url = Enrolment.objects.get(label="A"), reverse("study_broken", args=[reported.pk])
    answer = reverse("answer", args=[rater.key, rater.leases.get(usable=False).pk])
    for fields in ({"broken": "", "comment": "Cut off"}, None):
        researcher.post(url, {"number": 1, "note": "It <ends> there."})
        page = client.get(rater.get_absolute_url())
        assert "It &lt;ends&gt; there." in page.text and "Screen 2 of 2" in page.text
        # The first report, sent again from an old tab, is not taken for a new one.
        client.forge(answer, {"broken": "", "comment": "Cut off", "number": 1})
        assert rater.leases.filter(state="open").exists()
        assert client.post(answer, fields or build.any_answers(page.context["sheet"]), page=page).url
    assert is_complete(reported) and counted(reported).count() == 16
    assert "asked raters to score 1 reported screen after all" in methods(researcher, reported)


def test_a_report_of_a_hidden_check_is_not_taken_for_a_broken_item(tmp_path, researcher):
    study = build.study(tmp_path, items=1, check_every=1)
    (rater,) = build.invite(study)
    build.rate(rater)
    check = rating.next_lease(rater)
    rating.submit(check, build.sheet(check), None, "Gibberish")
    assert "Gibberish" not in researcher.get(reverse("study_broken", args=[study.pk])).text
    comments = BeautifulSoup(researcher.get(study.get_absolute_url()).text, "html.parser")
    assert "Gibberish" in comments.find(string="Hidden check").find_parent("p").text


def test_a_dropped_item_cannot_come_back_once_its_writer_is_erased(tmp_path, user):
    campaign = build.campaign(tmp_path)
    writer = build.written(campaign).lease.enrolment
    plan = studies.StudyPlan("Own", PRESETS["control"], [WRITERS, LEAD])
    study = build.opened(studies.create_study(campaign.corpus, plan))
    broken_items.drop(study, 1, "Odd", user)
    erasure.erase(writer.participant, user)
    with pytest.raises(Refused, match="erased"):
        broken_items.put_back(study, 1, user)
