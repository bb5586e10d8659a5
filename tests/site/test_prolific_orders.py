"""Decisions and bonuses that are cancelled, refused or overtaken on their way to Prolific."""

import pytest
from django.urls import reverse

from annotate.actions import work
from annotate.models import Visit
from annotate.queries.crowd import ledger
from annotate.queries.ratings import counted
from modelsvc import jobs
from modelsvc.models import Job
from tests import build
from tests.site.crowd import REJECT, complete, enter, erase, sync, totals, work_off


@pytest.fixture
def press(researcher, paid):
    return lambda fields, page=None: researcher.post(paid.get_absolute_url(), fields, page=page)


@pytest.fixture
def shown(researcher, paid):
    return lambda: " ".join(researcher.get(paid.get_absolute_url()).text.split())


@pytest.fixture
def on_job(researcher, paid):
    """Press Cancel or Try again on the first job of a kind."""

    def press(kind, fields=None, page=None):
        job = Job.objects.filter(kind=kind).earliest("pk")
        researcher.post(reverse("job", args=[job.pk]), fields, page=page or paid.get_absolute_url())

    return press


def statuses(prolific):
    return [each["status"] for each in prolific.submissions.values()]


def quick(paid, prolific):
    """A finisher who is well above the floor, so that they are owed 0.50 for their tasks and no top-up."""
    visit = complete(paid, prolific, seconds=60)
    sync()
    return visit


def test_a_reward_is_on_its_way_until_prolific_approves_it_even_after_closing(paid, prolific):
    quick(paid, prolific)
    assert totals(paid) == (150, 0, 100, 50)
    work.set_open(paid.pool, False)
    prolific.submissions["s0"]["status"] = "APPROVED"
    sync()
    assert totals(paid) == (150, 100, 0, 50)


def test_the_reward_of_a_finisher_who_timed_out_is_owed_until_they_are_approved(paid, prolific, press, shown):
    visit = quick(paid, prolific)
    prolific.submissions["s0"]["status"] = "TIMED-OUT"
    sync()
    assert totals(paid) == (150, 0, 0, 150) and "<strong>$1.00</strong> in rewards" in shown()
    press({"approve": "", "visit": visit.pk})
    build.run_jobs("decide")
    assert totals(paid) == (150, 100, 0, 50)


def test_a_cancelled_rejection_is_not_sent_with_a_later_approval(paid, prolific, press, shown, on_job):
    first, second = quick(paid, prolific), quick(paid, prolific)
    prolific.down = True
    press(REJECT | {"visit": first.pk})
    work_off("decide")
    on_job("decide")
    prolific.down = False
    press({"approve": "", "visit": second.pk})
    build.run_jobs("decide")
    assert statuses(prolific) == ["AWAITING REVIEW", "APPROVED"]
    assert "Rejection not sent" in shown() and ledger(paid).lines[0].earned == 150
    press({"withdraw_decisions": ""})
    assert "not sent" not in shown() and "Try again" not in shown()


def test_a_stale_tab_rejects_nobody_who_has_been_approved(researcher, paid, prolific, press):
    visit = quick(paid, prolific)
    tabs = [researcher.get(paid.get_absolute_url()) for _ in range(2)]
    press({"approve": "", "visit": visit.pk})
    assert "opposite decision" in press(REJECT | {"visit": visit.pk}, tabs[0]).text
    build.run_jobs("decide")
    refusal = press(REJECT | {"visit": visit.pk}, tabs[1]).text
    assert "which is final" in refusal and REJECT["message"].strip() in refusal
    assert statuses(prolific) == ["APPROVED"] and Job.objects.filter(kind="decide").count() == 1


def test_a_rejection_ends_someones_part_and_leaves_their_answers_counted(paid, prolific, press):
    build.rate(person := enter(paid, prolific.arrive()))
    before = set(counted(paid.pool.study))
    press(REJECT | {"visit": person.visit.pk})
    build.run_jobs("decide")
    sync()
    assert before and set(counted(paid.pool.study)) == before and build.rate(person) is None


def test_approving_before_the_next_poll_does_not_hide_that_someone_returned(paid, prolific, press):
    build.rate(person := enter(paid, prolific.arrive()))
    prolific.submissions["s0"]["status"] = "RETURNED"
    press({"approve": "", "visit": person.visit.pk})
    build.run_jobs("decide")
    assert statuses(prolific) == ["APPROVED"] and not counted(paid.pool.study).exists()


