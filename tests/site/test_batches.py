"""Paying by file: what is owed goes into a batch, which is recorded as paid whole, or undone."""

import pytest
from django.urls import reverse

from annotate.actions import pay, work, writing
from annotate.errors import Refused
from annotate.models import Enrolment, Event, Lease, Visit
from annotate.queries.crowd import ledger, outlook, pay_statement
from tests import build
from tests.site.crowd import enter, erase, finisher, payments_file, recruit, totals


@pytest.fixture
def plain(researcher, tmp_path):
    """Two tasks each, for a reward of 1.00 and 0.25 a task."""
    return recruit(researcher, build.study(tmp_path).pool, currency="GBP")


def press(researcher, recruitment, page=None, **button):
    return researcher.post(recruitment.get_absolute_url(), button, page=page)


def test_a_reward_that_was_recorded_as_paid_is_in_no_later_file(researcher, plain):
    first = finisher(plain)
    press(researcher, plain, make_batch=150)
    assert totals(plain) == (150, 0, 150, 0)
    press(researcher, plain, record=1)
    second = finisher(plain)
    assert totals(plain) == (300, 150, 0, 150)
    to_pay = [(row["code"], row["reward"], row["bonus owed"]) for row in payments_file(researcher, plain)]
    assert to_pay == [(first.code, "0.00", "0.00"), (second.code, "1.00", "0.50")]
    press(researcher, plain, make_batch=150)
    assert [row["code"] for row in payments_file(researcher, plain, batch=2)] == [second.code]


def test_a_reward_alone_is_owed_and_can_be_paid(researcher, tmp_path):
    recruitment = recruit(researcher, build.study(tmp_path).pool, per_task="0")
    finisher(recruitment)
    assert 'id="owed">$1.00' in researcher.get(recruitment.get_absolute_url()).text
    press(researcher, recruitment, make_batch=100)
    press(researcher, recruitment, record=1)
    assert totals(recruitment) == (100, 100, 0, 0)


def test_recording_marks_only_what_was_in_the_file(researcher, plain):
    done, working = finisher(plain), enter(plain)
    build.rate(working)
    press(researcher, plain, make_batch=175)
    downloaded = payments_file(researcher, plain, batch=1)
    assert downloaded[0] == {
        "code": done.code,
        "participant": done.enrolment.participant.pseudonym,
        "tasks": "2",
        "reward": "1.00",
        "bonus": "0.50",
        "total": "1.50",
        "currency": "GBP",
        "batch": "1",
        "batch total": "1.75",
        "status": "to pay",
    }
    build.rate(working)
    finisher(plain)
    press(researcher, plain, record=1)
    assert [(line.paid, line.owed) for line in ledger(plain).lines] == [(150, 0), (25, 125), (0, 150)]
    again = payments_file(researcher, plain, batch=1)
    assert [(row["tasks"], row["total"], row["status"]) for row in again] == [
        ("2", "1.50", "paid"),
        ("1", "0.25", "paid"),
    ]


@pytest.mark.parametrize("recorded", [False, True])
def test_an_undone_batch_is_owed_again_and_its_file_is_gone(researcher, plain, recorded):
    finisher(plain)
    press(researcher, plain, make_batch=150)
    if recorded:
        press(researcher, plain, record=1)
    press(researcher, plain, **{"undo_paid" if recorded else "undo": 1})
    assert totals(plain) == (150, 0, 0, 150)
    assert "was undone" in researcher.get(reverse("payments", args=[plain.pool_id], query={"batch": 1})).text
    assert Event.objects.get(action="undid payment batch 1").note == "GBP 1.50 to 1 in Trial"


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [("record", "undo", (150, 150, 0, 0)), ("undo", "record", (150, 0, 0, 150))],
)
def test_a_stale_tab_does_not_reverse_what_another_did(researcher, plain, first, second, expected):
    finisher(plain)
    stale = researcher.get(plain.get_absolute_url())
    press(researcher, plain, make_batch=150)
    assert "has changed" in press(researcher, plain, stale, make_batch=150).text
    stale = researcher.get(plain.get_absolute_url())
    press(researcher, plain, **{first: 1})
    assert "nothing was changed" in press(researcher, plain, stale, **{second: 1}).text
    assert totals(plain) == expected and plain.batches.count() == 1


def test_a_program_that_records_what_is_owed_settles_the_reward_too(plain, user):
    finisher(plain)
    with pytest.raises(Refused):
        pay.pay_owed(plain, 50, user, top_up=True)
    pay.pay_owed(plain, ledger(plain).owed, user, top_up=True)
    assert totals(plain) == (150, 150, 0, 0)


def test_erasure_waits_for_pay_and_then_changes_no_amount(researcher, plain):
    person = finisher(plain).enrolment
    assert "GBP 1.50 is owed" in erase(researcher, person).text
    press(researcher, plain, make_batch=150)
    assert "not yet recorded as paid" in erase(researcher, person).text
    press(researcher, plain, record=1)
    wage = ledger(plain).wage
    erase(researcher, person)
    assert not Enrolment.objects.exists() and totals(plain) == (150, 150, 0, 0) and ledger(plain).wage == wage
    (row,) = payments_file(researcher, plain, batch=1)
    assert (row["code"], row["participant"], row["total"]) == ("", "Erased", "1.50")


def test_a_task_past_the_cap_is_not_paid(researcher, tmp_path):
    campaign = build.campaign(tmp_path, articles=4)
    recruitment = recruit(researcher, campaign.pool)
    person, skipped = enter(recruitment), []
    for _ in range(2):
        skipped.append(work.claim(person))
        writing.skip(skipped[-1])
    for _ in range(2):
        build.written(campaign, lease=work.claim(person))
    for lease in skipped:
        build.written(campaign, lease=lease)
    assert Lease.objects.filter(answer_count=1).count() == 4
    assert ledger(recruitment).lines[0].tasks == 2 and totals(recruitment) == (150, 0, 0, 150)


def timed(recruitment, seconds):
    Visit.objects.filter(pk=finisher(recruitment).pk).update(seconds=seconds)


def test_no_top_up_is_asked_for_above_the_floor(researcher, plain):
    timed(plain, 300)
    timed(plain, 600)
    assert (ledger(plain).wage, ledger(plain).top_up) == (1350, 0)
    assert "top-up" not in researcher.get(plain.get_absolute_url()).text


def test_a_top_up_that_was_paid_stays_earned_when_the_median_rises(researcher, plain):
    timed(plain, 600)
    assert "top-up of GBP" not in erase(researcher, Enrolment.objects.get()).text
    press(researcher, plain, make_batch_promised=150)
    press(researcher, plain, record=1)
    assert "top-up of GBP 0.50" in erase(researcher, Enrolment.objects.get()).text
    press(researcher, plain, make_batch=50)
    press(researcher, plain, record=2)
    timed(plain, 60)
    timed(plain, 60)
    assert totals(plain) == (500, 200, 0, 300) and ledger(plain).overpaid == 0


def test_the_expected_cost_counts_a_task_under_way_once(plain):
    build.rate(enter(plain))
    assert outlook(plain, ledger(plain)).cost == 3 * 100 + 6 * 25


def test_a_card_does_not_pass_off_what_is_owed_as_paid(plain, user):
    timed(plain, 300)
    rates = "GBP 1.00 a person and GBP 0.25 a task; with bonuses, a median of GBP 18.00 an hour."
    assert pay_statement(plain) == f"{rates} Not all of this is recorded as paid yet."
    pay.pay_owed(plain, 150, user, top_up=True)
    assert pay_statement(plain) == rates
