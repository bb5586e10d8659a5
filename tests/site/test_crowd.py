"""Recruiting by Prolific and by a plain link, paying, and erasing."""

import re
from datetime import timedelta
from statistics import median

import pytest
from django.db import OperationalError
from django.db.models import F
from django.test import Client
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from annotate.actions import crowd, rating, work
from annotate.formats.prolific import Prolific, Submission
from annotate.models import (
    Answer,
    Bonus,
    Candidate,
    Enrolment,
    Event,
    Project,
    Recruitment,
    Summary,
    Visit,
)
from annotate.queries import datasets, sql
from annotate.queries.crowd import ledger, outlook, top_up_for
from annotate.queries.work import progress
from modelsvc import jobs, runner
from modelsvc.models import Job
from tests import build
from tests.prolific import CODE, STUDY, TOKEN, FakeProlific
from tests.shared import shared_file

TERMS = {
    "form": "RecruitForm",
    "cap": 2,
    "currency": "USD",
    "reward": "1",
    "per_task": "0.25",
    "floor": "12",
    "consent": "I take part.",
}
AGREE = {"form": "ConsentForm", "agree": "on"}


@pytest.fixture
def prolific(settings):
    with FakeProlific() as server:
        settings.PROLIFIC_URL = server.url
        yield server
        server.shutdown()


def recruit(researcher, pool, **terms):
    assert researcher.post(reverse("terms", args=[pool.pk]), TERMS | terms).status_code == 302
    return Recruitment.objects.get(pool=pool)


@pytest.fixture
def paid(researcher, tmp_path, prolific):
    """A study of two items, with three raters for each, on Prolific."""
    return recruit(
        researcher, build.study(tmp_path).pool, prolific_study=STUDY, prolific_code=CODE, token=TOKEN
    )


def enter(recruitment, query=None, client=None, **answers):
    url = reverse("join", args=[recruitment.pool.key], query=query)
    link = (client or Client()).post(url, AGREE | answers).url
    return Enrolment.objects.get(key=link.split("/")[2][:16])


def complete(recruitment, prolific, seconds=600):
    query = prolific.arrive()
    build.rate_all(person := enter(recruitment, query))
    assert CODE in Client().get(person.get_absolute_url()).text
    prolific.submissions[query["SESSION_ID"]] |= {
        "status": "AWAITING REVIEW",
        "entered_code": CODE,
        "time_taken": seconds,
    }
    return Visit.objects.get(enrolment=person)


def sync():
    Job.objects.filter(kind="sync").delete()
    crowd.poll()
    build.run_jobs("sync")


def work_off(kind):
    for job in Job.objects.filter(kind=kind, state="queued"):
        runner.execute(job.pk)


