"""Approvals, bonuses, wages and reconciling with Prolific."""

from datetime import timedelta
from statistics import median

import pytest
from django.db.models import F
from django.test import Client
from django.urls import reverse
from hypothesis import given
from hypothesis import strategies as st

from annotate.actions import crowd, work
from annotate.formats.prolific import Prolific, Submission
from annotate.models import (
    Bonus,
    Event,
    Visit,
)
from annotate.queries import datasets
from annotate.queries.crowd import ledger, outlook, top_up_for
from annotate.queries.work import progress
from modelsvc import jobs, runner
from modelsvc.models import Job
from tests import build
from tests.shared import shared_file
from tests.site.crowd import REJECT, complete, enter, recruit, sync, work_off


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
    data = REJECT | {"visit": visit.pk}
    assert "at least 100" in researcher.post(paid.get_absolute_url(), data | {"message": "No."}).text
    assert ledger(paid).owed
    researcher.post(paid.get_absolute_url(), data)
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
    tabs = [researcher.get(paid.get_absolute_url()) for _ in range(2)]
    replies = [researcher.post(paid.get_absolute_url(), {"pay": 300}, page=tab) for tab in tabs]
    assert [reply.status_code for reply in replies] == [302, 400]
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
    researcher.post(paid.get_absolute_url(), {"batch": "b0", "paid" if received else "not_paid": ""})
    assert ledger(paid).owed == (0 if received else 50) and not Bonus.objects.filter(state="sending").exists()


@given(st.lists(st.tuples(st.integers(0, 900), st.floats(1, 7200)), min_size=1, max_size=9))
def test_a_top_up_is_enough_and_no_more(pay):
    def wage(extra):
        return median((cents + extra) * 3600 / seconds for cents, seconds in pay)

    extra = top_up_for(pay, 1200)
    assert wage(extra) >= 1200 - 1e-6 and (not extra or wage(extra - 1) < 1200)


def test_a_real_export_file_reconciles_and_its_demographics_are_not_kept(paid, researcher):
    with shared_file("crowd/prolific_export.csv").open("rb") as file:
        page = researcher.post(
            paid.get_absolute_url(), {"form": "ExportForm", "file": file}, follow=True
        ).text
    assert Visit.objects.count() == 69 and page.count("Submitted there, with no work here") == 50
    assert "Female" not in str(list(Visit.objects.values()))


def test_work_that_the_filters_reject_is_still_paid(researcher, tmp_path):
    campaign = build.campaign(tmp_path)
    recruitment = recruit(researcher, campaign.pool, cap=1, floor="0")
    lease = work.claim(person := enter(recruitment))
    for _ in range(3):
        build.written(campaign, ("fail", "fail"), lease=lease)
    assert 'id="code"' in Client().get(person.get_absolute_url()).text
    assert ",1,1.00,0.00,0.25" in researcher.get(reverse("payments", args=[campaign.pool_id])).text


def test_someone_who_timed_out_is_paid_by_one_decision_and_counted_by_another(paid, prolific, researcher):
    build.rate(person := enter(paid, prolific.arrive()))
    prolific.submissions["s0"]["status"] = "TIMED-OUT"
    sync()
    assert "unless you approve" in ledger(paid).lines[0].discrepancy and progress(paid.pool).done == 0
    researcher.post(paid.get_absolute_url(), {"approve": "", "visit": Visit.objects.get().pk})
    build.run_jobs("decide")
    sync()
    assert (progress(paid.pool).done, ledger(paid).promised) == (0, 25)
    page = researcher.get(paid.get_absolute_url())
    assert "withdrawing consent" in page.text
    researcher.post(paid.get_absolute_url(), {"count": person.pk}, page=page)
    sync()
    assert (progress(paid.pool).done, ledger(paid).promised) == (1, 25)
    assert Event.objects.filter(action="counted the work of", enrolment=person).count() == 1


def test_a_bonus_that_was_given_at_prolific_is_not_given_again(paid, prolific, researcher):
    complete(paid, prolific, seconds=60)
    sync()
    prolific.submissions["s0"]["bonus_payments"].append(30)
    for shown in (50, 20):
        assert researcher.post(paid.get_absolute_url(), {"pay": shown}).status_code == 302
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
    person = enter(recruitment)
    Visit.objects.update(consented_at=F("consented_at") - timedelta(days=1))
    person.refresh_from_db()
    build.rate_all(person)
    Client().get(person.get_absolute_url())
    assert 1800 <= Visit.objects.get().seconds < 1900
