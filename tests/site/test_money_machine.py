"""Money reconciles over random sequences of actions, against a plain model of what each person is due."""

from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from fractions import Fraction
from statistics import median

import pytest
from django.db import transaction
from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from annotate.actions import (
    additions,
    batches,
    broken_items,
    corrections,
    crowd,
    erasure,
    pay,
    raters,
    rating,
    review,
    work,
    writing,
)
from annotate.errors import Refused
from annotate.models import Enrolment, Recruitment, Visit
from annotate.queries import payments, ratings, summaries
from annotate.queries.crowd import ledger
from modelsvc import jobs
from modelsvc.models import Job
from tests import build
from tests.prolific import CODE, STUDY, TOKEN
from tests.site.crowd import REJECT, recruit, sync, work_off

CAP, REWARD, PER_TASK, FLOOR = 2, 100, 25, 1200
anyone = st.integers(0, 5)
times = st.sampled_from([60, 450, 600, 900])
# Several steps in one, so that short sequences reach people who have finished.
task_counts = st.sampled_from([2, 2, 1, 0])


@dataclass
class Payment:
    amount: int
    top_up: int
    paid: bool = False


@dataclass
class Person:
    visit: int
    enrolment: int
    seconds: int
    submission: str
    answered: set = field(default_factory=set)
    skipped: list = field(default_factory=list)
    has_code: bool = False
    erased: bool = False
    # Their status at Prolific, or nothing for a plain link.
    status: str = ""
    payments: list = field(default_factory=list)

    @property
    def tasks(self):
        return min(CAP, len(self.answered))

    @property
    def completed(self):
        return self.tasks and self.status != "REJECTED" and (self.has_code or self.status == "APPROVED")

    @property
    def granted(self):
        return max([0, *(payment.top_up for payment in self.payments)])

    @property
    def reward(self):
        return REWARD if self.completed or self.status == "APPROVED" else 0

    def earned(self, top_up):
        if self.status == "REJECTED":
            return 0
        tasks = self.tasks if self.completed or not self.status else 0
        offered = top_up if self.completed and not self.erased else 0
        return self.reward + PER_TASK * tasks + max(self.granted, offered)

    def paid(self):
        approved = REWARD if self.status == "APPROVED" else 0
        return approved + sum(payment.amount for payment in self.payments if payment.paid)

    def on_its_way(self):
        held = self.reward if self.status in ("ACTIVE", "AWAITING REVIEW") else 0
        return held + sum(payment.amount for payment in self.payments if not payment.paid)

    def owed(self, top_up):
        return max(0, self.earned(top_up) - self.paid() - self.on_its_way())