def test_there_is_no_code_until_the_last_answer_commits_and_then_always_the_same(
    researcher, tmp_path, monkeypatch
):
    recruitment, browser = (
        recruit(researcher, build.study(tmp_path).pool),
        Client(raise_request_exception=False),
    )
    build.rate(person := enter(recruitment, client=browser))
    lease = rating.next_lease(person)
    last = reverse("answer", args=[person.key, lease.pk]), build.any_answers(build.sheet(lease))

    def dropped(*_):
        raise OperationalError

    with monkeypatch.context() as patch:
        patch.setattr(sql, "insert", dropped)
        assert browser.post(*last).status_code == 503
    assert 'id="code"' not in browser.get(person.get_absolute_url()).text and not Visit.objects.get().code
    pages = [
        browser.post(*last, follow=True),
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
        assert client.post(reverse("join", args=[paid.pool.key], query=query), AGREE).status_code == 403
    prolific.down = True
    assert client.post(reverse("join", args=[paid.pool.key], query=ours), AGREE).status_code == 503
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


def test_of_three_approvals_one_is_refused_with_its_reason(paid, prolific, researcher):
    visits, prolific.refuses = [complete(paid, prolific) for _ in range(3)], {"s1"}
    researcher.post(paid.get_absolute_url(), {"approve": "", "visit": [each.pk for each in visits]})
    prolific.down = True
    work_off("decide")
    prolific.down = False
    work_off("decide")
    assert [each["status"] for each in prolific.submissions.values()] == [
        "APPROVED",
        "AWAITING REVIEW",
        "APPROVED",
    ]
    assert researcher.get(paid.get_absolute_url()).text.count("That cannot be done") == 1


def test_only_a_person_with_a_reason_refuses_pay(paid, prolific, researcher):
    visit = complete(paid, prolific)
    data = {"reject": "", "visit": visit.pk, "rejection_category": "LOW_EFFORT"}
    assert "at least 100" in researcher.post(paid.get_absolute_url(), data | {"message": "No."}).text
    assert ledger(paid).owed
    researcher.post(paid.get_absolute_url(), data | {"message": "Every score was the same. " * 5})
    build.run_jobs("decide")
    assert prolific.submissions["s0"]["status"] == "REJECTED" and not ledger(paid).owed


def test_the_top_up_lifts_the_median_wage_to_the_floor_and_is_paid_once(paid, prolific, researcher):
    for seconds in (300, 600, 1200):
        complete(paid, prolific, seconds)
    sync()
    book = ledger(paid)
    assert (book.wage, book.top_up, book.owed, book.cost, outlook(paid, book).cost) == (
        900,
        50,
        300,
        600,
        600,
    )
    assert [researcher.post(paid.get_absolute_url(), {"pay": 300}).status_code for _ in range(2)] == [
        302,
        400,
    ]
    build.run_jobs("bonuses")
    sync()
    book = ledger(paid)
    assert [each["bonus_payments"] for each in prolific.submissions.values()] == [[100]] * 3
    assert (book.wage, book.owed) == (1200, 0) and not any(line.discrepancy for line in book.lines)
    assert "a median of USD 12.00 an hour" in datasets.about(paid.pool.study.corpus).wages[0]


@pytest.mark.parametrize("fault", ["lost reply", "crash before", "crash after"])
def test_a_bonus_that_was_being_sent_is_never_sent_again(paid, prolific, researcher, monkeypatch, fault):
    complete(paid, prolific, seconds=60)
    sync()
    researcher.post(paid.get_absolute_url(), {"pay": ledger(paid).owed})
    pay, prolific.after_paying = Prolific.pay, lambda: True

    def crash(self, batch):
        if fault == "crash after":
            prolific.after_paying = lambda: False
            pay(self, batch)
        raise SystemExit

    job = Job.objects.get(kind="bonuses")
    if fault == "lost reply":
        runner.execute(job.pk)
        jobs.retry(job)
    else:
        with monkeypatch.context() as patch, pytest.raises(SystemExit):
            patch.setattr(Prolific, "pay", crash)
            runner.execute(job.pk)
        Job.objects.update(touched_at=F("touched_at") - timedelta(hours=1))
        jobs.sweep()
    build.run_jobs("bonuses")
    received = prolific.submissions["s0"]["bonus_payments"]
    assert received == ([] if fault == "crash before" else [50]) and not ledger(paid).owed
    assert "We will not ask again" in researcher.get(paid.get_absolute_url()).text
    researcher.post(paid.get_absolute_url(), {"batch": "b0"} | ({"paid": ""} if received else {}))
    assert ledger(paid).owed == (0 if received else 50) and not Bonus.objects.filter(state="sending").exists()


@given(st.lists(st.tuples(st.integers(0, 900), st.floats(1, 7200)), min_size=1, max_size=9))
def test_a_top_up_is_enough_and_for_an_odd_crowd_no_more(pay):
    def wage(extra):
        return median((cents + extra) * 3600 / seconds for cents, seconds in pay)

    extra = top_up_for(pay, 1200)
    assert wage(extra) >= 1200 - 1e-6 and (not extra or len(pay) % 2 == 0 or wage(extra - 1) < 1200 + 1e-6)


def test_a_real_export_file_reconciles_and_its_demographics_are_not_kept(paid, researcher):
    with shared_file("crowd/prolific_export.csv").open("rb") as file:
        page = researcher.post(
            paid.get_absolute_url(), {"form": "ExportForm", "file": file}, follow=True
        ).text
    assert Visit.objects.count() == 69 and page.count("Submitted there, with no work here") == 50
    assert "Female" not in str(list(Visit.objects.values()))


def test_consent_and_one_try_at_the_qualification_come_before_any_work(researcher, tmp_path, client):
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
    assert enter(recruitment, client=client, q1=0) == (failed := enter(recruitment, client=client, q1=1))
    assert work.claim(failed) is None and "not a match" in client.get(failed.get_absolute_url()).text
    lease = work.claim(enter(recruitment, q1=1))
    assert recruit(researcher, pool, reward="0", floor="15").reward == 100
    # Someone has consented and left, and the export works as soon as there is something in it.
    export = reverse("export", args=[pool.owner.corpus_id, "csv"])
    assert "has no summaries yet" in researcher.get(export).text
    build.written(pool.owner, lease=lease)
    assert researcher.get(export).status_code == 200


def test_work_that_the_filters_reject_is_still_paid(researcher, tmp_path):
    campaign = build.campaign(tmp_path)
    recruitment = recruit(researcher, campaign.pool, cap=1, floor="0")
    lease = work.claim(person := enter(recruitment))
    for _ in range(3):
        build.written(campaign, ("fail", "fail"), lease=lease)
    assert 'id="code"' in Client().get(person.get_absolute_url()).text
    assert ",1,1.00,0.00,0.25" in researcher.get(reverse("payments", args=[campaign.pool_id])).text


def test_erasing_leaves_nothing_of_a_person_and_frees_their_slots(researcher, tmp_path):
    campaign, mark = build.campaign(tmp_path), "Words of my own."
    person = enter(recruit(researcher, campaign.pool))
    build.written(campaign, texts=[mark, mark], lease=work.claim(person))
    Summary.objects.exclude(text=mark).delete()
    build.study(tmp_path, systems=("alpha",)).items.first().candidates.create(
        text=mark, summary=Summary.objects.first()
    )
    assert "still to be paid" in researcher.post(reverse("erase", args=[person.pk])).text
    researcher.post(reverse("crowd", args=[campaign.pool_id]), {"promised": 25})
    researcher.post(reverse("erase", args=[person.pk]))
    for model in (Summary, Answer, Candidate, Enrolment, Visit):
        assert mark not in str(list(model.objects.values())) and person.key not in str(
            list(model.objects.values())
        )
    assert campaign.pool.slots.get().free and Event.objects.filter(action="erased a participant").exists()


def test_no_poll_brings_an_erased_person_back(paid, prolific, researcher):
    visit = complete(paid, prolific)
    researcher.post(paid.get_absolute_url(), {"promised": 50})
    build.run_jobs("bonuses")
    prolific.submissions["s0"]["status"] = "APPROVED"
    sync()
    researcher.post(reverse("erase", args=[visit.enrolment_id]))
    sync()
    assert list(Visit.objects.values_list("person", "enrolment")) == [("", None)] and ledger(paid).cost == 150


def test_someone_who_timed_out_is_flagged_and_their_work_counts_once_they_are_approved(
    paid, prolific, researcher
):
    build.rate_all(enter(paid, prolific.arrive()))
    prolific.submissions["s0"]["status"] = "TIMED-OUT"
    sync()
    assert "unless you approve" in ledger(paid).lines[0].discrepancy and progress(paid.pool).done == 0
    researcher.post(paid.get_absolute_url(), {"approve": "", "visit": Visit.objects.get().pk})
    build.run_jobs("decide")
    assert (progress(paid.pool).done, ledger(paid).promised) == (2, 50)


def test_a_bonus_that_was_given_at_prolific_is_not_given_again(paid, prolific, researcher):
    complete(paid, prolific)
    prolific.submissions["s0"]["bonus_payments"].append(30)
    for shown in (50, 20):
        assert researcher.post(paid.get_absolute_url(), {"promised": shown}).status_code == 302
        assert not ledger(paid).promised
        build.run_jobs("bonuses")
    assert prolific.submissions["s0"]["bonus_payments"] == [30, 20]


def test_a_file_undoes_no_decision_and_a_poll_clears_a_wrong_one(paid, prolific):
    crowd.reconcile(paid, [Submission("stray", "someone", "APPROVED")], live=False)
    complete(paid, prolific)
    prolific.submissions["s0"]["status"] = "REJECTED"
    sync()
    crowd.reconcile(paid, [Submission("s0", "ps0", "AWAITING REVIEW")], live=False)
    assert list(Visit.objects.values_list("submission", "status")) == [("s0", "REJECTED")]


def test_a_night_away_is_not_working_time(researcher, tmp_path):
    recruitment = recruit(researcher, build.study(tmp_path).pool)
    build.rate_all(person := enter(recruitment))
    Enrolment.objects.update(created_at=F("created_at") - timedelta(days=1))
    Client().get(person.get_absolute_url())
    assert 1800 <= Visit.objects.get().seconds < 1900
