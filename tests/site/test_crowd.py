"""Entering by Prolific or a plain link, finishing, and being erased."""

import re

from django.db import OperationalError
from django.test import Client
from django.urls import reverse

from annotate.actions import rating, work
from annotate.models import (
    Answer,
    Candidate,
    Enrolment,
    Event,
    Project,
    Summary,
    Visit,
    sql_writes,
)
from annotate.queries.work import progress
from tests import build
from tests.pages import PageClient
from tests.prolific import CODE, STUDY, TOKEN
from tests.site.crowd import AGREE, TERMS, complete, enter, erase, recruit, sync, totals


def test_there_is_no_code_until_the_last_answer_commits_and_then_always_the_same(
    researcher, tmp_path, monkeypatch
):
    recruitment, browser = (
        recruit(researcher, build.study(tmp_path).pool),
        PageClient(raise_request_exception=False),
    )
    build.rate(person := enter(recruitment, client=browser))
    lease = rating.next_lease(person)
    last = reverse("answer", args=[person.key, lease.pk]), build.any_answers(build.sheet(lease))
    screen = browser.get(person.get_absolute_url())

    def dropped(*_):
        raise OperationalError

    with monkeypatch.context() as patch:
        patch.setattr(sql_writes, "insert", dropped)
        assert browser.post(*last, page=screen).status_code == 503
    assert 'id="code"' not in browser.get(person.get_absolute_url()).text and not Visit.objects.get().code
    pages = [
        browser.post(*last, page=screen, follow=True),
        browser.get(reverse("join", args=[recruitment.pool.key]), follow=True),
    ]
    assert [re.findall(r'id="code">(\w+)', page.text) for page in pages] == [[Visit.objects.get().code]] * 2
    build.rate_all(other := enter(recruitment))
    assert Visit.objects.get(enrolment=person).code not in Client().get(other.get_absolute_url()).text


def test_someone_who_lost_the_redirect_gets_it_again_in_any_browser(paid, prolific):
    visit, prolific.down = complete(paid, prolific), True
    query = {"PROLIFIC_PID": visit.person, "STUDY_ID": STUDY, "SESSION_ID": visit.submission}
    page = Client().get(reverse("join", args=[paid.pool.key], query=query), follow=True)
    assert f"https://app.prolific.com/submissions/complete?cc={CODE}" in page.text
    assert TOKEN not in Project.objects.get().prolific_token


def test_a_forged_or_unverifiable_arrival_takes_no_slot(paid, prolific, client):
    ours, theirs = prolific.arrive(), prolific.arrive("other")
    forged = [
        theirs,
        theirs | {"STUDY_ID": STUDY},
        ours | {"STUDY_ID": "other"},
        ours | {"PROLIFIC_PID": "x"},
    ]
    for query in [*forged, ours | {"SESSION_ID": "../studies"}, {}]:
        assert client.forge(reverse("join", args=[paid.pool.key], query=query), AGREE).status_code == 403
    prolific.down = True
    assert client.forge(reverse("join", args=[paid.pool.key], query=ours), AGREE).status_code == 503
    assert not Enrolment.objects.exists() and not Visit.objects.exists()


def test_three_returns_let_three_new_people_finish(paid, prolific):
    for _ in range(25):  # So that the returns are on the second page.
        prolific.arrive()
    leaving = [enter(paid, prolific.arrive()) for _ in range(3)]
    for person in leaving:
        build.rate(person)
        rating.next_lease(person)
    assert not paid.pool.slots.filter(free=True).exists()
    for id, status in zip(("s25", "s26", "s27"), ("RETURNED", "RETURNED", "TIMED-OUT"), strict=True):
        prolific.submissions[id]["status"] = status
    sync()
    assert [complete(paid, prolific).enrolment.leases.count() for _ in range(3)] == [2, 2, 2]
    assert progress(paid.pool).done == 6 and Answer.objects.count() == 9
    assert "Your place has ended" in Client().get(leaving[0].get_absolute_url()).text


def test_consent_and_the_qualification_come_before_any_work(researcher, tmp_path, client):
    pool = build.campaign(tmp_path).pool
    assert (
        "needs two or more"
        in researcher.post(reverse("terms", args=[pool.pk]), TERMS | {"qualification": "Why?"}).text
    )
    recruitment = recruit(
        researcher, pool, qualification="Copy?\r\nYes\r\n* No", bad_example="<i>Copied.</i>"
    )
    page = client.post(reverse("join", args=[pool.key]), {"form": "ConsentForm", "q1": 1})
    assert "&lt;i&gt;Copied" in page.text and "$0.25" in page.text and not Enrolment.objects.exists()
    assert work.claim(enter(recruitment, client=client, q1=0)) is None
    lease = work.claim(enter(recruitment, q1=1))
    researcher.forge(reverse("terms", args=[pool.pk]), TERMS | {"reward": "0", "floor": "15"})
    recruitment.refresh_from_db()
    assert (recruitment.reward, recruitment.floor) == (100, 1500)
    # Someone has consented and left, and the export works as soon as there is something in it.
    export = reverse("export", args=[pool.owner.corpus_id, "csv"])
    assert "has no summaries yet" in researcher.get(export).text
    build.written(pool.owner, lease=lease)
    assert researcher.get(export).status_code == 200


def test_erasing_leaves_nothing_of_a_person_and_frees_their_slots(researcher, tmp_path):
    campaign, mark = build.campaign(tmp_path), "Words of my own."
    person = enter(recruit(researcher, campaign.pool))
    build.written(campaign, texts=[mark, mark], lease=work.claim(person))
    Summary.objects.exclude(text=mark).delete()
    build.study(tmp_path, systems=("alpha",)).items.first().candidates.create(
        text=mark, summary=Summary.objects.first()
    )
    assert "still to be paid" in erase(researcher, person).text
    researcher.post(reverse("crowd", args=[campaign.pool_id]), {"make_batch": 125})
    researcher.post(reverse("crowd", args=[campaign.pool_id]), {"record": 1})
    erase(researcher, person)
    for model in (Summary, Answer, Candidate, Enrolment, Visit):
        assert mark not in str(list(model.objects.values())) and person.key not in str(
            list(model.objects.values())
        )
    assert campaign.pool.slots.get().free and Event.objects.filter(action="erased a participant").exists()


def test_no_poll_brings_an_erased_person_back(paid, prolific, researcher):
    visit = complete(paid, prolific, seconds=60)
    researcher.post(paid.get_absolute_url(), {"pay": 50})
    build.run_jobs("bonuses")
    prolific.submissions["s0"]["status"] = "APPROVED"
    sync()
    erase(researcher, visit.enrolment)
    sync()
    assert list(Visit.objects.values_list("person", "enrolment")) == [("", None)]
    assert totals(paid) == (150, 150, 0, 0)