class Crowd(RuleBasedStateMachine):
    """What people and researchers do on either route. Each example is rolled back."""

    def __init__(self, recruitment, user, prolific):
        super().__init__()
        self.savepoint = transaction.savepoint()
        self.recruitment_id, self.user, self.prolific = recruitment.pk, user, prolific
        self.writing = recruitment.pool.kind == "writing"
        self.owner = recruitment.pool.owner
        self.people = []
        prolific.reset()

    def teardown(self):
        transaction.savepoint_rollback(self.savepoint)

    @property
    def recruitment(self):
        return Recruitment.objects.get(pk=self.recruitment_id)

    def pick(self, index):
        """A person who is not erased, with their enrolment as it is now."""
        here = [person for person in self.people if not person.erased]
        person = here[index % len(here)]
        return person, Enrolment.objects.get(pk=person.enrolment)

    def has_people(self):
        return any(not person.erased for person in self.people)

    def top_up(self):
        """The least that lifts the median to the floor, by trying every amount."""
        finishers = [person for person in self.people if person.completed]

        def wage(person, extra):
            cents = REWARD + PER_TASK * person.tasks + max(person.granted, extra)
            return Fraction(cents * 3600, person.seconds)

        extra = 0
        while finishers and median(wage(person, extra) for person in finishers) < FLOOR:
            extra += 1
        return extra

    def counted(self):
        rows = summaries.accepted(self.owner.corpus) if self.writing else ratings.counted(self.owner)
        return set(rows.values_list("pk", flat=True))

    @contextmanager
    def counting_nothing_differently(self):
        before = self.counted()
        yield
        assert self.counted() == before

    def order(self, with_top_up):
        """What a payment now must hold for each person. Prolific pays the reward itself."""
        top_up = self.top_up() if with_top_up else 0
        order = []
        for person in self.people:
            waiting_reward = person.reward if person.status in ("RETURNED", "TIMED-OUT") else 0
            if not person.erased and (amount := person.owed(top_up) - waiting_reward) > 0:
                offered = top_up if person.completed and not person.erased else 0
                order.append((person, Payment(amount, max(person.granted, offered))))
        return order

    @initialize(seconds=times)
    def begin(self, seconds):
        self.join(seconds, CAP)

    @precondition(lambda self: len(self.people) < 6)
    @rule(seconds=times, tasks=task_counts)
    def join(self, seconds, tasks):
        recruitment = self.recruitment
        visit = Visit(recruitment=recruitment)
        if recruitment.prolific_study:
            visit = crowd.verify(recruitment, *self.prolific.arrive().values())
        visit.seconds = seconds
        enrolment = crowd.enter(recruitment.pool, None, visit)
        self.people.append(Person(visit.pk, enrolment.pk, seconds, visit.submission, status=visit.status))
        for _ in range(tasks):
            self.answer(-1, "pass")

    @precondition(has_people)
    @rule(index=anyone, outcome=st.sampled_from(["pass", "fail"]))
    def answer(self, index, outcome):
        person, enrolment = self.pick(index)
        lease = work.claim(enrolment) if self.writing else build.rate(enrolment)
        if lease and self.writing:
            build.written(self.owner, (outcome, outcome), lease=lease)
        if lease:
            person.answered.add(lease.pk)
        self.look_for_code(person)
        assert not lease or person.has_code or person.tasks < CAP

    @precondition(has_people)
    @rule(index=anyone)
    def skip(self, index):
        """A writer skips the article. A rater leaves the screen until its time runs out."""
        person, enrolment = self.pick(index)
        lease = work.claim(enrolment) if self.writing else rating.next_lease(enrolment)
        if lease and not lease.answer_count:
            writing.skip(lease) if self.writing else build.time_out(lease)
            person.skipped.append(lease.pk)

    @precondition(lambda self: any(person.skipped and not person.erased for person in self.people))
    @rule()
    def go_back_and_submit(self):
        person = next(person for person in self.people if person.skipped and not person.erased)
        lease = Enrolment.objects.get(pk=person.enrolment).leases.get(pk=person.skipped.pop())
        if lease.answer_count:
            return
        if self.writing:
            build.written(self.owner, lease=lease)
        else:
            sheet = build.sheet(lease)
            rating.submit(lease, sheet, sheet.parse(build.any_answers(sheet)))
        person.answered.add(lease.pk)
        self.look_for_code(person)

    @precondition(has_people)
    @rule(index=anyone)
    def finish(self, index):
        person, enrolment = self.pick(index)
        crowd.finish(enrolment)
        person.has_code = bool(person.answered)

    @precondition(lambda self: not self.writing and self.has_people())
    @rule(index=anyone, score=st.sampled_from([None, 2, 3]), hand_back=st.booleans())
    def correct(self, index, score, hand_back):
        """Correct a screen, report it or withdraw the report. Whatever follows, it is paid once."""
        person, enrolment = self.pick(index)
        if lease := enrolment.leases.filter(pk__in=person.answered).first():
            sheet, before = build.sheet(lease), self.accounts()
            answers = score and dict.fromkeys(build.any_answers(sheet), score)
            with suppress(Refused):
                corrections.correct(lease, sheet, answers, "Changed", lease.answer_count + 1)
                if hand_back:
                    broken_items.hand_back(self.owner, lease.unit.screen.item.number, "", self.user)
            assert self.accounts() == before

    @precondition(lambda self: not self.writing)
    @rule(number=st.integers(1, 4), change=st.sampled_from(["drop", "put back", "add"]))
    def change_the_study(self, number, change):
        before = self.accounts()
        with suppress(Refused):
            if change == "drop":
                broken_items.drop(self.owner, number, "Broken", self.user)
            elif change == "put back":
                broken_items.put_back(self.owner, number, self.user)
            else:
                additions.extend(self.owner, additions.More(answers=1), self.user)
        assert self.accounts() == before

    def look_for_code(self, person):
        person.has_code = bool(Visit.objects.get(pk=person.visit).code)

    @precondition(has_people)
    @rule(index=anyone, out=st.booleans())
    def exclude_or_reinstate(self, index, out):
        if not self.writing:
            raters.set_excluded(self.pick(index)[1], self.user, out, "")

    @precondition(has_people)
    @rule(index=anyone, banned=st.booleans())
    def ban(self, index, banned):
        review.set_banned(self.pick(index)[1], self.user, banned, "")

    @rule(is_open=st.booleans())
    def close_or_open(self, is_open):
        work.set_open(self.recruitment.pool, is_open)

    @precondition(has_people)
    @rule(index=anyone)
    def erase(self, index):
        person, enrolment = self.pick(index)
        unsettled = person.owed(self.top_up()) or person.on_its_way() or person.status == "AWAITING REVIEW"
        before = self.accounts()
        with suppress(Refused):
            erasure.erase(enrolment.participant, self.user)
            person.erased = True
        assert person.erased == (not unsettled) and self.accounts() == before

    def accounts(self):
        lines = ledger(self.recruitment).lines
        return {line.visit.pk: (line.earned, line.paid, line.on_its_way, line.owed) for line in lines}

    @invariant()
    def the_ledger_is_the_model_and_it_balances(self):
        top_up, book = self.top_up(), ledger(self.recruitment)
        assert self.accounts() == {
            person.visit: (person.earned(top_up), person.paid(), person.on_its_way(), person.owed(top_up))
            for person in self.people
        }
        for account in (book, *book.lines):
            assert account.earned + account.overpaid == account.paid + account.on_its_way + account.owed
        assert not book.top_up or book.wage < FLOOR
        rows = [dict(zip(payments.LEDGER_COLUMNS, row, strict=True)) for row in payments.ledger_rows(book)]
        assert sum(Fraction(row["total"]) for row in rows) * 100 == book.owed