def test_try_again_sends_a_refused_bonus_and_keeps_the_error_while_it_is_refused(
    paid, prolific, press, shown, on_job
):
    quick(paid, prolific)
    prolific.has_funds = False
    press({"pay": 50})
    for _ in range(2):
        work_off("bonuses")
        assert "No bonus was sent" in shown() and "Insufficient funds" in shown() and ledger(paid).owed == 50
        on_job("bonuses", {"retry": 1})
    prolific.has_funds = True
    build.run_jobs("bonuses")
    assert prolific.submissions["s0"]["bonus_payments"] == [50] and totals(paid) == (150, 50, 100, 0)
    assert "No bonus was sent" not in shown()


def test_try_again_in_a_stale_tab_does_not_repeat_a_bonus_that_was_ordered_anew(
    researcher, paid, prolific, press, on_job
):
    quick(paid, prolific)
    prolific.has_funds = False
    press({"pay": 50})
    work_off("bonuses")
    stale, prolific.has_funds = researcher.get(paid.get_absolute_url()), True
    press({"pay": 50})
    on_job("bonuses", {"retry": 1}, stale)
    build.run_jobs("bonuses")
    assert prolific.submissions["s0"]["bonus_payments"] == [50]


def test_no_bonus_was_sent_goes_once_it_is_paid(paid, prolific, press, shown):
    quick(paid, prolific)
    prolific.submissions["s0"]["bonus_payments"].append(30)
    press({"pay": 50})
    build.run_jobs("bonuses")
    assert "No bonus was sent" in shown()
    press({"pay": 20})
    build.run_jobs("bonuses")
    assert "No bonus was sent" not in shown() and totals(paid) == (150, 50, 100, 0)


@pytest.mark.parametrize(
    ("button", "received", "owed"), [({"send": 50}, [50], 0), ({"withdraw_bonuses": ""}, [], 50)]
)
def test_a_cancelled_bonus_waits_for_a_person(paid, prolific, press, on_job, button, received, owed):
    quick(paid, prolific)
    press({"pay": 50})
    on_job("bonuses")
    quick(paid, prolific)
    press({"pay": 50})
    build.run_jobs("bonuses")
    assert [each["bonus_payments"] for each in prolific.submissions.values()] == [[], [50]]
    press(button)
    build.run_jobs("bonuses")
    assert (prolific.submissions["s0"]["bonus_payments"], ledger(paid).owed) == (received, owed)


def test_a_stale_tab_sends_no_more_than_it_showed(researcher, paid, prolific, press):
    tabs = []
    for _ in range(2):
        quick(paid, prolific)
        press({"pay": 50})
        jobs.cancel(Job.objects.get(kind="bonuses", state="queued"))
        tabs.append(researcher.get(paid.get_absolute_url()))
    assert "have changed" in press({"send": 50}, tabs[0]).text
    assert not Job.objects.filter(kind="bonuses", state="queued").exists()


def test_a_bonus_to_someone_who_is_rejected_afterwards_shows_as_overpaid(
    researcher, paid, prolific, press, shown
):
    visit = quick(paid, prolific)
    press({"pay": 50})
    build.run_jobs("bonuses")
    press(REJECT | {"visit": visit.pk})
    build.run_jobs("decide")
    assert totals(paid) == (0, 50, 0, 0) and "Overpaid by $0.50" in shown()
    erase(researcher, visit.enrolment)
    assert Visit.objects.get().erased and totals(paid) == (0, 50, 0, 0) and ledger(paid).overpaid == 50


def test_a_bonus_that_was_wrongly_marked_not_paid_is_found_by_the_next_poll(paid, prolific, press):
    quick(paid, prolific)
    prolific.after_paying = lambda: True
    press({"pay": 50})
    work_off("bonuses")
    press({"batch": "b0", "not_paid": ""})
    sync()
    assert totals(paid) == (150, 50, 100, 0)


@pytest.mark.parametrize(("people", "pages"), [(0, 1), (19, 1), (25, 2), (40, 3)])
@pytest.mark.parametrize("status", [400, 404])
def test_a_poll_stops_at_the_last_page_and_survives_one_past_the_end(paid, prolific, people, pages, status):
    prolific.status_past_the_last_page = status
    for _ in range(people):
        prolific.arrive()
    sync()
    assert Visit.objects.count() == people
    assert sum(path == "submissions/" for _, path, _ in prolific.requests) == pages
