"""A recruitment's terms, its people's working time, and the forecast of its end and cost."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median

from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone

from annotate.formats.prolific import SUBMITTED as SUBMITTED
from annotate.models import Answer, Enrolment, Pool, Recruitment, Visit
from annotate.queries import sql
from annotate.queries.access import digest
from annotate.queries.ledger import Ledger as Ledger
from annotate.queries.ledger import Line as Line
from annotate.queries.ledger import in_currency
from annotate.queries.ledger import ledger as ledger
from annotate.queries.ledger import top_up_for as top_up_for
from annotate.queries.work import progress

# The terms that cannot change once someone has consented.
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
# Kept for programs written against release 0.1. The site uses `formats.prolific.LEFT`.
UNPAID = ("RETURNED", "TIMED-OUT")


@dataclass(frozen=True)
class Outlook:
    finish: datetime | None
    cost: int


def started(pool: Pool) -> bool:
    return Visit.objects.filter(recruitment__pool=pool).exclude(consented_at=None).exists()


def terms_version(recruitment: Recruitment) -> str:
    """A digest of everything that the consent page promises."""
    promised = [getattr(recruitment, name) for name in FROZEN]
    return digest(repr([*promised, recruitment.pool.units_per_person]))[:16]


def must_be_asked(enrolment: Enrolment) -> bool:
    """Whether they have yet to consent to the terms, or have a second try at the qualification task."""
    statement = """SELECT 1 FROM annotate_recruitment WHERE pool_id = %s
        AND NOT EXISTS (SELECT 1 FROM annotate_visit WHERE enrolment_id = %s AND NOT second_chance)"""
    return bool(sql.rows(statement, enrolment.pool_id, enrolment.pk))


def yet_to_consent(recruitment: Recruitment) -> QuerySet[Enrolment]:
    """Those who have worked without having agreed to the terms, each with their number of `tasks`."""
    return _having_worked(recruitment).filter(visit=None)


def left_with_work(recruitment: Recruitment) -> QuerySet[Enrolment]:
    """Those who gave up their place after answering, each with their number of `tasks`."""
    return _having_worked(recruitment).filter(ended=Enrolment.Ended.LEFT)


def _having_worked(recruitment: Recruitment) -> QuerySet[Enrolment]:
    people = Enrolment.objects.filter(pool=recruitment.pool_id).select_related("participant")
    answered = Count("leases", filter=Q(leases__answer_count__gt=0))
    return people.annotate(tasks=answered).filter(tasks__gt=0).order_by("pk")


def working_seconds(enrolment: Enrolment, until: datetime) -> int:
    """The seconds from a person's arrival to `until`.

    Each gap between answers counts for no longer than a lease lasts.
    """
    sent = Answer.objects.filter(lease__enrolment=enrolment).order_by("created_at")
    # An invited rater's place is made before they come. Someone may also consent after their first task.
    arrivals = [
        *Visit.objects.filter(enrolment=enrolment).values_list("consented_at", flat=True),
        enrolment.leases.aggregate(first=Min("created_at"))["first"],
    ]
    start = min(filter(None, arrivals), default=enrolment.created_at)
    moments = [start, *sent.values_list("created_at", flat=True), until]
    longest = 60 * enrolment.pool.lease_minutes
    gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(moments)]
    return max(1, round(sum(min(gap, longest) for gap in gaps)))


def outlook(recruitment: Recruitment, book: Ledger) -> Outlook:
    """Forecast the end and the cost, from the last day's pace and the median number of tasks a person."""
    pool, now, answers = recruitment.pool, timezone.now(), progress(recruitment.pool)
    answers_left = 0 if pool.state == Pool.State.CLOSED else answers.wanted - answers.done
    recent = Answer.objects.filter(lease__slot__pool=pool, number=1, created_at__gt=now - timedelta(days=1))
    pace = recent.aggregate(count=Count("pk"), first=Min("created_at"))
    finish = None
    if answers_left and pace["count"] > 2:
        finish = now + (now - pace["first"]) * answers_left / pace["count"]
    tasks_per_person = [line.tasks for line in book.lines if line.completed] or [pool.units_per_person or 1]
    working = [line for line in book.lines if line.visit.enrolment and not line.visit.enrolment.ended]
    finishers = math.ceil((answers_left + sum(line.tasks for line in working)) / median(tasks_per_person))
    tasks = answers_left + sum(line.tasks for line in working if not line.payable)
    top_up = max([book.top_up, *(line.granted_top_up for line in book.lines)])
    to_come = finishers * (recruitment.reward + top_up) + tasks * recruitment.per_task
    return Outlook(finish, book.cost + to_come)


def pay_statement(recruitment: Recruitment) -> str:
    """Describe the pay in a sentence, for a dataset card or a datasheet."""
    book = ledger(recruitment)
    reward = in_currency(recruitment.reward, book.currency)
    text = f"{reward} a person and {in_currency(recruitment.per_task, book.currency)} a task"
    if recruitment.prolific_study:
        text += " on Prolific"
    if book.wage is not None:
        text += f"; with bonuses, a median of {in_currency(book.wage, book.currency)} an hour"
    if book.promised or book.on_its_way:
        text += ". Not all of this is recorded as paid yet"
    return f"{text}."