class PlainLink(Crowd):
    def __init__(self, *arguments):
        super().__init__(*arguments)
        # By number: the batch's state, and who is in it.
        self.states, self.orders = {}, {}

    @rule(with_top_up=st.booleans(), error=st.sampled_from([0, 0, 0, 1]), record=st.booleans())
    def make_a_batch(self, with_top_up, error, record):
        order = self.order(with_top_up)
        shown = sum(payment.amount for _, payment in order) + error
        with self.counting_nothing_differently():
            if error or not order:
                with pytest.raises(Refused):
                    batches.make(self.recruitment, shown, self.user, top_up=with_top_up)
                return
            number = batches.make(self.recruitment, shown, self.user, top_up=with_top_up).number
        self.states[number], self.orders[number] = "open", order
        for person, payment in order:
            person.payments.append(payment)
        if record:
            self.record(number - 1)

    @precondition(lambda self: self.states)
    @rule(index=anyone)
    def record(self, index):
        number = index % len(self.states) + 1
        with self.counting_nothing_differently(), suppress(Refused):
            batches.record(self.recruitment, number, self.user)
        if self.states[number] == "open":
            self.states[number] = "paid"
            for _, payment in self.orders[number]:
                payment.paid = True

    @precondition(lambda self: self.states)
    @rule(index=anyone, was_paid=st.booleans())
    def undo(self, index, was_paid):
        number = index % len(self.states) + 1
        with self.counting_nothing_differently(), suppress(Refused):
            batches.undo(self.recruitment, number, self.user, was_paid=was_paid)
        if self.states[number] == ("paid" if was_paid else "open"):
            self.states[number] = "undone"
            for person, payment in self.orders[number]:
                person.payments = [other for other in person.payments if other is not payment]

    @invariant()
    def a_file_never_changes_and_nobody_is_overpaid(self):
        made = {batch.number: (batch.state, batch.total) for batch in payments.batches(self.recruitment)}
        assert made == {
            number: (self.states[number], sum(payment.amount for _, payment in order))
            for number, order in self.orders.items()
        }
        assert ledger(self.recruitment).overpaid == 0


