"""The payments files, and the orders that are not yet complete."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import Count, F, Q, QuerySet, Sum

from annotate.models import Bonus, PaymentBatch, Recruitment, Visit
from annotate.queries.ledger import Ledger
from modelsvc.models import Job

# The first six are those of release 0.1. "reward", "bonus owed" and their "total" are still to be paid.
LEDGER_COLUMNS = (
    "code", "participant", "tasks", "reward", "bonuses so far", "bonus owed", "total", "currency",
    "earned", "paid", "on its way", "overpaid", "file total",
)  # fmt: skip
BATCH_COLUMNS = (
    "code", "participant", "tasks", "reward", "bonus", "total", "currency", "batch", "batch total", "status",
)  # fmt: skip


@dataclass(frozen=True)
class Due:
    """The payments that would be ordered now."""

    total: int
    people: int
    without_top_up: int


def due(book: Ledger, *, on_prolific: bool) -> Due:
    everything = book.next_payments(on_prolific=on_prolific, top_up=True)
    promised = book.next_payments(on_prolific=on_prolific, top_up=False)
    return Due(total_of(everything), len(everything), total_of(promised))


def total_of(payments: Sequence[Bonus]) -> int:
    return sum(payment.total for payment in payments)


def batches(recruitment: Recruitment) -> QuerySet[PaymentBatch]:
    """The newest first, each with its `total`, its number of `people`, and how many were `erased`."""
    total = Sum(F("payments__reward") + F("payments__amount"))
    erased = Count("payments", filter=Q(payments__visit__enrolment=None))
    return recruitment.batches.annotate(total=total, people=Count("payments"), erased=erased).order_by(
        "-number"
    )


def ledger_rows(book: Ledger) -> list[tuple[str, ...]]:
    """Everyone's account as it stands, under `LEDGER_COLUMNS`."""
    everyone = _decimal(book.owed)
    return [
        (
            line.visit.code,
            _participant(line.visit),
            str(line.tasks),
            *map(_decimal, (line.reward_owed, line.bonuses, line.bonus_owed(), line.owed)),
            book.currency,
            *map(_decimal, (line.earned, line.paid, line.on_its_way, line.overpaid)),
            everyone,
        )
        for line in book.lines
        if line.payable or line.earned or line.overpaid
    ]


def batch_rows(batch: PaymentBatch) -> list[tuple[str, ...]]:
    """A batch's rows, under `BATCH_COLUMNS`.

    The batch's total is a column, because a payment service could mistake a row of totals for a person.
    """
    payments = list(batch.payments.select_related("visit__enrolment__participant").order_by("pk"))
    everyone = _decimal(total_of(payments))
    return [
        (
            payment.visit.code,
            _participant(payment.visit),
            "" if payment.tasks is None else str(payment.tasks),
            *map(_decimal, (payment.reward, payment.amount, payment.total)),
            batch.recruitment.currency,
            str(batch.number),
            everyone,
            "paid" if batch.state == PaymentBatch.State.PAID else "to pay",
        )
        for payment in payments
    ]


def unrecorded_rewards(recruitment: Recruitment) -> QuerySet[Bonus]:
    """Rewards earned under release 0.1, which kept no record of whether they were paid."""
    rows = Bonus.objects.filter(
        visit__recruitment=recruitment, payment_batch__from_upgrade=True, state=Bonus.State.SENDING
    )
    return rows.select_related("visit__enrolment__participant").order_by("pk")


def unanswered_requests(recruitment: Recruitment) -> QuerySet:
    """Each request to pay bonuses that Prolific has not answered: its `batch`, `cents` and `people`."""
    sending = Bonus.objects.filter(
        visit__recruitment=recruitment, state=Bonus.State.SENDING, payment_batch=None
    )
    return sending.values("batch").annotate(cents=Sum("amount"), people=Count("pk")).order_by("batch")


def unsent_bonuses(recruitment: Recruitment) -> QuerySet[Bonus]:
    """The bonuses whose job was cancelled or failed before it sent them."""
    queued = Bonus.objects.filter(visit__recruitment=recruitment, state=Bonus.State.QUEUED)
    return queued.exclude(job__state__in=Job.ACTIVE)


def unsent_decisions(recruitment: Recruitment) -> QuerySet[Visit]:
    """The visits with a decision whose job was cancelled or failed before it sent it."""
    return recruitment.visits.exclude(decision=None).exclude(decision_job__state__in=Job.ACTIVE)


def jobs_to_watch(recruitment: Recruitment) -> QuerySet[Job]:
    """Those under way, and those that stopped with something that "Try again" would still do."""
    unpaid = Bonus.objects.filter(
        visit__recruitment=recruitment, state__in=[Bonus.State.QUEUED, Bonus.State.FAILED]
    )
    has_work = (
        Q(state__in=Job.ACTIVE)
        | Q(kind="sync")
        | Q(pk__in=unpaid.values("job"))
        | Q(pk__in=recruitment.visits.exclude(decision=None).values("decision_job"))
    )
    return Job.objects.filter(has_work, scope=recruitment.scope).exclude(state=Job.State.DONE).order_by("-pk")


def _participant(visit: Visit) -> str:
    if visit.person:
        return visit.person
    return visit.enrolment.participant.pseudonym if visit.enrolment else "Erased"


def _decimal(cents: int) -> str:
    return f"{cents / 100:.2f}"
