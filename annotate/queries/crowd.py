"""What each recruited person did and is owed, the wage, and where the work is heading."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median, median_high

from django.db.models import Count, Min, Q, Sum
from django.utils import timezone

from annotate.models import Answer, Bonus, Enrolment, Pool, Recruitment, Visit
from annotate.queries.work import progress

FROZEN = (
    "prolific_study",
    "consent",
    "good_example",
    "bad_example",
    "qualification",
    "currency",
    "reward",
    "per_task",
)
SUBMITTED, UNPAID = ("AWAITING REVIEW", "APPROVED", "PARTIALLY APPROVED"), ("RETURNED", "TIMED-OUT")


@dataclass(frozen=True)
class Line:
    visit: Visit
    tasks: int
    # Paid, or on their way.
    bonuses: int
    paid: int
    # What is still due of the pay for their tasks, and of that with the top-up.
    promised: int = 0
    owed: int = 0

    @property
    def completed(self) -> bool:
        """They finished, or the researcher approved them, and no person has refused them pay."""
        visit = self.visit
        refused = visit.status == "REJECTED" or (visit.decision or {}).get("action") == "REJECT"
        return bool(self.tasks) and not refused and bool(visit.finished_at or visit.status == "APPROVED")

    @property
    def payable(self) -> bool:
        """On a plain link, tasks are paid for even if their author stopped early."""
        return self.completed or (bool(self.tasks) and not self.visit.submission)

    @property
    def discrepancy(self) -> str:
        visit = self.visit
        if visit.erased:
            return ""
        if visit.status in SUBMITTED and not visit.finished_at:
            return (
                "Submitted there, but did not finish here"
                if self.tasks
                else "Submitted there, with no work here"
            )
        if self.tasks and visit.status in UNPAID:
            return f"{'Finished' if visit.finished_at else 'Worked'} here, but unpaid unless you approve"
        if visit.status in SUBMITTED and visit.entered_code != visit.code:
            return "Finished here, but entered another code"
        if visit.their_bonuses is not None and visit.their_bonuses != self.paid + visit.outside_bonuses:
            return f"Prolific shows bonuses of {visit.their_bonuses / 100:.2f}"
        return ""


@dataclass(frozen=True)
class Ledger:
    lines: list[Line]
    # The median for an hour, with the bonuses so far.
    wage: float | None
    # What each person needs, beyond what was promised, for that median to reach the floor.
    top_up: int
    cost: int

    @property
    def owed(self) -> int:
        return sum(line.owed for line in self.lines)

    @property
    def promised(self) -> int:
        return sum(line.promised for line in self.lines)


@dataclass(frozen=True)
class Outlook:
    finish: datetime | None
    cost: int


def started(pool: Pool) -> bool:
    return Visit.objects.filter(recruitment__pool=pool).exclude(consented_at=None).exists()


def working_seconds(enrolment: Enrolment, until: datetime) -> int:
    """From consent to `until`. A wait for the next answer counts for no longer than a lease lasts."""
    sent = Answer.objects.filter(lease__enrolment=enrolment).order_by("created_at")
    moments = [enrolment.created_at, *sent.values_list("created_at", flat=True), until]
    longest = 60 * enrolment.pool.lease_minutes
    return max(1, round(sum(min((b - a).total_seconds(), longest) for a, b in pairwise(moments))))


def top_up_for(pay: Sequence[tuple[int, float]], floor: int) -> int:
    """An equal sum for each (cents, seconds) that lifts the median hourly wage to `floor`."""
    return max(0, math.ceil(median_high(floor * s / 3600 - cents for cents, s in pay))) if pay else 0


def ledger(recruitment: Recruitment) -> Ledger:
    """Every answered task is paid for, whatever the filters or a late arrival made of it."""
    answered = Count("enrolment__leases", filter=Q(enrolment__leases__answer_count__gt=0))
    visits = (
        recruitment.visits.select_related("enrolment__participant").annotate(tasks=answered).order_by("pk")
    )
    sent, paid = Counter[int](), Counter[int]()
    bonuses = Bonus.objects.filter(visit__recruitment=recruitment).exclude(state=Bonus.State.FAILED)
    for visit, state, amount in bonuses.values_list("visit", "state").annotate(Sum("amount")):
        sent[visit] += amount
        paid[visit] += amount * (state == Bonus.State.PAID)
    # A bonus given at Prolific itself counts too.
    lines = [Line(v, v.tasks, sent[v.pk] + v.outside_bonuses, paid[v.pk]) for v in visits]
    reward, each = recruitment.reward, recruitment.per_task
    timed = [(line, seconds) for line in lines if line.completed and (seconds := line.visit.seconds)]
    top_up = top_up_for([(reward + each * line.tasks, s) for line, s in timed], recruitment.floor)
    wages = [(reward + max(each * line.tasks, line.bonuses)) * 3600 / s for line, s in timed]
    due = [(each * x.tasks - x.bonuses) * x.payable for x in lines]
    lines = [
        replace(x, promised=max(0, n), owed=max(0, n + top_up * x.completed))
        for x, n in zip(lines, due, strict=True)
    ]
    cost = sum(reward * (x.completed or x.visit.status == "APPROVED") + x.bonuses + x.owed for x in lines)
    return Ledger(lines, median(wages) if wages else None, top_up, cost)


def outlook(recruitment: Recruitment, book: Ledger) -> Outlook:
    """At the pace of the last day, and the number of tasks that a person has done so far."""
    pool, now, state = recruitment.pool, timezone.now(), progress(recruitment.pool)
    left = state.wanted - state.done
    recent = Answer.objects.filter(lease__slot__pool=pool, number=1, created_at__gt=now - timedelta(days=1))
    pace = recent.aggregate(count=Count("pk"), first=Min("created_at"))
    finish = now + (now - pace["first"]) * left / pace["count"] if left and pace["count"] > 2 else None
    loads = [line.tasks for line in book.lines if line.completed] or [pool.units_per_person or 1]
    unpaid = left + sum(x.tasks for x in book.lines if x.visit.enrolment and not x.visit.enrolment.ended)
    people = math.ceil(unpaid / median(loads))
    return Outlook(
        finish, book.cost + people * (recruitment.reward + book.top_up) + unpaid * recruitment.per_task
    )


def pay_statement(recruitment: Recruitment) -> str:
    """For a dataset card or a datasheet."""
    book, money = ledger(recruitment), lambda cents: f"{recruitment.currency} {cents / 100:.2f}"
    text = f"{money(recruitment.reward)} a person and {money(recruitment.per_task)} a task"
    text += " on Prolific" * bool(recruitment.prolific_study)
    return (
        f"{text}." if book.wage is None else f"{text}; with bonuses, a median of {money(book.wage)} an hour."
    )