class OnProlific(Crowd):
    @precondition(Crowd.has_people)
    @rule(index=anyone, status=st.sampled_from(["AWAITING REVIEW", "RETURNED", "TIMED-OUT"]))
    def submit_or_leave_there(self, index, status):
        person, _ = self.pick(index)
        if person.status == "ACTIVE":
            person.status = self.prolific.submissions[person.submission]["status"] = status
        self.poll()

    def poll(self):
        crowd.start_sync(self.recruitment)
        build.run_jobs("sync")

    @precondition(Crowd.has_people)
    @rule(
        index=anyone,
        approve=st.sampled_from([True, True, False]),
        cancel=st.sampled_from([False, False, True]),
    )
    def approve_or_reject(self, index, approve, cancel):
        person, _ = self.pick(index)
        body = {"action": "APPROVE"} if approve else {"action": "REJECT", **REJECT}
        with self.counting_nothing_differently():
            with suppress(Refused):
                pay.decide(self.recruitment, [person.visit], body, self.user)
            if cancel:
                self.cancel("decide")
            build.run_jobs("decide")
            sync()
        if not cancel and person.status != "APPROVED":
            person.status = "APPROVED" if approve else "REJECTED"

    def cancel(self, kind):
        for job in Job.objects.filter(kind=kind, state="queued"):
            jobs.cancel(job)

    @rule(
        with_top_up=st.booleans(), fate=st.sampled_from(["paid", "paid", "no reply", "refused", "cancelled"])
    )
    def pay_bonuses(self, with_top_up, fate):
        if not (order := self.order(with_top_up)):
            return
        self.prolific.has_funds = fate != "refused"
        self.prolific.after_paying = lambda: fate == "no reply"
        with self.counting_nothing_differently():
            shown = sum(payment.amount for _, payment in order)
            pay.pay_owed(self.recruitment, shown, self.user, top_up=with_top_up)
            if fate == "cancelled":
                self.cancel("bonuses")
            work_off("bonuses")
            for request in payments.unanswered_requests(self.recruitment):
                pay.settle(self.recruitment, request["batch"], True, self.user)
        for person, payment in order if fate != "refused" else ():
            payment.paid = fate != "cancelled"
            person.payments.append(payment)

    @precondition(lambda self: any(not each.paid for person in self.people for each in person.payments))
    @rule()
    def withdraw_unsent_bonuses(self):
        with self.counting_nothing_differently():
            pay.withdraw_bonuses(self.recruitment, self.user)
        for person in self.people:
            person.payments = [payment for payment in person.payments if payment.paid]

    @invariant()
    def prolific_has_done_exactly_what_was_decided(self):
        for person in self.people:
            theirs = self.prolific.submissions[person.submission]
            assert theirs["status"] == person.status
            assert theirs["bonus_payments"] == [each.amount for each in person.payments if each.paid]


@pytest.mark.drill
@pytest.mark.parametrize("machine", [PlainLink, OnProlific])
@pytest.mark.parametrize("kind", ["writing", "rating"])
def test_money_reconciles_and_pay_never_changes_what_counts(
    researcher, user, prolific, tmp_path, machine, kind
):
    if kind == "writing":
        pool = build.campaign(tmp_path, articles=4, writers_per_article=6).pool
    else:
        pool = build.study(tmp_path, items=4, raters_per_item=6).pool
    route = {"prolific_study": STUDY, "prolific_code": CODE, "token": TOKEN} if machine is OnProlific else {}
    recruitment = recruit(researcher, pool, **route)
    quick = settings(max_examples=12, stateful_step_count=25, suppress_health_check=list(HealthCheck))
    run_state_machine_as_test(lambda: machine(recruitment, user, prolific), settings=quick)
